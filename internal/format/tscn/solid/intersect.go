package solid

import (
	"math"
	"slices"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/boxtree"
	"navwatch/internal/format/mesh"
)

// Operand is the space inside a closed mesh, or the space outside it.
type Operand struct {
	Mesh    *mesh.Mesh
	Outside bool
	// Inverted turns round the faces that it gives to the result, once that is decided.
	Inverted bool
}

// face is a triangle that points away from its operand's space.
type face struct {
	corners []geom.Vec
	normal  geom.Vec
	box     geom.Box
	operand int
}

func (f *face) distance(v geom.Vec) float64 { return f.normal.Dot(v.Sub(f.corners[0])) }

// span returns the least and the greatest distance of some points from the face's plane.
func (f *face) span(points []geom.Vec) (least, most float64) {
	least, most = math.Inf(1), math.Inf(-1)
	for _, v := range points {
		distance := f.distance(v)
		least, most = min(least, distance), max(most, distance)
	}
	return least, most
}

type intersection struct {
	pool     *parallel.Pool
	operands []Operand
	// faces holds the faces of all operands, and ofOperand those of each.
	faces     *boxtree.Tree[*face]
	ofOperand []*boxtree.Tree[*face]
	// holes holds the operands that are an outside, and bounding the others.
	holes    *boxtree.Tree[int]
	bounding []int
	// tolerance is the distance within which faces are taken to coincide.
	tolerance float64
	fragments int
	kept      [][]geom.Vec
}

// maxFragments bounds the time and memory of one intersection.
const maxFragments = 4_000_000

// Intersect returns the surface of the space that all operands share. Each face is cut wherever another operand's
// surface meets it, and a fragment stays if it lies in all the other operands.
func Intersect(pool *parallel.Pool, operands []Operand) (*mesh.Mesh, error) {
	x := &intersection{pool: pool, operands: operands}
	// Scene files keep six or seven digits, so faces that were made flush differ by about this much.
	box := geom.BoxOf(operands[0].Mesh.Vertices)
	x.tolerance = 1e-5 + float64(1e-6*max(box.Min.Length(), box.Max.Length()))
	var all []boxtree.Item[*face]
	var holes []boxtree.Item[int]
	for i, operand := range operands {
		own := facesOf(operand, i)
		all, x.ofOperand = append(all, own...), append(x.ofOperand, boxtree.New(own))
		if operand.Outside {
			holes = append(holes, boxtree.Item[int]{Box: geom.BoxOf(operand.Mesh.Vertices), Value: i})
		} else {
			x.bounding = append(x.bounding, i)
		}
	}
	x.faces, x.holes = boxtree.New(all), boxtree.New(holes)
	for _, item := range all {
		if err := x.addFace(item.Value); err != nil {
			return nil, err
		}
	}
	return stitch(pool, x.kept, 2*x.tolerance)
}

func facesOf(operand Operand, index int) (faces []boxtree.Item[*face]) {
	for _, t := range operand.Mesh.Triangles {
		a, b, c := operand.Mesh.Vertices[t[0]], operand.Mesh.Vertices[t[1]], operand.Mesh.Vertices[t[2]]
		if operand.Outside {
			b, c = c, b
		}
		f := &face{corners: []geom.Vec{a, b, c}, normal: Unit(b.Sub(a).Cross(c.Sub(a))), operand: index}
		if f.box = geom.BoxOf(f.corners); f.normal != (geom.Vec{}) {
			faces = append(faces, boxtree.Item[*face]{Box: f.box, Value: f})
		}
	}
	return faces
}

func (x *intersection) addFace(f *face) error {
	var crossing []*face
	flush := map[int]bool{} // the operands that have a face in the same plane
	x.faces.Each(f.box.Grown(x.tolerance), func(other *face) {
		if other.operand == f.operand {
			return
		}
		least, most := f.span(other.corners)
		below, above := other.span(f.corners)
		if max(-least, most) <= x.tolerance || max(-below, above) <= x.tolerance {
			flush[other.operand] = true
		} else if least <= x.tolerance && most >= -x.tolerance {
			crossing = append(crossing, other)
		}
	})
	return x.cut(f, f.corners, crossing, flush)
}

// cut divides a fragment of a face until no other face crosses it, and keeps the parts that belong to the result.
func (x *intersection) cut(f *face, fragment []geom.Vec, others []*face, flush map[int]bool) error {
	box := geom.BoxOf(fragment).Grown(x.tolerance)
	var crossing []*face
	for _, other := range others {
		if !other.box.Meets(box) {
			continue
		}
		if least, most := other.span(fragment); least < -x.tolerance && most > x.tolerance {
			crossing = append(crossing, other)
		}
	}
	if len(crossing) > 0 {
		// The tree lists faces in their order in space, so the middle one halves the work.
		middle := len(crossing) / 2
		behind, before := geom.Split(fragment, crossing[middle].distance, x.tolerance)
		crossing = slices.Delete(crossing, middle, middle+1)
		if err := x.cut(f, behind, crossing, flush); err != nil {
			return err
		}
		return x.cut(f, before, crossing, flush)
	}
	if x.fragments++; x.fragments > maxFragments {
		return diag.New("too_large", "its shapes cut each other into over %d faces; give them fewer sides, or bake them to a mesh", maxFragments)
	}
	if x.belongs(f, geom.Mean(fragment), flush) {
		fragment = slices.Clone(fragment)
		if x.operands[f.operand].Inverted {
			slices.Reverse(fragment)
		}
		x.kept = append(x.kept, fragment)
	}
	return x.pool.Err()
}

// belongs reports whether a point of a face is on the result's surface. Of faces that coincide, the first operand's is.
func (x *intersection) belongs(f *face, at geom.Vec, flush map[int]bool) bool {
	belongs, aside := true, f.normal.Scale(3*x.tolerance)
	try := func(operand int) {
		switch {
		case operand == f.operand || !belongs:
		case flush[operand]:
			belongs = x.holds(operand, at.Sub(aside)) && (operand > f.operand || x.holds(operand, at.Add(aside)))
		default:
			belongs = x.holds(operand, at)
		}
	}
	for _, operand := range x.bounding {
		try(operand)
	}
	x.holes.Each(geom.Box{Min: at, Max: at}.Grown(4*x.tolerance), try)
	return belongs
}

// holds reports whether a point is in an operand's space, by the faces above it.
func (x *intersection) holds(operand int, at geom.Vec) bool {
	// The odd shift takes the ray out of the upright planes that levels are full of.
	at = at.Add(geom.Vec{0.0137, 0, 0.0079}.Scale(x.tolerance))
	exits := 0
	x.ofOperand[operand].Each(geom.Box{Min: at, Max: geom.Vec{at[0], math.Inf(1), at[2]}}, func(f *face) {
		if !covers(f.corners, at) {
			return
		}
		if distance := f.distance(at); f.normal[1] > 0 && distance < 0 {
			exits++
		} else if f.normal[1] < 0 && distance > 0 {
			exits--
		}
	})
	if x.operands[operand].Outside {
		return exits >= 0
	}
	return exits > 0
}

// covers reports whether a polygon holds a point in XZ. A point on an edge goes to just one of the two polygons there.
func covers(polygon []geom.Vec, at geom.Vec) (inside bool) {
	for i, a := range polygon {
		b := polygon[(i+1)%len(polygon)]
		if a[2] > b[2] {
			a, b = b, a
		}
		if a[2] <= at[2] && at[2] < b[2] && b.Sub(a).Cross(at.Sub(a))[1] > 0 {
			inside = !inside
		}
	}
	return inside
}
