package tscn

import (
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
