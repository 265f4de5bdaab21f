package bsp

import (
	"navwatch/internal/bake/cdt"
	"navwatch/internal/bake/surface"
	"navwatch/internal/base/geom"
)

// A pivot is a vertex around which steps add up to a storey, as on the axis of a spiral stair. It has no one height, and
// a flood that went round it would come out on another storey. With low steps, the shadow of a higher tread makes a hole
// there. With high steps no tread need be in the agent's way, so the hole is made here.

// hasHighSteps reports whether two steps can add up to a storey.
func (a *paddedTile) hasHighSteps() bool { return 2*a.Step+3*surface.Slack >= a.Height }

// openPivots adds a hole at each pivot of the cells to the overlay's edges, and reports whether there was any.
func (o *overlay) openPivots(c *cells) bool {
	m := &c.mesh
	for vertex := int32(cdt.FrameVertices); int(vertex) < len(m.Points) && o.hasHighSteps(); vertex++ {
		opened := map[heightBand]bool{}
		for e := m.Leaving(vertex); ; {
			for own, end := c.layersOf(e); own < end && m.Fixed(e); own++ {
				lowest, highest := c.bandsAround(rim{e, own})
				for band := lowest &^ 1; band <= highest|1 && !c.near(lowest, highest); band++ {
					if !opened[band] {
						opened[band] = true
						o.addHole(m.Points[vertex], band)
					}
				}
			}
			if e = m.Around(e); e == m.Leaving(vertex) {
				break
			}
		}
	}
	if !o.includeAdded() {
		return false
	}
	o.snapRound()
	return true
}

// bandsAround returns the range of the bands of a layer, as it goes on clockwise round the start of its half-edge.
func (c *cells) bandsAround(first rim) (lowest, highest heightBand) {
	lowest, highest = c.layers[first.floor].band, c.layers[first.floor].band
	for r := first; ; {
		if r = (rim{c.mesh.Around(r.edge), c.beyond(r.edge, r.floor)}); r.floor == none || r == first {
			return lowest, highest
		}
		lowest, highest = min(lowest, c.layers[r.floor].band), max(highest, c.layers[r.floor].band)
	}
}

// addHole takes a square, as wide as the narrowest shadow, out of a band's floors and patches.
func (o *overlay) addHole(at geom.Point, band heightBand) {
	corners := [4]geom.Point{{X: -thickening, Z: -thickening}, {X: -thickening, Z: thickening}, {X: thickening, Z: thickening}, {X: thickening, Z: -thickening}}
	for k, from := range corners {
		to := corners[(k+1)%len(corners)]
		o.add(spotOf(geom.Point{X: at.X + from.X, Z: at.Z + from.Z}), spotOf(geom.Point{X: at.X + to.X, Z: at.Z + to.Z}), band, -16*patchWeight)
	}
}
