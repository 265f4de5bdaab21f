package stl

import (
	"bytes"
	"cmp"
	"slices"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
	"navwatch/internal/format/triangulate"
)

// parser reads text a word at a time. Its first error sticks, and from then on there are no more words.
type parser struct {
	lines *scan.Lines
	// words are those left on the line.
	words     [][]byte
	err       error
	solid     mesh.Welder
	cutter    triangulate.Triangulator
	corners   []uint32
	triangles int64
}

// readText returns scan.ErrBinary if the file is not text.
func readText(file *scan.File) (*mesh.Document, error) {
	file, err := file.AsUTF8()
	if err != nil {
		return nil, err
	}
	p := &parser{lines: scan.NewLines(file)}
	p.cutter = triangulate.Triangulator{Pool: file.Pool, Vertex: func(i uint32) *geom.Vec { return &p.solid.Vertices[i] }}
	var instances []mesh.Instance
	for p.peek() != nil {
		if solid := p.readSolid(); len(solid.Mesh.Triangles) > 0 {
			instances = append(instances, solid)
			p.err = cmp.Or(p.err, mesh.CheckCounts(0, int64(len(instances))))
		}
	}
	for i := range instances { // CAD programs write each patch of one surface as a solid
		instances[i].Part = len(instances) > 1
	}
	return &mesh.Document{Instances: instances}, p.err
}

func (p *parser) readSolid() mesh.Instance {
	p.expect("solid")
	name := p.name()
	p.solid = mesh.NewWelder(0)
	for p.take("facet") {
		p.readFacet()
	}
	if p.take("end") {
		p.expect("solid")
	} else if !p.take("endsolid") {
		p.unexpected(`"facet" or "endsolid"`)
	}
	p.name()
	return mesh.Instance{Node: mesh.Node{Name: name}, Mesh: p.solid.Mesh, Transform: mesh.Identity()}
}

// name takes the rest of the line, unless the whole solid is written on it.
func (p *parser) name() string {
	end := len(p.words)
	for i := 1; i < len(p.words); i++ {
		if is(p.words[i-1], "facet") && is(p.words[i], "normal") {
			end = i - 1
			break
		}
	}
	name := scan.Name(p.words[:end])
	p.words = p.words[end:]
	return name
}

func (p *parser) readFacet() {
	if p.take("normal") {
		for n := 0; n < 3 && p.peek() != nil && !is(p.peek(), "outer"); n++ {
			p.words = p.words[1:]
		}
	}
	p.expect("outer")
	p.expect("loop")
	for p.corners = p.corners[:0]; p.take("vertex"); {
		p.corners = append(p.corners, p.solid.Index(geom.Vec{p.coordinate(), p.coordinate(), p.coordinate()}))
	}
	if len(p.corners) < 3 {
		p.unexpected(`"vertex"`)
	}
	p.expect("endloop")
	p.expect("endfacet")
	m := p.solid.Mesh
	first := len(m.Triangles)
	m.Triangles = triangulate.AppendFan(m.Triangles, p.corners)
	if p.err == nil && len(p.corners) > 3 {
		p.err = p.cutter.Redo(m.Triangles[first:])
	}
	p.triangles += int64(len(m.Triangles) - first)
	p.err = cmp.Or(p.err, mesh.CheckCounts(p.triangles, 0))
}

func (p *parser) coordinate() float64 {
	word := p.peek()
	number, ok := scan.Number(word)
	switch {
	case ok && scan.IsFinite(number):
		p.words = p.words[1:]
		return number
	case word == nil || scan.IsBinary(word) || is(word, "vertex") || is(word, "endloop"):
		p.unexpected("a coordinate")
	default:
		p.err = scan.BadNumber("stl", word).In("", p.lines.Number)
	}
	return 0
}

// peek returns the next word, or nil.
func (p *parser) peek() []byte {
	if p.err == nil && len(p.words) == 0 {
		if p.lines.Next() {
			p.words = p.lines.Words
		}
		p.err = p.lines.Err()
	}
	if p.err != nil || len(p.words) == 0 {
		return nil
	}
	return p.words[0]
}

func is(word []byte, keyword string) bool { return bytes.EqualFold(word, []byte(keyword)) }

func (p *parser) take(keyword string) bool {
	found := is(p.peek(), keyword)
	if found {
		p.words = p.words[1:]
	}
	return found
}

func (p *parser) expect(keyword string) {
	if !p.take(keyword) {
		p.unexpected(`"` + keyword + `"`)
	}
}

func (p *parser) unexpected(wanted string) {
	switch word := p.peek(); {
	case p.err != nil:
	case word == nil:
		p.err = diag.New("stl_cut_short", "the file ends where %s should follow; it is cut short, so export it again",
			wanted).In("", p.lines.Number)
	case slices.ContainsFunc(p.words, scan.IsBinary):
		p.err = scan.ErrBinary
	default:
		p.err = diag.New("stl_syntax", "%.40q stands where STL has %s; correct the line, or export the file again",
			word, wanted).In("", p.lines.Number)
	}
}
