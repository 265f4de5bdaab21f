package pathfind

import (
	"math"

	"navwatch/internal/base/geom"
)

// slack, in grid units, widens a search box so that rounding cannot lose ground that only touches it. It is a
// thousand times the rounding error of the largest coordinate.
const slack = 1.0 / 4096

// groundMargin, in grid units, is how far along each axis a point may be from the ground and still be on it. The end of a
// move may be half a unit off, and printing adds a twentieth.
const groundMargin = 1

// PolyPoint is a point of the mesh.
type PolyPoint struct {
	// at is in grid units.
	at   geom.Vec
	poly ref
}

// Position returns a point in the level's units.
func (m *Mesh) Position(s PolyPoint) geom.Vec { return s.at.Scale(m.grid.Unit()) }

// pointOn returns the point of a polygon at a place in XZ. A place that rounding has left outside the polygon gets the height
// of the nearest part.
func (m *Mesh) pointOn(poly ref, at geom.XZ) PolyPoint {
	p := m.tile(poly.slot)
	local, least, height := at.Sub(p.origin.float()), math.Inf(1), 0.0
	v := p.Tile.Vertices
	for _, t := range p.triangles(poly.index) {
		if y, over := heightAt(local, v[t[0]], v[t[1]], v[t[2]]); over {
			return PolyPoint{geom.Vec{at.X, y, at.Z}, poly}
		}
	}
	for _, t := range p.triangles(poly.index) {
		if on := closestOnRim(local, v[t[0]], v[t[1]], v[t[2]]); on.XZ().Sub(local).Length() < least {
			least, height = on.XZ().Sub(local).Length(), on[1]
		}
	}
	return PolyPoint{geom.Vec{at.X, height, at.Z}, poly}
}

// Nearest returns the closest point among the ground within extents of at. Ground straight above or below, within a
// step's height, comes before all other, so that a point standing on a slope does not slide. No extent counts as less
// than groundMargin.
func (m *Mesh) Nearest(at, extents geom.Vec) (PolyPoint, bool) {
	f := finder{mesh: m, at: m.inGridUnits(at), least: math.Inf(1)}
	f.findWithin(&extents)
	return f.best, f.found
}

func (m *Mesh) inGridUnits(at geom.Vec) geom.Vec {
	unit := m.grid.Unit()
	return geom.Vec{at[0] / unit, at[1] / unit, at[2] / unit}
}

// findWithin is [Mesh.Nearest] for the finder's point, among the ground that is closer than its least distance.
func (f *finder) findWithin(extents *geom.Vec) {
	for axis := range 3 {
		if !(extents[axis] >= 0 && math.Abs(f.at[axis]) <= math.MaxFloat64) {
			return
		}
	}
	reach := func(axis int) float64 { return max(extents[axis]/f.mesh.grid.Unit(), groundMargin) + slack }
	f.vertical, f.reach = true, geom.Vec{slack, min(reach(1), f.mesh.step+slack), slack}
	if f.find(); !f.found {
		f.vertical, f.reach = false, geom.Vec{reach(0), reach(1), reach(2)}
		f.find()
	}
}

// finder is one search for the closest point within a box, in grid units.
type finder struct {
	mesh      *Mesh
	at, reach geom.Vec
	// vertical admits only points straight above or below.
	vertical bool
	// each, if set, is given every such point, and the nearest in XZ of each other triangle that is within reach.
	each func(PolyPoint)
	// admits, if set, chooses the polygons.
	admits func(poly ref) bool

	found bool
	best  PolyPoint
	// least is the squared distance to best.
	least float64
	parts partList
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
	center := tileAt(f.at[0], f.at[2])
	low, high := tileAt(f.at[0]-f.reach[0], f.at[2]-f.reach[2]), tileAt(f.at[0]+f.reach[0], f.at[2]+f.reach[2])
	rings := max(center.I-low.I, high.I-center.I, center.J-low.J, high.J-center.J)
	for ring := int32(0); ring <= rings; ring++ {
		if gap := float64(ring-1) * side; gap > 0 && gap*gap > f.least {
			return
		}
		if ring > 1 && int(ring)*int(ring) > int(m.tiles.Len()) {
			for slot := range m.tiles.Len() {
				f.scanTile(slot)
			}
			return
		}
		f.scanRing(center, ring, low, high)
	}
}

func (f *finder) scanRing(center geom.Coord, ring int32, low, high geom.Coord) {
	for j := max(low.J, center.J-ring); j <= min(high.J, center.J+ring); j++ {
		stride := 2 * ring
		if j == center.J-ring || j == center.J+ring {
			stride = 1
		}
		for i := center.I - ring; i <= center.I+ring; i += stride {
			if i < low.I || i > high.I {
				continue
			}
			if slot, ok := f.mesh.slots[geom.Coord{I: i, J: j}]; ok {
				f.scanTile(slot)
			}
		}
	}
}

// scanTile lets the earlier of two tiles win a tie, so that the order of the scan does not matter.
func (f *finder) scanTile(slot int32) {
	p, least := f.mesh.tile(slot), f.least
	if f.found && p.Coord.Compare(f.mesh.tile(f.best.poly.slot).Coord) < 0 {
		f.least = math.Nextafter(least, math.Inf(1))
	}
	f.scanPolys(p, slot)
	f.least = min(f.least, least)
}

func (f *finder) scanPolys(p *tileMesh, slot int32) {
	origin := geom.Vec{float64(p.origin.x), 0, float64(p.origin.z)}
	at := f.at.Sub(origin)
	if f.gapTo(&at, &p.box) >= f.least {
		return
	}
	if f.vertical {
		f.scanColumn(p, slot, &at)
		return
	}
	f.nearestFirst(&at, p.polyBoxes, func(index int32) {
		if !f.takes(ref{slot, index}) {
			return
		}
		c := &p.polys[index]
		f.nearestFirst(&at, p.triangleBoxes[c.firstTriangle:c.endTriangle], func(k int32) {
			parts := p.parts(f.parts[:0], index, p.Tile.DetailTriangles[c.firstTriangle+k])
			for i := range parts {
				if x, y, z, ok := f.closest(&at, &parts[i][0], &parts[i][1], &parts[i][2]); ok {
					f.consider(p, ref{slot, index}, &at, x, y, z)
				}
			}
		})
		if p.cut != nil && p.cut.Piece(index) {
			f.scanPiece(p, ref{slot, index}, &at)
		}
	})
}

// scanPiece tries the point of a piece that is nearest in XZ, at the height that a move gives it. A piece's parts are rounded,
// so they may miss that height, and stop several units short of a thin tip. It takes the point relative to the tile.
func (f *finder) scanPiece(p *tileMesh, poly ref, at *geom.Vec) {
	var nearest geom.XZ
	center, least, inside := f.at.XZ(), math.Inf(1), true
	for _, e := range p.edges[p.polys[poly.index].first:p.polys[poly.index].end] {
		to := p.edges[e.next].from
		inside = inside && to.sub(e.from).float().Cross(center.Sub(e.from.float())) >= 0
		on := closestOn(e.from, to, center)
		if gap := on.Sub(center); gap.Dot(gap) < least {
			nearest, least = on, gap.Dot(gap)
		}
	}
	if inside {
		nearest, least = center, 0
	}
	if least >= f.least || math.Abs(nearest.X-center.X) > f.reach[0] || math.Abs(nearest.Z-center.Z) > f.reach[2] {
		return
	}
	if y := f.mesh.pointOn(poly, nearest).at[1]; math.Abs(y-at[1]) <= f.reach[1] {
		local := nearest.Sub(p.origin.float())
		f.consider(p, poly, at, local.X, y, local.Z)
	}
}

func (f *finder) takes(poly ref) bool {
	return f.mesh.open(poly) && (f.admits == nil || f.admits(poly))
}

// nearestFirst visits the boxes that may improve on the best. The nearest box usually holds the answer, which
// rules out most others.
func (f *finder) nearestFirst(at *geom.Vec, boxes []geom.GridBox, visit func(int32)) {
	var gaps [64]float64
	for start := 0; start < len(boxes); start += len(gaps) {
		batch, first := boxes[start:min(len(boxes), start+len(gaps))], 0
		for i := range batch {
			if gaps[i] = f.gapTo(at, &batch[i]); gaps[i] < gaps[first] {
				first = i
			}
		}
		if gaps[first] >= f.least {
			continue
		}
		visit(int32(start + first))
		for i := range batch {
			if gaps[i] < f.least && i != first {
				visit(int32(start + i))
			}
		}
	}
}

// scanColumn looks straight up and down. It takes the point relative to the tile.
func (f *finder) scanColumn(p *tileMesh, slot int32, at *geom.Vec) {
	column := boxAround(at, &f.reach)
	for index := range p.polyBoxes {
		if !meets(&column, &p.polyBoxes[index]) || !f.takes(ref{slot, int32(index)}) {
			continue
		}
		for k := p.polys[index].firstTriangle; k < p.polys[index].endTriangle; k++ {
			if !meets(&column, &p.triangleBoxes[k]) {
				continue
			}
			for _, t := range p.parts(f.parts[:0], int32(index), p.Tile.DetailTriangles[k]) {
				if y, over := heightAt(at.XZ(), t[0], t[1], t[2]); over && math.Abs(y-at[1]) <= f.reach[1] {
					f.consider(p, ref{slot, int32(index)}, at, at[0], y, at[2])
				} else if !over && f.each != nil {
					if on := closestOnRim(at.XZ(), t[0], t[1], t[2]); max(math.Abs(on[0]-at[0]), math.Abs(on[2]-at[2])) <= f.reach[0] {
						f.consider(p, ref{slot, int32(index)}, at, on[0], on[1], on[2])
					}
				}
			}
		}
	}
}

// consider takes both points relative to the tile.
func (f *finder) consider(p *tileMesh, poly ref, at *geom.Vec, x, y, z float64) {
	if f.each != nil {
		f.each(PolyPoint{geom.Vec{f.at[0] + (x - at[0]), y, f.at[2] + (z - at[2])}, poly})
	} else if dx, dy, dz := x-at[0], y-at[1], z-at[2]; squared(dx, dy, dz) < f.least {
		f.found, f.least = true, squared(dx, dy, dz)
		f.best = PolyPoint{geom.Vec{x + float64(p.origin.x), y, z + float64(p.origin.z)}, poly}
	}
}

// gapTo returns the squared distance to a box, or infinity if that is out of reach or empty.
func (f *finder) gapTo(at *geom.Vec, box *geom.GridBox) float64 {
	x := outside(at[0], box.Min.X, box.Max.X)
	if x > f.reach[0] || box.Min.X > box.Max.X {
		return math.Inf(1)
	}
	y, z := outside(at[1], box.Min.Y, box.Max.Y), outside(at[2], box.Min.Z, box.Max.Z)
	if z > f.reach[2] || y > f.reach[1] {
		return math.Inf(1)
	}
	return squared(x, y, z)
}

func squared(x, y, z float64) float64 { return dot(x, y, z, x, y, z) }

// dot rounds each product, so that every CPU gives the same sum.
func dot(ax, ay, az, bx, by, bz float64) float64 {
	return float64(ax*bx) + float64(ay*by) + float64(az*bz)
}

// outside returns how far v is beyond a range. Which side it is on cannot be predicted, hence no branch.
func outside(v float64, low, high int32) float64 {
	below, above := float64(low)-v, v-float64(high)
	return (below + math.Abs(below) + (above + math.Abs(above))) / 2
}

// closest returns the point of a triangle that the search admits and that is closest to at.
func (f *finder) closest(at *geom.Vec, a, b, c *geom.Point) (x, y, z float64, ok bool) {
	x, y, z = closestOnTriangle(at, a, b, c)
	dx, dy, dz := math.Abs(x-at[0]), math.Abs(y-at[1]), math.Abs(z-at[2])
	if dx <= f.reach[0] && dy <= f.reach[1] && dz <= f.reach[2] || squared(dx, dy, dz) >= f.least {
		return x, y, z, true
	}
	var scratch clipScratch
	t := [3]geom.Vec{a.Vec(), b.Vec(), c.Vec()}
	part := scratch.clip(*at, f.reach, t)
	if len(part) == 0 {
		return 0, 0, 0, false
	}
	on := closestOnPolygon(*at, t[1].Sub(t[0]).Cross(t[2].Sub(t[0])), part)
	return on[0], on[1], on[2], true
}
