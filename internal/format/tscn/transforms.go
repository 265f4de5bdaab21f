package tscn

import (
	"cmp"
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/tscn/resource"
	"navwatch/internal/format/tscn/solid"
)

var ones = geom.Vec{1, 1, 1}

const degreesPerRadian = 180 / math.Pi

// placement returns a node's transform. The editor saves only the whole, but Godot reads its parts too.
func (f *fields) placement() mesh.Transform {
	t := mesh.Identity()
	for _, layer := range f.layers {
		own := fields{layers: []resource.Properties{layer}}
		if layer["transform"] != nil {
			t = own.transform("transform")
		}
		if layer["position"] != nil {
			t.Offset = own.vector("position", t.Offset)
		}
		turn, turned := own.rotation(f.whole("rotation_order", orderYXZ))
		if turned || layer["scale"] != nil {
			scale := scaleOf(t)
			if !turned {
				turn = mesh.Scaling(geom.Vec{1 / scale[0], 1 / scale[1], 1 / scale[2]}).Then(t)
			}
			t.Rows = mesh.Scaling(own.vector("scale", scale)).Then(turn).Rows
		}
		f.fail(own.err)
	}
	return t
}

func (f *fields) rotation(order int64) (turn mesh.Transform, given bool) {
	switch {
	case f.value("quaternion") != nil:
		q := f.tuple("quaternion", 0, 0, 0, 1)
		axis := geom.Vec(q)
		return mesh.Linear(func(v geom.Vec) geom.Vec { return v.Add(axis.Cross(axis.Cross(v).Add(v.Scale(q[3]))).Scale(2)) }), true
	case f.value("rotation") != nil:
		return euler(f.vector("rotation", geom.Vec{}).Scale(degreesPerRadian), order), true
	case f.value("rotation_degrees") != nil:
		return euler(f.vector("rotation_degrees", geom.Vec{}), order), true
	}
	return turn, false
}

const orderYXZ = 2

// eulerOrders names the outermost turn first.
var eulerOrders = [...]string{"xyz", "xzy", "yxz", "yzx", "zxy", "zyx"}

func euler(degrees geom.Vec, order int64) mesh.Transform {
	t := mesh.Identity()
	for _, letter := range eulerOrders[max(0, min(order, int64(len(eulerOrders)-1)))] {
		t = mesh.Rotation(int(letter-'x'), degrees[letter-'x']).Then(t)
	}
	return t
}

// scaleOf returns the lengths to which a transform stretches the axes.
func scaleOf(t mesh.Transform) (scale geom.Vec) {
	for axis := range scale {
		scale[axis] = geom.Vec{t.Rows[0][axis], t.Rows[1][axis], t.Rows[2][axis]}.Length()
	}
	return scale
}

// fromAxes returns the transform that leads the axes to three vectors, and the origin to a point.
func fromAxes(x, y, z, origin geom.Vec) mesh.Transform {
	return mesh.Transform{Rows: [3]geom.Vec{{x[0], y[0], z[0]}, {x[1], y[1], z[1]}, {x[2], y[2], z[2]}}, Offset: origin}
}

func shift(by geom.Vec) mesh.Transform { return mesh.Transform{Rows: mesh.Identity().Rows, Offset: by} }

// facing returns the frame at a point whose -z is a direction, and whose y is as near to another as can be.
func facing(direction, upwards, at geom.Vec) mesh.Transform {
	z := cmp.Or(solid.Unit(direction.Scale(-1)), geom.Vec{0, 0, 1})
	x := cmp.Or(solid.Unit(upwards.Cross(z)), solid.Unit(geom.Vec{0, 0, 1}.Cross(z)), geom.Vec{1, 0, 0})
	return fromAxes(x, z.Cross(x), z, at)
}

func numbersOf(t mesh.Transform) []float64 {
	return slices.Concat(t.Rows[0][:], t.Rows[1][:], t.Rows[2][:], t.Offset[:])
}

var up = geom.Vec{0, 1, 0}
