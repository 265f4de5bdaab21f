package quake

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
)

// The player's box, which the games of this family share but for a few units. Items are as wide.
const (
	halfWidth    = 16
	playerHeight = 56
	originHeight = 24 // above the feet
	stepHeight   = 18
)

// itemFall is the farthest that Quake drops an item. A player falls any distance.
const itemFall = 256

// empties returns the entities that have an origin and no shapes.
func (l *level) empties() (empties []mesh.Empty) {
	for i := range l.entities {
		e := &l.entities[i]
		if _, placed := e.properties["origin"]; !placed || e.node.Class == "" || len(e.shapes) > 0 {
			continue
		}
		point := mesh.Empty{Node: e.node}
		point.Name, point.Hidden = cmp.Or(e.properties["targetname"], e.node.Class), e.omitted
		if at, ok := e.origin(); ok {
			point.At = l.restingPlace(e, at)
		} else {
			point.Err = diag.New("map_origin", "the origin of this %q is %.60q; write three numbers, as in \"64 -32 24\"",
				e.node.Class, e.properties["origin"]).In("", e.line)
		}
		empties = append(empties, point)
	}
	return empties
}

func (e *entity) origin() (at geom.Vec, ok bool) {
	words := strings.Fields(e.properties["origin"])
	if len(words) != len(at) {
		return at, false
	}
	for axis, word := range words {
		var err error
		if at[axis], err = strconv.ParseFloat(word, 64); err != nil || !scan.IsFinite(at[axis]) {
			return at, false
		}
	}
	return at, true
}

// cornerItems are the items of Quake whose origin is the least corner of their box.
var cornerItems = []string{"item_health", "item_shells", "item_spikes", "item_rockets", "item_cells", "item_weapon"}

// fallOf returns how far the game lets an entity fall, which is 0 for all but starts and items.
func (g game) fallOf(e *entity) float64 {
	const suspended = 1 // a spawnflag of Quake 3's items
	class := e.class()
	switch kind, _, _ := strings.Cut(class, "_"); {
	case strings.HasPrefix(class, "info_player_") && class != "info_player_intermission":
		return anyFall
	case g == quake3 && e.hasSpawnflag(suspended):
		return 0
	case kind == "item", kind == "weapon", kind == "ammo", kind == "key", kind == "holdable":
		return itemFall
	}
	return 0
}

// restingPlace returns where the game puts the middle of an entity. Players and items fall, so one that is drawn in the
// air comes down to the height of a standing player's origin. One that falls on a lowered lift rides up with it.
func (l *level) restingPlace(e *entity, at geom.Vec) geom.Vec {
	if l.game == quake1 && slices.Contains(cornerItems, e.class()) {
		at = at.Add(geom.Vec{halfWidth, halfWidth, 0})
	}
	fall := l.fallOf(e)
	if fall == 0 {
		return at
	}
	l.shafts.Each(geom.Box{Min: at, Max: at}, func(platform lift) {
		if platform.coexistsWith(e) {
			at[2] = max(at[2], platform.raised[2])
		}
	})
	if floor, found := l.floorUnderBox(e, at, fall); found {
		at[2] = min(at[2], floor+originHeight)
	}
	return at
}
