//go:build !purego

package kernel

import (
	"golang.org/x/sys/cpu"

	"navwatch/internal/tile"
)

var useAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1

//go:noescape
func fillAVX2(plane *int32, cells int, value int32)

//go:noescape
func markAVX2(s *Spans, blocks *Block, triangles *tile.Triangle, traces *Trace, first, pace, count int) (done, traced int, apart uint64)

//go:noescape
func findFloorsAVX2(f *Floors, s *Spans, doubtful *uint64)

//go:noescape
func linkAVX2(f *Floors, forth, back *int32, onward, shift int)

//go:noescape
func belowAVX2(plane *int32, cells int, limit int32, bits *uint64)

//go:noescape
func coverAVX2(p *Probes, count int, triangles *tile.Triangle, table *uint64, offset, slack int32) (left uint64)

//go:noescape
func stampAVX2(s *Stamp, f *Floors, obstacle uint64)

//go:noescape
func farthestAVX2(f *Facet, heights *int32, cells, distances *[Lanes]int32)

//go:noescape
func extendAVX2(r *Run, f *Floors)

//go:noescape
func prepareAVX2(grid *Grid, triangles *tile.Triangle, blocks *Block, count int)

//go:noescape
func pairAVX2(p *Pairs, c *Candidates, traces *Trace, next, count, room int) int

//go:noescape
func moveAVX2(s *Stacks, planes *Spans, first, stride int32, cells uint64, bare bool) (left uint64)
