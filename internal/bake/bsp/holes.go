package bsp

import (
	"math"

	"navwatch/internal/bake/surface"
	"navwatch/internal/base/geom"
)

// Small holes remain where joints meet, and where rounding has parted crowded corners. Left open, each would grow by the
// agent's radius.

// widestPinhole is the size of a hole that is closed without a look at what is in it. Any shadow is wider.
const widestPinhole = 2*thickening - 2

// patchWeight outweighs the floors that rounding has turned inside out.
const patchWeight = 1 << 10

// longestHole returns the size of the greatest box that a hole may have and be closed: that of a gap's square at any yaw.
func (a *paddedTile) longestHole() int32 {
	return max(surface.WidestGap(&a.Settings)*3/2, 4*thickening)
}

// patchHoles adds a floor in each small hole of the cells to the overlay's edges, and reports whether there was any.
func (o *overlay) patchHoles(c *cells, g *ground) bool {
	var loop []rim
	for e := range c.mesh.Edges() {
		if !c.mesh.Fixed(e) {
			continue
		}
		for own, end := c.layersOf(e); own < end; own++ {
			if loop = c.appendSmallLoop(loop[:0], rim{e, own}); len(loop) == 0 || !g.isGap(loop) {
				continue
			}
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

// appendSmallLoop adds the contour that starts with a rim, if that is small. Only its least half-edge starts it.
func (c *cells) appendSmallLoop(loop []rim, first rim) []rim {
	m, longest := &c.mesh, c.longestHole()
	box := geom.Nowhere.With(m.Start(first.edge)).With(m.End(first.edge))
	if lengthOf(box) > longest || c.beyond(first.edge, first.floor) != none {
		return loop
	}
	all := append(loop, first)
	for s := c.nextRim(first, c.beyond); s != first; s = c.nextRim(s, c.beyond) {
		if box = box.With(m.End(s.edge)); lengthOf(box) > longest || s.edge < first.edge {
			return loop
		}
		all = append(all, s)
	}
	return all
}

func lengthOf(box geom.GridBox) int32 { return max(box.Max.X-box.Min.X, box.Max.Z-box.Min.Z) }

// isGap reports whether a small contour is that of a hole that is narrow enough, and has nothing in the agent's way.
func (g *ground) isGap(loop []rim) bool {
	m, box := &g.mesh, geom.Nowhere
	var doubleArea, perimeter int64
	for _, s := range loop {
		from, to := m.Start(s.edge), m.End(s.edge)
		doubleArea -= geom.Turn(m.Start(loop[0].edge), from, to)
		perimeter += int64(math.Ceil(to.XZ().Sub(from.XZ()).Length()))
		from.Y = g.height(from.X, from.Z, g.layers[s.floor].band)
		box = box.With(from)
	}
	if doubleArea <= 0 { // a speck of floor
		return false
	}
	if lengthOf(box) <= widestPinhole {
		return true
	}
	// Four times the area over the perimeter is the width of a square or a circle.
	step, width := surface.HighestStep(&g.Settings), 2*doubleArea/perimeter
	if width > int64(max(surface.WidestGap(&g.Settings)+1, widestPinhole)) || float64(box.Max.Y-box.Min.Y) > g.riseOver(float64(lengthOf(box))) {
		return false
	}
	box.Min.Y, box.Max.Y = box.Min.Y+int32(step), box.Max.Y+g.Height-surface.Slack
	return !g.floors.probe.meets(box)
}
