package pathfind

import (
	"math/rand/v2"
	"sort"

	"navwatch/internal/base/geom"
)

// DoubleAreaOf returns twice the area in XZ of one tile's ground, in square grid units. It fails if the mesh does not
// hold the tile.
func (m *Mesh) DoubleAreaOf(coord geom.Coord) (area uint64, held bool) {
	slot, held := m.need(coord)
	if !held {
		return 0, false
	}
	p := m.tile(slot)
	for index := range int32(len(p.polys)) {
		if !p.island(index).Dropped && m.open(ref{slot, index}) {
			area += uint64(p.Tile.DoubleArea(&p.Tile.Polygons[index]))
		}
	}
	return area, true
}

// RandomIn returns a point of one tile's ground, uniform by area in XZ. It fails if the mesh does not hold the tile.
func (m *Mesh) RandomIn(coord geom.Coord, rng *rand.Rand) (PolyPoint, bool) {
	slot, held := m.need(coord)
	if !held {
		return PolyPoint{}, false
	}
	p := m.tile(slot)
	// Each triangle in turn is chosen with the chance that its area has among those so far.
	var chosen sampledTriangle
	for index := range int32(len(p.polys)) {
		if !m.open(ref{slot, index}) {
			continue
		}
		for t := range p.ground(index) {
			area := float64(geom.Turn(t[0], t[1], t[2]))
			chosen.upTo += area
			if rng.Float64()*chosen.upTo < area {
				chosen.poly, chosen.corners = ref{slot, index}, m.cornersOf(p, t)
			}
		}
	}
	return chosen.draw(rng), chosen.upTo > 0
}

// RandomNear returns a point within a sphere, uniform by area in XZ among those that can be reached from the
// nearest ground without leaving the sphere's surroundings.
func (m *Mesh) RandomNear(center geom.Vec, radius float64, rng *rand.Rand) (PolyPoint, bool) {
	start, found := m.Nearest(center, geom.Vec{radius, radius, radius})
	sphere := Sphere(center.Scale(1/m.grid.Unit()), radius/m.grid.Unit()+slack)
	if !found || start.at.Sub(sphere.Center).Length() > sphere.Radius {
		return PolyPoint{}, false
	}
	var ground sampler
	m.spread(start.poly, sphere.Center.XZ(), &sphere.Radius, func(poly ref) bool {
		p := m.tile(poly.slot)
		_, touches := sphere.Distance(m.global(p, p.polyBoxes[poly.index]))
		if touches {
			ground.add(m, poly, &sphere)
		}
		return touches
	})
	// A floor through the center has over three quarters of its sampled area in the sphere. A floor that it only
	// grazes has little, and the nearest point is then as good as any.
	const tries = 256
	for try := 0; try < tries && ground.total > 0; try++ {
		if s := ground.draw(rng); s.at.Sub(sphere.Center).Length() <= sphere.Radius {
			return s, true
		}
	}
	return start, true
}

// global returns one of a tile's boxes relative to the origin.
func (m *Mesh) global(p *tileMesh, box geom.GridBox) geom.GridBox {
	return geom.GridBox{Min: m.grid.Global(p.Coord, box.Min), Max: m.grid.Global(p.Coord, box.Max)}
}

// sampler draws points from triangles, by their area in XZ.
type sampler struct {
	triangles []sampledTriangle
	total     float64
}

type sampledTriangle struct {
	corners [3]geom.Vec
	poly    ref
	// upTo is the area of this triangle and those before it.
	upTo float64
}

// add enters the part of a polygon that is within a region's box.
func (s *sampler) add(m *Mesh, poly ref, within *Region) {
	p := m.tile(poly.slot)
	for t := range p.ground(poly.index) {
		var scratch clipScratch
		part := scratch.clip(within.Center, within.Reach, m.cornersOf(p, t))
		for k := 2; k < len(part); k++ {
			a, b, c := part[0], part[k-1], part[k]
			if area := b.Sub(a).XZ().Cross(c.Sub(a).XZ()); area > 0 {
				s.total += area
				s.triangles = append(s.triangles, sampledTriangle{[3]geom.Vec{a, b, c}, poly, s.total})
			}
		}
	}
}

// draw needs at least one triangle.
func (s *sampler) draw(rng *rand.Rand) PolyPoint {
	area := rng.Float64() * s.total
	return s.triangles[sort.Search(len(s.triangles)-1, func(i int) bool { return s.triangles[i].upTo > area })].draw(rng)
}

func (t *sampledTriangle) draw(rng *rand.Rand) PolyPoint {
	u, v := float64(rng.Float64()), float64(rng.Float64()) // or its scaling would be fused into the sum
	if u+v > 1 {
		u, v = 1-u, 1-v
	}
	a, b, c := t.corners[0], t.corners[1], t.corners[2]
	return PolyPoint{a.Add(b.Sub(a).Scale(u)).Add(c.Sub(a).Scale(v)), t.poly}
}

// ground yields triangles that cover just a polygon.
func (p *tileMesh) ground(poly int32) func(yield func([3]geom.Point) bool) {
	return func(yield func([3]geom.Point) bool) {
		var parts partList
		for _, t := range p.triangles(poly) {
			for _, part := range p.parts(parts[:0], poly, t) {
				if !yield(part) {
					return
				}
			}
		}
	}
}

// cornersOf returns the corners of a detail triangle relative to the origin.
func (m *Mesh) cornersOf(p *tileMesh, t [3]geom.Point) [3]geom.Vec {
	at := func(v geom.Point) geom.Vec { return m.grid.Global(p.Coord, v).Vec() }
	return [3]geom.Vec{at(t[0]), at(t[1]), at(t[2])}
}
