package voxelize

import (
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/scratch"
	"navwatch/internal/base/unionfind"
	"navwatch/voxelize/internal/kernel"
)

// regions divides the free ground into parts that do not overlap themselves in XZ.
//
// A segment is a line of free nodes along X, from wall to wall. A strip is the connected ground between two rows of
// the lattice, so each segment has one strip on either side. Regions are made of whole strips, which makes every cut
// between regions one straight segment.
//
// An opening on a link along X is a segment too. One along Z is a segment that lies within a strip.
type regions struct {
	*floorGraph
	passages *passages
	segments []segment
	// strips[2s] is on the MinusZ side of segment s, and strips[2s+1] on its PlusZ side. Entries that are the same
	// strip form a set in joined, whose root holds its data.
	strips []strip
	joined unionfind.Sets
	// Region i has the segments members[starts[i]:starts[i+1]]; a cut is in both its regions.
	members, starts []int32
	// claims hold what the growing region covers in each row and each gap between rows.
	claims [][]interval
	// waiting holds the strips beside the growing region, by their ranks negated: the lowest is last.
	waiting []int64
	// seeds are the strips in the tile, by their ranks.
	seeds []int64
}

type segment struct {
	// first and last are the nodes from which the ground ends towards MinusX and towards PlusX. An opening is between
	// its nodes, so its first is after its last. One along Z has its low node for both.
	first, last int32
	heights     interval
	// lowest is set if each of its nodes is the lowest of its cell, so that they are consecutive.
	lowest bool
	// opening is set if it is one.
	opening bool
	// line is twice its row, so that the gaps on either side are one less and one more. An opening along Z is in a gap.
	line int32
	// member is the latest region to hold it, counting from 1.
	member int32
}

func (s *segment) betweenRows() bool { return s.line&1 != 0 }

type strip struct {
	// sibling links the strip's entries in a ring.
	sibling int32
	region  int32
	// offered is the latest region that it was offered to, counting from 1.
	offered int32
	lowest  int32
	// squares are the lattice squares that it reaches into, named by their low corners.
	squares interval
}

const noRegion = -1

func (s *regions) count() int32 { return int32(len(s.starts) - 1) }

func (s *regions) segmentsOf(region int32) []int32 {
	return s.members[s.starts[region]:s.starts[region+1]]
}

// regionBeside returns the region on the PlusZ or MinusZ side of a segment, or noRegion if that is outside the tile.
func (s *regions) regionBeside(segment int32, side geom.Side) int32 {
	entry := 2*segment + int32(oneIf(side == geom.PlusZ))
	return s.strips[s.joined.Root(entry)].region
}

// mostOpenNode returns a node of the region, under the open sky if its first or last one is.
func (s *regions) mostOpenNode(region int32) int32 {
	members := s.segmentsOf(region)
	if last := s.segments[members[len(members)-1]].last; s.floors.Ceiling[last] == kernel.OpenSky {
		return last
	}
	return s.segments[members[0]].first
}

func (s *regions) partition(p *passages) {
	l := p.floorGraph
	s.floorGraph, s.passages = l, p
	s.findSegments()
	s.addPassages()
	s.measureStrips()
	s.claims = scratch.Extend(s.claims, 2*l.Width)
	s.members, s.starts = s.members[:0], append(s.starts[:0], 0)
	if len(s.seeds) == 0 {
		return
	}
	// The first region takes most strips, which then need no sorting.
	s.grow(slices.Min(s.seeds))
	isTaken := func(seed int64) bool { return s.strips[int32(seed)].region != noRegion }
	s.seeds = slices.DeleteFunc(s.seeds, isTaken)
	slices.Sort(s.seeds)
	for _, seed := range s.seeds {
		if !isTaken(seed) {
			s.grow(seed)
		}
	}
}

// rank orders strips by height. Its low half is the strip.
func (s *regions) rank(root int32) int64 { return int64(s.strips[root].lowest)<<32 | int64(root) }

// findSegments gives a segment to each free node: one in the tile and the bounds with room for the agent.
func (s *regions) findSegments() {
	s.segments, s.strips, s.joined = s.segments[:0], s.strips[:0], s.joined[:0]
	firstX, lastX := s.cellsWithin(s.bounds.Min.X, s.bounds.Max.X)
	firstRow, lastRow := s.cellsWithin(s.bounds.Min.Z, s.bounds.Max.Z)
	upper := s.cramped.nextLacking(s.floors.FirstUpper()) // the upper nodes are in the order of their cells
	for row := firstRow; row <= lastRow; row++ {
		first, last := s.CellAt(firstX, row), s.CellAt(lastX, row)
		starts := func(n, cell int32) bool { return s.fits(n) && (cell == first || !s.fits(s.link(n, geom.MinusX))) }
		for cell := s.cramped.nextLacking(first); cell <= last; cell = s.cramped.nextLacking(cell + 1) {
			if !s.free(cell) && starts(cell, cell) {
				cell += max(s.addSegment(cell, last-cell+1)-1, 0)
			}
		}
		for ; upper < s.end && int32(s.places[upper].z) <= row; upper = s.cramped.nextLacking(upper + 1) {
			if s.free(upper) {
				continue
			}
			if cell := s.cell(upper); cell >= first && cell <= last && starts(upper, cell) {
				s.addSegment(upper, last-cell+1)
			}
		}
	}
}

func (l *floorGraph) fits(n int32) bool {
	return l.floors.Room[n] >= l.needed && l.y(n) >= l.bounds.Min.Y && l.y(n) <= l.bounds.Max.Y
}

// addSegment follows free nodes from the first, for so many at most, and joins the strips behind them. It
// returns how many cells' lowest nodes are sure to be taken.
func (s *regions) addSegment(first, most int32) (taken int32) {
	added := int32(len(s.segments))
	s.addStrips(s.y(first))
	var run kernel.Run
	run.Needed, run.Lowest, run.Highest = s.needed, s.bounds.Min.Y, s.bounds.Max.Y
	run.Number, run.Behind, run.Next, run.Left, run.Low, run.High = added, kernel.NoSegment, first, most, s.y(first), s.y(first)
	for run.Extend(&s.floors) {
		s.unite(2*added, 2*run.Behind+1)
	}
	s.segments = append(s.segments, segment{})
	own := &s.segments[added]
	own.first, own.last, own.heights, own.lowest = first, run.Last, interval{run.Low, run.High}, !run.Upper
	own.line = 2 * int32(s.places[first].z)
	s.passages.joinDiagonal(first, geom.MinusX)
	s.passages.joinDiagonal(run.Last, geom.PlusX)
	if run.Upper {
		return 0
	}
	return most - run.Left
}

// addStrips adds the two strips of the next segment.
func (s *regions) addStrips(lowest int32) {
	for range 2 {
		entry := s.joined.Add()
		s.strips = append(s.strips, strip{})
		r := &s.strips[entry]
		r.sibling, r.region, r.squares, r.lowest = entry, noRegion, nowhere, lowest
	}
}

// addPassages gives a segment to each opening, and unites the strips that meet in each joining square.
func (s *regions) addPassages() {
	p := s.passages
	for _, link := range p.openings {
		added, high := int32(len(s.segments)), s.link(link.low, link.axis)
		own := segment{first: high, last: link.low, heights: nowhere.with(s.y(link.low)).with(s.y(high)), opening: true}
		own.line = int32(s.places[link.low].z + s.places[high].z)
		s.addStrips(own.heights.low)
		if link.axis == geom.PlusZ {
			own.first = link.low
			s.unite(2*added, 2*added+1)
		}
		s.segments, p.segments[link] = append(s.segments, own), added
	}
	for _, n := range p.squares {
		previous := int32(-1)
		for side := range geom.Side(4) { // round the square from its low corner, so the first two are on its MinusZ side
			if segment := p.segmentOn(n, side); segment != kernel.NoSegment {
				entry := 2*segment + int32(oneIf(side < geom.MinusX))
				if previous >= 0 {
					s.unite(previous, entry)
				}
				previous = entry
			}
			n = s.link(n, side)
		}
	}
}

// endsOpening reports whether a node is at an end of one of a region's openings.
func (s *regions) endsOpening(n, region int32) bool {
	for side := range geom.Side(4) {
		segment := s.passages.segmentOn(n, side)
		if segment != kernel.NoSegment && (s.regionBeside(segment, geom.MinusZ) == region || s.regionBeside(segment, geom.PlusZ) == region) {
			return true
		}
	}
	return false
}

// measureStrips gathers each strip's data at its root, and lists the strips in the tile as seeds.
func (s *regions) measureStrips() {
	s.seeds = s.seeds[:0]
	for entry := range int32(len(s.strips)) {
		own, root := &s.segments[entry/2], s.joined.Root(entry)
		r, links := &s.strips[root], s.links(own)
		r.lowest, r.squares = min(r.lowest, own.heights.low), interval{min(r.squares.low, links.low), max(r.squares.high, links.high)}
	}
	for entry := range int32(len(s.strips)) {
		if s.joined[entry] == entry && s.inTile(entry) {
			s.seeds = append(s.seeds, s.rank(entry))
		}
	}
}

// links returns the lattice links that a segment lies on, named by their low ends.
func (s *regions) links(own *segment) interval {
	return interval{int32(s.places[own.first].x) - 1, int32(s.places[own.last].x)}
}

// gap returns the line of the gap between rows that a strip's entry is in.
func (s *regions) gap(entry int32) int32 {
	line := s.segments[entry>>1].line
	if line&1 != 0 {
		return line
	}
	return line + 2*(entry&1) - 1
}

func (s *regions) inTile(entry int32) bool {
	gap := s.gap(entry)
	return gap > 2*s.first && gap < 2*s.last
}

func (s *regions) unite(a, b int32) {
	if a, b = s.joined.Root(a), s.joined.Root(b); s.joined.Join(a, b) {
		s.strips[a].sibling, s.strips[b].sibling = s.strips[b].sibling, s.strips[a].sibling
	}
}

// grow makes a region by flooding from a strip, lowest first, so that a storey is whole before the flood climbs the
// stairs and the cut falls across them.
func (s *regions) grow(seed int64) {
	for i := range s.claims {
		s.claims[i] = s.claims[i][:0]
	}
	region := s.count()
	for s.waiting = append(s.waiting[:0], -seed); len(s.waiting) > 0; {
		root := int32(-s.waiting[len(s.waiting)-1])
		s.waiting = s.waiting[:len(s.waiting)-1]
		if !s.overlaps(root, region) {
			s.claim(root, region)
		}
	}
	s.starts = append(s.starts, int32(len(s.members)))
}

// overlaps reports whether a strip would share a lattice square or link with other ground of the region.
func (s *regions) overlaps(root, region int32) bool {
	if slices.ContainsFunc(s.claims[s.gap(root)], s.strips[root].squares.meets) {
		return true
	}
	for entry := root; ; {
		if own := &s.segments[entry/2]; own.member != region+1 && slices.ContainsFunc(s.claims[own.line], s.links(own).meets) {
			return true
		}
		if entry = s.strips[entry].sibling; entry == root {
			return false
		}
	}
}

func (s *regions) claim(root, region int32) {
	s.strips[root].region = region
	s.claims[s.gap(root)] = append(s.claims[s.gap(root)], s.strips[root].squares)
	for entry := root; ; {
		if own := &s.segments[entry/2]; own.member != region+1 {
			own.member = region + 1
			s.members = append(s.members, entry/2)
			s.claims[own.line] = append(s.claims[own.line], s.links(own))
			s.offer(s.joined.Root(entry^1), region)
		}
		if entry = s.strips[entry].sibling; entry == root {
			return
		}
	}
}

func (s *regions) offer(root, region int32) {
	if r := &s.strips[root]; r.region == noRegion && r.offered != region+1 && s.inTile(root) {
		r.offered = region + 1
		at, _ := slices.BinarySearch(s.waiting, -s.rank(root))
		s.waiting = slices.Insert(s.waiting, at, -s.rank(root))
	}
}
