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
	// probed has the candidate of each probe.
	probed [batch]uint32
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
	g.measureFeet(g.pairs.Feet[kernel.Walked], true)
	steep := g.pairs.Feet[kernel.Supports]
	if !s.underfoot { // the support of steep faces matters only where something blocks and no ground is
		steep = g.keepBlocked(steep)
	}
	g.measureFeet(steep, false)
}

// ask writes a probe down. A literal would be put together on the stack, and stall when it is copied.
func (g *obstacleSampler) ask(place int, p kernel.Pair, trace *kernel.Trace, candidate *obstacleCell, heights interval) {
	probe := &g.probes.Asked[place&(batch-1)]
	probe.Triangle, probe.Column, probe.Row, probe.Low, probe.High = trace.Triangle(), candidate.x, candidate.z, heights.low, heights.high
	g.probed[place&(batch-1)] = p.Candidate - 1
}

// measureBodies passes over the candidates that are blocked all over by now.
func (g *obstacleSampler) measureBodies(pairs []kernel.Pair) {
	candidates, traces := g.candidates, g.traces
	for next := 0; next < len(pairs); {
		count := 0
		for ; next < len(pairs) && count < batch; next++ {
			p := pairs[next]
			trace, candidate := &traces[p.Trace], &candidates[p.Candidate-1]
			body := candidate.body
			if g.farthestBend != 0 && trace.Role() == kernel.Walked {
				body.low += g.bend(candidate, &g.triangles[trace.Triangle()])
			}
			above := oneIf(trace.Heights.Low > body.high)
			candidate.lowCeiling |= uint8(above)
			g.ask(count, p, trace, candidate, body)
			count += oneIf(candidate.blocked != wholeCell) & oneIf(trace.Heights.High >= body.low) &^ above
		}
		g.probes.Cover(&g.Grid, g.triangles, count, subCell/2)
		for i, candidate := range g.probed[:count] {
			candidates[candidate].blocked |= mask(g.probes.Covered[i])
		}
	}
}

// measureFeet looks for no support where some is known, or where something blocks.
func (g *obstacleSampler) measureFeet(pairs []kernel.Pair, walkable bool) {
	candidates, traces, walked := g.candidates, g.traces, -mask(oneIf(walkable))
	for next := 0; next < len(pairs); {
		count := 0
		for ; next < len(pairs) && count < batch; next++ {
			p := pairs[next]
			trace, candidate := &traces[p.Trace], &candidates[p.Candidate-1]
			foot := candidate.foot
			if g.farthestBend != 0 {
				if walkable {
					extra := g.bend(candidate, &g.triangles[trace.Triangle()])
					foot = interval{foot.low - extra, foot.high + extra}
				}
				if !foot.meets(interval{trace.Heights.Low, trace.Heights.High}) {
					continue
				}
			}
			g.ask(count, p, trace, candidate, foot)
			count += oneIf(candidate.blocked|candidate.walkable|candidate.supported&^walked != wholeCell)
		}
		g.probes.Cover(&g.Grid, g.triangles, count, surface.Crack)
		for i, k := range g.probed[:count] {
			candidate, covered := &candidates[k], mask(g.probes.Covered[i])
			candidate.supported, candidate.walkable = candidate.supported|covered, candidate.walkable|covered&walked
		}
	}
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
