package quake

import (
	"math"
	"strconv"
	"strings"
)

type entity struct {
	line       int
	properties map[string]string
	shapes     []shape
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
	case e.number("_omitbrushes") != 0, c == empty:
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
	case c == trigger, c.isLiquid() && g == quake1: // in Quake, only the world has liquids
		return solid
	}
	return c
}
