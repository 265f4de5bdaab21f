package geom

import "math"

// Form is the kind of a [Shape].
type Form uint8

// The forms. All but a sphere are an outline in XZ between two heights.
const (
	Sphere Form = iota
	Cuboid
	Cylinder
	Prism
)

// Shape is the space of a brush or a volume: in the level's units, or in a tile input in whole grid units.
type Shape struct {
	Form   Form
	Center Vec
	// Half holds the half-sizes before the shape is turned. For a round one, X and Z are the radius.
	Half Vec
	// Yaw turns a cuboid about the up axis, in degrees.
	Yaw float64
	// Corners are those of a prism in XZ, relative to the center. They may go either way round, and be concave.
	Corners []Vec
}

// Round reports whether the shape is a disc in XZ.
func (s *Shape) Round() bool { return s.Form == Sphere || s.Form == Cylinder }

// Outline returns the corners in XZ of a shape that is not round, relative to its center. A cuboid's are
// counter-clockwise seen from above.
func (s *Shape) Outline() []Vec {
	if s.Form == Prism {
		return s.Corners
	}
	sin, cos := SinCos(s.Yaw)
	across, along := Vec{cos, 0, 0 - sin}.Scale(s.Half[0]), Vec{sin, 0, cos}.Scale(s.Half[2])
	return []Vec{across.Add(along), across.Sub(along), across.Add(along).Scale(-1), along.Sub(across)}
}

// Box returns the least box around the shape.
func (s *Shape) Box() Box {
	box := Box{s.Half.Scale(-1), s.Half}
	if !s.Round() {
		box = Box{Vec{math.Inf(1), -s.Half[1], math.Inf(1)}, Vec{math.Inf(-1), s.Half[1], math.Inf(-1)}}
		for _, corner := range s.Outline() {
			box = box.With(corner)
		}
	}
	return Box{box.Min.Add(s.Center), box.Max.Add(s.Center)}
}

// Quantized returns the shape in whole grid units. A flat face lands on the same unit as a mesh's at that place would,
// if the shape is not turned: so the center and the half-sizes may be halves.
func (s Shape) Quantized(g Grid) Shape {
	units := func(length float64) float64 { return math.Floor(length/g.Unit() + 0.5) }
	q := Shape{Form: s.Form, Yaw: s.Yaw}
	for axis := range 3 {
		q.Center[axis], q.Half[axis] = units(s.Center[axis]), units(s.Half[axis])
		if s.Form == Cuboid || axis == 1 && s.Form != Sphere {
			low, high := units(s.Center[axis]-s.Half[axis]), units(s.Center[axis]+s.Half[axis])
			q.Center[axis], q.Half[axis] = (low+high)/2, (high-low)/2
		}
	}
	for _, corner := range s.Corners {
		x, z := units(s.Center[0]+corner[0]), units(s.Center[2]+corner[2])
		q.Corners = append(q.Corners, Vec{x - q.Center[0], 0, z - q.Center[2]})
	}
	return q
}

// Covers reports whether the shape lies over or under a point.
func (s *Shape) Covers(p Vec) bool {
	x, z := p[0]-s.Center[0], p[2]-s.Center[2]
	if s.Round() {
		return float64(x*x)+float64(z*z) <= float64(s.Half[0]*s.Half[0])
	}
	inside, outline := false, s.Outline()
	for i, a := range outline {
		b := outline[(i+1)%len(outline)]
		if (a[2] > z) != (b[2] > z) && (float64((b[0]-a[0])*(z-a[2])) > float64((x-a[0])*(b[2]-a[2]))) == (b[2] > a[2]) {
			inside = !inside
		}
	}
	return inside
}

// Holds reports whether a point is in the shape, or within slack above its top or below its bottom.
func (s *Shape) Holds(p Vec, slack float64) bool {
	if offset := p.Sub(s.Center); s.Form == Sphere {
		return offset.Dot(offset) <= float64(s.Half[0]*s.Half[0])
	}
	return math.Abs(p[1]-s.Center[1]) <= s.Half[1]+slack && s.Covers(p)
}

// Touches reports whether the shape meets a column, whose heights do not count. It works relative to the shape, so
// the answer does not depend on where the origin is.
func (s *Shape) Touches(column Box) bool {
	low, high := column.Min.Sub(s.Center), column.Max.Sub(s.Center)
	if s.Round() {
		x, z := max(0, low[0], -high[0]), max(0, low[2], -high[2])
		return float64(x*x)+float64(z*z) <= float64(s.Half[0]*s.Half[0])
	}
	outline := s.Outline()
	for i, a := range outline {
		b := outline[(i+1)%len(outline)]
		if max(a[0], b[0]) < low[0] || min(a[0], b[0]) > high[0] || max(a[2], b[2]) < low[2] || min(a[2], b[2]) > high[2] {
			continue
		}
		side := func(x, z float64) float64 { return float64((b[0]-a[0])*(z-a[2])) - float64((b[2]-a[2])*(x-a[0])) }
		p, q, r, t := side(low[0], low[2]), side(low[0], high[2]), side(high[0], low[2]), side(high[0], high[2])
		if min(p, q, r, t) <= 0 && max(p, q, r, t) >= 0 {
			return true
		}
	}
	return s.Covers(column.Min)
}

// Circle returns the corners of a regular polygon in the unit circle, counter-clockwise seen from above. It has enough
// of them to stay within tolerance of a circle of the given radius, up to a limit, and four lie on the axes.
func Circle(radius, tolerance float64) []Vec {
	const least, most = 16, 256
	corners := make([]Vec, 4*int(max(least, min(most, float64(math.Pi*math.Sqrt(radius/(2*tolerance)))+3))/4))
	for i := range corners {
		sin, cos := SinCos(360 * float64(i) / float64(len(corners)))
		corners[i] = Vec{cos, 0, 0 - sin}
	}
	return corners
}
