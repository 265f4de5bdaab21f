package quake

import (
	"cmp"

	"navwatch/internal/base/geom"
	"navwatch/internal/format/mesh"
)

// The kinds of the links.
const (
	kindLift     = "lift"
	kindTeleport = "teleport"
	kindJumpPad  = "jump_pad"
)

// linker makes the links of lifts, teleporters and jump pads.
type linker struct {
	*level
	// named holds the point entities by targetname. The games take the first of a name, so each game mode has one at most.
	named map[string][]target
	links []mesh.Link
}

// target is an entity that another refers to, in some game modes.
type target struct {
	*entity
	at    geom.Vec
	modes mesh.GameModes
}

func (l *level) links(lifts []lift) []mesh.Link {
	k := linker{level: l, named: map[string][]target{}}
	for i := range l.entities {
		k.addTarget(&l.entities[i])
	}
	for i := range l.entities {
		if e := &l.entities[i]; !e.isDiscarded() {
			k.addLinksOf(e)
		}
	}
	for _, platform := range lifts {
		k.addLift(platform)
	}
	return k.links
}

func (k *linker) addTarget(e *entity) {
	name := e.properties["targetname"]
	at, placed := e.origin()
	if name == "" || !placed || len(e.shapes) > 0 || e.omitted {
		return
	}
	modes := mesh.AllGameModes &^ e.node.AbsentFrom
	for _, earlier := range k.named[name] {
		modes &^= earlier.modes
	}
	if modes != 0 {
		k.named[name] = append(k.named[name], target{e, at, modes})
	}
}

func (k *linker) targetsOf(e *entity) []target { return k.named[e.properties["target"]] }

// notForPlayers holds the spawnflag that keeps players out of a trigger_teleport: Half-Life's "no clients" and Quake 3's
// "spectator".
var notForPlayers = map[game]int64{halfLife: 2, quake3: 1}

func (k *linker) addLinksOf(e *entity) {
	switch e.class() {
	case "trigger_teleport", "misc_teleporter":
		if !e.hasSpawnflag(notForPlayers[k.game]) {
			k.addTeleporter(e, e, mesh.AllGameModes)
		}
	case "trigger_multiple":
		for _, relay := range k.targetsOf(e) {
			if relay.class() == "target_teleporter" {
				k.addTeleporter(e, relay.entity, relay.modes)
			}
		}
	case "trigger_push":
		k.addJumpPad(e)
	}
}

// add adds a link of an entity, for some of the game modes that the entity is in.
func (k *linker) add(e *entity, modes mesh.GameModes, link mesh.Link) {
	link.Node = e.renamed(cmp.Or(e.properties["targetname"], e.placeName(e.middle())))
	link.AbsentFrom |= mesh.AllGameModes &^ modes
	k.links = append(k.links, link)
}

// entrances returns, for each brush of a trigger, the floor on which a player touches it. Without one, it is the
// middle of the brush's bottom. A point entity has one entrance.
func (k *linker) entrances(e *entity) (points []geom.Vec) {
	var boxes []geom.Box
	for i := range e.shapes {
		boxes = append(boxes, e.shapes[i].box)
	}
	if at, placed := e.origin(); placed && len(boxes) == 0 {
		boxes = append(boxes, geom.Box{Min: at, Max: at})
	}
	for _, box := range boxes {
		at := middleOf(box)
		floor, found := k.floorUnder(e, at, at[2]-box.Min[2]+playerHeight)
		if !found {
			floor = geom.Vec{at[0], at[1], box.Min[2]}
		}
		points = append(points, floor)
	}
	return points
}

// addTeleporter links a trigger to the floor under the target of the sender, which is the trigger or its relay.
func (k *linker) addTeleporter(trigger, sender *entity, modes mesh.GameModes) {
	for _, destination := range k.targetsOf(sender) {
		to := destination.at
		if floor, found := k.floorUnderBox(destination.entity, to, anyFall); found {
			to[2] = floor
		}
		for _, from := range k.entrances(trigger) {
			k.add(trigger, modes&destination.modes, mesh.Link{Kind: kindTeleport, From: from, To: to, HasCost: true})
		}
	}
}

// addJumpPad links a pad to where a player lands who does not steer. Its target is the top of the arc.
func (k *linker) addJumpPad(e *entity) {
	for _, apex := range k.targetsOf(e) {
		for _, from := range k.entrances(e) {
			to, lands := k.landing(e, from, apex.at.Sub(e.middle()))
			if lands && !e.box.Grown(halfWidth).Meets(geom.Box{Min: to, Max: to}) {
				k.add(e, apex.modes, mesh.Link{Kind: kindJumpPad, From: from, To: to})
			}
		}
	}
}

// landing follows a parabola down from its top, which is at an offset from its start. A player who meets a wall slides
// down it.
func (k *linker) landing(e *entity, start, offset geom.Vec) (at geom.Vec, lands bool) {
	const stepsToTop, mostSteps = 16, 256
	if offset[2] <= 0 {
		return at, false
	}
	at = start.Add(offset)
	for step := 1; step <= mostSteps; step++ {
		past := float64(float64(step) / stepsToTop)
		next := start.Add(offset.Scale(1 + past))
		next[2] = start[2] + float64(offset[2]*(1-float64(past*past)))
		if h, met := k.trace(e, at, next); h.isFloor {
			return h.at, true
		} else if met {
			return k.floorUnder(e, at, anyFall)
		}
		at = next
	}
	return at, false
}
