package pathfind

import (
	"math/rand/v2"
	"sort"

	"navwatch/internal/base/geom"
)

// DoubleAreaOf returns twice the area in plan of one tile's ground, in square grid units. It fails if the mesh does not
// hold the tile.
func (m *Mesh) DoubleAreaOf(coord geom.Coord) (area uint64, held bool) {
	slot, held := m.need(coord)
	if !held {
		return 0, false
	}
	p := &m.patches[slot]
	for index := range int32(len(p.cells)) {
		if !p.piece(index).Dropped && m.open(ref{slot, index}) {
			area += uint64(p.Tile.DoubleArea(&p.Tile.Polygons[index]))
		}
	}
	return area, true
}

// RandomIn returns a point of one tile's ground, uniform by area in plan. It fails if the mesh does not hold the tile.
func (m *Mesh) RandomIn(coord geom.Coord, rng *rand.Rand) (PolyPoint, bool) {
	slot, held := m.need(coord)
	if !held {
		return PolyPoint{}, false
	}
	p := &m.patches[slot]
	// Each triangle in turn takes the prize with the chance that its area has among those so far.
	var winner lot
	for index := range int32(len(p.cells)) {
		if !m.open(ref{slot, index}) {
			continue
		}
		for _, t := range p.triangles(index) {
			a, b, c := p.Tile.Vertices[t[0]], p.Tile.Vertices[t[1]], p.Tile.Vertices[t[2]]
			area := float64(geom.Turn(a, b, c))
			winner.upTo += area
			if rng.Float64()*winner.upTo < area {
				winner.cell = ref{slot, index}
				winner.corners = [3]geom.Vec{vec(m.grid.Global(coord, a)), vec(m.grid.Global(coord, b)), vec(m.grid.Global(coord, c))}
			}
		}
	}
	return winner.draw(rng), winner.upTo > 0
}

// RandomNear returns a point within a sphere, uniform by area in plan among those that can be reached from the
// nearest ground without leaving the sphere's surroundings.
func (m *Mesh) RandomNear(centre geom.Vec, radius float64, rng *rand.Rand) (PolyPoint, bool) {
	start, found := m.Nearest(centre, geom.Vec{radius, radius, radius})
	sphere := Sphere(centre.Scale(1/m.grid.Unit()), radius/m.grid.Unit()+slack)
	if !found || start.at.Sub(sphere.Centre).Length() > sphere.Radius {
		return PolyPoint{}, false
	}
	var l lottery
	m.spread(start.cell, plan(sphere.Centre), &sphere.Radius, func(cell ref) bool {
		p := &m.patches[cell.slot]
		_, touches := sphere.Distance(p.global(p.cellBoxes[cell.index]))
		if touches {
			l.add(m, cell, sphere.Centre, sphere.Reach)
		}
		return touches
	})
	// A floor through the centre has over three quarters of its lots in the sphere. One that it only grazes has few,
	// and the nearest point is then as good as any.
	const tries = 256
	for range tries {
		if s, ok := l.draw(rng); ok && s.at.Sub(sphere.Centre).Length() <= sphere.Radius {
			return s, true
		}
	}
	return start, true
}

func (p *tileMesh) global(box extent) geom.GridBox {
	at := func(v [3]int32) geom.Point { return geom.Point{X: p.origin.x + v[0], Y: v[1], Z: p.origin.z + v[2]} }
	return geom.GridBox{Min: at(box.low), Max: at(box.high)}
}

// lottery draws points from triangles, by their area in plan.
type lottery struct {
	lots  []lot
	total float64
}

type lot struct {
	corners [3]geom.Vec
	cell    ref
	// upTo is the area of this lot and those before it.
	upTo float64
}

// add enters the part of a cell that is within reach of a centre.
func (l *lottery) add(m *Mesh, cell ref, centre, reach geom.Vec) {
	p := &m.patches[cell.slot]
	at := func(v int32) geom.Vec { return vec(m.grid.Global(p.Coord, p.Tile.Vertices[v])) }
	for _, t := range p.triangles(cell.index) {
		var scratch clipScratch
		polygon := scratch.clip(centre, reach, at(t[0]), at(t[1]), at(t[2]))
		for k := 2; k < len(polygon); k++ {
			a, b, c := polygon[0], polygon[k-1], polygon[k]
			if area := plan(b.Sub(a)).cross(plan(c.Sub(a))); area > 0 {
				l.total += area
				l.lots = append(l.lots, lot{[3]geom.Vec{a, b, c}, cell, l.total})
			}
		}
	}
}

func (l *lottery) draw(rng *rand.Rand) (PolyPoint, bool) {
	if len(l.lots) == 0 {
		return PolyPoint{}, false
	}
	ticket := rng.Float64() * l.total
	return l.lots[sort.Search(len(l.lots)-1, func(i int) bool { return l.lots[i].upTo > ticket })].draw(rng), true
}

func (l *lot) draw(rng *rand.Rand) PolyPoint {
	u, v := rng.Float64(), rng.Float64()
	if u+v > 1 {
		u, v = 1-u, 1-v
	}
	a, b, c := l.corners[0], l.corners[1], l.corners[2]
	return PolyPoint{a.Add(b.Sub(a).Scale(u)).Add(c.Sub(a).Scale(v)), l.cell}
}
