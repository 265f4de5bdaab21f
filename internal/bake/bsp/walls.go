package bsp

import (
	"cmp"
	"slices"

	"navwatch/internal/bake/polygonize"
	"navwatch/internal/base/geom"
)

// bend is a corner of a wall, which has the floor on its left.
type bend struct {
	at     geom.XZ
	vertex int32
	// band is the floor's along the wall, up to the next bend.
	band heightBand
}

// offset returns how far the mesh keeps from the floors' contours. It allows for thickened shadows and for the bulge,
// and so is a little short of the radius at a ledge.
func (a *paddedTile) offset() float64 { return float64(a.Radius - thickening - 1) }

// eachWall calls visit with each closed contour of the floors that are of use, with its straight runs joined.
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
				seen[s], loop = true, append(loop, bend{at: m.Start(s.edge).XZ(), vertex: m.From(s.edge), band: c.layers[s.floor].band})
			}
			visit(c.straighten(loop))
		}
	}
}

// straighten keeps the bends on the padded tile's lines, so that each tile joins the runs between them alike. It also keeps
// those at which the band changes: a wall that climbed a storey could not tell its own floor from the one under it.
func (a *paddedTile) straighten(loop []bend) (kept []bend) {
	pinned := func(b bend) bool { return a.pins(spotOf(b.at.Round())) > 0 }
	start := slices.IndexFunc(loop, pinned)
	if start < 0 {
		least := slices.MinFunc(loop, func(a, b bend) int { return cmp.Compare(spotOf(a.at.Round()), spotOf(b.at.Round())) })
		start = slices.Index(loop, least)
	}
	loop = slices.Concat(loop[start:], loop[:start+1])
	for first, i := 0, 1; i < len(loop); i++ {
		if i == len(loop)-1 || pinned(loop[i]) || loop[i].band.number() != loop[first].band.number() {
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
