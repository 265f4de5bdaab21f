package infill

import (
	"math/bits"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/scratch"
)

// box includes its faces.
type box struct{ lowX, lowY, lowZ, highX, highY, highZ int32 }

func boxOf(a, b geom.Point) box {
	return box{min(a.X, b.X), min(a.Y, b.Y), min(a.Z, b.Z), max(a.X, b.X), max(a.Y, b.Y), max(a.Z, b.Z)}
}

func boxOfTriangle(v *[3]geom.Point) box {
	a, b, c := &v[0], &v[1], &v[2]
	return box{min(a.X, b.X, c.X), min(a.Y, b.Y, c.Y), min(a.Z, b.Z, c.Z), max(a.X, b.X, c.X), max(a.Y, b.Y, c.Y), max(a.Z, b.Z, c.Z)}
}

// grown returns the box made wider in XZ.
func (b box) grown(by int32) box {
	return box{b.lowX - by, b.lowY, b.lowZ - by, b.highX + by, b.highY, b.highZ + by}
}

func (b *box) meets(other *box) bool {
	return b.lowX <= other.highX && other.lowX <= b.highX && b.lowZ <= other.highZ && other.lowZ <= b.highZ &&
		b.lowY <= other.highY && other.lowY <= b.highY
}

func (b *box) holds(other *box) bool {
	return b.lowX <= other.lowX && other.highX <= b.highX && b.lowZ <= other.lowZ && other.highZ <= b.highZ &&
		b.lowY <= other.lowY && other.highY <= b.highY
}

// boxIndex finds the boxes that meet a box. For each band along each axis it has the set of the boxes that start in it or
// before, and of those that end before it. So a box costs the same to add however long it is, and a query tests 64 at a time.
type boxIndex struct {
	boxes            []box
	alongXZ, upwards bands
	// words has the sets of each 64 boxes, along X, Y and Z.
	words [][3]bandSets
	found []int32
}

const bandCount = 32

// bands begin at origin, and are 1<<shift wide. Whatever is beyond them is in the outer ones.
type bands struct {
	origin int32
	shift  uint8
}

func bandsBetween(low, high int32) bands {
	return bands{low, uint8(bits.Len32(uint32(high-low) / bandCount))}
}

func (b bands) of(v int32) int32 {
	return min(max((v-b.origin)>>(b.shift&31), 0), bandCount-1) & (bandCount - 1)
}

type bandSets struct{ started, ended [bandCount + 1]uint64 }

func (s *bandSets) add(bit uint64, first, last int32) {
	s.started[first] |= bit
	s.ended[last+1] |= bit
}

func (s *bandSets) accumulate() {
	var started, ended uint64
	for band := range bandCount {
		started, ended = started|s.started[band], ended|s.ended[band]
		s.started[band], s.ended[band] = started, ended
	}
}

func (s *bandSets) between(first, last int32) uint64 { return s.started[last] &^ s.ended[first] }

func (x *boxIndex) reset() { x.boxes = x.boxes[:0] }

func (x *boxIndex) add(b box) { x.boxes = append(x.boxes, b) }

// finish makes the sets, for queries that lie mostly over a square.
func (x *boxIndex) finish(square box) {
	lowest, highest := int32(geom.MaxCoordinate), int32(-geom.MaxCoordinate)
	for i := range x.boxes {
		lowest, highest = min(lowest, x.boxes[i].lowY), max(highest, x.boxes[i].highY)
	}
	flat, up := bandsBetween(square.lowX, square.highX), bandsBetween(lowest, highest)
	x.alongXZ, x.upwards, x.words = flat, up, scratch.Zeroed(x.words, (len(x.boxes)+63)/64)
	for i := range x.boxes {
		b, sets, bit := &x.boxes[i], &x.words[i>>6], uint64(1)<<(i&63)
		sets[0].add(bit, flat.of(b.lowX), flat.of(b.highX))
		sets[1].add(bit, up.of(b.lowY), up.of(b.highY))
		sets[2].add(bit, flat.of(b.lowZ), flat.of(b.highZ))
	}
	for i := range x.words {
		for axis := range 3 {
			x.words[i][axis].accumulate()
		}
	}
}

// meeting returns the numbers of the boxes that meet one. They are valid until the next call.
func (x *boxIndex) meeting(b box) []int32 {
	flat, up, found := x.alongXZ, x.upwards, x.found[:0]
	lowX, lowY, lowZ, highX, highY, highZ := flat.of(b.lowX), up.of(b.lowY), flat.of(b.lowZ), flat.of(b.highX), up.of(b.highY), flat.of(b.highZ)
	for i := range x.words {
		sets := &x.words[i]
		for word := sets[0].between(lowX, highX) & sets[1].between(lowY, highY) & sets[2].between(lowZ, highZ); word != 0; word &= word - 1 {
			if number := 64*i + bits.TrailingZeros64(word); b.meets(&x.boxes[number]) {
				found = append(found, int32(number))
			}
		}
	}
	x.found = found
	return found
}
