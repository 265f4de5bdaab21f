package quake

import (
	"regexp"
	"strings"
)

// game is a family of games whose compilers and entities agree. The same texture or number means different things in each.
type game uint8

const (
	quake1 game = iota
	hexen2
	halfLife
	quake2
	quake3
)

var (
	// gameHeader is the first line of a map that TrenchBroom saved.
	gameHeader = regexp.MustCompile(`^// Game: ([^\r\n]*)`)
	namedGames = map[string]game{"Quake": quake1, "Hexen 2": hexen2, "Half-Life": halfLife, "Quake 2": quake2, "Quake 3": quake3}
	// unitFolder matches the folders of Quake 2's own textures.
	unitFolder = regexp.MustCompile(`^e\du\d$`)
)

func (g game) hasQuakesCompiler() bool { return g == quake1 || g == hexen2 }

// gameOf takes the editor's word for a map's game, or else looks for what only one game has.
func gameOf(text string, entities []entity) game {
	if header := gameHeader.FindStringSubmatch(text); header != nil {
		if g, known := namedGames[strings.TrimSpace(header[1])]; known {
			return g
		}
	}
	var hasFlags, hasHexen2Faces, hasHalfLifeWords bool
	textures := map[string]bool{}
	for _, e := range entities {
		for key := range e.properties {
			hasHalfLifeWords = hasHalfLifeWords || key == "rendermode" || strings.HasPrefix(key, "zhlt_")
		}
		for _, s := range e.shapes {
			if s.quake3Syntax {
				return quake3
			}
			for _, f := range s.faces {
				textures[f.texture] = true
				hasHexen2Faces = hasHexen2Faces || f.isHexen2
				hasFlags = hasFlags || f.contents&^contentsDetail != 0 || f.surface != 0
			}
		}
	}
	var hasFolders, hasUnitFolder bool
	for texture := range textures {
		folder, name := splitTexture(texture)
		if folder == "common" || folder != "" && name == "caulk" {
			return quake3
		}
		hasFolders = hasFolders || folder != ""
		hasUnitFolder = hasUnitFolder || unitFolder.MatchString(folder)
		hasHalfLifeWords = hasHalfLifeWords || name == "aaatrigger"
	}
	switch {
	case hasUnitFolder, hasFlags:
		return quake2
	case hasFolders:
		return quake3
	case hasHexen2Faces:
		return hexen2
	case hasHalfLifeWords:
		return halfLife
	}
	return quake1
}

// splitTexture returns a texture's innermost folder and its name, in lower case.
func splitTexture(texture string) (folder, name string) {
	path := strings.ToLower(texture)
	slash := strings.LastIndexAny(path, `/\`)
	folder, name = path[:max(slash, 0)], path[slash+1:]
	return folder[strings.LastIndexAny(folder, `/\`)+1:], name
}
