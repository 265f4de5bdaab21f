package pathfind

import (
	"math"

	"navwatch/internal/base/geom"
)

// Trace lists where queries have depended on what a mesh does not hold. If the world has no other tile there, their
// answers are those of the whole world.
type Trace struct {
	// Tiles may repeat.
	Tiles   []geom.Coord
	Regions []Region
}

// Region is the part of a box that is within a sphere, in grid units. A query has taken it that the mesh holds all
// ground there.
type Region struct {
	Center geom.Vec
	// Reach holds the box's half-sizes. They and the radius may be infinite.
	Reach  geom.Vec
	Radius float64
	// Leads, if there are any, are missing tiles through which all the ground that matters is connected. They count
	// only while the region lacks tiles: following them to their end settles the query too, and often sooner.
	Leads []geom.Coord
}

// Sphere returns a region that no box confines.
func Sphere(center geom.Vec, radius float64) Region {
	return Region{Center: center, Reach: geom.Vec{radius, radius, radius}, Radius: radius}
}

// Distance returns how far a box is from the region's center, and whether it touches the region.
func (r *Region) Distance(box geom.GridBox) (float64, bool) {
	low, high, within := box.Min.Vec(), box.Max.Vec(), true
	var gap geom.Vec
	for axis := range gap {
		gap[axis] = max(0, low[axis]-r.Center[axis], r.Center[axis]-high[axis])
		within = within && gap[axis] <= r.Reach[axis]
	}
	distance := gap.Length()
	return distance, within && distance <= r.Radius
}

// Traced returns a copy of the mesh that adds to a trace, and so is for one goroutine.
func (m *Mesh) Traced(t *Trace) Mesh {
	traced := *m
	traced.trace = t
	return traced
}

// traceRegion traces a search that has ended.
func (f *finder) traceRegion(leads ...geom.Coord) {
	if t := f.mesh.trace; t != nil {
		t.Regions = append(t.Regions, Region{f.at, f.reach, math.Sqrt(f.least) + slack, leads})
	}
}

// enter must be told of each polygon whose edges or corners a query looks at.
func (m *Mesh) enter(poly ref) {
	if p := &m.tiles[poly.slot]; m.trace != nil && p.edges[p.polys[poly.index].first].has(fringe) {
		m.traceFringe(poly)
	}
}

func (m *Mesh) traceFringe(poly ref) {
	p := &m.tiles[poly.slot]
	for i := p.polys[poly.index].first; i < p.polys[poly.index].end; i++ {
		if e := &p.edges[i]; e.has(loose) {
			for coord := range m.othersAt(p, e.from) {
				m.need(coord)
			}
		}
	}
}

// need returns the slot of a tile, or else traces it as missing.
func (m *Mesh) need(coord geom.Coord) (slot int32, held bool) {
	if slot, held = m.slots[coord]; !held && m.trace != nil {
		m.trace.Tiles = append(m.trace.Tiles, coord)
	}
	return slot, held
}

// wantLine asks for the tiles on a straight line. A query that has met a missing tile is likely to need them next,
// and would otherwise find that out one tile at a time.
func (m *Mesh) wantLine(from, to point) {
	const mostTiles = 256
	side, line := float64(m.grid.TileUnits()), to.sub(from)
	for gone := 0.0; gone < min(line.length(), mostTiles*side); gone += side / 4 {
		at := from.float().Add(line.float().Scale(gone / line.length()))
		m.need(geom.Coord{I: int32(math.Floor(at.X / side)), J: int32(math.Floor(at.Z / side))})
	}
}
