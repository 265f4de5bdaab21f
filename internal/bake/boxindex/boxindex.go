// Package boxindex finds the boxes in a tile that meet a box.
package boxindex

import (
	"math/bits"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/scratch"
)

// OfLine returns the box of the line between two points.
func OfLine(a, b geom.Point) geom.GridBox {
	return geom.GridBox{
		Min: geom.Point{X: min(a.X, b.X), Y: min(a.Y, b.Y), Z: min(a.Z, b.Z)}, Max: geom.Point{X: max(a.X, b.X), Y: max(a.Y, b.Y), Z: max(a.Z, b.Z)},
	}
}

// OfTriangle returns the box of a triangle.
func OfTriangle(v *[3]geom.Point) geom.GridBox {
	a, b, c := &v[0], &v[1], &v[2]
	return geom.GridBox{
		Min: geom.Point{X: min(a.X, b.X, c.X), Y: min(a.Y, b.Y, c.Y), Z: min(a.Z, b.Z, c.Z)},
		Max: geom.Point{X: max(a.X, b.X, c.X), Y: max(a.Y, b.Y, c.Y), Z: max(a.Z, b.Z, c.Z)},
	}
}

// Index has, for each band along each axis, the set of the boxes that start in it or before, and of those that end before it. So a
// box costs the same to add however long it is, and a query tests 64 at a time. The zero value is empty.
type Index struct {
	entries          []entry
	alongXZ, upwards bands
	// words has the sets of each 64 boxes, along X, Y and Z.
	words [][3]bandSets
	found []int32
}

type entry struct {
	box  geom.GridBox
	name int32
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
	return int32(min(max((int64(v)-int64(b.origin))>>(b.shift&63), 0), bandCount-1)) & (bandCount - 1)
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

// Reset empties the index.
func (x *Index) Reset() { x.entries = x.entries[:0] }

// Add adds a box, with the number that queries return for it.
func (x *Index) Add(box geom.GridBox, name int) {
	x.entries = append(x.entries, entry{box, int32(name)})
}

// Finish readies the index for queries whose X and Z are mostly between two limits.
func (x *Index) Finish(low, high int32) {
	lowest, highest := int32(geom.MaxCoordinate), int32(-geom.MaxCoordinate)
	for i := range x.entries {
		lowest, highest = min(lowest, x.entries[i].box.Min.Y), max(highest, x.entries[i].box.Max.Y)
	}
	flat, up := bandsBetween(low, high), bandsBetween(lowest, highest)
	x.alongXZ, x.upwards, x.words = flat, up, scratch.Zeroed(x.words, (len(x.entries)+63)/64)
	x.found = scratch.Resize(x.found, len(x.entries))
	for i := range x.entries {
		b, sets, bit := &x.entries[i].box, &x.words[i>>6], uint64(1)<<(i&63)
		sets[0].add(bit, flat.of(b.Min.X), flat.of(b.Max.X))
		sets[1].add(bit, up.of(b.Min.Y), up.of(b.Max.Y))
		sets[2].add(bit, flat.of(b.Min.Z), flat.of(b.Max.Z))
	}
	for i := range x.words {
		for axis := range 3 {
			x.words[i][axis].accumulate()
		}
	}
}

// Meeting returns the numbers of the boxes that meet one, in the order in which they were added. They are valid until the next call.
func (x *Index) Meeting(b geom.GridBox) []int32 {
	flat, up, found, count := x.alongXZ, x.upwards, x.found, 0
	lowX, lowY, lowZ, highX, highY, highZ := flat.of(b.Min.X), up.of(b.Min.Y), flat.of(b.Min.Z), flat.of(b.Max.X), up.of(b.Max.Y), flat.of(b.Max.Z)
	for i := range x.words {
		sets := &x.words[i]
		for word := sets[0].between(lowX, highX) & sets[1].between(lowY, highY) & sets[2].between(lowZ, highZ); word != 0; word &= word - 1 {
			if e := &x.entries[64*i+bits.TrailingZeros64(word)]; meet(&e.box, &b) {
				found[count] = e.name
				count++
			}
		}
	}
	return found[:count]
}

// meet is [geom.GridBox.Meets] without the copies.
func meet(a, b *geom.GridBox) bool {
	return a.Min.X <= b.Max.X && b.Min.X <= a.Max.X && a.Min.Z <= b.Max.Z && b.Min.Z <= a.Max.Z && a.Min.Y <= b.Max.Y && b.Min.Y <= a.Max.Y
}
