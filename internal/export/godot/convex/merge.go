package convex

import (
	"cmp"
	"math"
	"slices"
)

const (
	// mostCorners bounds a polygon, and so the cost of a merge.
	mostCorners = 24
	// mostFans is how many corners of a polygon are tried as the apex of its fan.
	mostFans = 4
)

// merge dissolves edges, the longest first, wherever the result is convex and fits the ground (after Hertel and
// Mehlhorn). It leaves each polygon with the apex of its fan as the last corner.
func (m *mesh) merge() {
	type edge struct {
		from, to int32
		length   float64
	}
	var edges []edge
	for _, f := range m.faces {
		for k, from := range f.corners {
			if to := f.corners[(k+1)%len(f.corners)]; from < to {
				edges = append(edges, edge{from, to, m.between(from, to).Length()})
			}
		}
	}
	slices.SortFunc(edges, func(a, b edge) int {
		return cmp.Or(cmp.Compare(b.length, a.length), cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to))
	})
	for _, e := range edges {
		m.dissolve(e.from, e.to)
	}
}

func (m *mesh) dissolve(a, b int32) {
	left, hasLeft := m.leftOf(a, b)
	right, hasRight := m.leftOf(b, a)
	if !hasLeft || !hasRight {
		return
	}
	f, g := &m.faces[left], &m.faces[right]
	if f.region != g.region || len(f.corners)+len(g.corners)-2 > mostCorners ||
		!m.convex(f.from(a, -1), a, g.from(a, 1)) || !m.convex(g.from(b, -1), b, f.from(b, 1)) {
		return
	}
	// One face goes round from just after b to a, and the other from just after a to b.
	corners := slices.Concat(rotated(f.corners, slices.Index(f.corners, b))[1:], rotated(g.corners, slices.Index(g.corners, a))[1:])
	merged := face{region: f.region, covers: m.coversOf(nil, left, right)}
	if merged.corners = m.chooseFan(corners, merged.covers); merged.corners != nil {
		m.remove(right)
		m.remove(left)
		m.add(merged)
	}
}

// convex reports whether the way from a over b to c turns left or goes straight on.
func (m *mesh) convex(a, b, c int32) bool {
	turn := m.turn(a, b, c)
	return turn > 0 || turn == 0 && m.between(a, b).Dot(m.between(b, c)) > 0
}

func rotated(ring []int32, first int) []int32 { return slices.Concat(ring[first:], ring[:first]) }

// chooseFan turns a polygon so that its last three corners give its plane, and the fan from the last fits the ground.
// It returns nil if no turn does.
func (m *mesh) chooseFan(corners, covers []int32) []int32 {
	type choice struct {
		first int
		// warp is how far the farthest corner is from the plane, and area that of the three corners.
		warp float64
		area int64
	}
	var choices []choice
	count := len(corners)
	for first := range count {
		last := []int32{corners[(first+count-3)%count], corners[(first+count-2)%count], corners[(first+count-1)%count]}
		c := choice{first: first, area: m.turn(last[0], last[1], last[2])}
		if c.area <= 0 {
			continue
		}
		surface := planeOf(m.triangle(last))
		for _, vertex := range corners {
			c.warp = max(c.warp, math.Abs(surface.above(m.points[vertex])))
		}
		if c.warp <= m.tolerance {
			choices = append(choices, c)
		}
	}
	// The largest triangle gives the plane that rounding to 32 bits tilts least.
	slices.SortStableFunc(choices, func(a, b choice) int { return cmp.Compare(b.area, a.area) })
	for _, c := range choices[:min(len(choices), mostFans)] {
		if turned := rotated(corners, c.first); m.fanFits(turned, covers) {
			return turned
		}
	}
	return nil
}

func (m *mesh) fanFits(corners, covers []int32) bool {
	apex := corners[len(corners)-1]
	for k := range len(corners) - 2 {
		a, b := corners[k], corners[k+1]
		if m.turn(apex, a, b) > 0 && !m.fits(m.triangle([]int32{apex, a, b}), covers, m.tolerance) {
			return false
		}
	}
	return true
}
