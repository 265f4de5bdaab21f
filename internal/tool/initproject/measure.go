package initproject

import (
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/scene"
)

// shape is what can be told of objects without knowing their units or which way is up.
type shape struct {
	box       geom.Box
	triangles int
	area      float64
	// flat is the area of the faces that point along each axis, either way, and net that less those that point back.
	flat, net geom.Vec
	// detail is the median length of a triangle's shortest edge.
	detail float64
}

// maxSamples is plenty for a median, and bounds the memory for one.
const maxSamples = 100_000

// flatCosine counts a face as pointing along an axis if it is within about 25 degrees of it.
const flatCosine = 0.9

func measure(objects []scene.Object) shape {
	s, stride := shape{box: geom.EmptyBox()}, sampleStride(objects)
	var edges []float64
	for i := range objects {
		s.box = s.box.Union(objects[i].Box)
		for t := range objects[i].Triangles() {
			normal := t[1].Sub(t[0]).Cross(t[2].Sub(t[0])).Scale(0.5)
			area := normal.Length()
			if !(area > 0) {
				continue
			}
			if s.triangles%stride == 0 {
				edges = append(edges, min(t[0].Sub(t[1]).Length(), t[1].Sub(t[2]).Length(), t[2].Sub(t[0]).Length()))
			}
			s.triangles++
			s.area += area
			for axis, part := range normal {
				if math.Abs(part) >= flatCosine*area {
					s.flat[axis] += math.Abs(part)
					s.net[axis] += part
				}
			}
		}
	}
	s.detail = quantile(edges, 0.5)
	return s
}

func sampleStride(objects []scene.Object) int {
	triangles := 0
	for i := range objects {
		triangles += len(objects[i].Mesh.Triangles)
	}
	return triangles/maxSamples + 1
}

// quantile sorts the values. It is 0 if there are none.
func quantile(values []float64, share float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[int(share*float64(len(values)))]
}

// looksZUp reports whether the floors face along z. When in doubt they do not, since y is the commoner.
func (s shape) looksZUp() bool {
	// Ground with nothing under it is the surest sign: walls come in opposite pairs, and cancel.
	if open := max(s.net[1], s.net[2]); open > 0.15*s.area {
		return s.net[2] > s.net[1]
	}
	// The walls of a tall Y-up level outweigh its floors too, but they face along x as much as along z.
	return s.flat[2] > 1.2*max(s.flat[0], s.flat[1])
}

// relief is the grid of a heightmap.
type relief struct {
	columns, rows int // of cells
	// height is a full scale, in cells, at which most of it can be walked.
	height float64
}

// measureRelief takes a heightmap that fills the unit cube.
func measureRelief(objects []scene.Object) relief {
	const gentle = 0.7 // a rise of 35 degrees, well within the default slope
	var r relief
	var rises []float64
	seen, stride := 0, sampleStride(objects)
	for i := range objects {
		for t := range objects[i].Triangles() {
			seen++
			if (seen-1)%stride != 0 {
				continue
			}
			cell := geom.EmptyBox().With(t[0]).With(t[1]).With(t[2])
			size, normal := cell.Max.Sub(cell.Min), t[1].Sub(t[0]).Cross(t[2].Sub(t[0]))
			if normal[1] == 0 {
				continue
			}
			r.columns, r.rows = max(r.columns, int(math.Round(1/size[0]))), max(r.rows, int(math.Round(1/size[2])))
			if rise := math.Hypot(normal[0]*size[0], normal[2]*size[2]) / math.Abs(normal[1]); rise > 0 {
				rises = append(rises, rise)
			}
		}
	}
	r.height = float64(max(r.columns, r.rows)) / 4
	if len(rises) > 0 {
		r.height = min(r.height, gentle/quantile(rises, 0.75))
	}
	return r
}
