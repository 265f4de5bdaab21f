package quake

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
	"navwatch/internal/testing/testformat"
)

const standard = " 0 0 0 1 1"

// boxPlanes bound the box from the origin to (64, 32, 16). The top comes last.
var boxPlanes = []string{
	"( 0 0 0 ) ( 0 1 0 ) ( 0 0 1 )", "( 64 0 0 ) ( 64 0 1 ) ( 64 1 0 )",
	"( 0 0 0 ) ( 0 0 1 ) ( 1 0 0 )", "( 0 32 0 ) ( 1 32 0 ) ( 0 32 1 )",
	"( 0 0 0 ) ( 1 0 0 ) ( 0 1 0 )", "( 0 0 16 ) ( 0 1 16 ) ( 1 0 16 )",
}

// box returns a brush whose faces end in the given texts, the last of which repeats.
func box(endings ...string) string {
	text := "{\n"
	for i, plane := range boxPlanes {
		text += plane + " " + endings[min(i, len(endings)-1)] + "\n"
	}
	return text + "}\n"
}

var stone = box("stone" + standard)

func entityText(class, shapes string, properties ...string) string {
	text := "{\n\"classname\" \"" + class + "\"\n"
	for i := 0; i < len(properties); i += 2 {
		text += `"` + properties[i] + `" "` + properties[i+1] + "\"\n"
	}
	return text + shapes + "}\n"
}

func world(shapes string) string { return entityText("worldspawn", shapes) }

const arch = `{ patchDef2 { base/arch ( 3 3 0 0 0 ) (
( ( 0 0 0 0 0 ) ( 32 0 64 0 0 ) ( 64 0 0 0 0 ) )
( ( 0 8 0 0 0 ) ( 32 8 64 0 0 ) ( 64 8 0 0 0 ) )
( ( 0 16 0 0 0 ) ( 32 16 64 0 0 ) ( 64 16 0 0 0 ) )
) } }
`

var brushDef = "{\nbrushDef\n" + box("( ( 1 0 0 ) ( 0 1 0 ) ) stone 0 0 0") + "}\n"

func read(text string) ([]mesh.Instance, error) {
	return testformat.Instances(Read(scan.InMemory(parallel.NewPool(context.Background(), 1), []byte(text))))
}

func mustRead(t *testing.T, text string) []mesh.Instance {
	t.Helper()
	instances, err := read(text)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return instances
}

func boundsOf(m *mesh.Mesh) geom.Box {
	identity := mesh.Identity()
	return identity.Box(m.Vertices)
}

func TestEveryWayToSaveABoxReadsTheSame(t *testing.T) {
	clean := world(stone)
	want := mustRead(t, clean)
	if m := want[0].Mesh; len(m.Vertices) != 8 || len(m.Triangles) != 12 || volumeOf(m) != 64*32*16 ||
		boundsOf(m) != (geom.Box{Max: geom.Vec{64, 32, 16}}) {
		t.Fatalf("the box is %+v", m)
	}
	var wide bytes.Buffer
	if err := binary.Write(&wide, binary.LittleEndian, utf16.Encode([]rune("\uFEFF"+clean))); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"Valve 220":     world(box("stone [ 1 0 0 0 ] [ 0 -1 -0 1e-16 ] 0 1 1")),
		"Quake 2":       world(box("stone" + standard + " 134217728 1 300")),
		"Hexen 2":       world(box("stone" + standard + " -1")),
		"brushDef":      world(brushDef),
		"quoted":        world(box(`"stone"` + standard)),
		"NaN alignment": world(box("stone -nan(ind) nan 1.#INF 1 1")),
		"comments":      "; by QuArK\n" + world(box("stone"+standard+"//TX1 { \"")),
		"values":        entityText("worldspawn", stone, "wad", `C:\wads\`, "message", `a \"b\" // {`, "two", "a\nb"),
		"tight":         strings.NewReplacer("( ", "(", " )", ")").Replace(clean),
		"BOM":           "\uFEFF" + clean,
		"CRLF":          strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":            strings.ReplaceAll("// old\n"+clean, "\n", "\r"),
		"tabs":          strings.ReplaceAll(clean, " ", "\t"),
		"one line":      strings.ReplaceAll(clean, "\n", " "),
		"UTF-16":        wide.String(),
		"DOS":           clean + "\x1a",
	} {
		if got := mustRead(t, text); !reflect.DeepEqual(mesh.MeshesOf(got), mesh.MeshesOf(want)) {
			t.Errorf("%s: got %+v", name, got[0].Mesh)
		}
	}
}

func TestTexturesNameTheirFaces(t *testing.T) {
	m := mustRead(t, world(box("{fence"+standard, `"old wall"`+standard, "a(1)"+standard)))[0].Mesh
	want := []mesh.MaterialRun{{Name: "{fence"}, {First: 2, Name: "old wall"}, {First: 4, Name: "a(1)"}}
	if !reflect.DeepEqual(m.Materials, want) {
		t.Errorf("got %+v", m.Materials)
	}
}

func containerText(kind, id, name string, properties ...string) string {
	return entityText("func_group", stone, append(properties, "_tb_type", kind, "_tb_id", id, "_tb_name", name)...)
}

var layered = entityText("func_wall", stone, "targetname", "gate", groupKind, "3") +
	world(stone) +
	containerText(groupKind, "3", "Porch", groupKind, "2") +
	containerText(groupKind, "2", "House", layerKind, "1") +
	containerText(layerKind, "1", "Town") +
	containerText(layerKind, "4", "Notes", omitKey, "1") +
	containerText(groupKind, "5", "Sketch", layerKind, "4") +
	entityText("func_wall", stone, groupKind, "99")

func TestLayersAndGroups(t *testing.T) {
	var got []string
	for _, instance := range mustRead(t, layered) {
		line := fmt.Sprintf("%s %d %s", instance.Class, instance.Mesh.Materials[0].Role, instance.Name)
		for g := instance.Parent; g != nil; g = g.Parent {
			line += "<" + g.Name
		}
		got = append(got, line)
	}
	want := []string{
		"func_wall 0 gate<Porch<House<Town", "worldspawn 0 worldspawn<Default Layer", "func_group 0 Porch<Porch<House<Town",
		"func_group 0 House<House<Town", "func_group 0 Town<Town", "func_group 4 Notes<Notes",
		"func_group 4 Sketch<Sketch<Notes", "func_wall 0 func_wall<Default Layer",
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
	instances := mustRead(t, entityText("worldspawn", stone, omitKey, "1")+containerText(layerKind, "1", "Town"))
	if instances[0].Mesh.Materials[0].Role != mesh.Ignored || instances[1].Mesh.Materials[0].Role != mesh.Ground {
		t.Error("omitting the default layer should omit it alone")
	}
}

func TestPatchFollowsItsCurve(t *testing.T) {
	m := mustRead(t, world(arch))[0].Mesh
	if len(m.Triangles) != 2*patchSteps*patchSteps || boundsOf(m) != (geom.Box{Max: geom.Vec{64, 16, 32}}) {
		t.Errorf("%d triangles in %v", len(m.Triangles), boundsOf(m))
	}
	for _, v := range m.Vertices {
		if v[2] != v[0]*(64-v[0])/32 {
			t.Errorf("%v is off the parabola", v)
		}
	}
}

func TestBrushesWithoutVolumeAreLeftOut(t *testing.T) {
	for name, brush := range map[string]string{
		"empty":     "{\n}\n",
		"flat":      strings.ReplaceAll(stone, " 16 )", " 0 )"),
		"inverted":  strings.ReplaceAll(stone, " 16 )", " -16 )"),
		"unbounded": strings.Replace(stone, boxPlanes[5], boxPlanes[4], 1),
	} {
		if got := mustRead(t, world(brush+stone)); !reflect.DeepEqual(mesh.MeshesOf(got), mesh.MeshesOf(mustRead(t, world(stone)))) {
			t.Errorf("%s: got %d instances", name, len(got))
		}
	}
}

func TestRefusals(t *testing.T) {
	with := func(number string) string { return world(strings.Replace(stone, "64", number, 1)) }
	for _, c := range []struct {
		text, code string
		line       int
	}{
		{with("NaN"), "map_not_finite", 5},
		{with("-1.#IND"), "map_not_finite", 5},
		{with("1e999"), "map_not_finite", 5},
		{with("1e30"), "too_far", 5},
		{with("64,5"), "map_decimal_comma", 5},
		{with("64 1"), "map_syntax", 5},
		{with("sixty"), "map_syntax", 5},
		{world(box("stone")), "map_syntax", 5},
		{world(stone) + "\x00\x00\x00", "map_cut_off", 12},
		{"// Game: Quake", "map_cut_off", 1},
		{"Version 2\n{\n}\n", "map_dialect", 1},
		{world("{\nbrushDef3\n{\n}\n}\n"), "map_dialect", 4},
		{world(strings.Replace(arch, "( 3 3", "( 3 99999", 1)), "map_patch", 7},
		{world("{\n" + strings.Repeat(boxPlanes[0]+" a"+standard+"\n", 2*maxFaces) + "}\n"), "too_large", 4 + maxFaces},
		{world("{\n}\n"), "map_no_volume", 3},
		{containerText(groupKind, "1", "a", groupKind, "2") + containerText(groupKind, "2", "b", groupKind, "1"), "map_groups", 1},
		{strings.Repeat("\x00", 99), "map_binary", 0},
	} {
		_, err := read(c.text)
		if problem, ok := errors.AsType[*diag.Diagnostic](err); !ok || problem.Code != c.code || problem.Line != c.line {
			t.Errorf("%.90q: got %#v, want %s on line %d", c.text, err, c.code, c.line)
		}
	}
}

func TestEveryCutWithinAnEntityIsNamed(t *testing.T) {
	whole := strings.TrimSpace(world(stone + brushDef + arch))
	for n := range len(whole) {
		if _, err := read(whole[:n]); err == nil || diag.All(err)[0].Code != "map_cut_off" {
			t.Fatalf("%q: %v", whole[:n], err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{world(stone), world(brushDef + arch), layered, machinery, world(box("{a [ 1 0 0 0 ] [ 0 1 0 0 ] 0 1 1 8 0 0"))} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		instances, err := read(text)
		if _, ok := errors.AsType[*diag.Diagnostic](err); err != nil && !ok {
			t.Fatalf("%v is not a diagnostic", err)
		}
		for _, instance := range instances {
			m := instance.Mesh
			if size := boundsOf(m).Max.Sub(boundsOf(m).Min).Length(); len(m.Triangles) == 0 || size-size != 0 {
				t.Fatalf("empty or not finite: %+v", m)
			}
			if isPatch := m.Materials[0].TwoSided; !isPatch && !edgesPair(m) {
				t.Fatalf("not watertight: %+v", m)
			}
		}
	})
}
