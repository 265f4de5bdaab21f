package offmesh

import (
	"cmp"
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/connect/stitch"
	"navwatch/internal/tile"
)

// Ground is all the polygons of a navmesh outside solids, even polygons that stitching may yet drop.
type Ground struct {
	Grid geom.Grid
	// Tile returns nil where there is none.
	Tile func(geom.Coord) *tile.Tile
}

// insides says for each island of a tile whether it is inside a solid.
func (g Ground) insides(coord geom.Coord) (inside []bool) {
	if t := g.Tile(coord); t != nil {
		for island := range t.Islands {
			inside = append(inside, stitch.Inside(g.Tile, coord, island))
		}
	}
	return inside
}

// InUnits returns the grid point for a position in the level's units. It is false if that is beyond any navmesh.
func InUnits(at geom.Vec, unit float64) (geom.Point, bool) {
	v := geom.Vec{at[0] / unit, at[1] / unit, at[2] / unit}
	return v.Round(), max(math.Abs(v[0]), math.Abs(v[1]), math.Abs(v[2])) <= geom.MaxCoordinate
}

// Standing returns the nearest ground straight above or below a position, if there is any within a step. Both are in the
// level's units. The end of a link takes such ground first, so that on a slope it does not slide.
func (g Ground) Standing(at geom.Vec, step float64) (end tile.LinkEnd, found bool) {
	floors := g.Floors(at, step, step)
	if len(floors) == 0 {
		return end, false
	}
	point, _ := InUnits(at, g.Grid.Unit())
	end = slices.MinFunc(floors, func(a, b tile.LinkEnd) int {
		return cmp.Compare(geom.Abs(a.At.Y-point.Y), geom.Abs(b.At.Y-point.Y))
	})
	t := g.Tile(end.Tile)
	end.At = pointIn(t, &t.Polygons[end.Polygon], end.At.Vec())
	return end, true
}

// HeightSlack, in grid units, allows for the rounding of a position and of the mesh under it.
const HeightSlack = 2.5

// Floors returns the ground from up above a position to down below it, highest first. All are in the level's units.
func (g Ground) Floors(at geom.Vec, up, down float64) (floors []tile.LinkEnd) {
	point, sound := InUnits(at, g.Grid.Unit())
	if !sound {
		return nil
	}
	for coord := range g.Grid.TilesUnder(geom.Box{Min: point.Vec(), Max: point.Vec()}) {
		t, local := g.Tile(coord), point.Vec().Sub(g.Grid.Global(coord, geom.Point{}).Vec()).Round()
		for i := 0; t != nil && i < len(t.Polygons); i++ {
			if p := &t.Polygons[i]; leastTurn(t, p, local) >= 0 && !stitch.Inside(g.Tile, coord, p.Island) {
				height := heightAt(t, p, local)
				if rise := height - float64(local.Y); rise <= up/g.Grid.Unit()+HeightSlack && -rise <= down/g.Grid.Unit()+HeightSlack {
					floors = append(floors, tile.LinkEnd{Tile: coord, Polygon: int32(i), At: geom.Vec{float64(local.X), height, float64(local.Z)}.Round()})
				}
			}
		}
	}
	slices.SortStableFunc(floors, func(a, b tile.LinkEnd) int { return cmp.Compare(b.At.Y, a.At.Y) })
	return floors
}

// nearestIn returns the point of a triangle with area that is nearest to p.
func nearestIn(a, b, c, p geom.Vec) geom.Vec {
	normal := b.Sub(a).Cross(c.Sub(a))
	nearest, least := p.Sub(normal.Scale(p.Sub(a).Dot(normal)/normal.Dot(normal))), math.Inf(1)
	for _, edge := range [3][2]geom.Vec{{a, b}, {b, c}, {c, a}} {
		if edge[1].Sub(edge[0]).Cross(p.Sub(edge[0])).Dot(normal) < 0 {
			if on := nearestOn(edge[0], edge[1], p); on.Sub(p).Length() < least {
				nearest, least = on, on.Sub(p).Length()
			}
		}
	}
	return nearest
}

// edgeOf returns the corners of a polygon's edge.
func edgeOf(t *tile.Tile, p *tile.Polygon, edge int32) (a, b geom.Point) {
	return t.Vertices[p.Corners[edge]], t.Vertices[p.Corners[(edge+1)%p.Count]]
}

// leastTurn is positive if a point is inside a polygon in XZ, and zero if it is on its outline.
func leastTurn(t *tile.Tile, p *tile.Polygon, at geom.Point) int64 {
	least := int64(math.MaxInt64)
	for edge := range p.Count {
		a, b := edgeOf(t, p, edge)
		least = min(least, geom.Turn(a, b, at))
	}
	return least
}

// pointIn returns a grid point of a polygon's ground close to a position on it or just beside it. The point is strictly
// inside, unless the polygon is too thin there.
func pointIn(t *tile.Tile, p *tile.Polygon, near geom.Vec) geom.Point {
	if at := near.Round(); leastTurn(t, p, at) > 0 {
		return onGround(t, p, at)
	}
	var center geom.Vec
	corner := t.Vertices[p.Corners[0]]
	for _, v := range p.Corners[:p.Count] {
		other := t.Vertices[v]
		center = center.Add(other.Vec().Scale(1 / float64(p.Count)))
		if geom.DistanceXZ(other.Vec(), near) < geom.DistanceXZ(corner.Vec(), near) {
			corner = other
		}
	}
	span := max(1, geom.DistanceXZ(near, center))
	for inset := 2.0; inset < 2*span; inset *= 2 {
		if at := near.Lerp(center, min(1, inset/span)).Round(); leastTurn(t, p, at) > 0 {
			return onGround(t, p, at)
		}
	}
	return corner
}

func onGround(t *tile.Tile, p *tile.Polygon, at geom.Point) geom.Point {
	return geom.Vec{float64(at.X), heightAt(t, p, at), float64(at.Z)}.Round()
}

// heightAt takes the triangle that a point is least outside of, since rounding may leave it in none.
func heightAt(t *tile.Tile, p *tile.Polygon, at geom.Point) (height float64) {
	best := math.Inf(-1)
	for _, v := range t.TrianglesOf(p) {
		a, b, c := t.Vertices[v[0]], t.Vertices[v[1]], t.Vertices[v[2]]
		area := float64(geom.Turn(a, b, c))
		wa, wb, wc := float64(geom.Turn(b, c, at))/area, float64(geom.Turn(c, a, at))/area, float64(geom.Turn(a, b, at))/area
		if inside := min(wa, wb, wc); inside > best {
			height = float64(a.Y) + float64(wb*float64(b.Y-a.Y)) + float64(wc*float64(c.Y-a.Y))
			best = inside
			height = max(float64(min(a.Y, b.Y, c.Y)), min(float64(max(a.Y, b.Y, c.Y)), height))
			if inside >= 0 {
				break
			}
		}
	}
	return height
}
