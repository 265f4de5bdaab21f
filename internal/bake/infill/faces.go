package infill

import (
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// faceFinder finds the triangles that can be underfoot in a box. Most tiles ask nothing, and many only about a few places. So it
// indexes the triangles around the place that is asked about, and all of them only once there have been several such places.
type faceFinder struct {
	triangles []tile.Triangle
	known     box
	// faces are the triangles in the index, which has all that meet indexed.
	faces   []*tile.Triangle
	index   boxIndex
	indexed box
	places  int
}

func (f *faceFinder) reset(triangles []tile.Triangle, known box) {
	f.triangles, f.known, f.places = triangles, known, 0
}

// each visits those whose boxes meet one.
func (f *faceFinder) each(b box, visit func(*tile.Triangle)) {
	const mostPlaces, spare = 4, 6 * geom.Voxel
	if f.places == 0 || f.places <= mostPlaces && !f.indexed.holds(&b) {
		if f.places++; f.places > mostPlaces {
			f.indexAll(f.known.grown(geom.MaxCoordinate))
		} else {
			f.indexAll(box{b.lowX, b.lowY - spare, b.lowZ, b.highX, b.highY + spare, b.highZ}.grown(spare))
		}
	}
	for _, face := range f.index.meeting(b) {
		visit(f.faces[face])
	}
}

func (f *faceFinder) indexAll(b box) {
	f.faces, f.indexed = f.faces[:0], b
	f.index.reset()
	for i := range f.triangles {
		t := &f.triangles[i]
		p, q, r := &t.V[0], &t.V[1], &t.V[2]
		if p.X < b.lowX && q.X < b.lowX && r.X < b.lowX || p.X > b.highX && q.X > b.highX && r.X > b.highX ||
			p.Z < b.lowZ && q.Z < b.lowZ && r.Z < b.lowZ || p.Z > b.highZ && q.Z > b.highZ && r.Z > b.highZ {
			continue
		}
		if turn := geom.Turn(*p, *q, *r); turn == 0 || turn < 0 && t.Flags&tile.Walkable == 0 {
			continue
		}
		if own := boxOfTriangle(&t.V); b.meets(&own) {
			f.faces = append(f.faces, t)
			f.index.add(own)
		}
	}
	f.index.finish(f.known)
}
