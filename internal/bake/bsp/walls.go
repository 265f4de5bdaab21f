package bsp

import (
	"slices"

	"navwatch/internal/bake/cdt"
)

// bend is a corner of a wall, which has the floor on its left.
type bend struct {
	at     vec
	vertex int32
	// level is the floor's along the wall, up to the next bend.
	level heightBand
}

// offset returns how far the mesh keeps from the floors' outlines. It allows for thickened shadows and for the bulge,
// and so is a little short of the radius at a ledge.
func (a *paddedTile) offset() float64 { return float64(a.Radius - thickening - 1) }

// wallSide is a half-edge beyond which one of its triangle's layers does not go on.
type wallSide struct {
	edge  cdt.Edge
	layer int32
}

// nextSide returns the side that follows one along its outline.
func (c *cells) nextSide(s wallSide) wallSide {
	for s.edge = c.mesh.Next(s.edge); c.beyond(s.edge, s.layer) != none; {
		s = wallSide{c.mesh.Next(s.edge.Twin()), c.beyond(s.edge, s.layer)}
	}
	return s
}

// eachWall calls visit with each closed outline of the floors that are of use, with its straight runs joined.
func (c *cells) eachWall(visit func([]bend)) {
	m := &c.mesh
	seen := map[wallSide]bool{}
	var loop []bend
	for e := range m.Edges() {
		for own, end := c.layersOf(e); own < end && m.Fixed(e); own++ {
			if c.layers[own].useless || c.beyond(e, own) != none || seen[wallSide{e, own}] {
				continue
			}
			loop = loop[:0]
			for s := (wallSide{e, own}); !seen[s]; s = c.nextSide(s) {
				seen[s], loop = true, append(loop, bend{at: planOf(m.Start(s.edge)), vertex: m.From(s.edge), level: c.layers[s.layer].level})
			}
			visit(c.straighten(loop))
		}
	}
}

// straighten keeps the bends on the area's lines, so that each tile joins the runs between them alike. It also keeps
// those at which the level changes: a wall that climbed a storey could not tell its own floor from the one under it.
func (a *paddedTile) straighten(loop []bend) (kept []bend) {
	pinned := func(b bend) bool { return a.pins(spotOf(b.at.round())) > 0 }
	start := slices.IndexFunc(loop, pinned)
	if start < 0 {
		start = 0
		for i, b := range loop {
			if spotOf(b.at.round()) < spotOf(loop[start].at.round()) {
				start = i
			}
		}
	}
	loop = slices.Concat(loop[start:], loop[:start+1])
	for first, i := 0, 1; i < len(loop); i++ {
		if i == len(loop)-1 || pinned(loop[i]) || loop[i].level.band() != loop[first].level.band() {
			kept, first = appendRun(kept, loop[first:i+1]), i
		}
	}
	return kept
}

// appendRun adds those of a run's bends but the last that keep it straight (Douglas and Peucker's method).
func appendRun(kept, run []bend) []bend {
	first, last := run[0].at, run[len(run)-1].at
	worst, most := 0, straightness*straightness
	if first == last {
		most = 0
	}
	for i := 1; i < len(run)-1; i++ {
		if gap := run[i].at.squaredGap(first, last); gap > most {
			worst, most = i, gap
		}
	}
	if worst == 0 {
		return append(kept, run[0])
	}
	return appendRun(appendRun(kept, run[:worst+1]), run[worst:])
}
