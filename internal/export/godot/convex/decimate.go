package convex

import (
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
)

const (
	// straightness is how far from a straight line an outline may be at a vertex that is removed, in grid units. Rounding
	// alone puts vertices a unit or two beside a straight wall.
	straightness = geom.Voxel / 64
	// mostSpokes bounds the faces at a vertex that is tried. Most have fewer once their neighbours are removed.
	mostSpokes = 24
)

// decimate removes vertices and triangulates the holes again (Schroeder, Zarge and Lorensen, "Decimation of triangle
// meshes", 1992). A round removes no two neighbours, so triangles grow evenly. The vertices that matter least go first.
func (m *mesh) decimate(pool *parallel.Pool) error {
	var d decimator
	// touched is the last round in which a vertex's faces changed.
	touched, round := make([]int32, len(m.points)), int32(0)
	for _, tolerance := range []float64{m.tolerance / 2, m.tolerance} {
		pending := make([]int32, len(m.points))
		for vertex := range pending {
			pending[vertex] = int32(vertex)
		}
		for len(pending) > 0 {
			if err := pool.Err(); err != nil {
				return err
			}
			round++
			var next []int32
			for _, vertex := range pending {
				if touched[vertex] == round || m.locked[vertex] || len(m.around[vertex]) > mostSpokes || !d.remove(m, vertex, tolerance) {
					continue
				}
				for _, f := range d.patch {
					for _, corner := range f.corners {
						if touched[corner] != round {
							touched[corner], next = round, append(next, corner)
						}
					}
				}
			}
			slices.Sort(next)
			pending = next
		}
	}
	return nil
}

// decimator holds the scratch memory of removing a vertex.
type decimator struct {
	// rim has the edge opposite the vertex for each of its faces.
	rim []rimEdge
	// holes has what is left of each region around the vertex.
	holes  [2]hole
	covers []int32
	ears   []float64
	// patch has the triangles that fill the holes, whose corners are in corners.
	patch   []face
	corners []int32
}

type rimEdge struct{ from, to, region int32 }

type hole struct {
	ring   []int32
	region int32
}

// remove reports whether it could remove a vertex.
func (d *decimator) remove(m *mesh, vertex int32, tolerance float64) bool {
	holes := d.findHoles(m, vertex)
	if len(holes) == 0 {
		return false
	}
	d.covers, d.patch, d.corners = m.coversOf(d.covers[:0], m.around[vertex]...), d.patch[:0], d.corners[:0]
	for _, h := range holes {
		if !d.fill(m, h, tolerance) {
			return false
		}
	}
	for len(m.around[vertex]) > 0 {
		m.remove(m.around[vertex][0])
	}
	for _, f := range d.patch {
		m.add(face{slices.Clone(f.corners), f.region, m.overlapped(m.triangle(f.corners), d.covers)})
	}
	return true
}

// findHoles returns one hole for a vertex within a region or on a straight wall, and two for one on a straight line
// between regions. Any other vertex must stay, and has none.
func (d *decimator) findHoles(m *mesh, vertex int32) []hole {
	d.rim = d.rim[:0]
	for _, number := range m.around[vertex] {
		f := &m.faces[number]
		d.rim = append(d.rim, rimEdge{f.from(vertex, 1), f.from(vertex, -1), f.region})
	}
	count, edges := 0, 0
	for _, edge := range d.rim {
		if slices.ContainsFunc(d.rim, func(before rimEdge) bool { return before.to == edge.from && before.region == edge.region }) {
			continue
		}
		if count == len(d.holes) {
			return nil
		}
		ring := d.follow(&d.holes[count], edge)
		if len(ring) < 3 || !m.straight(ring[0], vertex, ring[len(ring)-1]) {
			return nil
		}
		count, edges = count+1, edges+len(ring)-1
	}
	if count == 0 && len(d.rim) > 0 {
		count, edges = 1, len(d.follow(&d.holes[0], d.rim[0]))
	}
	first, second := d.holes[0].ring, d.holes[1].ring
	if edges != len(d.rim) || count == 2 && (first[0] != second[len(second)-1] || second[0] != first[len(first)-1]) {
		return nil
	}
	return d.holes[:count]
}

// follow makes a hole of the rim from an edge on, until the region ends or the ring closes.
func (d *decimator) follow(h *hole, edge rimEdge) []int32 {
	h.ring, h.region = append(h.ring[:0], edge.from), edge.region
	for edge.to != h.ring[0] && len(h.ring) <= len(d.rim) {
		h.ring = append(h.ring, edge.to)
		next := slices.IndexFunc(d.rim, func(after rimEdge) bool { return after.from == edge.to && after.region == edge.region })
		if next < 0 {
			break
		}
		edge = d.rim[next]
	}
	return h.ring
}

// straight reports whether b is on the way from a to c, seen from above.
func (m *mesh) straight(a, b, c int32) bool {
	return m.between(a, b).Dot(m.between(b, c)) > 0 && math.Abs(float64(m.turn(a, b, c))) <= straightness*m.between(a, c).Length()
}

// fill triangulates a hole by cutting off ears, each time the roundest that fits the ground.
func (d *decimator) fill(m *mesh, h hole, tolerance float64) bool {
	ring := h.ring
	earAt := func(k int) [3]int32 { return [3]int32{ring[(k+len(ring)-1)%len(ring)], ring[k], ring[(k+1)%len(ring)]} }
	d.ears = d.ears[:0]
	for k := range ring {
		d.ears = append(d.ears, m.roundness(earAt(k), ring))
	}
	for len(ring) >= 3 {
		best := slices.Max(d.ears)
		if best == 0 {
			return false
		}
		k := slices.Index(d.ears, best)
		ear := earAt(k)
		if !m.fits(m.triangle(ear[:]), d.covers, tolerance) {
			d.ears[k] = 0
			continue
		}
		d.corners = append(d.corners, ear[:]...)
		d.patch = append(d.patch, face{corners: d.corners[len(d.corners)-3:], region: h.region})
		ring, d.ears = slices.Delete(ring, k, k+1), slices.Delete(d.ears, k, k+1)
		for _, neighbour := range [2]int{(k + len(ring) - 1) % len(ring), k % len(ring)} {
			d.ears[neighbour] = m.roundness(earAt(neighbour), ring)
		}
	}
	return true
}

// roundness is a triangle's area over the squares of its sides. It is 0 if the triangle is no ear of the ring, or too long.
func (m *mesh) roundness(ear [3]int32, ring []int32) float64 {
	area := m.turn(ear[0], ear[1], ear[2])
	if area <= 0 {
		return 0
	}
	for _, other := range ring {
		if !slices.Contains(ear[:], other) && m.turn(ear[2], ear[0], other) >= 0 && m.turn(ear[0], ear[1], other) >= 0 && m.turn(ear[1], ear[2], other) >= 0 {
			return 0
		}
	}
	a, b, c := m.between(ear[0], ear[1]), m.between(ear[1], ear[2]), m.between(ear[2], ear[0])
	if max(a.Dot(a), b.Dot(b), c.Dot(c)) > m.longestEdge*m.longestEdge {
		return 0
	}
	return float64(area) / (a.Dot(a) + b.Dot(b) + c.Dot(c))
}
