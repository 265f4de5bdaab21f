package search

import (
	"math"

	"navwatch/internal/geom"
	"navwatch/internal/tile"
)

// slack, in grid units, widens a search box so that rounding cannot lose ground that only touches it. It is a
// thousand times the rounding error of the largest coordinate.
const slack = 1.0 / 4096

// Spot is a point of the mesh.
type Spot struct {
	// at is in grid units.
	at   geom.Vec
	cell ref
}

// Position returns a spot in the level's units.
func (m *Mesh) Position(s Spot) geom.Vec { return s.at.Scale(m.grid.Unit()) }

// settle returns the spot of a cell at a place in plan. One that rounding has left outside the cell gets the height
// of the nearest part.
func (m *Mesh) settle(cell ref, at vec2) Spot {
	p := &m.patches[cell.slot]
	local, least, height := at.sub(p.origin.float()), math.Inf(1), 0.0
	v := p.Tile.Vertices
	for _, t := range p.triangles(cell.index) {
		if y, over := heightAt(local, v[t[0]], v[t[1]], v[t[2]]); over {
			return Spot{geom.Vec{at.x, y, at.z}, cell}
		}
	}
	for _, t := range p.triangles(cell.index) {
		for k := range t {
			a, b := v[t[k]], v[t[(k+1)%3]]
			from, to := point{a.X, a.Z}, point{b.X, b.Z}
			if on := local.closestOn(from, to); on.sub(local).length() < least {
				least = on.sub(local).length()
				height = float64(a.Y) + float64(b.Y-a.Y)*on.sub(from.float()).length()/to.sub(from).length()
			}
		}
	}
	return Spot{geom.Vec{at.x, height, at.z}, cell}
}

// Nearest returns the closest point among the ground within extents of at. Ground straight above or below, within a
// step's height, comes before all other, so that a point standing on a slope does not slide.
func (m *Mesh) Nearest(at, extents geom.Vec) (Spot, bool) {
	f := finder{mesh: m, least: math.Inf(1)}
	for axis := range 3 {
		f.at[axis] = at[axis] / m.grid.Unit()
		f.reach[axis] = extents[axis]/m.grid.Unit() + slack
		if !(extents[axis] >= 0 && math.Abs(f.at[axis]) <= math.MaxFloat64) {
			return Spot{}, false
		}
	}
	standing := f
	standing.plumb, standing.reach = true, geom.Vec{slack, min(f.reach[1], m.step+slack), slack}
	standing.scan()
	if standing.rely(); standing.found {
		return standing.best, true
	}
	f.scan()
	f.rely()
	return f.best, f.found
}

// nearestReachable returns the closest point to goal that is connected to start.
func (m *Mesh) nearestReachable(start, goal Spot) Spot {
	gap := goal.at.Sub(start.at)
	reach := gap.Length()
	f := finder{
		mesh: m, at: goal.at, reach: geom.Vec{reach, reach, reach},
		confined: true, component: m.component(start.cell),
		best: start, least: gap.Dot(gap),
	}
	if f.scan(); m.trace != nil {
		if leads := m.leads(f.component); len(leads) > 0 {
			f.rely(leads...)
		}
	}
	return f.best
}

// finder is one search for the closest point within a box, in grid units.
type finder struct {
	mesh      *Mesh
	at, reach geom.Vec
	// plumb admits only points straight above or below.
	plumb bool
	// confined admits only points of component.
	confined  bool
	component tile.Component

	found bool
	best  Spot
	// least is the squared distance to best.
	least float64
}

// scan visits tiles in rings around the point, until they are too far to matter. In a sparse world the rings may
// hold more places than there are tiles, and it goes through the tiles instead.
func (f *finder) scan() {
	m := f.mesh
	side := float64(m.grid.TileUnits())
	tileAt := func(x, z float64) geom.Coord {
		return geom.Coord{
			I: int32(max(float64(m.low.I), min(float64(m.high.I), math.Floor(x/side)))),
			J: int32(max(float64(m.low.J), min(float64(m.high.J), math.Floor(z/side)))),
		}
	}
	centre := tileAt(f.at[0], f.at[2])
	low, high := tileAt(f.at[0]-f.reach[0], f.at[2]-f.reach[2]), tileAt(f.at[0]+f.reach[0], f.at[2]+f.reach[2])
	rings := max(centre.I-low.I, high.I-centre.I, centre.J-low.J, high.J-centre.J)
	for ring := int32(0); ring <= rings; ring++ {
		if gap := float64(ring-1) * side; gap > 0 && gap*gap > f.least {
			return
		}
		if ring > 1 && int(ring)*int(ring) > len(m.patches) {
			for slot := range int32(len(m.patches)) {
				f.scanPatch(slot)
			}
			return
		}
		f.scanRing(centre, ring, low, high)
	}
}

func (f *finder) scanRing(centre geom.Coord, ring int32, low, high geom.Coord) {
	for j := max(low.J, centre.J-ring); j <= min(high.J, centre.J+ring); j++ {
		stride := 2 * ring
		if j == centre.J-ring || j == centre.J+ring {
			stride = 1
		}
		for i := centre.I - ring; i <= centre.I+ring; i += stride {
			if i < low.I || i > high.I {
				continue
			}
			if slot, ok := f.mesh.slots[geom.Coord{I: i, J: j}]; ok {
				f.scanPatch(slot)
			}
		}
	}
}

// scanPatch lets the earlier of two tiles win a tie, so that the order of the scan does not matter.
func (f *finder) scanPatch(slot int32) {
	p, least := &f.mesh.patches[slot], f.least
	if f.found && p.Coord.Compare(f.mesh.patches[f.best.cell.slot].Coord) < 0 {
		f.least = math.Nextafter(least, math.Inf(1))
	}
	f.scanCells(p, slot)
	f.least = min(f.least, least)
}

func (f *finder) scanCells(p *patch, slot int32) {
	origin := geom.Vec{float64(p.origin.x), 0, float64(p.origin.z)}
	at := f.at.Sub(origin)
	if !f.mayImprove(&at, &p.box) {
		return
	}
	for index := range int32(len(p.cells)) {
		if !f.mayImprove(&at, &p.cells[index].box) || f.confined && p.piece(index).Component != f.component {
			continue
		}
		for _, t := range p.triangles(index) {
			v := p.Tile.Vertices
			on, ok := f.closest(&at, v[t[0]], v[t[1]], v[t[2]])
			if !ok {
				continue
			}
			if gap := on.Sub(at); gap.Dot(gap) < f.least {
				f.found, f.least, f.best = true, gap.Dot(gap), Spot{on.Add(origin), ref{slot, index}}
			}
		}
	}
}

// mayImprove reports whether a box is within reach of at, and nearer than the best so far.
func (f *finder) mayImprove(at *geom.Vec, box *extent) bool {
	squared := 0.0
	for axis := range 3 {
		gap := float64(box.low[axis]) - at[axis]
		if gap < 0 {
			gap = at[axis] - float64(box.high[axis])
		}
		if gap > f.reach[axis] {
			return false
		}
		if gap > 0 {
			squared += gap * gap
		}
	}
	return squared < f.least && box.low[0] <= box.high[0]
}

// closest returns the point of a triangle that the search admits and that is closest to at.
func (f *finder) closest(at *geom.Vec, a, b, c geom.Point) (geom.Vec, bool) {
	if f.plumb {
		height, over := heightAt(plan(*at), a, b, c)
		return geom.Vec{at[0], height, at[2]}, over && math.Abs(height-at[1]) <= f.reach[1]
	}
	box := emptyExtent
	box.grow(a)
	box.grow(b)
	box.grow(c)
	if !f.mayImprove(at, &box) {
		return geom.Vec{}, false
	}
	return closestWithin(*at, f.reach, vec(a), vec(b), vec(c))
}
