package crowd

import (
	"math"
	"math/bits"
	"slices"

	"navwatch/internal/base/geom"
)

// grid sorts agents into square cells, which share a table by a hash, so that its size does not depend on the world's.
// Cells that follow one another along X have consecutive buckets.
type grid struct {
	perCell float64
	// Bucket b holds entries[starts[b]:starts[b+1]].
	starts  []int32
	entries []entry
	buckets []uint32
	mask    uint32
	// widest is the largest radius.
	widest float64
}

type entry struct {
	position geom.XZ
	radius   float64
	agent    *Agent
}

// sight returns the gap within which the agent minds others.
func (a *Agent) sight() float64 { return float64(a.options.MaxSpeed*a.horizon) + a.options.Radius }

func (g *grid) cell(v float64) int64 { return int64(math.Floor(v * g.perCell)) }

func (g *grid) bucket(i, j int64) uint32 {
	const golden = 0x9e3779b97f4a7c15
	return (uint32(uint64(j)*golden>>40) + uint32(i)) & g.mask
}

func (g *grid) fill(agents []*Agent) {
	side := 0.0
	g.widest = 0
	for _, a := range agents {
		if a.options.Radius > g.widest {
			g.widest = a.options.Radius
		}
		if sight := a.sight(); sight > side {
			side = sight
		}
	}
	g.perCell = 1 / (side + g.widest + g.widest)
	size := 4 << bits.Len(uint(len(agents)))
	g.mask = uint32(size - 1)
	g.starts = slices.Grow(g.starts[:0], size+1)[:size+1]
	g.entries = slices.Grow(g.entries[:0], len(agents))[:len(agents)]
	g.buckets = g.buckets[:0]
	clear(g.starts)
	for _, a := range agents {
		bucket := g.bucket(g.cell(a.position.X), g.cell(a.position.Z))
		g.buckets = append(g.buckets, bucket)
		g.starts[bucket]++
	}
	total := int32(0)
	for b, count := range g.starts {
		total += count
		g.starts[b] = total
	}
	for i, a := range agents {
		start := &g.starts[g.buckets[i]]
		*start--
		g.entries[*start] = entry{a.position, a.options.Radius, a}
	}
}

// mostNeighbours is enough for a ring of six that touch the agent, and a few beyond.
const mostNeighbours = 10

type neighbour struct {
	*Agent
	// gap is the room between the two bodies, and is negative if they overlap.
	gap float64
}

// findNeighbours lists the nearest others on the agent's storey, nearest first.
func (a *Agent) findNeighbours() {
	g := &a.crowd.grid
	a.neighbours = a.neighbourRoom[:0]
	farthest := a.sight()
	reach := farthest + a.options.Radius + g.widest
	firstColumn, lastColumn := g.cell(a.position.X-reach), g.cell(a.position.X+reach)
	for j, lastRow := g.cell(a.position.Z-reach), g.cell(a.position.Z+reach); j <= lastRow; j++ {
		first, last := g.bucket(firstColumn, j), g.bucket(lastColumn, j)
		if last < first { // the row wraps round the table
			farthest = a.considerAll(g.entries[g.starts[first]:], farthest)
			first = 0
		}
		if from, to := g.starts[first], g.starts[last+1]; from < to {
			farthest = a.considerAll(g.entries[from:to], farthest)
		}
	}
}

// considerAll lists those whose gap is less than farthest, and returns the gap that the next must beat.
func (a *Agent) considerAll(entries []entry, farthest float64) float64 {
	for i := range entries {
		e := &entries[i]
		offset, radii := e.position.Sub(a.position), a.options.Radius+e.radius
		squared, limit := offset.Dot(offset), farthest+radii
		if squared >= limit*limit || e.agent == a {
			continue
		}
		if rise := e.agent.shown.level - a.level; rise >= a.options.Height || -rise >= e.agent.options.Height {
			continue
		}
		farthest = a.list(neighbour{e.agent, math.Sqrt(squared) - radii}, farthest)
	}
	return farthest
}

func (a *Agent) list(n neighbour, farthest float64) float64 {
	list := a.neighbours
	place := len(list)
	for place > 0 && list[place-1].gap >= n.gap {
		if place--; list[place].Agent == n.Agent { // two rows share a bucket
			return farthest
		}
	}
	if place == mostNeighbours {
		return farthest
	}
	list = list[:min(len(list)+1, mostNeighbours)]
	for i := len(list) - 1; i > place; i-- {
		list[i] = list[i-1]
	}
	list[place] = n
	a.neighbours = a.neighbours[:len(list)]
	if len(list) == mostNeighbours {
		return list[mostNeighbours-1].gap
	}
	return farthest
}

// wakeNeighbours wakes those that may have to make way.
func (a *Agent) wakeNeighbours() {
	for _, n := range a.neighbours {
		if n.asleep && (n.gap < -a.arrivalDistance()/8 || a.intent.Dot(n.position.Sub(a.position)) > 0) {
			n.asleep = false
		}
	}
}
