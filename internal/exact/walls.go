package exact

import (
	"slices"

	"navwatch/internal/cdt"
)

// bend is a corner of a wall, which has the floor on its left.
type bend struct {
	at     vec
	vertex int32
	level  level
	// lowest and highest bound the levels of the floor along the wall, up to the next bend.
	lowest, highest level
}

// offset returns how far the mesh keeps from the floors' outlines. It allows for thickened shadows and for the bulge,
// and so is a little short of the radius at a ledge.
func (a *area) offset() float64 { return float64(a.Radius - thickening - 1) }

// eachWall calls visit with each closed outline of the floors that are of use, with its straight runs joined.
func (c *cells) eachWall(visit func([]bend)) {
	m := &c.mesh
	type side struct {
		edge  cdt.Edge
		layer int32
	}
	seen := map[side]bool{}
	var loop []bend
	for e := range m.Edges() {
		for own, end := c.layersOf(e); own < end && m.Fixed(e); own++ {
			if c.layers[own].useless || c.beyond(e, own) != none || seen[side{e, own}] {
				continue
			}
			loop = loop[:0]
			for s := (side{e, own}); !seen[s]; {
				seen[s], loop = true, append(loop, bend{at: planOf(m.Start(s.edge)), vertex: m.From(s.edge), level: c.layers[s.layer].level})
				for s.edge = m.Next(s.edge); c.beyond(s.edge, s.layer) != none; {
					s = side{m.Next(s.edge.Twin()), c.beyond(s.edge, s.layer)}
				}
			}
			visit(c.straighten(loop))
		}
	}
}

// straighten keeps the bends on the area's lines, so that each tile joins the runs between them alike.
func (a *area) straighten(loop []bend) (kept []bend) {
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
		if i == len(loop)-1 || pinned(loop[i]) {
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
		start := run[0]
		start.lowest, start.highest = start.level, start.level
		for _, b := range run[1 : len(run)-1] {
			start.lowest, start.highest = min(start.lowest, b.level), max(start.highest, b.level)
		}
		return append(kept, start)
	}
	return appendRun(appendRun(kept, run[:worst+1]), run[worst:])
}
