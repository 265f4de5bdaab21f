package tiling

import (
	"slices"
	"sync"

	"navwatch/internal/base/geom"
)

// sorter is the scratch in which runs of triangles are gathered into a piece for each tile.
type sorter struct {
	pieces []piece
	counts []int // of each piece's runs
	filed  []filedRun
	index  map[geom.Coord]int32
	// recent spares nearly all look-ups in index. An entry is only a guess, so it is never cleared.
	recent [16][16]int32
}

type filedRun struct {
	run
	piece int32
}

var sorters = sync.Pool{New: func() any {
	return &sorter{index: map[geom.Coord]int32{}, filed: make([]filedRun, 0, 2*blockSize)}
}}

// file adds a run, whose hashes add up to share, to each of some tiles.
func (s *sorter) file(tiles span, r run, share PartialHash) {
	for j := tiles.lowJ; j <= tiles.highJ; j++ {
		for i := tiles.lowI; i <= tiles.highI; i++ {
			at := s.pieceAt(geom.Coord{I: i, J: j})
			s.pieces[at].share = s.pieces[at].share.Add(share)
			s.counts[at]++
			s.filed = append(s.filed, filedRun{r, at})
		}
	}
}

func (s *sorter) pieceAt(c geom.Coord) int32 {
	guess := &s.recent[c.J&15][c.I&15]
	if int(*guess) < len(s.pieces) && s.pieces[*guess].coord == c {
		return *guess
	}
	at, known := s.index[c]
	if !known {
		at = int32(len(s.pieces))
		s.index[c] = at
		s.pieces, s.counts = append(s.pieces, piece{coord: c}), append(s.counts, 0)
	}
	*guess = at
	return at
}

// finish returns the pieces in memory of their own, and empties the sorter.
func (s *sorter) finish() []piece {
	pieces, runs := slices.Clone(s.pieces), make([]run, len(s.filed))
	for i, count := range s.counts {
		pieces[i].runs, runs = runs[:0:count], runs[count:]
		delete(s.index, pieces[i].coord) // clear would cost as much as the largest object so far
	}
	for _, f := range s.filed {
		p := &pieces[f.piece]
		if last := len(p.runs) - 1; last >= 0 && p.runs[last].to == f.from {
			p.runs[last].to = f.to
		} else {
			p.runs = append(p.runs, f.run)
		}
	}
	s.pieces, s.counts, s.filed = s.pieces[:0], s.counts[:0], s.filed[:0]
	return pieces
}
