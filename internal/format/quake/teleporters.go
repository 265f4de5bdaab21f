package quake

import (
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/format/boxtree"
	"navwatch/internal/format/mesh"
)

// addTeleporter links a trigger to the floor under the target of the sender, which is the trigger or its relay. Nobody
// walks across a trigger, so its ground is blocked wherever links can start around it.
func (k *linker) addTeleporter(trigger, sender *entity, modes mesh.GameModes) {
	entrances := k.sideEntrances(trigger)
	blocks := len(entrances) > 0
	if !blocks {
		entrances = k.entrances(trigger)
	}
	var working mesh.GameModes
	for _, destination := range k.targetsOf(sender) {
		to := destination.at
		if floor, found := k.floorUnderBox(destination.entity, to, anyFall); found {
			to[2] = floor
		}
		for _, from := range entrances {
			k.add(trigger, modes&destination.modes, mesh.Link{Kind: kindTeleport, From: from, To: to, HasCost: true})
		}
		working |= modes & destination.modes
	}
	if blocks && working != 0 {
		k.block(trigger, working)
	}
}

// touchingFeet returns the box of the places from which a standing player touches a trigger.
func touchingFeet(trigger geom.Box) geom.Box {
	return geom.Box{Min: trigger.Min.Sub(geom.Vec{halfWidth, halfWidth, playerHeight - 1}), Max: trigger.Max.Add(geom.Vec{halfWidth, halfWidth, 0})}
}

// block adds a blocked volume over the ground on which a player touches a trigger.
func (k *linker) block(trigger *entity, modes mesh.GameModes) {
	volume := mesh.Instance{Node: trigger.node, Mesh: boxMesh(touchingFeet(trigger.box)), Transform: mesh.Identity(), NoOrigin: true}
	volume.Mesh.Materials = []mesh.MaterialRun{{Role: mesh.Volume, Area: mesh.AreaBlocked}}
	volume.Intangible = true
	volume.AbsentFrom |= mesh.AllGameModes &^ modes
	k.volumes = append(k.volumes, volume)
}

// sideEntrances returns the floor at each side of a trigger on which a player first touches it. There is none in a pit,
// nor for a trigger whose ground must stay.
func (k *linker) sideEntrances(trigger *entity) (entrances []geom.Vec) {
	if len(trigger.shapes) == 0 || k.keepsGround(trigger) {
		return nil
	}
	box, middle := trigger.box, trigger.middle()
	floor, found := k.floorUnder(trigger, middle, middle[2]-box.Min[2]+playerHeight)
	if !found {
		return nil
	}
	// A player who touches the trigger reaches a whole width from it.
	for _, at := range k.floorsAround(trigger, floor, halfWidth, 2*halfWidth) {
		if feet := touchingFeet(box); feet.Min[2] <= at[2] && at[2] <= feet.Max[2] {
			entrances = append(entrances, at)
		}
	}
	return entrances
}

// standingEntities holds the starts and items, each by the line from its feet to its origin.
func (l *level) standingEntities() *boxtree.Tree[*entity] {
	var standing []boxtree.Item[*entity]
	for i := range l.entities {
		e := &l.entities[i]
		if at, placed := e.origin(); placed && !e.omitted && l.fallOf(e) > 0 {
			at = l.restingPlace(e, at)
			standing = append(standing, boxtree.Item[*entity]{Box: geom.Box{Min: at.Sub(geom.Vec{0, 0, originHeight}), Max: at}, Value: e})
		}
	}
	return boxtree.New(standing)
}

// keepsGround reports whether a player may stand in a trigger's box, or something there needs a floor.
func (k *linker) keepsGround(trigger *entity) bool {
	waitsForSignal := k.hasQuakesCompiler() && trigger.properties["targetname"] != ""
	isMoreThanItsBox := len(trigger.shapes) > 1 && (k.game == halfLife || k.game == quake3) // the others test only the box
	hasOwnLink := slices.ContainsFunc(trigger.markup, func(p mesh.Property) bool { return p.Key == "nav_link" })
	isOccupied := false
	k.standing().Each(touchingFeet(trigger.box), func(e *entity) { isOccupied = isOccupied || e.coexistsWith(trigger) })
	return waitsForSignal || isMoreThanItsBox || hasOwnLink || isOccupied
}
