package manifest

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
)

// Each case is a manifest, with | for a line break and $ for a valid source, and then its mistakes. A mistake is
// its line and the pieces of its message, with … between them.
var mistakeCases = [][]string{
	// Keys.
	{"[[agent]]|radus = 1|$", `2: unknown key "radus" in [[agent]]; did you mean "radius"?`},
	{"[build]|VOXEL_SIZE = 1|tileSize = 2|$", `2:…"voxel_size"?`, `3:…"tile_size"?`},
	{"[build]|cell_size = 1|optimize_threshold = 1|$", `2:…"voxel_size"?`, `3:…"optimise_threshold"?`},
	{"[build]|up = 'z'|$", "2:…it belongs at the top level, above the first heading"},
	{"heigt = 2|$", `1:…did you mean "height", which belongs in [[agent]]?`},
	{"$|colour = 1", `3:…remove it, or use "path", "position"`},
	{"[[sources]]|path = 'a'", `1:…did you mean "source"?`},
	{"[[source]]|Path = 'a'", `2:…did you mean "path"?`},
	{"$|$|[[source.extra]]|a = 1", `5: unknown key "extra" in [[source]]`},
	{"source = [|{path = 'a'},|{path = 'b', rol = 1},|{},|]", `3:…"role"?`, "4: [[source]] has no path"},
	{"|build.bounds.min = [0,0,0]|build.bounds.mux = [1,1,1]|$", `3:…"max"?`},
	{"", "0: the manifest names no level"},
	{"source = []", "1: the manifest names no level"},
	{"path = 'a.obj'", "0: the manifest names no level", "1:…it belongs in [[source]]"},
	{"[build]|bounds = {}|$", "2:…has no max", "2:…has no min"},

	// The viewer's keys.
	{"[viewer.keys]|forwrd = 'i'|$", `2:…did you mean "forward"?`},
	{"[viewer.keys]|forward = 'ctrl+i'|back = [1]|$", `2: "ctrl+i" is no key or button`, "3:…a key in quotes"},
	{"[viewer.keys]|pan = 'k'|help = 'left_drag'|$", `2: pan cannot be done with "k"`, "3: help cannot be done"},
	{"[viewer.keys]|forward = 'i'|back = ['k', 'I']|$", `3: "I" is already bound to forward`},

	// Types.
	{"[agent]|radus = 1|$", "1:…[[agent]], with double brackets", `2:…"radius"?`},
	{"[[build]]|voxel_size = 0|$", "1:…one table, headed [build]", "2: voxel_size is 0"},
	{"source = 'a.obj'", `1: source is the text "a.obj"; write a table for each, headed [[source]]`},
	{"build.bounds = [[0,0,0],[1,1,1]]|$", "1: bounds is a list of 2; write a table"},
	{"[[agent]]|height = '2'|name = 7|$", `2: height is the text "2"; write a number`, "3: name is the number 7"},
	{"$|position = [1,2]|rotation = [1,2,3,4]|scale = [1,'2',3]", "3:…list of 2", "4:…list of 4", `5: scale holds the text "2"`},
	{"$|two_sided = 1|position = 2026-01-01", "3:…true or false", "4:…a date"},

	// Values.
	{"up = 'Z'|build.method = 'x'|$|solid = false", `1:…use "y" or "z"`, `2:…use "voxels" or "bsp"`, `5:…use "auto", "hull", "terrain" or "off"`},
	{"[[agent]]|height = nan|radius = inf|$|position = [0,-inf,0]", "2: height is nan", "3: radius is inf", "6: position holds -inf"},
	{"[[agent]]|height = 0|radius = -1|max_slope = 90|$", "2:…above 0", "3:…0 or more", "4:…less than 90"},
	{"[[agent]]|height = 1e300|[build]|voxel_size = 1e-300|$", "2:…too large", "4:…too small"},
	{"[[agent]]|max_step = 1.8|$", "2: max_step 1.8 is not below"},
	{"$|scale = 0|$|scale = [1,0,1]", "3: a scale of 0", "6: a scale of 0"},
	{"build.tile_size = 12.75|$", "1:…63.75 voxels of 0.2…not a whole number…is 12.8"},
	{"build.tile_size = 1|$", "1:…outside 8 to 1024…is 1.6"},
	{"build.tile_size = 512|$", "1:…outside 8 to 1024…is 204.8"},
	{"build.tile_size = 12.8|agent = [{}, {name='ogre', radius=0.6}]|$", `1:…for agent "ogre"…is 12.9`},
	{"build.voxel_size = 0.0025|$", "1:…160 voxels…0.003125 or more"},
	{"build.voxel_height = 1|$", "1:…less than two voxel heights…0.9 or less"},
	{"build.voxel_height = 0.0001|$", "1:…0.00078125 or more"},
	{"[[agent]]|radius = 1e-8|$", "2:…too small to measure"},
	{"[build.bounds]|min = [0,5,0]|max = [1,5,1]|$", "2:…from 5 to 5 along y"},
	{"[[agent]]|[[agent]]|name = 'human'|$", `3: the agent on line 1 is also named "human"`},
	{"build.voxel_size = -1|agent = [{name='a'}, {name='b'}]|$", "1: voxel_size is -1"},
	{"store = ''|[[source]]|" + `path = "levels\new"`, "1: store is empty", "3:…control character…forward slashes"},
	{"store = 'cache/'|$", `1:…is a folder…"cache/tiles.db"`},

	{"cache_size = 200|$", `1: cache_size is the number 200; write…"200MB"`},
	{"cache_size = '-1MB'|$", `1: cache_size is the text "-1MB"; write…"200MB"`},
	{"cache_size = '200'|$", `1:…with its unit`},
	{"cache_size = '99999999TB'|$", "1:…too large"},

	// Exports and hooks.
	{"$|[[export]]", "3: [[export]] has no path"},
	{"$|[[export]]|path = 'a.fbx'|agent = 'ogre'", `4:…no known format; use ".obj", ".glb", ".png", ".navmesh", ".tres", ".tscn" or ".db"`, `5:…"ogre"; use "human"`},
	{"$|[[export]]|path = 'a.png'|layer = 'scene'", `5:…cannot hold the layer "scene"`},
	{"$|[[export]]|path = 'a.png'|origin = [1, 2, 3]", `5:…remove origin`},
	{"$|[[export]]|path = 'a.db'|origin = [1, 2, 3]", `5:…remove origin`},
	{"$|[[export]]|path = 'a.obj.glb'|detour_refs = 64", `5:…only to a .navmesh`},
	{"$|[[export]]|path = 'a.navmesh'|detour_refs = 48", `5:…use 32 or 64`},
	{"$|[[export]]|path = 'a.navmesh'|detour_refs = '64'", `5:…use 32 or 64`},
	{"$|[[export]]|path = 'out/{i}.obj'", "4:…needs both {i} and {j}"},
	{"$|[[export]]|path = '{i}/../{j}.obj'", "4:…needs both {i} and {j}"},
	{"$|[[export]]|path = '{i}/{i}_{j}.obj'", "4:…repeats"},
	{"$|[[export]]|path = '{i}0{j}.obj'", "4:…two tiles one name"},
	{"$|[[export]]|path = '{i}_{j}.png'", "4:…cannot be divided into tiles"},
	{"$|[[export]]|path = '{i}_{j}.obj'|layer = 'scene'", "5:…only the navmesh"},
	{"$|[[export]]|path = '{i}_{j}.obj'|[[export]]|path = '{j}-{i}.obj'", "6:…is also the export on line 4"},
	{"$|[[export]]|path = 't{i}_{j}.obj'|[[export]]|path = 'T1{i}_{j}.obj'", "6:…is also the export on line 4"},
	{"$|[[export]]|path = '{i}_{j}.obj'|[[export]]|path = '3_-4.obj'", "6:…is also the export on line 4"},
	{"$|[[source]]|path = '3_4.obj'|[[export]]|path = '{i}_{j}.obj'", "6:…is also the source on line 4"},
	{"$|[[export]]|path = 'b.obj'|[[export]]|path = 'x/../B.obj'", "6:…is also the export on line 4"},
	{"$|[[export]]|path = './a.obj'", "4:…is also the source on line 2"},
	{"store = 'b.obj'|$|[[export]]|path = 'b.obj'", "5:…is also the store"},
	{"$|[[export]]|path = 'm.toml'", "4:…is also the manifest"},
	{"$|[hooks]|on_build = './reload.sh --all'", `4:…without a shell…["./reload.sh", "--all"]`},
	{"$|[hooks]|on_build = 'a && b'", `4:…without a shell…["sh", "-c", "a && b"]`},
	{"$|[hooks]|on_build = ['a', 1]|on_error = ['']|timeout = 0", "4:…holds the number 1", "5:…names no program", "6: timeout is 0"},
	{"$|[hooks]|" + `on_build = ["tools\reload"]|on_error = ["a", "\u0000"]`, "4:…control character", "5:…NUL"},
	{"$|on_build = ['a']", "3:…it belongs in [hooks]"},

	// Shapes, areas and routes.
	{"$|[[brush]]|shape = 'sphere'|op = 'cut'|centre = [0,0,0]|size = [1,1,1]", "3: [[brush]] has no radius", `5:…"add" or "subtract"`, `6:…"center"?`, "7: a sphere has no size"},
	{"$|[[brush]]|shape = 'prism'", "3: [[brush]] has no op", `4:…"sphere", "box" or "cylinder"`},
	{"$|[[volume]]|shape = 'box'|center = [0,0,0]|size = [1,0,1]", "3: [[volume]] has no area", "6:…more than 0"},
	{"$|[[volume]]|area = 'a'|shape = 'prism'|height = 1|points = [[0,0],[1,0],[0,1]]", "7: points is a list of 2; write three numbers"},
	{"$|[[volume]]|area = 'a'|shape = 'prism'|height = 1|points = [[0,0,0],[1,0,0],[0,1,0]]", "3:…in a line seen from above"},
	{"area = [|{name = 'a', cost = 0},|{name = 'a'},|{name = 'blocked'}]|$", "2: cost is 0", "3:…also named", "4:…has no cost"},
	{"$|[[link]]|from = [1,2,3]|to = [1,2,3]", "5:…ends where it starts"},
	{"$|markers = 'spawn'", "3:…a list of names"},
	{"build.keep_from = ['spawn*']|$", "1:…add that, or remove keep_from"},
	{"build = {keep = 'reachable', keep_from = []}|$", "1:…keep_from is empty"},
	{"accept = ['rule_unmached', 'bad_value']|$", "1:…not the code of a warning", `1:…did you mean "rule_unmatched"?`},
	{"marker = [{name = 'spawn', position = [0,0,0]}]|$|[[check]]|from = 'spwan'|reachable = false|max_length = 3", "4: [[check]] has no to", "7:…has no length"},

	// Syntax.
	{"```toml|$", "1:…remove this line"},
	{"[[source]]|" + `path = "C:\Users\a.obj"`, "2: not valid TOML…forward slashes"},
	{"up = z", "1:…put text in quotes"},
	{"up = “z”", "1:…straight quotes"},
	{"a =\u00a01", "1:…unexpected character at start of value…special space"},
	{"|a = 0,4", "2:…with a point"},
	{"a = .4", "1:…both sides of the point"},
	{"a = 1.8m", "1:…without a unit"},
	{"a = 1, 2, 3", "1:…square brackets"},
	{"a = True", "1:…lower case"},
	{"// note", "1:…with #"},
	{"|# caf\xe9", "2:…as UTF-8"},
	{"[source]|[source]", "2:…every source [[source]]"},
	{"up = 'y'|up = 'z'", "2:…once"},
}

var expandCase = strings.NewReplacer("|", "\n", "$", "[[source]]\npath = 'a.obj'").Replace

func TestMistakes(t *testing.T) {
	for _, c := range mistakeCases {
		_, err := parse([]byte(expandCase(c[0])), "m.toml", "dir")
		if !slices.EqualFunc(diag.All(err), c[1:], matches) {
			t.Errorf("%s\ngot:\n%v\nwant:\n%s", c[0], err, strings.Join(c[1:], "\n"))
		}
	}
}

func matches(got *Diagnostic, want string) bool {
	rest := fmt.Sprintf("%d: %s", got.Line, got.Message)
	for i, piece := range strings.Split(want, "…") {
		before, after, found := strings.Cut(rest, piece)
		if !found || i == 0 && before != "" {
			return false
		}
		rest = after
	}
	return true
}

// FuzzParse demands either settings that a build can use, or placed mistakes that each have a remedy.
func FuzzParse(f *testing.F) {
	f.Add(readFile(f, "testdata/full.toml"))
	f.Add(readFile(f, "testdata/centimetres.toml"))
	for _, c := range mistakeCases {
		f.Add(expandCase(c[0]))
	}
	f.Fuzz(func(t *testing.T, text string) {
		m, err := parse([]byte(text), "m.toml", "dir")
		if err == nil {
			checkUsable(t, m)
		}
		previous := 0
		for _, d := range diag.All(err) {
			placed := d.Line > 0 || d.Code == codeMissingKey
			if d.File != "m.toml" || !placed || d.Line < previous || d.Line > 1+strings.Count(text, "\n") ||
				!strings.Contains(d.Message, "; ") {
				t.Errorf("%+v", *d)
			}
			previous = d.Line
		}
	})
}

func checkUsable(t *testing.T, m *Manifest) {
	if len(m.Agents) == 0 || len(m.Sources) == 0 {
		t.Errorf("%+v", m)
	}
	var numbers []float64
	for _, a := range m.Agents {
		numbers = append(numbers, a.Height, a.Radius, a.MaxStep, a.MaxSlope, a.VoxelSize, a.VoxelHeight, a.OptimiseThreshold, a.MinIslandArea)
		if a.Name == "" || a.VoxelSize <= 0 || a.VoxelHeight <= 0 || a.MaxStep >= a.Height ||
			a.TileVoxels < minTileVoxels || a.TileVoxels > geom.MaxTileVoxels {
			t.Errorf("%+v", a)
		}
	}
	for _, s := range m.Sources {
		numbers = slices.Concat(numbers, s.Position[:], s.Rotation[:], s.Scale[:])
		if s.Path == "" || s.Line < 1 {
			t.Errorf("%+v", s)
		}
	}
	if m.Bounds != nil {
		numbers = slices.Concat(numbers, m.Bounds.Min[:], m.Bounds.Max[:])
	}
	if slices.ContainsFunc(numbers, func(n float64) bool { return math.IsNaN(n) || math.IsInf(n, 0) }) {
		t.Errorf("%+v", m)
	}
}
