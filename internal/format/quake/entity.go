package quake

import (
	"math"
	"strconv"
	"strings"

	"navwatch/internal/base/geom"
	"navwatch/internal/format/mesh"
)

type entity struct {
	// id counts the map's entities from 1.
	id, line   int
	properties map[string]string
	// markup repeats the properties that are meant for navwatch, in order.
	markup []mesh.Property
	shapes []shape

	node mesh.Node
	// box holds all its shapes.
	box geom.Box
	// omitted is set within a layer that is omitted from export.
	omitted bool
}

// isDiscarded reports whether the entity's brushes never reach the game.
func (e *entity) isDiscarded() bool { return e.omitted || e.number("_omitbrushes") != 0 }

func middleOf(box geom.Box) geom.Vec { return box.Min.Lerp(box.Max, 0.5) }

// middle is the origin of a point entity.
func (e *entity) middle() geom.Vec {
	if len(e.shapes) > 0 {
		return middleOf(e.box)
	}
	at, _ := e.origin()
	return at
}

func (e *entity) class() string { return strings.ToLower(e.properties["classname"]) }

// number is 0 for a property that is missing or no number, as in the games.
func (e *entity) number(key string) float64 {
	value, err := strconv.ParseFloat(strings.TrimSpace(e.properties[key]), 64)
	if err != nil || !(math.Abs(value) <= maxCoordinate) {
		return 0
	}
	return value
}

func (e *entity) hasSpawnflag(bits int64) bool { return int64(e.number("spawnflags"))&bits != 0 }

// isWorld reports whether the compiler merges the entity's brushes into the world, so that the game never sees it.
func (e *entity) isWorld() bool {
	class := e.class()
	return class == "worldspawn" || class == "func_group" || strings.HasPrefix(class, "func_detail")
}

func (e *entity) isDoor() bool {
	return strings.HasPrefix(e.class(), "func_door") || e.class() == "momentary_door"
}

// passableFlags holds the spawnflag that makes a class of Half-Life passable.
var passableFlags = map[string]int64{
	"func_door": 8, "func_door_rotating": 8, "func_train": 8, "func_rotating": 64, "func_conveyor": 2,
}

func (g game) isPassable(e *entity) bool {
	class := e.class()
	switch class {
	case "func_ladder", "func_areaportal", "func_viscluster", "func_buyzone", "func_bomb_target", "func_hostage_rescue":
		return true
	}
	return strings.HasPrefix(class, "trigger_") || strings.Contains(class, "illusionary") ||
		g == halfLife && e.hasSpawnflag(passableFlags[class])
}

// The values of "skin" that fill Half-Life's func_water with something else.
const (
	skinSlime = -4
	skinLava  = -5
)

// contentsIn returns what a shape is made of in the game, where its entity has a say. It is never skip, hidden or trigger.
func (g game) contentsIn(e *entity, s *shape) contents {
	c := g.contentsOf(s.faces)
	switch {
	case e.isDiscarded(), c == empty:
		return empty
	case e.class() == "func_water":
		if skin := e.number("skin"); c == harmful || skin == skinSlime || skin == skinLava {
			return harmful
		}
		return water
	case c.isLiquid() && e.isWorld():
		return c
	case g.isPassable(e), e.number("zhlt_noclip") != 0 && c != clip:
		return empty
	case c == trigger && !e.isWorld() && e.class() != "func_wall":
		return empty
	case c == trigger, c.isLiquid() && g.hasQuakesCompiler(): // there, only the world has liquids
		return solid
	}
	return c
}

// absenceFlags holds each game's spawnflags that remove an entity from the easy, normal, hard and deathmatch modes.
var absenceFlags = map[game][4]int64{
	quake1:   {0x100, 0x200, 0x400, 0x800},
	quake2:   {0x100, 0x200, 0x400, 0x800},
	hexen2:   {0x21000, 0x22000, 0x24000, 0x8000}, // 0x20000 is for any single player
	halfLife: {3: 0x800},
}

func (g game) absentFrom(e *entity) (modes mesh.GameModes) {
	if e.isWorld() {
		return 0
	}
	for i, mode := range [...]mesh.GameModes{mesh.Easy, mesh.Normal, mesh.Hard, mesh.Deathmatch} {
		key := "notsingle" // Quake 3 has keys instead
		if mode == mesh.Deathmatch {
			key = "notfree"
		}
		if e.hasSpawnflag(absenceFlags[g][i]) || g == quake3 && e.number(key) != 0 {
			modes |= mode
		}
	}
	return modes
}

// coexistsWith reports whether some game mode has both entities.
func (e *entity) coexistsWith(other *entity) bool {
	return e.node.AbsentFrom|other.node.AbsentFrom != mesh.AllGameModes
}
