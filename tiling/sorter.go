package tiling

import (
	"slices"
	"sync"

	"navwatch/internal/base/geom"
)

// sorter is the scratch in which runs of triangles are gathered into a bin for each tile.
type sorter struct {
	bins   []bin
	counts []int // of each bin's runs
	filed  []filedRun
	index  map[geom.Coord]int32
	// recent spares nearly all look-ups in index. An entry is only a guess, so it is never cleared.
	recent [16][16]int32
}

type filedRun struct {
	run
	bin int32
}

var sorters = sync.Pool{New: func() any {
	return &sorter{index: map[geom.Coord]int32{}, filed: make([]filedRun, 0, 2*blockSize)}
}}

// file adds a run, whose hashes add up to sum, to each of some tiles.
func (s *sorter) file(tiles span, r run, sum PartialHash) {
	for j := tiles.lowJ; j <= tiles.highJ; j++ {
		for i := tiles.lowI; i <= tiles.highI; i++ {
			at := s.binAt(geom.Coord{I: i, J: j})
			s.bins[at].sum = s.bins[at].sum.Add(sum)
			s.counts[at]++
			s.filed = append(s.filed, filedRun{r, at})
		}
	}
}

func (s *sorter) binAt(c geom.Coord) int32 {
	guess := &s.recent[c.J&15][c.I&15]
	if int(*guess) < len(s.bins) && s.bins[*guess].coord == c {
		return *guess
	}
	at, known := s.index[c]
	if !known {
		at = int32(len(s.bins))
		s.index[c] = at
		s.bins, s.counts = append(s.bins, bin{coord: c}), append(s.counts, 0)
	}
	*guess = at
	return at
}

// finish returns the bins in memory of their own, and empties the sorter.
func (s *sorter) surface() []bin {
	bins, runs := slices.Clone(s.bins), make([]run, len(s.filed))
	for i, count := range s.counts {
		bins[i].runs, runs = runs[:0:count], runs[count:]
		delete(s.index, bins[i].coord) // clear would cost as much as the largest object so far
	}
	for _, f := range s.filed {
		p := &bins[f.bin]
		if last := len(p.runs) - 1; last >= 0 && p.runs[last].to == f.from {
			p.runs[last].to = f.to
		} else {
			p.runs = append(p.runs, f.run)
		}
	}
	s.bins, s.counts, s.filed = s.bins[:0], s.counts[:0], s.filed[:0]
	return bins
}
