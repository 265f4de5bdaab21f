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
	// sets has the boxes that have started, and those that have ended, by axis and band. Each takes so many words.
	sets  []uint64
	words int
	found []int32
}

type entry struct {
	box  geom.GridBox
	name int32
}

const bandCount = 64

// bands begin at origin, and are 1<<shift wide. Whatever is beyond them is in the outer ones.
type bands struct {
	origin int32
	shift  uint8
}

func bandsBetween(low, high int32) bands {
	return bands{low, uint8(bits.Len32(uint32(high-low) / bandCount))}
}

func (b bands) of(v int32) int {
	return int(min(max((int64(v)-int64(b.origin))>>(b.shift&63), 0), bandCount-1))
}

// The first sets along X, Y and Z. Those of the boxes that have ended follow those of the boxes that have started.
const (
	ended                  = bandCount
	perAxis                = ended + bandCount + 1
	alongX, alongY, alongZ = 0, perAxis, 2 * perAxis
)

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
	words := (len(x.entries) + 63) / 64
	sets := scratch.Zeroed(x.sets, 3*perAxis*words)
	x.alongXZ, x.upwards, x.sets, x.words, x.found = flat, up, sets, words, scratch.Resize(x.found, len(x.entries))
	for i := range x.entries {
		b, own, bit := &x.entries[i].box, sets[i>>6:], uint64(1)<<(i&63)
		own[(alongX+flat.of(b.Min.X))*words] |= bit
		own[(alongY+up.of(b.Min.Y))*words] |= bit
		own[(alongZ+flat.of(b.Min.Z))*words] |= bit
		own[(alongX+ended+1+flat.of(b.Max.X))*words] |= bit
		own[(alongY+ended+1+up.of(b.Max.Y))*words] |= bit
		own[(alongZ+ended+1+flat.of(b.Max.Z))*words] |= bit
	}
	for _, first := range [...]int{alongX, alongY, alongZ, alongX + ended, alongY + ended, alongZ + ended} {
		later := sets[(first+1)*words : (first+bandCount)*words]
		for i, earlier := 0, sets[first*words:][:len(later)]; i < len(later); i++ {
			later[i] |= earlier[i]
		}
	}
}

// Meeting returns the numbers of the boxes that meet one, in the order in which they were added. They are valid until the next call.
func (x *Index) Meeting(b geom.GridBox) []int32 {
	flat, up, found, count := x.alongXZ, x.upwards, x.found, 0
	set := func(number int) []uint64 { return x.sets[number*x.words:][:x.words] }
	startedX, startedY, startedZ := set(alongX+flat.of(b.Max.X)), set(alongY+up.of(b.Max.Y)), set(alongZ+flat.of(b.Max.Z))
	endedX, endedY, endedZ := set(alongX+ended+flat.of(b.Min.X)), set(alongY+ended+up.of(b.Min.Y)), set(alongZ+ended+flat.of(b.Min.Z))
	for i, word := range startedX {
		for word &= startedY[i] & startedZ[i] &^ (endedX[i] | endedY[i] | endedZ[i]); word != 0; word &= word - 1 {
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
