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
	// sets has those along X, Y and Z.
	sets  [3]bandSets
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

// bandSets holds one set after another, so that a query reads consecutive words.
type bandSets struct {
	started, ended []uint64
	// words is the length of one set.
	words int
}

func (s *bandSets) reset(boxes int) {
	s.words = (boxes + 63) / 64
	s.started, s.ended = scratch.Zeroed(s.started, bandCount*s.words), scratch.Zeroed(s.ended, (bandCount+1)*s.words)
}

func (s *bandSets) add(number int, first, last int32) {
	word, bit := number>>6, uint64(1)<<(number&63)
	s.started[int(first)*s.words+word] |= bit
	s.ended[int(last+1)*s.words+word] |= bit
}

func (s *bandSets) accumulate() {
	started, ended := s.started, s.ended[:len(s.started)]
	for word := range s.words {
		var allStarted, allEnded uint64
		for i := word; i < len(started); i += s.words {
			allStarted, allEnded = allStarted|started[i], allEnded|ended[i]
			started[i], ended[i] = allStarted, allEnded
		}
	}
}

// between returns the sets whose difference is the boxes that meet some bands.
func (s *bandSets) between(first, last int32) (started, ended []uint64) {
	return s.started[int(last)*s.words:], s.ended[int(first)*s.words:]
}

func (x *boxIndex) reset() { x.boxes = x.boxes[:0] }

func (x *boxIndex) add(b box) { x.boxes = append(x.boxes, b) }

// finish makes the sets, for queries that lie mostly over a square.
func (x *boxIndex) finish(square box) {
	lowest, highest := int32(geom.MaxCoordinate), int32(-geom.MaxCoordinate)
	for i := range x.boxes {
		lowest, highest = min(lowest, x.boxes[i].lowY), max(highest, x.boxes[i].highY)
	}
	flat, up := bandsBetween(square.lowX, square.highX), bandsBetween(lowest, highest)
	x.alongXZ, x.upwards = flat, up
	for axis := range x.sets {
		x.sets[axis].reset(len(x.boxes))
	}
	for i := range x.boxes {
		b := &x.boxes[i]
		x.sets[0].add(i, flat.of(b.lowX), flat.of(b.highX))
		x.sets[1].add(i, up.of(b.lowY), up.of(b.highY))
		x.sets[2].add(i, flat.of(b.lowZ), flat.of(b.highZ))
	}
	for axis := range x.sets {
		x.sets[axis].accumulate()
	}
}

// meeting returns the numbers of the boxes that meet one. They are valid until the next call.
func (x *boxIndex) meeting(b box) []int32 {
	flat, up, found := x.alongXZ, x.upwards, x.found[:0]
	startedX, endedX := x.sets[0].between(flat.of(b.lowX), flat.of(b.highX))
	startedY, endedY := x.sets[1].between(up.of(b.lowY), up.of(b.highY))
	startedZ, endedZ := x.sets[2].between(flat.of(b.lowZ), flat.of(b.highZ))
	for i := range x.sets[0].words {
		for word := startedX[i] & startedY[i] & startedZ[i] &^ (endedX[i] | endedY[i] | endedZ[i]); word != 0; word &= word - 1 {
			if number := 64*i + bits.TrailingZeros64(word); b.meets(&x.boxes[number]) {
				found = append(found, int32(number))
			}
		}
	}
	x.found = found
	return found
}
