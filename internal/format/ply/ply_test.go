package ply

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testformat"
)

const text = `ply
format ascii 1.0
comment a square, after a vertex that nothing uses
element vertex 5
property float x
property float y
property float z
element face 1
property list uchar int vertex_indices
end_header
9 9 9
0 0 0
0 0 1.5
2 -1 1.5
2 0 0
4 1 2 3 4
`

var (
	reader = testformat.Reader(Read)
	square = [][3]geom.Vec{{{0, 0, 0}, {0, 0, 1.5}, {2, -1, 1.5}}, {{0, 0, 0}, {2, -1, 1.5}, {2, 0, 0}}}
)

func with(changes ...string) string { return strings.NewReplacer(changes...).Replace(text) }

// tangled writes the square with its face first, among properties and elements of no use, and y of the given type.
func tangled[Y int8 | int16 | int32 | int64 | float32 | float64](format, yType string) string {
	data := fmt.Appendf(nil, "ply\nformat %s 1.0\nelement face 1\nproperty list ushort float texcoord\n"+
		"property list uint uchar vertex_index\nelement nothing 9000000000000\nelement vertex 4\nproperty double z\n"+
		"property uchar red\nproperty %s y\nproperty ushort x\nelement edge 1\nproperty int x\nend_header\n", format, yType)
	record := func(values ...any) {
		if orders[format] == nil {
			data = fmt.Appendln(data, values...)
			return
		}
		for _, value := range values {
			data, _ = binary.Append(data, orders[format], value) // all have fixed sizes
		}
	}
	record(uint16(1), float32(math.NaN()), uint32(4), uint8(0), uint8(1), uint8(2), uint8(3))
	for _, v := range []geom.Vec{square[0][0], square[0][1], square[0][2], square[1][2]} {
		record(v[2], uint8(10), Y(v[1]), uint16(v[0]))
	}
	record(int32(-7))
	return string(data)
}

func spellings() map[string]string {
	all := testformat.Savings(text)
	all["upper case"] = strings.ToUpper(text)
	all["bare remark"] = with("comment", "Created by")
	all["line among faces"] = with("face 1", "face 2") + "2 0 1\n"
	all["strips"] = with("face", "tristrips", "uchar", "int", "4 1 2 3 4", "7 1 2 3 -1 1 3 4")
	for format := range orders {
		all[format+" char"] = tangled[int8](format, "char")
		all[format+" short"] = tangled[int16](format, "int16")
		all[format+" int"] = tangled[int32](format, "int")
		all[format+" int64"] = tangled[int64](format, "int64")
		all[format+" float"] = tangled[float32](format, "float32") + "\n"
		all[format+" CRLF header"] = strings.Replace(tangled[float64](format, "double"), "\n", "\r\n", 14)
	}
	return all
}

func TestSpellingsOfOneSquare(t *testing.T) {
	for name, data := range spellings() {
		t.Run(name, func(t *testing.T) { reader.Gives(t, data, square) })
	}
}

func TestStripKeepsItsFacing(t *testing.T) {
	a, b, c, d := square[0][0], square[0][1], square[0][2], square[1][2]
	reader.Gives(t, with("face", "tristrips", "4 1 2 3 4", "4 2 3 1 4"), [][3]geom.Vec{{b, c, a}, {a, c, d}})
}

func TestConcaveFace(t *testing.T) {
	dart, problem := reader.Read(t, with("0 0 1.5\n2 -1 1.5\n2 0 0", "2 1 0\n4 0 0\n2 4 0"))
	if problem != nil || testformat.Area(dart) != 6 {
		t.Errorf("got %v, %v", testformat.Faces(dart), problem)
	}
}

func TestPointCloudHasNoFaces(t *testing.T) {
	reader.Gives(t, with("face 1", "face 0", "4 1 2 3 4\n", ""), nil)
}

func problems() []testformat.BadFile {
	packed := tangled[float32]("binary_big_endian", "float")
	return []testformat.BadFile{
		{Data: with("1.5", "1,5"), Code: "ply_number", Line: 13, Says: "decimal points"},
		{Data: with("1.5", "nan"), Code: "ply_not_finite", Line: 13, Says: "vertex 3 of 5"},
		{Data: with("3 4\n", "3 5\n"), Code: "ply_index", Line: 16, Says: "vertex 5, but there are 5"},
		{Data: with("3 4\n", "3 -1\n"), Code: "ply_index", Line: 16, Says: "vertex -1"},
		{Data: with("3 4\n", "3 3.5\n"), Code: "ply_index", Line: 16, Says: "vertex 3.5"},
		{Data: with("4 1 2", "-4 1 2"), Code: "ply_count", Line: 16, Says: "length -4"},
		{Data: with("4 1 2", "2000000000 1 2"), Code: "too_large", Line: 16, Says: "limit"},
		{Data: with("9 9 9", "9 9"), Code: "ply_syntax", Line: 11, Says: "too few"},
		{Data: with("9 9 9", "9 9 9 9"), Code: "ply_syntax", Line: 11, Says: "more numbers"},
		{Data: text + "3 0 1 2\n", Code: "ply_count", Line: 17, Says: "goes on"},
		{Data: with("face 1", "face 2"), Code: "ply_cut_short", Line: 16, Says: "face 2 of 2"},
		{Data: with("vertex 5", "vertex 9000000000000000000"), Code: "ply_cut_short", Line: 4, Says: "room for"},
		{Data: with("vertex 5", "vertex -5"), Code: "ply_header", Line: 4, Says: "no sense"},
		{Data: with("float z", "float w"), Code: "ply_header", Line: 4, Says: "x, y and z"},
		{Data: with("float z", "quad z"), Code: "ply_header", Line: 7, Says: "quad"},
		{Data: with("end_header\n", ""), Code: "ply_header", Line: 10, Says: "9 9 9"},
		{Data: "<html>", Code: "ply_header", Says: "not a PLY file"},
		{Data: strings.Replace(packed, "\xbf\x80", "\x7f\x80", 1), Code: "ply_not_finite", Says: "vertex 3 of 4"},
		{Data: packed + "\x00\x00\x00", Code: "ply_count", Says: "goes on"},
	}
}

func TestErrors(t *testing.T) {
	reader.Refuses(t, problems())
	reader.RefusesCuts(t, strings.TrimSpace(text))
	reader.RefusesCuts(t, tangled[float32]("binary_little_endian", "float"))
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
