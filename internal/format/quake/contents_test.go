package quake

import (
	"context"
	"strings"
	"testing"

	"navwatch/internal/base/parallel"
)

// brushText returns an entity with one brush. Its description is a class, any properties as key=value, and the textures
// of the faces, of which the last repeats. A texture's flags follow it after commas.
func brushText(description string) string {
	words := strings.Fields(description)
	var properties, faces []string
	for _, word := range words[1:] {
		if key, value, isProperty := strings.Cut(word, "="); isProperty {
			properties = append(properties, key, value)
			continue
		}
		texture, flags, _ := strings.Cut(word, ",")
		faces = append(faces, texture+standard+" "+strings.ReplaceAll(flags, ",", " "))
	}
	return entityText(words[0], box(faces...), properties...)
}

func mustParse(t *testing.T, text string) []entity {
	t.Helper()
	entities, err := parse(parallel.NewPool(context.Background(), 1), text)
	if err != nil {
		t.Fatal(err)
	}
	return entities
}

func TestBrushesAreAsSolidAsEachCompilerMakesThem(t *testing.T) {
	for name, byContents := range map[string]map[contents][]string{
		"Quake": {
			solid: {
				"worldspawn skip", "func_detail_wall SKIP", "worldspawn skip stone", "worldspawn stone *water", "worldspawn trigger",
				"func_wall trigger", "func_wall *lava1", "func_detail_fence {bars", "func_group _omitbrushes=0 stone",
				"worldspawn water1", "worldspawn nodraw", "worldspawn fog", "worldspawn stone,32,4,0", "func_train spawnflags=8 stone",
			},
			clip: {"worldspawn clip"},
			sky:  {"worldspawn SKY4", "worldspawn stone sky_blue stone"},
			empty: {
				"worldspawn skip hint skip", "worldspawn hintskip", "rotate_object ORIGIN", "trigger_once stone", "mod_zone trigger",
				"func_illusionary stone", "func_illusionary *lava1", "func_detail_illusionary clip", "func_group _omitbrushes=1 stone",
				"func_detail _omitbrushes=1 *lava1",
			},
			water:   {"worldspawn *water1", "worldspawn skip *04mwat", "func_detail_illusionary *waterskip"},
			harmful: {"worldspawn *LAVA1", "func_group *slime0"},
		},
		"Half-Life": {
			solid: {"worldspawn NULL", "worldspawn BEVEL stone", "func_wall zhlt_noclip=0 stone"},
			clip:  {"func_detail zhlt_noclip=1 CLIP"},
			empty: {
				"worldspawn SKIP", "func_detail zhlt_noclip=1 stone", "worldspawn stone NOCLIP stone", "worldspawn CONTENTEMPTY",
				"func_train spawnflags=8 stone", "func_ladder AAATRIGGER",
			},
			water:   {"worldspawn !water", "func_water stone", "worldspawn NULL CONTENTWATER"},
			harmful: {"worldspawn !lava", "func_water skin=-4 !water"},
		},
		"Quake 2": {
			solid: {"worldspawn e1u1/water4,0,0,0", "worldspawn e1u1/a,2,16,0", "worldspawn e1u1/a,32", "worldspawn e2u3/lava_rock"},
			clip:  {"worldspawn e1u1/a,65568,0,0", "worldspawn e1u1/clip"},
			sky:   {"worldspawn e1u1/a,0,4,0", "worldspawn e1u1/sky1"},
			empty: {
				"worldspawn e1u1/a,64,0,0", "worldspawn e1u1/a,0,512,0", "worldspawn e1u1/a,0,512,0 e1u1/b,0,256,0", "worldspawn e1u1/skip",
			},
			water:   {"worldspawn e1u1/a,32,0,0", "worldspawn e1u1/water1_8", "worldspawn e1u1/bluwter", "func_water e1u1/water4"},
			harmful: {"worldspawn e1u1/a,8,0,0", "worldspawn e1u1/a,16,0,0", "worldspawn e1u1/brlava"},
		},
		"Quake 3": {
			solid: {
				"worldspawn common/caulk,0,4,0", "worldspawn common/caulk,0,4,0 base/floor,0,0,0", "worldspawn base/skylight",
				"worldspawn base/floor,32,15,0", "worldspawn base/foggy_brick", "worldspawn gothic/blocks_lava",
			},
			clip: {"worldspawn common/clip,0,15,0", "worldspawn common/nodraw common/weapclip"},
			sky:  {"worldspawn common/caulk skies/dusk"},
			empty: {
				"worldspawn common/hint,0,15,0", "worldspawn common/nodraw", "worldspawn sfx/flame1 common/nodraw", "worldspawn common/skip",
				"worldspawn common/caulk sfx/xdensegreyfog", "worldspawn sfx/fog_intel", "worldspawn common/areaportal",
			},
			water:   {"worldspawn common/nodraw liquids/pool", "worldspawn common/watercaulk"},
			harmful: {"worldspawn common/caulk liquids/lavahell", "worldspawn liquids/slime1"},
		},
	} {
		for want, cases := range byContents {
			for _, c := range cases {
				e := &mustParse(t, brushText(c))[0]
				if got := namedGames[name].contentsIn(e, &e.shapes[0]); got != want {
					t.Errorf("%s: %s has contents %d, want %d", name, c, got, want)
				}
			}
		}
	}
}

func TestTheGameIsToldFromTheMap(t *testing.T) {
	for want, texts := range map[game][]string{
		quake1:   {world(stone), "// Game: Quake\r\n" + brushText("worldspawn a/b")},
		hexen2:   {brushText("worldspawn stone,-1")},
		halfLife: {"// Game: Half-Life\n" + world(stone), brushText("func_wall rendermode=0 stone"), brushText("trigger_once AAATRIGGER")},
		quake2:   {brushText("worldspawn e1u1/a"), brushText("worldspawn mine/a,32,0,0"), "// Game: Quake 2\n" + brushText("worldspawn common/a")},
		quake3: {
			world(brushDef), world(arch), brushText("worldspawn common/caulk,0,4,0"),
			"// Game: Generic\n" + brushText("worldspawn base/a,134217728,0,0"),
		},
	} {
		for _, text := range texts {
			if got := gameOf(text, mustParse(t, text)); got != want {
				t.Errorf("game %d, want %d, for\n%s", got, want, text)
			}
		}
	}
}
