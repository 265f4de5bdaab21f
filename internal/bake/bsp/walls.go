package bsp

import (
	"slices"

	"navwatch/internal/bake/polygonize"
	"navwatch/internal/base/geom"
)

// bend is a corner of a wall, which has the floor on its left.
type bend struct {
	at     geom.XZ
	vertex int32
	// level is the floor's along the wall, up to the next bend.
	level heightBand
}

// offset returns how far the mesh keeps from the floors' outlines. It allows for thickened shadows and for the bulge,
// and so is a little short of the radius at a ledge.
func (a *paddedTile) offset() float64 { return float64(a.Radius - thickening - 1) }

// eachWall calls visit with each closed outline of the floors that are of use, with its straight runs joined.
func (c *cells) eachWall(visit func([]bend)) {
	m := &c.mesh
	seen := map[rim]bool{}
	var loop []bend
	for e := range m.Edges() {
		for own, end := c.layersOf(e); own < end && m.Fixed(e); own++ {
			if c.layers[own].useless || c.beyond(e, own) != none || seen[rim{e, own}] {
				continue
			}
			loop = loop[:0]
			for s := (rim{e, own}); !seen[s]; s = c.nextRim(s, c.beyond) {
				seen[s], loop = true, append(loop, bend{at: m.Start(s.edge).XZ(), vertex: m.From(s.edge), level: c.layers[s.floor].level})
			}
			visit(c.straighten(loop))
		}
	}
}

// straighten keeps the bends on the area's lines, so that each tile joins the runs between them alike. It also keeps
// those at which the level changes: a wall that climbed a storey could not tell its own floor from the one under it.
func (a *paddedTile) straighten(loop []bend) (kept []bend) {
	pinned := func(b bend) bool { return a.pins(spotOf(b.at.Round())) > 0 }
	start := slices.IndexFunc(loop, pinned)
	if start < 0 {
		start = 0
		for i, b := range loop {
			if spotOf(b.at.Round()) < spotOf(loop[start].at.Round()) {
				start = i
			}
		}
	}
	loop = slices.Concat(loop[start:], loop[:start+1])
	for first, i := 0, 1; i < len(loop); i++ {
		if i == len(loop)-1 || pinned(loop[i]) || loop[i].level.band() != loop[first].level.band() {
			kept, first = polygonize.AppendBends(kept, loop[first:i+1], offCourse), i
		}
	}
	return kept
}

// offCourse returns how much too far a bend is from a straight run. Nothing is near enough to a run that ends at its start.
func offCourse(b, from, to bend) float64 {
	if from.at == to.at {
		return squaredGap(b.at, from.at, to.at)
	}
	return squaredGap(b.at, from.at, to.at) - straightness*straightness
}
