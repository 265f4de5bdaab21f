package csg

import (
	"iter"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/scratch"
	"navwatch/internal/tile"
)

// binsAcross is the number of an index's bins along each side of the padded column.
const binsAcross = 16

// faceIndex finds an input's triangles by their boxes.
type faceIndex struct {
	boxes []geom.Box
	bins  [binsAcross * binsAcross][]int32
	// The bins start at low on both axes, and the outermost also hold all that is beyond them.
	low, binSide float64
}

// reset files the triangles that have all of some flags.
func (x *faceIndex) reset(input *tile.Input, margin int32, flags tile.TriangleFlags) {
	x.low, x.binSide = float64(-margin), float64(input.Settings.TileVoxels*geom.Voxel+2*margin)/binsAcross
	x.boxes = scratch.Resize(x.boxes, len(input.Triangles))
	for i := range x.bins {
		x.bins[i] = x.bins[i][:0]
	}
	for i := range input.Triangles {
		if input.Triangles[i].Flags&flags != flags {
			continue
		}
		x.boxes[i] = boxOf(&input.Triangles[i])
		for bin := range x.binsUnder(x.boxes[i]) {
			x.bins[bin] = append(x.bins[bin], int32(i))
		}
	}
}

func (x *faceIndex) binAt(atX, atZ float64) int {
	place := func(along float64) int { return int(max(0, min((along-x.low)/x.binSide, binsAcross-1))) }
	return place(atZ)*binsAcross + place(atX)
}

func (x *faceIndex) binsUnder(box geom.Box) iter.Seq[int] {
	return func(yield func(int) bool) {
		first, last := x.binAt(box.Min[0], box.Min[2]), x.binAt(box.Max[0], box.Max[2])
		for row := first / binsAcross; row <= last/binsAcross; row++ {
			for column := first % binsAcross; column <= last%binsAcross; column++ {
				if !yield(row*binsAcross + column) {
					return
				}
			}
		}
	}
}

// meeting yields once each triangle whose box meets a box.
func (x *faceIndex) meeting(box geom.Box) iter.Seq[int] {
	return func(yield func(int) bool) {
		for bin := range x.binsUnder(box) {
			for _, i := range x.bins[bin] {
				// Of the bins that both boxes cover, the first one counts.
				own := &x.boxes[i]
				if own.Meets(box) && bin == x.binAt(max(own.Min[0], box.Min[0]), max(own.Min[2], box.Min[2])) && !yield(int(i)) {
					return
				}
			}
		}
	}
}
