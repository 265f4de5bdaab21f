package stl

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testformat"
)

var (
	reader = testformat.Reader(Read)
	square = [][3]geom.Vec{
		{{0, 0, 0}, {0, 0, 1.5}, {2, -0.25, 1.5}},
		{{math.Copysign(0, -1), 0, 0}, {2, -0.25, 1.5}, {2, 0, 0}},
	}
)

func asText(name string, faces [][3]geom.Vec) string {
	text := "solid " + name + "\n"
	for _, face := range faces {
		text += "facet normal 0 1 0\nouter loop\n"
		for _, v := range face {
			text += fmt.Sprintln("vertex", v[0], v[1], v[2])
		}
		text += "endloop\nendfacet\n"
	}
	return text + "endsolid " + name + "\n"
}

func asBinary(header string, count uint32, faces [][3]geom.Vec) string {
	data := binary.LittleEndian.AppendUint32(fmt.Appendf(nil, "%-80s", header), count)
	for _, face := range faces {
		for _, v := range append([]geom.Vec{{math.NaN()}}, face[:]...) {
			for _, coordinate := range v {
				data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(coordinate)))
			}
		}
		data = append(data, 0, 0)
	}
	return string(data)
}

func spellings() map[string]string {
	text := asText("a floor", square)
	all := testformat.Savings(text)
	all["upper case"] = strings.ToUpper(text)
	all["one line"] = strings.ReplaceAll(text, "\n", " ")
	all["bad normals"] = strings.ReplaceAll(text, "0 1 0", "-1.#IND nan 0")
	all["no normals"] = strings.ReplaceAll(text, " normal 0 1 0", "")
	all["end solid"] = strings.ReplaceAll(text, "endsolid", "end solid")
	all["binary"] = asBinary("\x00\x00", 2, square)
	all["binary that says solid"] = asBinary("solid floor\n", 2, square)
	all["padded binary"] = asBinary("solid floor", 2, square) + "\r\n"
	return all
}

func TestSpellingsOfOneSquare(t *testing.T) {
	for name, data := range spellings() {
		t.Run(name, func(t *testing.T) {
			if got := reader.Gives(t, data, square); len(got[0].Mesh.Vertices) != 4 {
				t.Errorf("not welded: %v", got[0].Mesh.Vertices)
			}
		})
	}
}

func TestSolidsAreObjects(t *testing.T) {
	var names []string
	for _, solid := range reader.Gives(t, asText("left Tür", square[:1])+asText("empty", nil)+asText("", square[1:]), square) {
		names = append(names, fmt.Sprintf("%s:%v", solid.Name, solid.Part))
	}
	if !slices.Equal(names, []string{"left Tür:true", ":true"}) {
		t.Errorf("got %q", names)
	}
}

func TestConcaveLoop(t *testing.T) {
	dart, problem := reader.Read(t, "solid\nfacet outer loop vertex 0 0 0 vertex 2 1 0 vertex 4 0 0 vertex 2 4 0 endloop endfacet endsolid")
	if problem != nil || testformat.Area(dart) != 6 {
		t.Errorf("got %v, %v", testformat.Faces(dart), problem)
	}
}

func problems() []testformat.BadFile {
	with := func(from, to string) string { return strings.Replace(asText("", square), from, to, 1) }
	return []testformat.BadFile{
		{Data: with("1.5", "1,5"), Code: "stl_number", Line: 5, Says: "decimal points"},
		{Data: with("1.5", "nan"), Code: "stl_not_finite", Line: 5, Says: "not finite"},
		{Data: with(" 1.5", ""), Code: "stl_syntax", Line: 6, Says: "a coordinate"},
		{Data: with("vertex 0 0 0\n", ""), Code: "stl_syntax", Line: 6, Says: `has "vertex"`},
		{Data: with("endsolid", ""), Code: "stl_cut_short", Line: 16, Says: "endsolid"},
		{Data: "<html>\n", Code: "stl_syntax", Line: 1, Says: `has "solid"`},
		{Data: asBinary("solid", 3, square), Code: "stl_cut_short", Says: "promises 3 triangles, but its 184 bytes hold 2"},
		{Data: asBinary("", math.MaxUint32, square), Code: "stl_cut_short", Says: "4294967295"},
		{Data: asBinary("", 0, square), Code: "stl_count", Says: "100 more bytes"},
		{Data: asBinary("", 2, [][3]geom.Vec{{}, {{math.Inf(1)}}}), Code: "stl_not_finite", Says: "triangle 2, at byte 134"},
	}
}

func TestErrors(t *testing.T) {
	reader.Refuses(t, problems())
	reader.RefusesCuts(t, strings.TrimSpace(asText("", square)))
	reader.RefusesCuts(t, asBinary("solid", 2, square))
}

func FuzzRead(f *testing.F) {
	for _, data := range spellings() {
		f.Add(data)
	}
	for _, problem := range problems() {
		f.Add(problem.Data)
	}
	f.Fuzz(func(t *testing.T, data string) { _, _ = reader.Read(t, data) })
}
