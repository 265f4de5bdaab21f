package ply

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"

	"navwatch/internal/base/diag"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
)

// scalar is a type of number. The zero value is none.
type scalar struct {
	bytes         int
	signed, float bool
}

var scalars = map[string]scalar{
	"char": {1, true, false}, "int8": {1, true, false}, "uchar": {1, false, false}, "uint8": {1, false, false},
	"short": {2, true, false}, "int16": {2, true, false}, "ushort": {2, false, false}, "uint16": {2, false, false},
	"int": {4, true, false}, "int32": {4, true, false}, "uint": {4, false, false}, "uint32": {4, false, false},
	"int64": {8, true, false}, "uint64": {8, false, false},
	"float": {4, true, true}, "float32": {4, true, true}, "double": {8, true, true}, "float64": {8, true, true},
}

// purpose is what a property means to the mesh. The axes come first, so that they can index a vertex.
type purpose int

const (
	axisX purpose = iota
	axisY
	axisZ
	faceCorners
	stripCorners
	unused
)

// purposes holds the purposes by element and property.
var purposes = map[[2]string]purpose{
	{"vertex", "x"}: axisX, {"vertex", "y"}: axisY, {"vertex", "z"}: axisZ,
	{"face", "vertex_indices"}: faceCorners, {"face", "vertex_index"}: faceCorners,
	{"tristrips", "vertex_indices"}: stripCorners, {"tristrips", "vertex_index"}: stripCorners,
}

// needs words the properties that an element must have: one for each of its purposes.
var needs = map[string]string{"vertex": "the numbers x, y and z", "face": "the list vertex_indices", "tristrips": "the list vertex_indices"}

type property struct {
	purpose purpose
	// length is the type of a list's length.
	length, value scalar
}

func (p property) isList() bool { return p.length != scalar{} }

// element is a table of records.
type element struct {
	name       string
	line       int
	count      int64
	properties []property
}

type header struct {
	// order is nil for text.
	order       binary.ByteOrder
	elements    []element
	vertexCount int64
}

var orders = map[string]binary.ByteOrder{"ascii": nil, "binary_little_endian": binary.LittleEndian, "binary_big_endian": binary.BigEndian}

func readHeader(lines *scan.Lines) (*header, error) {
	if !lines.Next() || !strings.EqualFold(scan.Name(lines.Words), "ply") {
		return nil, cmp.Or(lines.Err(), notPLY())
	}
	h, hasFormat := &header{}, false
	for lines.Next() {
		words := strings.Split(strings.ToLower(scan.Name(lines.Words)), " ")
		var ok bool
		switch words[0] {
		case "format":
			if ok = len(words) > 1; ok {
				h.order, ok = orders[words[1]]
			}
			hasFormat = true
		case "element":
			ok = h.addElement(words[1:], lines.Number)
		case "property":
			ok = h.addProperty(words[1:])
		case "end_header":
			if !hasFormat {
				return nil, diag.New("ply_header", "the header has no format line; export the file again").In("", lines.Number)
			}
			return h, nil
		default: // Exporters add remarks without "comment", but a number means that end_header is missing.
			_, isNumber := scan.Number(lines.Words[0])
			ok = !isNumber && !scan.IsBinary(lines.Words[0])
		}
		if !ok {
			return nil, diag.New("ply_header", "%.60q makes no sense here in a PLY header; correct the line, or export the file again",
				scan.Name(lines.Words)).In("", lines.Number)
		}
	}
	return nil, cmp.Or[error](lines.Err(),
		diag.New("ply_cut_short", "the file ends within its header; export it again").In("", lines.Number))
}

func notPLY() error {
	return diag.New("ply_header", "this is not a PLY file, which starts with a text header and the line \"ply\"; export the level again")
}

func (h *header) addElement(words []string, line int) bool {
	if len(words) != 2 || words[0] == "vertex" && h.vertexCount > 0 {
		return false
	}
	count, err := strconv.ParseInt(words[1], 10, 64)
	if words[0] == "vertex" {
		h.vertexCount = count
	}
	h.elements = append(h.elements, element{name: words[0], line: line, count: count})
	return err == nil && count >= 0
}

func (h *header) addProperty(words []string) bool {
	p := property{purpose: unused}
	if len(words) > 1 && words[0] == "list" {
		p.length, words = scalars[words[1]], words[2:]
		if !p.isList() {
			return false
		}
	}
	if len(h.elements) == 0 || len(words) < 2 {
		return false
	}
	e := &h.elements[len(h.elements)-1]
	p.value = scalars[words[0]]
	if purpose, known := purposes[[2]string{e.name, words[1]}]; known {
		if e.has(purpose) || p.isList() != (purpose > axisZ) {
			return false
		}
		p.purpose = purpose
	}
	e.properties = append(e.properties, p)
	return p.value != scalar{}
}

func (e *element) has(wanted purpose) bool {
	return slices.ContainsFunc(e.properties, func(p property) bool { return p.purpose == wanted })
}

// check refuses a header that lacks what a mesh needs, or that promises more than the bytes after it can hold.
func (h *header) check(room int64) error {
	if h.order == nil {
		room++ // the last line needs no end
	}
	for _, e := range h.elements {
		for name, purpose := range purposes {
			if name[0] == e.name && e.count > 0 && !e.has(purpose) {
				return diag.New("ply_header", "the element %q needs %s; export the file again as a plain mesh", e.name, needs[e.name]).In("", e.line)
			}
		}
		least := int64(0)
		for _, p := range e.properties {
			if h.order == nil {
				least += int64(len("0 "))
			} else {
				least += int64(cmp.Or(p.length, p.value).bytes)
			}
		}
		if least > 0 && e.count > room/least {
			return diag.New("ply_cut_short", "the header promises %d of %.40q, but the file has room for %d at most; "+
				"it is cut short or damaged, so export it again", e.count, e.name, room/least).In("", e.line)
		}
		room -= e.count * least
	}
	return mesh.CheckVertices(h.vertexCount)
}
