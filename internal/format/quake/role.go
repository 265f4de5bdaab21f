package quake

import (
	"slices"
	"strings"

	"navwatch/internal/format/mesh"
)

// The flags on which Quake 2 and Quake 3 agree.
const (
	contentsPassable = 8 | 16 | 32 | 64 | 0x8000 | 0x1000000 // lava, slime, water, mist, area portal, origin
	contentsClip     = 0x10000 | 0x20000                     // for players, for monsters
	surfaceSky       = 4
)

func isPassableClass(class string) bool {
	class = strings.ToLower(class)
	switch class {
	case "func_water", "func_ladder", "func_areaportal", "func_viscluster", "func_buyzone", "func_bomb_target",
		"func_hostage_rescue", "momentary_door":
		return true
	}
	return strings.HasPrefix(class, "trigger_") || strings.HasPrefix(class, "func_door") || strings.Contains(class, "illusionary")
}

// substance is what a face says that its brush is made of.
type substance uint8

const (
	skip   substance = iota // says nothing, and a brush of nothing else does not block
	hidden                  // says nothing, and a brush of nothing else blocks
	solid
	passable
	sky
)

func (f face) substance() substance {
	path := strings.ToLower(f.texture)
	slash := strings.LastIndexAny(path, `/\`)
	folder, name := path[:max(slash, 0)], path[slash+1:]
	// In Quake any name that starts so is sky. Games with folders have ordinary textures such as "base/skylight".
	suffix, startsSky := strings.CutPrefix(name, "sky")
	switch {
	case f.surface&surfaceSky != 0, strings.HasSuffix(folder, "skies"),
		startsSky && (folder == "" || suffix == "" || strings.Contains("_0123456789", suffix[:1])):
		return sky
	case f.contents&contentsClip != 0:
		return solid
	case f.contents&contentsPassable != 0, strings.HasPrefix(name, "*"), strings.HasPrefix(name, "!"),
		strings.HasSuffix(folder, "liquids"):
		return passable
	}
	switch name {
	case "skip":
		return skip
	case "caulk", "nodraw", "null":
		return hidden
	case "hint", "hintskip", "trigger", "aaatrigger", "origin", "areaportal", "clusterportal", "antiportal",
		"donotenter", "lightgrid", "nodrop", "nodrawnonsolid":
		return passable
	}
	return solid
}

// roleOf decides for a whole shape, so that it stays closed. As in Quake's compilers, the first face that says what it is
// made of decides. Sky on any face does, though: the top of a brush that shows sky below is no roof to walk on.
func roleOf(faces []face) mesh.Role {
	if slices.ContainsFunc(faces, func(f face) bool { return f.substance() == sky }) {
		return mesh.Obstacle
	}
	role := mesh.Ignored
	for _, f := range faces {
		switch f.substance() {
		case solid:
			return mesh.Ground
		case passable:
			return mesh.Ignored
		case hidden:
			role = mesh.Ground
		}
	}
	return role
}
