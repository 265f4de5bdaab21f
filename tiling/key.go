package tiling

import (
	"math"
	"math/bits"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/wire"
	"navwatch/internal/tile"
)

// PartialHash is what some triangles contribute to a tile's key. The zero value stands for none.
type PartialHash struct {
	// Low and High are the sums of the halves of the triangles' hashes. With XOR, duplicates would cancel.
	Low, High uint64
	Count     int64
}

// Add returns the partial hash of both sets of triangles.
func (s PartialHash) Add(t PartialHash) PartialHash {
	return PartialHash{s.Low + t.Low, s.High + t.High, s.Count + t.Count}
}

// Sub undoes Add.
func (s PartialHash) Sub(t PartialHash) PartialHash {
	return PartialHash{s.Low - t.Low, s.High - t.High, s.Count - t.Count}
}

// Key returns the key of a tile whose triangles add up to total, and which sees these shapes in this order.
func (l *Layout) Key(c geom.Coord, total PartialHash, shapes ...*Shape) tile.Key {
	text := make(wire.Writer, 0, 128)
	for _, wide := range [...]uint64{total.Low, total.High, uint64(total.Count), math.Float64bits(l.Grid.VoxelSize)} {
		text.Hash(wide)
	}
	for _, narrow := range [...]int32{l.version, c.I, c.J} {
		text = little.AppendUint32(text, uint32(narrow))
	}
	var input tile.Input
	l.Start(&input, c)
	text = input.AppendSettings(text)
	for _, shape := range shapes {
		shape.Encode(&text)
	}
	var key tile.Key
	for i, half := range wire.Hash128(text) {
		little.PutUint64(key[8*i:], half)
	}
	return key
}

// ID is equal for layouts that bin and build alike. Tile 0, 0 sees only its own part of the bounds, hence the rest.
func (l *Layout) ID() uint64 {
	key, b := l.Key(geom.Coord{}, PartialHash{Low: math.Float64bits(l.leastUpSquared)}), l.bounds
	text := key[:]
	for _, v := range [...]int32{b.Min.X, b.Min.Z, b.Max.X, b.Max.Z} {
		text = little.AppendUint32(text, uint32(v))
	}
	return xxhash.Sum64(text)
}

// The primes of XXH64.
const (
	prime1 = 0x9E3779B185EBCA87
	prime2 = 0xC2B2AE3D27D4EB4F
	prime3 = 0x165667B19E3779F9
	prime4 = 0x85EBCA77C2B2AE63
	prime5 = 0x27D4EB2F165667C5
)

// avalanche is XXH64's last step, a permutation.
func avalanche(h uint64) uint64 {
	h = (h ^ h>>33) * prime2
	h = (h ^ h>>29) * prime3
	return h ^ h>>32
}

// pointHash stands for a point at the start and at the end of an edge. No two points have the same pair.
type pointHash struct{ start, end uint64 }

func hashPoint(p geom.Point) pointHash {
	xz, height := uint64(uint32(p.X))<<32|uint64(uint32(p.Z)), uint64(uint32(p.Y))
	start := avalanche(xz ^ avalanche(height+prime5))
	return pointHash{start, avalanche(start + height*prime1 + prime4)}
}

// hashTriangle mixes the sum of a 128-bit product for each directed edge. That keeps the winding and forgets which
// vertex is first, without sorting, and does most of the work once a vertex instead of once a triangle.
func hashTriangle(a, b, c pointHash, flags tile.TriangleFlags) PartialHash {
	high, low := sumEdges(&a, &b, &c)
	return mixEdges(high, low, flags)
}

// sumEdges and mixEdges are the halves of hashTriangle, each small enough to be inlined.
func sumEdges(a, b, c *pointHash) (high, low uint64) {
	high1, low1 := bits.Mul64(a.start, b.end)
	high2, low2 := bits.Mul64(b.start, c.end)
	high3, low3 := bits.Mul64(c.start, a.end)
	return high1 + high2 + high3, low1 + low2 + low3
}

func mixEdges(high, low uint64, flags tile.TriangleFlags) PartialHash {
	low = avalanche(low + high + uint64(flags)*prime1)
	return PartialHash{low, avalanche(high ^ low), 1}
}
