// Package weld joins the height triangles of stitched tiles into one mesh with no cracks and no T-junctions.
//
// The two sides of a tile border follow the same profile but may have different vertices on it. [Tile] gives one side
// the other's vertices, and [World] then shares vertices by their exact position. Dropped pieces are left out.
package weld

import (
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// Mesh is an indexed triangle mesh in grid units.
type Mesh struct {
	Vertices  []geom.Point
	Triangles [][3]int32
	// Areas has that of each triangle.
	Areas []tile.AreaID
}

// Patch is one tile's share of the welded mesh, relative to the tile.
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
func World(world *tile.World) Mesh {
	var mesh Mesh
	onBorders := map[geom.Point]int32{}
	number := func(coord geom.Coord, local geom.Point) int32 {
		global, next := world.Grid.Global(coord, local), int32(len(mesh.Vertices))
		if side := world.Grid.TileUnits(); local.X%side == 0 || local.Z%side == 0 {
			if known, ok := onBorders[global]; ok {
				return known
			}
			onBorders[global] = next
		}
		mesh.Vertices = append(mesh.Vertices, global)
		return next
	}
	for _, placed := range world.Tiles {
		patch := Tile(placed)
		numbers := slices.Repeat([]int32{-1}, len(patch.Vertices))
		for i, triangles := range patch.Triangles {
			for _, triangle := range triangles {
				for k, vertex := range triangle {
					if numbers[vertex] < 0 {
						numbers[vertex] = number(placed.Coord, patch.Vertices[vertex])
					}
					triangle[k] = numbers[vertex]
				}
				mesh.Triangles, mesh.Areas = append(mesh.Triangles, triangle), append(mesh.Areas, placed.Tile.Polygons[i].Area)
			}
		}
	}
	return mesh
}
