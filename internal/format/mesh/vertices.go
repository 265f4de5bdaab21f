package mesh

import (
	"math"

	"navwatch/internal/base/geom"
)

// Welder builds a mesh from positions, and gives equal positions one vertex.
type Welder struct {
	*Mesh
	// indices is keyed by bits, which hash faster than floats.
	indices map[[3]uint64]uint32
}

// NewWelder returns a welder with room for some triangles.
func NewWelder(triangles int) Welder {
	// A closed surface has half as many vertices as triangles.
	return Welder{&Mesh{Triangles: make([][3]uint32, 0, triangles)}, make(map[[3]uint64]uint32, triangles/2)}
}

// Index returns the vertex at a position, which is added if it is new.
func (w Welder) Index(v geom.Vec) uint32 {
	// Adding zero turns -0 into 0.
	key := [3]uint64{math.Float64bits(v[0] + 0), math.Float64bits(v[1] + 0), math.Float64bits(v[2] + 0)}
	index, known := w.indices[key]
	if !known {
		index = uint32(len(w.Vertices))
		w.indices[key], w.Vertices = index, append(w.Vertices, v)
	}
	return index
}

// Add appends a triangle.
func (w Welder) Add(a, b, c geom.Vec) {
	w.Triangles = append(w.Triangles, [3]uint32{w.Index(a), w.Index(b), w.Index(c)})
}

// Renumber numbers the vertices of some triangles from first on, in the order of their use, and returns their old
// indices. The table is scratch with a zero for each index from lowest up; the entries of the used vertices are overwritten.
func Renumber(triangles [][3]uint32, table []uint32, lowest, first uint32) []uint32 {
	used := make([]uint32, 0, min(len(table), 3*len(triangles)))
	for t := range triangles {
		for k, index := range &triangles[t] {
			if table[index-lowest] == 0 {
				used = append(used, index)
				table[index-lowest] = uint32(len(used))
			}
			triangles[t][k] = first + table[index-lowest] - 1
		}
	}
	return used
}
