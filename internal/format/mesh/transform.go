package mesh

import "navwatch/internal/base/geom"

// Transform is an affine map: a matrix, by rows, and then an offset.
type Transform struct {
	Rows   [3]geom.Vec
	Offset geom.Vec
}

// Identity returns the transform that changes nothing.
func Identity() Transform { return Scaling(geom.Vec{1, 1, 1}) }

// Scaling returns the transform that scales each axis by its factor.
func Scaling(by geom.Vec) Transform {
	return Transform{Rows: [3]geom.Vec{{by[0], 0, 0}, {0, by[1], 0}, {0, 0, by[2]}}}
}

// Rotation returns the right-handed turn about an axis.
func Rotation(axis int, degrees float64) Transform {
	sin, cos := geom.SinCos(degrees)
	u, v := (axis+1)%3, (axis+2)%3
	t := Identity()
	t.Rows[u][u], t.Rows[u][v] = cos, 0-sin
	t.Rows[v][u], t.Rows[v][v] = sin, cos
	return t
}

// Linear returns the transform that does what a linear function does.
func Linear(f func(geom.Vec) geom.Vec) Transform {
	var t Transform
	for column, unit := range Identity().Rows {
		for row, value := range f(unit) {
			t.Rows[row][column] = value
		}
	}
	return t
}

// Then returns the transform that applies t and then next.
func (t Transform) Then(next Transform) Transform {
	both := Transform{Offset: next.Apply(t.Offset)}
	for i, row := range next.Rows {
		both.Rows[i] = t.Rows[0].Scale(row[0]).Add(t.Rows[1].Scale(row[1])).Add(t.Rows[2].Scale(row[2]))
	}
	return both
}

// Mirrors reports whether t turns counter-clockwise triangles into clockwise ones.
func (t Transform) Mirrors() bool { return t.Rows[0].Cross(t.Rows[1]).Dot(t.Rows[2]) < 0 }

// Apply returns the image of a position.
func (t *Transform) Apply(v geom.Vec) geom.Vec {
	x, y, z := t.Image(&v)
	return geom.Vec{x, y, z}
}

// Image is Apply for hot loops: Go keeps separate numbers in registers, but not arrays.
func (t *Transform) Image(v *geom.Vec) (x, y, z float64) {
	r := &t.Rows
	x = float64(r[0][0]*v[0]) + float64(r[0][1]*v[1]) + float64(r[0][2]*v[2]) + t.Offset[0]
	y = float64(r[1][0]*v[0]) + float64(r[1][1]*v[1]) + float64(r[1][2]*v[2]) + t.Offset[1]
	z = float64(r[2][0]*v[0]) + float64(r[2][1]*v[1]) + float64(r[2][2]*v[2]) + t.Offset[2]
	return x, y, z
}

// Box returns the least box around the images of the vertices. If an image overflows, the box is not finite.
func (t *Transform) Box(vertices []geom.Vec) geom.Box {
	if len(vertices) > 2 && t.keepsAxes() { // rounding keeps order, so the corners' images bound the rest
		corners := cornersAround(vertices)
		return t.Box(corners[:])
	}
	box := geom.EmptyBox()
	for i := range vertices {
		x, y, z := t.Image(&vertices[i])
		// The test is nearly always true, and much quicker than min and max, which must order zeros and NaNs.
		if x >= box.Min[0] && x <= box.Max[0] && y >= box.Min[1] && y <= box.Max[1] && z >= box.Min[2] && z <= box.Max[2] {
			continue
		}
		box.Min[0], box.Min[1], box.Min[2] = min(box.Min[0], x), min(box.Min[1], y), min(box.Min[2], z)
		box.Max[0], box.Max[1], box.Max[2] = max(box.Max[0], x), max(box.Max[1], y), max(box.Max[2], z)
	}
	return box
}

// keepsAxes reports whether each coordinate of an image depends on at most one of the position's.
func (t *Transform) keepsAxes() bool {
	for _, r := range &t.Rows {
		if r[0] != 0 && (r[1] != 0 || r[2] != 0) || r[1] != 0 && r[2] != 0 {
			return false
		}
	}
	return true
}

// cornersAround returns the least and the greatest corner of the box around one or more vertices.
func cornersAround(vertices []geom.Vec) [2]geom.Vec {
	lowX, lowY, lowZ := vertices[0][0], vertices[0][1], vertices[0][2]
	highX, highY, highZ := lowX, lowY, lowZ
	for i := range vertices {
		v := &vertices[i]
		lowX, highX = widened(lowX, highX, v[0])
		lowY, highY = widened(lowY, highY, v[1])
		lowZ, highZ = widened(lowZ, highZ, v[2])
	}
	return [2]geom.Vec{{lowX, lowY, lowZ}, {highX, highY, highZ}}
}

// widened returns a range that also holds a number. A NaN stays in it.
func widened(low, high, x float64) (newLow, newHigh float64) {
	if x >= low && x <= high {
		return low, high
	}
	return min(low, x), max(high, x)
}

// Inverse returns the transform that undoes t. It is not finite if t flattens space.
func (t Transform) Inverse() Transform {
	x, y, z := t.Rows[1].Cross(t.Rows[2]), t.Rows[2].Cross(t.Rows[0]), t.Rows[0].Cross(t.Rows[1])
	scale := 1 / t.Rows[0].Dot(x)
	inverse := Linear(func(v geom.Vec) geom.Vec { return x.Scale(v[0]).Add(y.Scale(v[1])).Add(z.Scale(v[2])).Scale(scale) })
	inverse.Offset = inverse.Apply(t.Offset.Scale(-1))
	return inverse
}
