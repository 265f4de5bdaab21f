package quake

import (
	"slices"
	"strings"
)

// Quake 2's flags. Quake 3's compilers read only contentsDetail, and its editors keep flags of their own in the rest.
const (
	contentsSolid    = 1 | 2 // also a window
	contentsHarmful  = 8 | 16
	contentsWater    = 32
	contentsPassable = 64 | 0x8000 | 0x1000000 // mist, area portal, origin
	contentsClip     = 0x10000 | 0x20000       // for players, for monsters
	contentsDetail   = 0x8000000
	surfaceSky       = 4
	surfaceHint      = 0x100
	surfaceSkip      = 0x200
)

// contents is what a brush is made of. Where its faces disagree, Quake 3 takes the greatest.
type contents uint8

const (
	skip   contents = iota // a face that leaves it to the others
	hidden                 // the same, but a brush of nothing else is solid in every game
	solid
	trigger // solid to the compiler, and the mark of an entity that is only a volume
	empty
	clip
	water
	harmful // lava or slime
	sky
)

func (c contents) isLiquid() bool { return c == water || c == harmful }

func (c contents) blocks() bool { return c == solid || c == clip || c == sky }

// contentsOf returns what a shape's faces say. Sky on any face decides: the top of a brush that shows sky below is no
// roof to walk on.
func (g game) contentsOf(faces []face) contents {
	all := make([]contents, len(faces))
	greatest := skip
	for i, f := range faces {
		all[i] = g.faceContents(f)
		greatest = max(greatest, all[i])
	}
	switch {
	case greatest == hidden, greatest == skip && g.hasQuakesCompiler():
		return solid
	case greatest == skip:
		return empty
	case greatest == sky, g == quake3:
		return greatest
	case g == halfLife && greatest < clip && slices.Contains(all, empty):
		return empty
	}
	return all[slices.IndexFunc(all, func(c contents) bool { return c > hidden })]
}

func (g game) faceContents(f face) contents {
	folder, name := splitTexture(f.texture)
	switch {
	case isSky(folder, name):
		return sky
	case g == quake2 && f.hasFlags:
		return flaggedContents(f, name)
	case strings.HasPrefix(name, "*"), strings.HasPrefix(name, "!"):
		if strings.HasPrefix(name[1:], "lava") || strings.HasPrefix(name[1:], "slime") {
			return harmful
		}
		return water
	}
	if c, known := toolTextures[name]; known {
		return c
	}
	if c, known := gameTextures[g][name]; known {
		return c
	}
	if g == quake2 || g == quake3 {
		return guessedContents(folder, name)
	}
	return solid
}

// toolTextures mean the same to all compilers, and gameTextures something to one.
var (
	toolTextures = map[string]contents{
		"skip": skip, "hint": empty, "hintskip": empty, "origin": empty, "clip": clip, "trigger": trigger,
		"aaatrigger": trigger, "caulk": hidden, "null": hidden,
	}
	gameTextures = map[game]map[string]contents{
		halfLife: {
			"bevel": hidden, "solidhint": hidden, "splitface": skip, "noclip": empty, "nullnoclip": empty,
			"boundingbox": empty, "contentempty": empty, "contentwater": water, "clipbevel": clip, "cliphull1": clip,
		},
		quake3: {
			"nodraw": empty, "nodrawnonsolid": empty, "areaportal": empty, "clusterportal": empty, "antiportal": empty,
			"donotenter": empty, "lightgrid": empty, "nodrop": empty, "hintlocal": empty,
		},
	}
)

func isSky(folder, name string) bool {
	// In Quake any name that starts so is sky. Games with folders have ordinary textures such as "base/skylight".
	suffix, startsSky := strings.CutPrefix(name, "sky")
	return strings.HasSuffix(folder, "skies") ||
		startsSky && (folder == "" || suffix == "" || strings.Contains("_0123456789", suffix[:1]))
}

// flaggedContents reads the numbers after a Quake 2 face, which replace those of its texture.
func flaggedContents(f face, name string) contents {
	switch {
	case f.surface&surfaceSky != 0:
		return sky
	case f.surface&surfaceHint != 0:
		return empty
	case f.surface&surfaceSkip != 0:
		return skip
	case f.contents&contentsClip != 0:
		return clip
	case f.contents&contentsSolid != 0:
	case f.contents&contentsHarmful != 0:
		return harmful
	case f.contents&contentsWater != 0:
		return water
	case f.contents&contentsPassable != 0:
		return empty
	}
	if toolTextures[name] == trigger {
		return trigger
	}
	return solid
}

// guessedContents goes by the names that the games' own textures have. The compilers read a texture's file or shader
// script, which is not in the map.
func guessedContents(folder, name string) contents {
	stem := strings.TrimRight(name, "_0123456789")
	// "brlava" and "watercaulk" are liquids, and "lava_rock" and "rock_lava" are not.
	names := func(liquid string) bool {
		if strings.HasSuffix(folder, "liquids") {
			return strings.Contains(name, liquid)
		}
		return !strings.Contains(stem, "_") && strings.HasSuffix(strings.TrimSuffix(stem, "caulk"), liquid)
	}
	switch {
	case strings.HasSuffix(stem, "fog"), strings.Contains(name, "fog") && (folder == "sfx" || strings.Contains(folder, "fog")):
		return empty
	case names("lava"), names("slime"):
		return harmful
	case names("water"), names("wter"), strings.HasSuffix(folder, "liquids"):
		return water
	case folder == "common" && strings.HasSuffix(name, "clip"):
		return clip
	}
	return solid
}
