package voxelize

import (
	"encoding/binary"
	"math/bits"

	"navwatch/internal/bake/surface"
	"navwatch/internal/base/scratch"
	"navwatch/internal/tile"
	"navwatch/voxelize/internal/kernel"
)

// obstacleSampler fills in the masks of candidates: where something stands between step and head height, and where there is a surface
// within a step of the floor.
//
// A trace that touches candidates is a hit, and makes a pair with each. Pairs are sorted by height into bodies and feet, and
// those that may add something become probes, whose answers are masks. No processor could predict which pass a step, so each
// is a loop that writes every candidate down and counts only those. A mask is a union, so their order cannot matter.
type obstacleSampler struct {
	*obstacleCells
	triangles []tile.Triangle
	// traces holds the traces of one role.
	traces []trace
	role   kernel.Role

	// The lists are arrays whose sizes are powers of two, which spares the loops their bounds checks.
	hits     [mostHits]hit
	listed   [mostListed]pair
	bodies   [mostBodies]pair
	inBodies int
	// feet wait until all that blocks is known, which spares many of them.
	feet []pair
	// offsets leads from a block's first cell to each bit's cell.
	offsets [64]uint32
	probes  kernel.Probes
	// probed has the candidate of each probe.
	probed [batch]uint32
}

const (
	mostHits, mostListed, mostBodies = 256, 512, 1024
	batch                            = len(kernel.Probes{}.Asked)
)

// hit is a trace that touches candidates, and the cells in which it does.
type hit struct {
	cells mask
	// first is like a pair, but has the first cell of the trace's block in place of a candidate.
	first uint64
}

// pair has a trace in its high half, and in its low half a candidate in one of its cells, counting from 1.
type pair uint64

func (p pair) trace() uint32     { return uint32(p >> 32) }
func (p pair) candidate() uint32 { return uint32(p) - 1 }

func (g *obstacleSampler) measure(s *obstacleCells, c *heightfield, triangles []tile.Triangle) {
	g.obstacleCells, g.triangles = s, triangles
	for bit := range int32(len(g.offsets)) {
		g.offsets[bit] = uint32(bit/kernel.Lanes*s.Stride() + bit%kernel.Lanes)
	}
	// Steep faces come last, since their support matters only where something blocks and no ground is.
	for _, role := range [...]kernel.Role{kernel.Blocks, kernel.Walked, kernel.Supports} {
		g.role, g.traces = role, c.traces[role]
		if len(s.candidates) == 0 || s.underfoot && g.role == kernel.Blocks {
			continue
		}
		for first := 0; first < len(g.traces); first += mostHits {
			g.measureHits(g.findHits(first))
		}
		g.measureBodies()
		g.measureFeet()
	}
}

// findHits lists the hits among the next traces from first on, and counts them.
func (g *obstacleSampler) findHits(first int) (count int) {
	windows, height, stride := g.windows[g.window(0, 0):], int(g.Width+kernel.Lanes), int(g.Stride())
	traces := g.traces[:min(len(g.traces), first+mostHits)]
	for i := first; uint(i) < uint(len(traces)); i++ {
		trace := &traces[i]
		at := int(trace.x)*height + int(trace.z)
		cells := trace.touched & mask(binary.LittleEndian.Uint64(windows[at:at+8:at+8]))
		g.hits[count&(mostHits-1)] = hit{cells, uint64(i)<<32 | uint64((int(trace.z)+1)*stride+int(trace.x))}
		count += oneIf(cells != 0)
	}
	return count
}

// measureHits pairs the hits with all their candidates. It measures only as much as makes room in the lists.
func (g *obstacleSampler) measureHits(hits int) {
	for hits > 0 {
		listed := 0
		for hits > 0 && listed+hits <= mostListed {
			hits, listed = g.listRound(hits, listed), listed+hits
		}
		for ; listed > 0; listed = g.sortByHeight(listed) {
			if g.inBodies+listed > mostBodies {
				g.measureBodies()
			}
		}
	}
}

// listRound takes one cell from each hit and lists its latest candidate. It returns how many hits have cells left.
func (g *obstacleSampler) listRound(hits, listed int) (left int) {
	heads, round := g.heads, g.listed[listed:][:hits]
	for i := range round {
		h := g.hits[i&(mostHits-1)]
		cell := uint32(h.first) + g.offsets[bits.TrailingZeros64(uint64(h.cells|1<<63))&63]
		round[i] = pair(h.first>>32<<32 | uint64(uint32(heads[cell])))
		h.cells &= h.cells - 1
		g.hits[left&(mostHits-1)] = h
		left += oneIf(h.cells != 0)
	}
	return left
}

// sortByHeight adds the pairs to the bodies and the feet that they may meet, and lists the cells' next candidates instead.
func (g *obstacleSampler) sortByHeight(listed int) (left int) {
	if !g.underfoot {
		g.inBodies += g.sift(g.listed[:listed], g.bodyFilters, g.bodies[g.inBodies:])
	}
	if g.role != kernel.Blocks {
		waiting := len(g.feet)
		feet := scratch.Extend(g.feet, waiting+listed)
		g.feet = feet[:waiting+g.sift(g.listed[:listed], g.footFilters, feet[waiting:])]
	}
	nexts := g.nexts
	for _, p := range g.listed[:listed] {
		next := uint64(uint32(nexts[p.candidate()]))
		g.listed[left&(mostListed-1)] = p>>32<<32 | pair(next)
		left += int(-next >> 63)
	}
	return left
}

// sift copies the pairs whose traces meet their candidates' filters, and counts them.
func (g *obstacleSampler) sift(pairs []pair, filters []heightFilter, into []pair) (count int) {
	traces := g.traces
	for _, p := range pairs {
		into[count] = p
		count += filters[p.candidate()].meets(traces[p.trace()].heights)
	}
	return count
}

// ask writes a probe down. A literal would be put together on the stack, and stall when it is copied.
func (g *obstacleSampler) ask(place int, p pair, trace *trace, candidate *obstacleCell, heights interval) {
	probe := &g.probes.Asked[place&(batch-1)]
	probe.Triangle, probe.Column, probe.Row, probe.Low, probe.High = trace.triangle, candidate.x, candidate.z, heights.low, heights.high
	g.probed[place&(batch-1)] = p.candidate()
}

// measureBodies empties the list of bodies. It passes over the candidates that are blocked all over by now.
func (g *obstacleSampler) measureBodies() {
	candidates, traces, bends := g.candidates, g.traces, g.role == kernel.Walked && g.farthestBend != 0
	for next := 0; next < g.inBodies; {
		count := 0
		for ; next < g.inBodies && count < batch; next++ {
			p := g.bodies[next&(mostBodies-1)]
			trace, candidate := &traces[p.trace()], &candidates[p.candidate()]
			body, heights := candidate.body, trace.heights.interval()
			if bends {
				body.low += g.bend(candidate, &g.triangles[trace.triangle])
			}
			above := oneIf(heights.low > body.high)
			candidate.lowCeiling |= uint8(above)
			g.ask(count, p, trace, candidate, body)
			count += oneIf(candidate.blocked != wholeCell) & oneIf(heights.high >= body.low) &^ above
		}
		g.probes.Cover(&g.Grid, g.triangles, count, subCell/2)
		for i, candidate := range g.probed[:count] {
			candidates[candidate].blocked |= mask(g.probes.Covered[i])
		}
	}
	g.inBodies = 0
}

// measureFeet empties the list of feet. It looks for no support where some is known, or where something blocks.
func (g *obstacleSampler) measureFeet() {
	candidates, traces, bends := g.candidates, g.traces, g.role == kernel.Walked && g.farthestBend != 0
	walked := -mask(oneIf(g.role == kernel.Walked))
	feet := g.feet
	if g.role == kernel.Supports && !g.underfoot {
		feet = g.keepBlocked(feet)
	}
	for next := 0; next < len(feet); {
		count := 0
		for ; next < len(feet) && count < batch; next++ {
			p := feet[next]
			trace, candidate := &traces[p.trace()], &candidates[p.candidate()]
			foot := candidate.foot
			if g.farthestBend != 0 {
				if bends {
					extra := g.bend(candidate, &g.triangles[trace.triangle])
					foot = interval{foot.low - extra, foot.high + extra}
				}
				if !foot.meets(trace.heights.interval()) {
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
	g.feet = g.feet[:0]
}

// keepBlocked keeps the pairs whose candidates are partly blocked.
func (g *obstacleSampler) keepBlocked(pairs []pair) []pair {
	candidates, count := g.candidates, 0
	for _, p := range pairs {
		pairs[count] = p
		count += oneIf(candidates[p.candidate()].blocked-1 < wholeCell-1)
	}
	return pairs[:count]
}
