package quake

import (
	"cmp"
	"sync"

	"navwatch/internal/base/geom"
	"navwatch/internal/format/boxtree"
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
	named    map[string][]target
	standing func() *boxtree.Tree[*entity]
	links    []mesh.Link
	// volumes block the ground in the teleporters.
	volumes []mesh.Instance
}

// target is an entity that another refers to, in some game modes.
type target struct {
	*entity
	at    geom.Vec
	modes mesh.GameModes
}

func (l *level) links(lifts []lift) (links []mesh.Link, volumes []mesh.Instance) {
	k := linker{level: l, named: map[string][]target{}, standing: sync.OnceValue(l.standingEntities)}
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
	return k.links, k.volumes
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

// floorsAround returns, at some distance from each side of an entity, a floor from which a player can get to a point in its
// middle. No wall may be within some room of that side.
func (k *linker) floorsAround(e *entity, middle geom.Vec, distance, room float64) (floors []geom.Vec) {
	const jump = 44
	box := e.box
	half := box.Max.Sub(box.Min).Scale(0.5)
	for _, out := range [...]geom.Vec{{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}} {
		toEdge := geom.Vec{float64(out[0] * half[0]), float64(out[1] * half[1]), 0}
		toCorner := geom.Vec{float64(out[1] * half[0]), float64(out[0] * half[1]), 0}
		for _, along := range [...]float64{0, -0.5, 0.5} {
			side := middle.Add(toEdge).Add(toCorner.Scale(along))
			beside := side.Add(out.Scale(distance))
			waist := geom.Vec{0, 0, jump}
			if _, walled := k.trace(e, middle.Add(waist), side.Add(out.Scale(room)).Add(waist)); walled {
				continue
			}
			if h, _ := k.trace(e, beside.Add(waist), beside.Sub(waist)); h.isFloor {
				floors = append(floors, h.at)
				break
			}
		}
	}
	return floors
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
