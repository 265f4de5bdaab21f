//go:build !amd64 || purego

package kernel

import "navwatch/internal/tile"

// useAVX2 is never set, so these are never called.
var useAVX2 = false

const noAssembly = "there is no assembly in this build"

func fillAVX2(*int32, int, int32)                    { panic(noAssembly) }
func prepareAVX2(*Grid, *tile.Triangle, *Block, int) { panic(noAssembly) }
func markAVX2(*Spans, *Block, *tile.Triangle, *Trace, int, int, int) (done, traced int, apart uint64) {
	panic(noAssembly)
}
func findFloorsAVX2(*Floors, *Spans, *uint64)                              { panic(noAssembly) }
func linkAVX2(*Floors, *int32, *int32, int, int)                           { panic(noAssembly) }
func belowAVX2(*int32, int, int32, *uint64)                                { panic(noAssembly) }
func coverAVX2(*Probes, int, *tile.Triangle, *uint64, int32, int32) uint64 { panic(noAssembly) }
func stampAVX2(*Stamp, *Floors, uint64)                                    { panic(noAssembly) }
func extendAVX2(*Run, *Floors)                                             { panic(noAssembly) }
func farthestAVX2(*Facet, *int32, *[Lanes]int32, *[Lanes]int32)            { panic(noAssembly) }
func pairAVX2(*Pairs, *Candidates, *Trace, int, int, int) int              { panic(noAssembly) }
func moveAVX2(*Stacks, *Spans, int32, int32, uint64, bool) uint64          { panic(noAssembly) }
