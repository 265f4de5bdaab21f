package infill

import (
	"navwatch/internal/bake/boxindex"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// faceFinder finds the triangles that can be underfoot in a box. Most tiles ask nothing, and many only about a few places. So it
// indexes the triangles around the place that is asked about, and all of them only once there have been several such places.
type faceFinder struct {
	triangles []tile.Triangle
	known     geom.GridBox
	// index has all that meet indexed.
	index   boxindex.Index
	indexed geom.GridBox
	places  int
}

func (f *faceFinder) reset(triangles []tile.Triangle, known geom.GridBox) {
	f.triangles, f.known, f.places = triangles, known, 0
}

// meeting returns the indices of those whose boxes meet one. They are valid until the next call.
func (f *faceFinder) meeting(b geom.GridBox) []int32 {
	const mostPlaces, spare = 4, 6 * geom.Voxel
	if f.places == 0 || f.places <= mostPlaces && f.indexed.With(b.Min).With(b.Max) != f.indexed {
		f.places++
		f.indexed = grown(b, spare)
		f.indexed.Min.Y, f.indexed.Max.Y = b.Min.Y-spare, b.Max.Y+spare
		if f.places > mostPlaces {
			f.indexed = grown(f.known, geom.MaxCoordinate)
		}
		f.indexAll(f.indexed)
	}
	return f.index.Meeting(b)
}

func (f *faceFinder) indexAll(b geom.GridBox) {
	f.index.Reset()
	for i := range f.triangles {
		t := &f.triangles[i]
		p, q, r := &t.V[0], &t.V[1], &t.V[2]
		if p.X < b.Min.X && q.X < b.Min.X && r.X < b.Min.X || p.X > b.Max.X && q.X > b.Max.X && r.X > b.Max.X ||
			p.Z < b.Min.Z && q.Z < b.Min.Z && r.Z < b.Min.Z || p.Z > b.Max.Z && q.Z > b.Max.Z && r.Z > b.Max.Z {
			continue
		}
		if turn := geom.Turn(*p, *q, *r); turn == 0 || turn < 0 && t.Flags&tile.Walkable == 0 {
			continue
		}
		if own := boxindex.OfTriangle(&t.V); b.Meets(own) {
			f.index.Add(own, i)
		}
	}
	f.index.Finish(f.known.Min.X, f.known.Max.X)
}
