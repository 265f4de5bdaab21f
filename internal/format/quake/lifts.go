package quake

import (
	"cmp"
	"math"
	"strings"

	"navwatch/internal/base/geom"
	"navwatch/internal/format/boxtree"
	"navwatch/internal/format/mesh"
)

// lift is a platform that moves between two heights. It is drawn raised, and its brushes stay so.
type lift struct {
	*entity
	// raised and lowered are the two places of the middle of its deck.
	raised, lowered geom.Vec
}

func (l *level) findLifts() (lifts []lift) {
	const defaultLip = 8
	for i := range l.entities {
		e := &l.entities[i]
		if !strings.HasPrefix(e.class(), "func_plat") || len(e.shapes) == 0 || e.isDiscarded() {
			continue
		}
		lip := float64(defaultLip)
		if l.game >= quake2 {
			lip = cmp.Or(e.number("lip"), lip)
		}
		if travel := cmp.Or(e.number("height"), e.box.Max[2]-e.box.Min[2]-lip); math.Abs(travel) > stepHeight {
			deck := deckOf(e)
			lifts = append(lifts, lift{e, deck, deck.Sub(geom.Vec{0, 0, travel})})
		}
	}
	return lifts
}

// shaftsOf holds each lift by the space that its deck passes through.
func shaftsOf(lifts []lift) *boxtree.Tree[lift] {
	var shafts []boxtree.Item[lift]
	for _, platform := range lifts {
		shaft := platform.box
		shaft.Min[2], shaft.Max[2] = platform.lowered[2], platform.raised[2]
		shafts = append(shafts, boxtree.Item[lift]{Box: shaft, Value: platform})
	}
	return boxtree.New(shafts)
}

// addLift links a raised deck to the floor at each side of the lowered one.
func (k *linker) addLift(platform lift) {
	const clearance = halfWidth + 8 // from the platform, which as drawn may be a wall
	landings := k.floorsAround(platform.entity, platform.lowered, clearance, clearance)
	if len(landings) == 0 {
		landings = append(landings, platform.lowered)
	}
	for _, landing := range landings {
		k.add(platform.entity, mesh.AllGameModes, mesh.Link{Kind: kindLift, From: landing, To: platform.raised, TwoWay: true})
	}
}

// deckOf returns the top of a platform's middle, which is below any railing.
func deckOf(e *entity) geom.Vec {
	box := e.box
	top, bottom := middleOf(box), middleOf(box)
	top[2], bottom[2] = box.Max[2], box.Min[2]
	deck := hit{at: top, fraction: math.Inf(1)}
	for i := range e.shapes {
		if h, met := e.shapes[i].trace(top, bottom); met && e.shapes[i].contents.blocks() && h.isBefore(deck) {
			deck = h
		}
	}
	return deck.at
}
