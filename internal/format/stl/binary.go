package stl

import (
	"bufio"
	"encoding/binary"
	"io"
	"math"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
)

// The header ends in the number of facets. A facet is a normal, three corners and two spare bytes.
const (
	headerBytes = 84
	facetBytes  = 50
	vectorBytes = 12
)

func binaryBytes(count int64) int64 { return headerBytes + facetBytes*count }

// promised returns the number of triangles that the file has if it is binary.
func promised(file io.ReaderAt, size int64) (int64, error) {
	if size < headerBytes {
		return 0, nil
	}
	var count [4]byte
	err := scan.ReadFull(file, count[:], headerBytes-int64(len(count)))
	return int64(binary.LittleEndian.Uint32(count[:])), err
}

func readBinary(pool *parallel.Pool, file io.ReaderAt, size, count int64) ([]mesh.Instance, error) {
	switch spare := size - binaryBytes(count); {
	case size < headerBytes:
		return nil, diag.New("stl_cut_short", "the file ends at byte %d, within its header; export it again", size)
	case spare < 0:
		return nil, diag.New("stl_cut_short", "as binary STL the file promises %d triangles, but its %d bytes hold %d; "+
			"it is cut short or is not STL, so export it again", count, size, (size-headerBytes)/facetBytes)
	case spare >= facetBytes: // less is padding
		return nil, diag.New("stl_count", "as binary STL the file promises %d triangles, but %d more bytes follow them; "+
			"it is damaged or is not STL, so export it again", count, spare)
	}
	if err := mesh.CheckCounts(count, 1); err != nil || count == 0 {
		return nil, err
	}
	w := newWelder(int(min(count, 1<<20))) // the rest is spent only as good facets turn up
	facets := bufio.NewReaderSize(scan.Stream(pool, file, headerBytes, size), int(min(size, 1<<16)))
	facet := make([]byte, facetBytes)
	for i := range count {
		if _, err := io.ReadFull(facets, facet); err != nil {
			return nil, err
		}
		var triangle [3]uint32
		for k := range triangle {
			var v geom.Vec
			for axis := range v {
				v[axis] = float64(math.Float32frombits(binary.LittleEndian.Uint32(facet[vectorBytes*(k+1)+4*axis:])))
				if !scan.IsFinite(v[axis]) {
					return nil, diag.New("stl_not_finite", "triangle %d, at byte %d, has the coordinate %v; "+
						"repair or delete the vertex in the editor", i+1, binaryBytes(i), v[axis])
				}
			}
			triangle[k] = w.index(v)
		}
		w.mesh.Triangles = append(w.mesh.Triangles, triangle)
	}
	return []mesh.Instance{{Mesh: w.mesh, Transform: mesh.Identity()}}, nil
}
