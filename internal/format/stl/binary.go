package stl

import (
	"encoding/binary"
	"io"
	"math"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
)

// The header ends in the number of facets. A facet is a normal, three corners and two spare bytes.
const (
	headerBytes = 84
	facetBytes  = 50
	normalBytes = 12
)

func binaryBytes(count int64) int64 { return headerBytes + facetBytes*count }

func readBinary(file *scan.File, count int64) (*mesh.Document, error) {
	size := file.Size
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
		return &mesh.Document{}, err
	}
	w := mesh.NewWelder(int(min(count, 1<<20))) // the rest is spent only as good facets turn up
	facets := file.From(headerBytes)
	facet := make([]byte, facetBytes)
	for i := range count {
		if _, err := io.ReadFull(facets, facet); err != nil {
			return nil, err
		}
		var corners [3]geom.Vec
		for k := range 9 {
			coordinate := float64(math.Float32frombits(binary.LittleEndian.Uint32(facet[normalBytes+4*k:])))
			if !scan.IsFinite(coordinate) {
				return nil, diag.New("stl_not_finite", "triangle %d, at byte %d, has the coordinate %v; "+
					"repair or delete the vertex in the editor", i+1, binaryBytes(i), coordinate)
			}
			corners[k/3][k%3] = coordinate
		}
		w.Add(corners[0], corners[1], corners[2])
	}
	return &mesh.Document{Instances: []mesh.Instance{{Mesh: w.Mesh, Transform: mesh.Identity()}}}, nil
}
