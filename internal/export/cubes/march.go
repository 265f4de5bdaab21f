package cubes

import (
	"math"
	"math/bits"

	"navwatch/internal/base/geom"
	"navwatch/internal/export/weld"
)

// Surface returns the tile's part of the marching-cubes mesh, relative to the tile. Each cube has voxels' centres as its
// corners. A vertex lies where the level's own face passes between two of them, or else half way.
func (b *Block) Surface() weld.Mesh {
	m := marcher{Block: b, table: cases(), numbers: map[cut]uint32{}}
	for z := int32(-1); z < b.side; z++ {
		for x := int32(-1); x < b.side; x++ {
			m.march(x, z)
		}
	}
	return m.mesh
}

type marcher struct {
	*Block
	table   *[256][][3]edge
	mesh    weld.Mesh
	numbers map[cut]uint32
}

// march goes up between four columns, and leaps over the stretches in which all are solid or all empty.
func (m *marcher) march(x, z int32) {
	columns := [4]column{m.at(x, z), m.at(x+1, z), m.at(x, z+1), m.at(x+1, z+1)}
	var below uint8
	for y := int32(math.MinInt32); ; y++ {
		if below == 0 || below == 15 {
			y = math.MaxInt32
			for _, c := range columns {
				if len(c) > 0 {
					y = min(y, c[0])
				}
			}
			if y == math.MaxInt32 {
				return
			}
		}
		above := below
		for k, c := range columns {
			if len(c) > 0 && c[0] == y {
				columns[k], above = c[1:], above^1<<k
			}
		}
		m.addCube(cell{x, y - 1, z}, below|above<<4)
		below = above
	}
}

func cornerOf(low cell, corner uint8) cell {
	return cell{low[0] + int32(corner&1), low[1] + int32(corner>>2), low[2] + int32(corner>>1&1)}
}

func (m *marcher) addCube(low cell, solid uint8) {
	// A cube across a border is for the tile of its first solid corner. The other tile may have no input.
	if first := cornerOf(low, uint8(bits.TrailingZeros8(solid))); min(first[0], first[2]) < 0 || max(first[0], first[2]) >= m.side {
		return
	}
	for _, edges := range m.table[solid] {
		var triangle [3]uint32
		for k, e := range edges {
			triangle[k] = m.vertex(cornerOf(low, e.corner), int(e.axis), solid>>e.corner&1 == 1)
		}
		m.mesh.Triangles = append(m.mesh.Triangles, triangle)
	}
}

func (m *marcher) vertex(v cell, axis int, ends bool) uint32 {
	key := m.cutAt(v, axis, ends)
	number, known := m.numbers[key]
	if !known {
		at := cell{center(v[0]), center(v[1]), center(v[2])}
		at[axis] += m.surfaceAfter(v, axis, ends)
		number = m.mesh.AddVertex(geom.Point{X: at[0], Y: at[1], Z: at[2]}, false)
		m.numbers[key] = number
	}
	return number
}
