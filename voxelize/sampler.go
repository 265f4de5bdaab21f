package voxelize

import (
	"navwatch/internal/bake/surface"
	"navwatch/internal/tile"
	"navwatch/voxelize/internal/kernel"
)

// obstacleSampler fills in the masks of candidates: where something stands between step and head height, and where there is a surface
// within a step of the floor.
//
// The pairs of a trace and a candidate that may add something become probes, whose answers are masks. No processor could predict
// which those are, so each loop writes every one down and counts only those. A mask is a union, so their order cannot matter.
type obstacleSampler struct {
	*obstacleCells
	triangles []tile.Triangle
	traces    []kernel.Trace
	pairs     kernel.Pairs
	probes    kernel.Probes
	// probed has the pair of each probe.
	probed [batch]kernel.Pair
}

const batch = len(kernel.Probes{}.Asked)

func (g *obstacleSampler) measure(s *obstacleCells, c *heightfield, triangles []tile.Triangle) {
	if len(s.candidates) == 0 {
		return
	}
	g.obstacleCells, g.triangles, g.traces = s, triangles, c.spans.Traces
	if s.underfoot {
		g.pairs.Find(&s.index, g.traces, kernel.Supports)
	} else {
		g.pairs.Find(&s.index, g.traces, kernel.Blocks)
		g.measureBodies(g.pairs.Bodies)
	}
	// The feet come once all that blocks is known, which spares many of them.
	g.measureFeet(g.pairs.Feet[kernel.Walked], wholeCell)
	steep := g.pairs.Feet[kernel.Supports]
	if !s.underfoot { // the support of steep faces matters only where something blocks and no ground is
		steep = g.keepBlocked(steep)
	}
	g.measureFeet(steep, 0)
}

// ask writes a probe down. A literal would be put together on the stack, and stall when it is copied.
func (g *obstacleSampler) ask(place int, p kernel.Pair, trace *kernel.Trace, candidate *obstacleCell, heights interval) {
	probe := &g.probes.Asked[place&(batch-1)]
	probe.Triangle, probe.Column, probe.Row, probe.Low, probe.High = trace.Triangle(), candidate.x, candidate.z, heights.low, heights.high
	g.probed[place&(batch-1)] = p
}

func (g *obstacleSampler) measureBodies(pairs []kernel.Pair) {
	for candidates := g.candidates; len(pairs) > 0; {
		var count int
		pairs, count = g.askBodies(pairs)
		count = g.allowForBends(count, func(body interval, bend int32) interval { return interval{body.low + bend, body.high} })
		g.probes.Cover(&g.Grid, g.triangles, count, subCell/2)
		for i, p := range g.probed[:count] {
			candidates[p.Candidate-1].blocked |= mask(g.probes.Covered[i])
		}
	}
}

// askBodies makes a batch of probes from the first pairs, and returns the rest. It passes over the candidates that are blocked all over by now.
func (g *obstacleSampler) askBodies(pairs []kernel.Pair) (rest []kernel.Pair, count int) {
	candidates, traces := g.candidates, g.traces
	for i, p := range pairs {
		if count == batch {
			return pairs[i:], count
		}
		trace, candidate := &traces[p.Trace], &candidates[p.Candidate-1]
		above := oneIf(trace.Heights.Low > candidate.body.high)
		candidate.lowCeiling |= uint8(above)
		g.ask(count, p, trace, candidate, candidate.body)
		count += oneIf(candidate.blocked != wholeCell) & oneIf(trace.Heights.High >= candidate.body.low) &^ above
	}
	return nil, count
}

// measureFeet takes the pairs of walkable faces, for which walked is a whole cell, or else those of steep faces.
func (g *obstacleSampler) measureFeet(pairs []kernel.Pair, walked mask) {
	for candidates := g.candidates; len(pairs) > 0; {
		var count int
		pairs, count = g.askFeet(pairs, walked)
		count = g.allowForBends(count, func(foot interval, bend int32) interval { return interval{foot.low - bend, foot.high + bend} })
		g.probes.Cover(&g.Grid, g.triangles, count, surface.Crack)
		for i, p := range g.probed[:count] {
			candidate, covered := &candidates[p.Candidate-1], mask(g.probes.Covered[i])
			candidate.supported, candidate.walkable = candidate.supported|covered, candidate.walkable|covered&walked
		}
	}
}

// askFeet is askBodies for feet. It looks for no support where some is known, or where something blocks.
func (g *obstacleSampler) askFeet(pairs []kernel.Pair, walked mask) (rest []kernel.Pair, count int) {
	candidates, traces := g.candidates, g.traces
	for i, p := range pairs {
		if count == batch {
			return pairs[i:], count
		}
		candidate := &candidates[p.Candidate-1]
		g.ask(count, p, &traces[p.Trace], candidate, candidate.foot)
		count += oneIf(candidate.blocked|candidate.walkable|candidate.supported&^walked != wholeCell)
	}
	return nil, count
}

// allowForBends changes the heights of the probes of walkable faces, if bends matter, and counts the probes that still meet their faces.
func (g *obstacleSampler) allowForBends(count int, bent func(heights interval, bend int32) interval) (kept int) {
	if g.farthestBend == 0 {
		return count
	}
	for i, p := range g.probed[:count] {
		trace, candidate, heights := &g.traces[p.Trace], &g.candidates[p.Candidate-1], interval{g.probes.Asked[i].Low, g.probes.Asked[i].High}
		if trace.Role() == kernel.Walked {
			heights = bent(heights, g.bend(candidate, &g.triangles[trace.Triangle()]))
		}
		g.ask(kept, p, trace, candidate, heights)
		kept += oneIf(heights.meets(interval{trace.Heights.Low, trace.Heights.High}))
	}
	return kept
}

// keepBlocked keeps the pairs whose candidates are partly blocked.
func (g *obstacleSampler) keepBlocked(pairs []kernel.Pair) []kernel.Pair {
	candidates, count := g.candidates, 0
	for _, p := range pairs {
		pairs[count] = p
		count += oneIf(candidates[p.Candidate-1].blocked-1 < wholeCell-1)
	}
	return pairs[:count]
}
