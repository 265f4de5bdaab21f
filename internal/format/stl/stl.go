// Package stl reads STL files, text and binary.
//
// The format repeats each corner's position, so equal positions are welded into one vertex. Its normals are skipped:
// many programs write zeros or NaN there, and the order of the corners says the same.
package stl

import (
	"errors"
	"io"
	"math"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
)

// Read returns the solids that have faces, in the file's order. A fault is a diagnostic with no file name.
func Read(pool *parallel.Pool, file io.ReaderAt, size int64) ([]mesh.Instance, error) {
	// The word "solid" starts many binary files too, so a length that fits the count decides first.
	count, err := promised(file, size)
	if err != nil {
		return nil, err
	}
	if size != binaryBytes(count) {
		if instances, err := readText(pool, file, size); !errors.Is(err, scan.ErrBinary) {
			return instances, err
		}
	}
	return readBinary(pool, file, size, count)
}

// welder builds a mesh from positions.
type welder struct {
	mesh *mesh.Mesh
	// indices is keyed by bits, which hash faster than floats.
	indices map[[3]uint64]uint32
}

func newWelder(triangles int) *welder {
	// A closed surface has half as many vertices as triangles.
	return &welder{&mesh.Mesh{Triangles: make([][3]uint32, 0, triangles)}, make(map[[3]uint64]uint32, triangles/2)}
}

func (w *welder) index(v geom.Vec) uint32 {
	var key [3]uint64
	for axis, coordinate := range v {
		if coordinate != 0 { // -0 is 0
			key[axis] = math.Float64bits(coordinate)
		}
	}
	index, known := w.indices[key]
	if !known {
		index = uint32(len(w.mesh.Vertices))
		w.indices[key], w.mesh.Vertices = index, append(w.mesh.Vertices, v)
	}
	return index
}
