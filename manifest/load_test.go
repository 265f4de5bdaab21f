package manifest

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/apirecord"
)

const aSource = "\n[[source]]\npath = 'a.obj'\n"

func mustParse(t *testing.T, text string) *Manifest {
	t.Helper()
	m, err := parse([]byte(text), "m.toml", "dir")
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func encodeUTF16(text string, order binary.AppendByteOrder) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestEveryKeyHoweverTheFileIsSaved(t *testing.T) {
	want := &Manifest{
		thresholdSet: true,
		Path:         "m.toml", Dir: "dir", Up: UpZ, Store: filepath.Join("dir", "cache", "nav.db"), CacheSize: -1,
		Exports: []Export{{Path: filepath.Join("dir", "out", "ogre.NAVMESH"), Line: 36, Agent: "ogre", Layer: LayerNavmesh, DetourRefs: 32}},
		Hooks: Hooks{
			OnBuild: Hook{[]string{"./reload", `a\b c`, ""}, 40}, OnError: Hook{[]string{"notify"}, 41},
			Timeout: 1500 * time.Millisecond,
		},
		Areas: []Area{{"ground", 1}}, Keep: KeepAll,
		Bounds: &Bounds{Min: [3]float64{-1, -2, -3}, Max: [3]float64{4, 5, 6.5}},
		Agents: []Agent{{
			Name: "ogre", Height: 2, Radius: 0.6, MaxStep: 0.9, MaxGap: 0.05, MaxSlope: 50, Method: MethodVoxels,
			VoxelSize: 0.3, VoxelHeight: 0.12, TileVoxels: 32, OptimiseThreshold: 0.05,
		}},
		Sources: []Source{{
			Path: "levels/a.obj", Line: 22, Up: UpY, Role: RoleObstacle, Solid: SolidOff, TwoSided: true,
			Position: [3]float64{1, 2, 3}, Rotation: [3]float64{0, 90, 0}, Scale: [3]float64{1, -1, 2},
		}, {
			Path: "levels/new/*.obj", Line: 32, Role: RoleGround, Solid: SolidAuto, Scale: uniform(0.01),
		}},
	}
	text := readFile(t, "testdata/full.toml")
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	for name, saved := range map[string]string{
		"plain":        text,
		"no last LF":   strings.TrimSpace(text),
		"BOM and CRLF": "\uFEFF" + crlf,
		"UTF-16 LE":    encodeUTF16("\uFEFF"+crlf, binary.LittleEndian),
		"UTF-16 BE":    encodeUTF16("\uFEFF"+text, binary.BigEndian),
	} {
		if diff := cmp.Diff(want, mustParse(t, saved), cmp.AllowUnexported(Manifest{})); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestUTF16NeedsItsByteOrderMark(t *testing.T) {
	for _, order := range []binary.AppendByteOrder{binary.LittleEndian, binary.BigEndian} {
		_, err := parse([]byte(encodeUTF16(readFile(t, "testdata/full.toml"), order)), "m.toml", "dir")
		if err == nil || !strings.HasSuffix(err.Error(), "save the file as UTF-8") {
			t.Errorf("%v: got %v", order, err)
		}
	}
}

func TestDefaultsScale(t *testing.T) {
	for text, want := range map[string]Agent{
		"":                                  {"human", 1.8, 0.4, 0.4, 45, MethodVoxels, 0.2, 0.1, 64, 0.2, 1, 0.1, 0, 0, 0},
		"[[agent]]\nheight = 180":           {"human", 180, 40, 40, 45, MethodVoxels, 20, 10, 64, 20, 10000, 10, 0, 0, 0},
		"[[agent]]\nradius = 0.6":           {"human", 1.8, 0.6, 0.4, 45, MethodVoxels, 0.3, 0.15, 64, 0.3, 1, 0.1, 0, 0, 0},
		"agent = [{height=3.6, radius=0}]":  {"human", 3.6, 0, 0.8, 45, MethodVoxels, 0.4, 0.2, 64, 0.4, 4, 0.2, 0, 0, 0},
		"build.voxel_size = 0.1":            {"human", 1.8, 0.4, 0.4, 45, MethodVoxels, 0.1, 0.05, 64, 0.1, 1, 0.1, 0, 0, 0},
		"build = { tile_size = 6.40001 }":   {"human", 1.8, 0.4, 0.4, 45, MethodVoxels, 0.2, 0.1, 32, 0.2, 1, 0.1, 0, 0, 0},
		"[build]\n'optimise_threshold' = 0": {"human", 1.8, 0.4, 0.4, 45, MethodVoxels, 0.2, 0.1, 64, 0, 1, 0.1, 0, 0, 0},
	} {
		m := mustParse(t, text+aSource)
		if diff := cmp.Diff([]Agent{want}, m.Agents, cmpopts.EquateApprox(1e-12, 0)); diff != "" {
			t.Errorf("%q: %s", text, diff)
		}
		if m.Up != UpY || m.Bounds != nil || m.Warnings != nil || m.Store != filepath.Join("dir", ".navwatch", "m.toml.db") {
			t.Errorf("%q: %+v", text, m)
		}
	}
}

func TestCacheSizes(t *testing.T) {
	for text, want := range map[string]int64{
		"0": 0, "'0'": 0, "'200MB'": 200e6, "'1.5GB'": 1.5e9, "'64MiB'": 64 << 20, "'4.1 mb'": 4.1e6, "'512B'": 512, "'2TiB'": 2 << 40,
	} {
		if got := mustParse(t, "cache_size = "+text+aSource).CacheSize; got != want {
			t.Errorf("%s is %d bytes, want %d", text, got, want)
		}
	}
}

func TestExportsAndHooksHaveDefaults(t *testing.T) {
	m := mustParse(t, "agent = [{name='rat'}, {name='dog'}]\nexport = [{path='a.png'}]\nhooks.on_build = []"+aSource)
	if m.Exports[0].Agent != "rat" || m.Hooks.Timeout != 30*time.Second || m.Hooks.OnBuild.Command != nil {
		t.Errorf("%+v", m)
	}
}

func TestExportThroughALinkToASourceIsRefused(t *testing.T) {
	dir := t.TempDir()
	if err := os.Symlink(dir, filepath.Join(dir, "out")); err != nil {
		t.Skip(err)
	}
	_, err := parse([]byte("export = [{path='out/a.obj'}]"+aSource), "m.toml", dir)
	if err == nil || !strings.Contains(err.Error(), "the source on line 3") {
		t.Error(err)
	}
}

func TestCoarseVoxelsGetAWarning(t *testing.T) {
	m := mustParse(t, `build.voxel_size = 0.2
		agent = [{name="rat", radius=0.29}, {name="dog", radius=0.3}, {name="ghost", radius=0}]`+aSource)
	if len(m.Warnings) != 1 || !strings.HasPrefix(m.Warnings[0].Error(), `m.toml:1: the radius of agent "rat" is only 1.45`) {
		t.Errorf("warnings: %v", m.Warnings)
	}
}

func TestFindAndLoad(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	deep, want := filepath.Join(root, "a", "b"), filepath.Join(root, FileName)
	if err := os.MkdirAll(deep, 0o777); err != nil {
		t.Fatal(err)
	}
	if _, err := Find(deep); err == nil || !strings.Contains(err.Error(), "navwatch init") {
		t.Errorf("Find with no manifest: %v", err)
	}
	for path, remedy := range map[string]string{want: "navwatch init", root: "this is a folder"} {
		if _, err := Load(path); err == nil || !strings.Contains(err.Error(), remedy) {
			t.Errorf("Load(%q): %v", path, err)
		}
	}

	store := filepath.Join(deep, "nav.db")
	if err := os.WriteFile(want, []byte("store = '"+store+"'"+aSource), 0o666); err != nil {
		t.Fatal(err)
	}
	for dir, want := range map[string]string{deep: want, root: FileName} {
		t.Chdir(dir)
		path, err := Find(".")
		if path != want {
			t.Fatalf("Find in %s: %q, %v", dir, path, err)
		}
		if m, err := Load(path); err != nil || m.Path != path || m.Dir != root || m.Store != store {
			t.Errorf("Load(%q): %+v, %v", path, m, err)
		}
	}
}

func TestEveryKeyIsDocumented(t *testing.T) {
	page := readFile(t, "../docs/reference/manifest.md")
	doc := &document{}
	readManifest(doc.open("", "", doc.values), "")
	for _, table := range doc.tables {
		for _, key := range table.known {
			if !strings.Contains(page, "`"+key+"`") && !strings.Contains(page, "["+key+"]") && !strings.Contains(page, "."+key+"]") {
				t.Errorf("docs/reference/manifest.md does not describe %q %s", key, table.where())
			}
		}
	}
}

func TestPromisedKeys(t *testing.T) {
	doc := &document{}
	readManifest(doc.open("", "", doc.values), "")
	var lines []string
	for _, table := range doc.tables {
		for _, key := range table.known {
			lines = append(lines, table.where()+": "+key)
		}
	}
	apirecord.Hold(t, "testdata/promised-keys.txt", lines)
}

func TestTheDesignersKeys(t *testing.T) {
	m := mustParse(t, `build.keep = "reachable"
agent = [{max_drop = 3, max_jump = 1.5}]
source = [{path = "a.map", area = "road", max_slope = 60, solid = "hull", markers = ["spawn*"], rule = [{object = "x", area = "watr"}]}]
brush = [{shape = "cylinder", op = "subtract", center = [1, 2, 3], radius = 4, height = 5}]
area = [{name = "water", cost = 4}, {name = "ground", cost = 2}]
volume = [{area = "blocked", shape = "prism", points = [[0, 0, 0], [4, 1, 0], [0, 0, 4]], height = 2}]
link = [{from = [0, 0, 0], to = [0, 4, 1]}, {from = [1, 0, 0], to = [0, 4, 1], two_way = false}]
marker = [{name = "exit", position = [1, 0, 1]}]
check = [{from = "spawn", to = [20, 4, 3], max_length = 60}, {from = "exit", to = "spawn#2", reachable = false}]`)
	want := []any{
		KeepReachable, [2]float64{3, 1.5}, []Area{{"ground", 2}, {"water", 4}, {"road", 1}, {"watr", 1}},
		[]any{"road", new(60.0), SolidHull, []string{"spawn*"}, "watr"},
		[]Brush{{4, geom.Shape{Form: geom.Cylinder, Center: geom.Vec{1, 2, 3}, Half: geom.Vec{4, 2.5, 4}}, true}},
		[]Volume{{6, geom.Shape{
			Form: geom.Prism, Center: geom.Vec{2, 1.5, 2}, Half: geom.Vec{2, 1.5, 2}, Corners: []geom.Vec{{-2, 0, -2}, {2, 0, -2}, {-2, 0, 2}},
		}, AreaBlocked}},
		[]Link{
			{Line: 7, To: Place{Point: [3]float64{0, 4, 1}}, TwoWay: true},
			{Line: 7, From: Place{Point: [3]float64{1, 0, 0}}, To: Place{Point: [3]float64{0, 4, 1}}},
		},
		[]Marker{{8, "exit", [3]float64{1, 0, 1}}},
		[]Check{{9, Place{Marker: "spawn"}, Place{Point: [3]float64{20, 4, 3}}, true, 60, "human", nil}, {9, Place{Marker: "exit"}, Place{Marker: "spawn#2"}, false, 0, "human", nil}},
	}
	s := m.Sources[0]
	if diff := cmp.Diff(want, []any{
		m.Keep, [2]float64{m.Agents[0].MaxDrop, m.Agents[0].MaxJump}, m.Areas, []any{s.Area, s.MaxSlope, s.Solid, s.Markers, s.Rules[0].Area},
		m.Brushes, m.Volumes, m.Links, m.Markers, m.Checks,
	}); diff != "" {
		t.Error(diff)
	}
	if len(m.Warnings) != 1 || !strings.Contains(m.Warnings[0].Message, `write "water"`) {
		t.Errorf("warnings: %v", m.Warnings)
	}
}

func TestACoarseVoxelsWarningSuggestsAShortSizeThatFixesIt(t *testing.T) {
	for radius, want := range map[float64]string{0.5: "0.333", 0.3: "0.2", 0.7499: "0.499"} {
		if got := show(roundedDown(radius / minRadiusVoxels)); got != want {
			t.Errorf("for a radius of %v: got %s, want %s", radius, got, want)
		}
	}
}

func TestMaxGapIsAtMost128Voxels(t *testing.T) {
	for gap, refused := range map[string]bool{"25.6": false, "26": true} {
		_, err := Parse([]byte("[[agent]]\nmax_gap = "+gap+aSource), "m.toml")
		if got := err != nil && strings.Contains(err.Error(), `m.toml:2: the max_gap of agent "human" is 130 voxels`); got != refused || !refused && err != nil {
			t.Errorf("max_gap %s: %v", gap, err)
		}
	}
}
