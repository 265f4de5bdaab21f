package bsp

import "navwatch/internal/base/geom"

// widestPinhole is the size of the holes that rounding leaves among crowded corners. Any shadow is wider. Left open, each
// would grow by the agent's radius.
const widestPinhole = 2*thickening - 2

// patchWeight outweighs the floors that rounding has turned inside out.
const patchWeight = 1 << 10

// patchPinholes adds a floor in each pinhole of the cells to the overlay's edges, and reports whether there was any.
func (o *overlay) patchPinholes(c *cells) bool {
	var loop []rim
	for e := range c.mesh.Edges() {
		if !c.mesh.Fixed(e) {
			continue
		}
		for own, end := c.layersOf(e); own < end; own++ {
			loop = c.appendPinhole(loop[:0], rim{e, own})
			highest := c.layers[own].band
			for _, s := range loop {
				highest = max(highest, c.layers[s.floor].band)
			}
			for _, s := range loop {
				o.add(spotOf(c.mesh.End(s.edge)), spotOf(c.mesh.Start(s.edge)), highest, patchWeight)
			}
		}
	}
	return o.includeAdded()
}

// appendPinhole adds the contour that starts with a side, if that is a pinhole's. Only its least half-edge starts it.
func (c *cells) appendPinhole(loop []rim, first rim) []rim {
	m := &c.mesh
	small := func(box geom.GridBox) bool { return max(box.Max.X-box.Min.X, box.Max.Z-box.Min.Z) <= widestPinhole }
	origin := m.Start(first.edge)
	box := geom.Nowhere.With(origin).With(m.End(first.edge))
	if !small(box) || c.beyond(first.edge, first.floor) != none {
		return loop
	}
	var area int64
	all := append(loop, first)
	for s := c.nextRim(first, c.beyond); s != first; s = c.nextRim(s, c.beyond) {
		if box = box.With(m.End(s.edge)); !small(box) || s.edge < first.edge {
			return loop
		}
		all, area = append(all, s), area+geom.Turn(origin, m.Start(s.edge), m.End(s.edge))
	}
	if area >= 0 { // a speck of floor
		return loop
	}
	return all
}
