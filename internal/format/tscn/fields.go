package tscn

import (
	"math"

	"navwatch/internal/base/geom"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
	"navwatch/internal/format/tscn/resource"
)

// fields reads properties, and keeps the first error. Files leave out every property that has its default.
type fields struct {
	// layers each override those before.
	layers []resource.Properties
	err    error
}

func fieldsOf(layers ...resource.Properties) *fields { return &fields{layers: layers} }

func (f *fields) value(key string) any {
	for i := len(f.layers) - 1; i >= 0; i-- {
		if value, given := f.layers[i][key]; given {
			return value
		}
	}
	return nil
}

func (f *fields) fail(err error) {
	if f.err == nil {
		f.err = err
	}
}

func (f *fields) reject(key, wanted string) { f.fail(invalid("its %s is not %s", key, wanted)) }

func typed[T any](f *fields, key string, fallback T, wanted string) T {
	value := f.value(key)
	if right, ok := value.(T); ok {
		return right
	} else if value != nil {
		f.reject(key, wanted)
	}
	return fallback
}

func (f *fields) flag(key string, fallback bool) bool {
	if number, ok := f.value(key).(float64); ok {
		return number != 0
	}
	return typed(f, key, fallback, "true or false")
}

func (f *fields) text(key string) string { return typed(f, key, "", "a text") }

func (f *fields) list(key string) []any { return typed[[]any](f, key, nil, "an array") }

func (f *fields) dictionary(key string) resource.Properties {
	return typed[resource.Properties](f, key, nil, "a dictionary")
}

func (f *fields) number(key string, fallback float64) float64 {
	value := typed(f, key, fallback, "a number")
	if !scan.IsFinite(value) {
		f.reject(key, "a finite number")
		return fallback
	}
	return value
}

// whole reads an enumeration, a count or a set of flags.
func (f *fields) whole(key string, fallback int64) int64 {
	return int64(max(-1<<53, min(f.number(key, float64(fallback)), 1<<53)))
}

// steps reads into how many steps a curve is divided. More than the limit would change no navmesh.
func (f *fields) steps(key string, fallback, least int64) int {
	const most = 256
	return int(max(least, min(f.whole(key, fallback), most)))
}

// packed reads an array of items that have some numbers each, finite or not.
func (f *fields) packed(key string, each int) []float64 {
	numbers := typed[[]float64](f, key, nil, "a list of numbers")
	if len(numbers)%each != 0 {
		f.reject(key, "complete")
		return nil
	}
	return numbers
}

// tuple reads as many numbers as the fallback has.
func (f *fields) tuple(key string, fallback ...float64) []float64 {
	numbers := typed(f, key, fallback, "a vector")
	if len(numbers) != len(fallback) || !scan.IsFinite(numbers...) {
		f.reject(key, "a finite value of the right type")
		return fallback
	}
	return numbers
}

func (f *fields) vector(key string, fallback geom.Vec) geom.Vec {
	return geom.Vec(f.tuple(key, fallback[:]...))
}

// points reads vectors of two or three numbers.
func (f *fields) points(key string, each int) []geom.Vec {
	numbers := f.packed(key, each)
	if !scan.IsFinite(numbers...) {
		f.reject(key, "finite")
		return nil
	}
	points := make([]geom.Vec, len(numbers)/each)
	for i := range points {
		copy(points[i][:], numbers[each*i:][:each])
	}
	return points
}

func (f *fields) transform(key string) mesh.Transform {
	n := f.tuple(key, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0)
	return mesh.Transform{Rows: [3]geom.Vec{geom.Vec(n), geom.Vec(n[3:]), geom.Vec(n[6:])}, Offset: geom.Vec(n[9:])}
}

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
