// Package ply reads the faces and triangle strips of PLY files: text, and binary in either byte order.
//
// A header describes tables of records, which may come in any order and have any properties. Faces are therefore kept
// as fans until the whole file is read, and only then triangulated.
package ply

import (
	"errors"
	"fmt"
	"math"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
	"navwatch/internal/format/triangulate"
)

// Read returns the file's one mesh, or nothing if it has no faces.
func Read(file *scan.File) (*mesh.Document, error) {
	if text, err := file.AsUTF8(); err == nil { // a binary body may look like no text, and other errors come again
		file = text
	}
	d, err := parse(file)
	if errors.Is(err, scan.ErrBinary) {
		return nil, notPLY()
	} else if err != nil || len(d.triangles) == 0 {
		return &mesh.Document{}, err
	}
	cutter := triangulate.Triangulator{Pool: file.Pool, Vertex: func(i uint32) *geom.Vec { return &d.vertices[i] }}
	for _, fan := range d.fans {
		if err := cutter.Redo(d.triangles[fan[0]:fan[1]]); err != nil {
			return nil, err
		}
	}
	d.dropUnusedVertices()
	m := &mesh.Mesh{Vertices: d.vertices, Triangles: d.triangles}
	return &mesh.Document{Instances: []mesh.Instance{{Mesh: m, Transform: mesh.Identity()}}}, nil
}

// document is a file being read.
type document struct {
	*header
	records
	vertices  []geom.Vec
	triangles [][3]uint32
	// fans are the ranges of triangles that stand for faces of more than three corners.
	fans    [][2]uint32
	corners []uint32
}

func parse(file *scan.File) (*document, error) {
	lines := scan.NewLines(file)
	h, err := readHeader(lines)
	if err != nil {
		return nil, err
	}
	if err := h.check(file.Size - lines.End); err != nil {
		return nil, err
	}
	// Beyond a modest start, memory is spent only as good records turn up.
	d := &document{header: h, records: records{lines: lines}, vertices: make([]geom.Vec, 0, min(h.vertexCount, 1<<20))}
	if h.order != nil {
		d.records = records{data: file.From(lines.End), order: h.order}
	}
	for _, e := range h.elements {
		for i := int64(0); i < e.count && len(e.properties) > 0; i++ {
			d.readRecord(&e)
			if d.err != nil {
				return nil, d.placed(fmt.Sprintf("%.40s %d of %d: ", e.name, i+1, e.count))
			}
		}
	}
	d.finish()
	return d, d.placed("")
}

func (d *document) readRecord(e *element) {
	d.begin()
	var v geom.Vec
	for _, p := range e.properties {
		if p.isList() {
			d.readList(p)
			continue
		}
		switch number := d.number(p.value); {
		case p.purpose == unused:
		case scan.IsFinite(number):
			v[p.purpose] = number
		default:
			d.fail(scan.BadNumber("ply", fmt.Append(nil, number)))
		}
	}
	if e.name == "vertex" {
		d.vertices = append(d.vertices, v)
	}
	d.end()
}

func isIndex(number float64, count int64) bool {
	return number >= 0 && number < float64(count) && number == math.Trunc(number)
}

func (d *document) readList(p property) {
	length := d.number(p.length)
	if !isIndex(length, math.MaxInt32) || length == 0 && p.purpose == faceCorners {
		d.fail(diag.New("ply_count", "its list has the length %.10g; the file is damaged, so export it again", length))
	} else if p.purpose == faceCorners {
		d.fail(mesh.CheckCounts(int64(len(d.triangles))+int64(length)-2, 1))
	}
	d.corners = d.corners[:0]
	for i := 0; d.err == nil && i < int(length); i++ {
		switch number := d.number(p.value); {
		case p.purpose == unused:
		case p.purpose == stripCorners && number == -1:
			d.corners = d.corners[:0]
		case !isIndex(number, d.vertexCount):
			d.fail(diag.New("ply_index", "it uses vertex %.10g, but there are %d, numbered from 0; export the file again", number, d.vertexCount))
		default:
			d.corners = append(d.corners, uint32(number))
			if p.purpose == stripCorners && len(d.corners) >= 3 {
				d.extendStrip()
			}
		}
	}
	if p.purpose == faceCorners { // one of fewer than three corners is a point or a line, and adds nothing
		first := len(d.triangles)
		d.triangles = triangulate.AppendFan(d.triangles, d.corners)
		if len(d.corners) > 3 {
			d.fans = append(d.fans, [2]uint32{uint32(first), uint32(len(d.triangles))})
		}
	}
}

// extendStrip adds the triangle that the last corner completes.
func (d *document) extendStrip() {
	n := len(d.corners)
	t := [3]uint32(d.corners[n-3:])
	if n%2 == 0 {
		t[0], t[1] = t[1], t[0]
	}
	d.triangles = append(d.triangles, t)
	d.fail(mesh.CheckCounts(int64(len(d.triangles)), 1))
}

func (d *document) dropUnusedVertices() {
	numbers := make([]uint32, len(d.vertices))
	for _, t := range d.triangles {
		numbers[t[0]], numbers[t[1]], numbers[t[2]] = 1, 1, 1
	}
	kept := d.vertices[:0]
	for i, used := range numbers {
		if used != 0 {
			numbers[i], kept = uint32(len(kept)), append(kept, d.vertices[i])
		}
	}
	d.vertices = kept
	for i, t := range d.triangles {
		d.triangles[i] = [3]uint32{numbers[t[0]], numbers[t[1]], numbers[t[2]]}
	}
}
