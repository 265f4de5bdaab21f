package voxelize

import (
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/scratch"
	"navwatch/internal/base/unionfind"
	"navwatch/voxelize/internal/kernel"
)

// regions divides the free ground into parts that do not overlap themselves in plan.
//
// A segment is a line of free nodes along X, from wall to wall. A ribbon is the connected ground between two rows of
// the lattice, so each segment has one ribbon on either side. Sheets are made of whole ribbons, which makes every cut
// between sheets one straight segment.
type regions struct {
	*floorGraph
	segments []segment
	// ribbons[2s] is on the MinusZ side of segment s, and ribbons[2s+1] on its PlusZ side. Entries that are the same
	// ribbon form a tree, whose root holds its data.
	ribbons []ribbon
	joined  unionfind.Sets
	// Sheet i has the segments members[starts[i]:starts[i+1]]; a cut is in both its sheets.
	members, starts []int32
	// claims hold what the growing sheet covers in each row and each gap between rows.
	claims [][]interval
	// waiting are those beside the growing sheet, by their ranks negated: the lowest is last.
	waiting []int64
	// seeds are the ribbons in the tile, by their ranks.
	seeds []int64
}

type segment struct {
	first, last int32 // nodes
	heights     interval
	// lowest is set if each of its nodes is the lowest of its cell, so that they are consecutive.
	lowest bool
	// member is the latest sheet to hold it, counting from 1.
	member int32
}

type ribbon struct {
	// sibling links the ribbon's entries in a ring.
	sibling int32
	sheet   int32
	// offered is the latest sheet that it was offered to, counting from 1.
	offered int32
	lowest  int32
	// squares are the lattice squares that it reaches into, named by their low corners.
	squares interval
}

const noSheet = -1

func (s *regions) count() int32 { return int32(len(s.starts) - 1) }

func (s *regions) segmentsOf(sheet int32) []int32 {
	return s.members[s.starts[sheet]:s.starts[sheet+1]]
}

// sheetBeside returns the sheet on the PlusZ or MinusZ side of a segment, or noSheet if that is outside the tile.
func (s *regions) sheetBeside(segment int32, side geom.Side) int32 {
	entry := 2 * segment
	if side == geom.PlusZ {
		entry++
	}
	return s.ribbons[s.joined.Root(entry)].sheet
}

// mostOpenNode returns a node of the sheet, under the open sky if its first or last one is.
func (s *regions) mostOpenNode(sheet int32) int32 {
	members := s.segmentsOf(sheet)
	if last := s.segments[members[len(members)-1]].last; s.floors.Ceiling[last] == kernel.OpenSky {
		return last
	}
	return s.segments[members[0]].first
}

func (s *regions) partition(l *floorGraph) {
	s.floorGraph = l
	s.findSegments()
	s.measureRibbons()
	s.claims = scratch.Extend(s.claims, 2*l.Width)
	s.members, s.starts = s.members[:0], append(s.starts[:0], 0)
	slices.Sort(s.seeds)
	for _, seed := range s.seeds {
		if s.ribbons[int32(seed)].sheet == noSheet {
			s.grow(seed)
		}
	}
}

// rank orders ribbons by height. Its low half is the ribbon.
func (s *regions) rank(root int32) int64 { return int64(s.ribbons[root].lowest)<<32 | int64(root) }

// findSegments gives a segment to each free node: one in the tile and the bounds with room for the agent.
func (s *regions) findSegments() {
	s.segments, s.ribbons, s.joined = s.segments[:0], s.ribbons[:0], s.joined[:0]
	firstX, lastX := s.cellsWithin(s.bounds.Min.X, s.bounds.Max.X)
	firstRow, lastRow := s.cellsWithin(s.bounds.Min.Z, s.bounds.Max.Z)
	for row := firstRow; row <= lastRow; row++ {
		first, last := s.CellAt(firstX, row), s.CellAt(lastX, row)
		starts := func(n, cell int32) bool { return s.fits(n) && (cell == first || !s.fits(s.link(n, geom.MinusX))) }
		for cell := s.cramped.nextLacking(first); cell <= last; cell = s.cramped.nextLacking(cell + 1) {
			if starts(cell, cell) {
				cell += max(s.addSegment(cell, last-cell+1)-1, 0)
			}
		}
		for cell := range s.storeyed.between(first, last) {
			for n := s.above[cell]; n != 0; n = s.above[n] {
				if !s.cramped.has(n) && starts(n, cell) {
					s.addSegment(n, last-cell+1)
				}
			}
		}
	}
}

func (l *floorGraph) fits(n int32) bool {
	return l.floors.Room[n] >= roomFor(l.clearance) && l.y(n) >= l.bounds.Min.Y && l.y(n) <= l.bounds.Max.Y
}

// addSegment follows free nodes from the first, for so many at most, and joins the ribbons behind them. It
// returns how many cells' lowest nodes are sure to be taken.
func (s *regions) addSegment(first, most int32) (taken int32) {
	added := int32(len(s.segments))
	for range 2 {
		entry := s.joined.Add()
		s.ribbons = append(s.ribbons, ribbon{})
		r := &s.ribbons[entry]
		r.sibling, r.sheet, r.squares, r.lowest = entry, noSheet, nowhere, s.y(first)
	}
	var run kernel.Run
	run.Needed, run.Lowest, run.Highest = roomFor(s.clearance), s.bounds.Min.Y, s.bounds.Max.Y
	run.Number, run.Behind, run.Next, run.Left, run.Low, run.High = added, kernel.NoSegment, first, most, s.y(first), s.y(first)
	for run.Extend(&s.floors) {
		s.unite(2*added, 2*run.Behind+1)
	}
	s.segments = append(s.segments, segment{})
	own := &s.segments[added]
	own.first, own.last, own.heights, own.lowest = first, run.Last, interval{run.Low, run.High}, !run.Upper
	if run.Upper {
		return 0
	}
	return most - run.Left
}

// measureRibbons gathers each ribbon's data at its root, and lists those in the tile as seeds.
func (s *regions) measureRibbons() {
	s.seeds = s.seeds[:0]
	for entry := range int32(len(s.ribbons)) {
		own, root := &s.segments[entry/2], s.joined.Root(entry)
		r, links := &s.ribbons[root], s.links(own)
		r.lowest, r.squares = min(r.lowest, own.heights.low), interval{min(r.squares.low, links.low), max(r.squares.high, links.high)}
	}
	for entry := range int32(len(s.ribbons)) {
		if s.joined[entry] == entry && s.inTile(entry) {
			s.seeds = append(s.seeds, s.rank(entry))
		}
	}
}

// links returns the lattice links that a segment lies on, named by their low ends.
func (s *regions) links(own *segment) interval {
	return interval{int32(s.places[own.first].x) - 1, int32(s.places[own.last].x)}
}

// line numbers a segment's row, such that the gaps on either side are one less and one more.
func (s *regions) line(segment int32) int32 { return 2 * int32(s.places[s.segments[segment].first].z) }

func (s *regions) gap(entry int32) int32 { return s.line(entry/2) + entry%2*2 - 1 }

func (s *regions) inTile(entry int32) bool {
	return s.gap(entry) > 2*s.first && s.gap(entry) < 2*s.last
}

func (s *regions) unite(a, b int32) {
	if a, b = s.joined.Root(a), s.joined.Root(b); s.joined.Join(a, b) {
		s.ribbons[a].sibling, s.ribbons[b].sibling = s.ribbons[b].sibling, s.ribbons[a].sibling
	}
}

// grow makes a sheet by flooding from a ribbon, lowest first, so that a storey is whole before the flood climbs the
// stairs and the cut falls across them.
func (s *regions) grow(seed int64) {
	for i := range s.claims {
		s.claims[i] = s.claims[i][:0]
	}
	sheet := s.count()
	for s.waiting = append(s.waiting[:0], -seed); len(s.waiting) > 0; {
		root := int32(-s.waiting[len(s.waiting)-1])
		s.waiting = s.waiting[:len(s.waiting)-1]
		if !s.overlaps(root, sheet) {
			s.claim(root, sheet)
		}
	}
	s.starts = append(s.starts, int32(len(s.members)))
}

// overlaps reports whether a ribbon would share a lattice square or link with other ground of the sheet.
func (s *regions) overlaps(root, sheet int32) bool {
	if slices.ContainsFunc(s.claims[s.gap(root)], s.ribbons[root].squares.meets) {
		return true
	}
	for entry := root; ; {
		if own := &s.segments[entry/2]; own.member != sheet+1 && slices.ContainsFunc(s.claims[s.line(entry/2)], s.links(own).meets) {
			return true
		}
		if entry = s.ribbons[entry].sibling; entry == root {
			return false
		}
	}
}

func (s *regions) claim(root, sheet int32) {
	s.ribbons[root].sheet = sheet
	s.claims[s.gap(root)] = append(s.claims[s.gap(root)], s.ribbons[root].squares)
	for entry := root; ; {
		if own := &s.segments[entry/2]; own.member != sheet+1 {
			own.member = sheet + 1
			s.members = append(s.members, entry/2)
			s.claims[s.line(entry/2)] = append(s.claims[s.line(entry/2)], s.links(own))
			s.offer(s.joined.Root(entry^1), sheet)
		}
		if entry = s.ribbons[entry].sibling; entry == root {
			return
		}
	}
}

func (s *regions) offer(root, sheet int32) {
	if r := &s.ribbons[root]; r.sheet == noSheet && r.offered != sheet+1 && s.inTile(root) {
		r.offered = sheet + 1
		at, _ := slices.BinarySearch(s.waiting, -s.rank(root))
		s.waiting = slices.Insert(s.waiting, at, -s.rank(root))
	}
}
