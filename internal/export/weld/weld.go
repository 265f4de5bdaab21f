// Package weld joins the detail triangles of stitched tiles into one mesh with no cracks and no T-junctions, and says
// whether 32-bit floats can hold it.
//
// The two sides of a tile border follow the same profile but may have different vertices on it. [Tile] gives one side
// the other's vertices, and [World] then shares vertices by their exact position. Dropped islands are left out.
package weld

import (
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// Mesh is an indexed triangle mesh in grid units. Its triangles are counter-clockwise seen from the front.
type Mesh struct {
	Vertices  []geom.Point
	Triangles [][3]uint32
	// Areas holds each triangle's area ID, if the mesh is a navmesh.
	Areas []tile.AreaID
	// shared holds the indices of the vertices that another tile may have too.
	shared map[geom.Point]uint32
}

// AddVertex returns the index of a new vertex. If it is on a tile's border, an equal vertex there is used again.
func (m *Mesh) AddVertex(p geom.Point, onBorder bool) uint32 {
	next := uint32(len(m.Vertices))
	if onBorder {
		if known, ok := m.shared[p]; ok {
			return known
		}
		if m.shared == nil {
			m.shared = map[geom.Point]uint32{}
		}
		m.shared[p] = next
	}
	m.Vertices = append(m.Vertices, p)
	return next
}

// Patch is one tile's part of the welded mesh, relative to the tile.
type Patch struct {
	// Vertices start with the tile's own, under the same indices.
	Vertices []geom.Point
	// Triangles has the triangles of each of the tile's polygons; a dropped polygon has none. They may share memory
	// with the tile.
	Triangles [][][3]int32
}

// Tile returns a tile's triangles, split at its welds.
func Tile(placed tile.Placed) Patch {
	t := placed.Tile
	patch := Patch{Vertices: slices.Clip(t.Vertices), Triangles: make([][][3]int32, len(t.Polygons))}
	for i, polygon := range t.Polygons {
		if !placed.Stitch.Islands[polygon.Island].Dropped {
			patch.Triangles[i] = slices.Clip(t.DetailTriangles[polygon.FirstTriangle:][:polygon.TriangleCount])
		}
	}
	for _, weld := range placed.Stitch.Welds {
		portal := t.Portals[weld.Portal]
		patch.split(portal.Polygon, portal.Side, weld.At)
	}
	return patch
}

// split divides the polygon's triangle whose edge on the given side passes the point.
func (p *Patch) split(polygon int32, side geom.Side, at geom.Point) {
	across := (side + 1) & 3
	for i, triangle := range p.Triangles[polygon] {
		for k := range 3 {
			a, b := p.Vertices[triangle[k]], p.Vertices[triangle[(k+1)%3]]
			low, high := min(side.Along(a), side.Along(b)), max(side.Along(a), side.Along(b))
			onBorder := across.Along(a) == across.Along(at) && across.Along(b) == across.Along(at)
			if !onBorder || side.Along(at) <= low || side.Along(at) >= high {
				continue
			}
			added := int32(len(p.Vertices))
			p.Vertices = append(p.Vertices, at)
			first, second := triangle, triangle
			first[k], second[(k+1)%3] = added, added
			// The slice is clipped while it is the tile's own, so this append copies it before it is changed.
			p.Triangles[polygon] = append(p.Triangles[polygon], second)
			p.Triangles[polygon][i] = first
			return
		}
	}
}

// World returns the whole welded mesh, relative to the origin. Every vertex is used.
func World(world *tile.World) (mesh Mesh) {
	const unused = math.MaxUint32
	side := world.Grid.TileUnits()
	for _, placed := range world.Tiles {
		patch := Tile(placed)
		indices := slices.Repeat([]uint32{unused}, len(patch.Vertices))
		for i, triangles := range patch.Triangles {
			for _, t := range triangles {
				for _, vertex := range t {
					if indices[vertex] == unused {
						local := patch.Vertices[vertex]
						indices[vertex] = mesh.AddVertex(world.Grid.Global(placed.Coord, local), local.X%side == 0 || local.Z%side == 0)
					}
				}
				mesh.Triangles = append(mesh.Triangles, [3]uint32{indices[t[0]], indices[t[1]], indices[t[2]]})
				mesh.Areas = append(mesh.Areas, placed.Tile.Polygons[i].Area)
			}
		}
	}
	return mesh
}
