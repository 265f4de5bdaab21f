// Package obj reads the faces of Wavefront OBJ files, in parallel.
//
// The file is cut between statements into chunks, which are parsed independently from reused buffers. Only then is it
// known how many vertices precede each chunk, so a second step resolves indices and triangulates polygons, and a third
// gives each object a mesh of its own. An object that lies within one chunk takes over that chunk's memory uncopied.
//
// An "o" statement starts an object. Until the first, so does "g", which many exporters write in its place; but others
// write one for each side of a box, so those objects are marked as parts. Points, lines, curves, normals and texture
// coordinates are skipped, and material libraries are never opened.
package obj

import (
	"cmp"
	"errors"
	"sort"
	"sync/atomic"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
	"navwatch/internal/format/triangulate"
)

// chunkBytes is large enough that few objects straddle chunks, and small enough to stay in a core's cache. A small
// file is cut finer, so that it keeps several cores busy.
const chunkBytes, leastChunkBytes = 1 << 20, 64 << 10

// Read returns the objects that have faces, in the file's order.
func Read(file *scan.File) (*mesh.Document, error) {
	return read(file, min(max(file.Size/4, leastChunkBytes), chunkBytes))
}

func read(file *scan.File, chunkBytes int64) (*mesh.Document, error) {
	file, err := file.AsUTF8()
	if errors.Is(err, scan.ErrBinary) {
		return nil, notText()
	} else if err != nil {
		return nil, err
	}
	d := &document{file: file}
	if err := d.cut(chunkBytes); err != nil {
		return nil, err
	}
	var triangles, vertices atomic.Int64
	if err := d.eachChunk(func(c *chunk) error {
		if err := d.parse(c, false); err != nil {
			return err
		}
		vertexCount, triangleCount := vertices.Add(int64(len(c.vertices))), triangles.Add(int64(len(c.triangles)))
		return cmp.Or(mesh.CheckVertices(vertexCount), mesh.CheckCounts(triangleCount, 0))
	}); err != nil {
		return nil, err
	}
	for i := range d.chunks {
		d.chunks[i].firstVertex = d.vertices
		d.vertices += len(d.chunks[i].vertices)
	}
	if err := d.eachChunk(d.resolve); err != nil {
		return nil, err
	}
	return d.assemble()
}

// document is a file being read.
type document struct {
	file     *scan.File
	chunks   []chunk
	vertices int
}

// chunk is a range of whole statements, and what they hold.
type chunk struct {
	from, to    int64
	lines       int
	firstVertex int
	vertices    []geom.Vec
	// triangles hold indices into the whole file's vertices, which until resolve may be relative.
	triangles [][3]uint32
	polygons  []fan
	labels    []label
	// needed is the highest vertex number, and neededBefore how far negative ones reach back before the chunk.
	needed, neededBefore int
	hasRelative          bool
}

// An index of at least mesh.MaxVertices, less relativeZero, counts from the chunk's first vertex.
const relativeZero = 2 * mesh.MaxVertices

// fan is a face of more than three corners, as it is stored until the vertices are known.
type fan struct{ firstTriangle, triangles uint32 }

// label is an "o", "g" or "usemtl" statement, by its first letter, and the number of the chunk's triangles before it.
type label struct {
	kind     byte
	triangle int
	name     string
}

// eachChunk runs a step in parallel, and turns the line of an error from the chunk's into the file's.
func (d *document) eachChunk(step func(*chunk) error) error {
	problems := make([]error, len(d.chunks))
	err := d.file.Pool.Each(len(d.chunks), func(i int) error {
		problems[i] = step(&d.chunks[i])
		return problems[i]
	})
	if problem, ok := errors.AsType[*diag.Diagnostic](err); ok && problem.Line > 0 {
		for i := 0; problems[i] == nil; i++ {
			problem.Line += d.chunks[i].lines
		}
	}
	return err
}

// resolve checks a chunk's indices, makes them absolute, and triangulates its polygons.
func (d *document) resolve(c *chunk) error {
	if c.needed > d.vertices || c.neededBefore > c.firstVertex {
		// Faces do not remember their lines. A second reading, which knows the totals, stops at the right one.
		if err := d.parse(&chunk{from: c.from, to: c.to, firstVertex: c.firstVertex}, true); err != nil {
			return err
		}
		return scan.Changed()
	}
	if c.hasRelative {
		for t := range c.triangles {
			for k, index := range c.triangles[t] {
				if index >= mesh.MaxVertices {
					c.triangles[t][k] = index - relativeZero + uint32(c.firstVertex)
				}
			}
		}
	}
	vertices := cursor{chunks: d.chunks}
	cutter := triangulate.Triangulator{Pool: d.file.Pool, Vertex: func(index uint32) *geom.Vec { return &vertices.from(index)[0] }}
	for _, p := range c.polygons {
		if err := cutter.Redo(c.triangles[p.firstTriangle:][:p.triangles]); err != nil {
			return err
		}
	}
	return nil
}

// cursor finds vertices by their index in the file, quickly when one is near the last.
type cursor struct {
	chunks   []chunk
	first    int
	vertices []geom.Vec
}

// from returns the vertices from an index to the end of its chunk.
func (c *cursor) from(index uint32) []geom.Vec {
	at := int(index)
	if at < c.first || at >= c.first+len(c.vertices) {
		holder := &c.chunks[sort.Search(len(c.chunks), func(i int) bool { return c.chunks[i].firstVertex > at })-1]
		c.first, c.vertices = holder.firstVertex, holder.vertices
	}
	return c.vertices[at-c.first:]
}
