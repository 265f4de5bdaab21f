// Package testscene makes seeded random levels for tests: hills, turned boxes, ramps, stairs and decks, in metres
// and Y-up, and writes them as OBJ.
//
// One seed gives one level on one machine. Tests should compare builds with each other, not with recorded bytes.
package testscene

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"navwatch/internal/base/geom"
)

// Object is a named set of triangles, counter-clockwise seen from outside.
type Object struct {
	Name      string
	Triangles [][3]geom.Vec
	// Only glTF has the rest. At is the position of an empty, which has no triangles, or with Copy that of
	// another use of the last mesh before it.
	At         geom.Vec
	Copy       bool
	Properties map[string]any
}

// Scene is a level. Its methods return new scenes, and change nothing.
type Scene []Object

// Random returns hilly ground, size across and centred on the origin, with props on it. The ground is the first
// object.
func Random(seed uint64, size float64) Scene {
	rng := rand.New(rand.NewPCG(seed, 0))
	scene := Scene{Hills(rng, size)}
	for range 4 + int(size*size/50) {
		scene = append(scene, Prop(rng, size))
	}
	return scene
}

// Moved returns the object shifted by an offset.
func (o Object) Moved(by geom.Vec) Object {
	return o.mapped(func(v geom.Vec) geom.Vec { return v.Add(by) })
}

func (o Object) mapped(f func(geom.Vec) geom.Vec) Object {
	o.Triangles, o.At = slices.Clone(o.Triangles), f(o.At)
	for i, t := range o.Triangles {
		o.Triangles[i] = [3]geom.Vec{f(t[0]), f(t[1]), f(t[2])}
	}
	return o
}

// Edited returns the scene with one prop added, moved or deleted. The ground stays.
func (s Scene) Edited(rng *rand.Rand, size float64) Scene {
	s = slices.Clone(s)
	if len(s) < 2 || rng.IntN(3) == 0 {
		return append(s, Prop(rng, size))
	}
	i := 1 + rng.IntN(len(s)-1)
	if rng.IntN(3) == 0 {
		return slices.Delete(s, i, i+1)
	}
	s[i] = s[i].Moved(geom.Vec{between(rng, -size/2, size/2), 0, between(rng, -size/2, size/2)})
	return s
}

// Shuffled returns the same geometry with its objects and triangles in another order, and each triangle starting
// at any of its corners.
func (s Scene) Shuffled(rng *rand.Rand) Scene {
	var shuffled Scene
	for _, i := range rng.Perm(len(s)) {
		object := Object{Name: s[i].Name}
		for _, j := range rng.Perm(len(s[i].Triangles)) {
			t, k := s[i].Triangles[j], rng.IntN(3)
			object.Triangles = append(object.Triangles, [3]geom.Vec{t[k], t[(k+1)%3], t[(k+2)%3]})
		}
		shuffled = append(shuffled, object)
	}
	return shuffled
}

// OBJ returns the scene as a file's content. Coordinates have four decimals, as an editor might write them.
func (s Scene) OBJ() []byte {
	var text []byte
	count := 0
	for _, object := range s {
		text = fmt.Appendf(text, "o %s\n", object.Name)
		numbers := map[geom.Vec]int{}
		for _, t := range object.Triangles {
			for _, v := range t {
				if numbers[v] == 0 {
					count++
					numbers[v] = count
					text = fmt.Appendf(text, "v %.4f %.4f %.4f\n", v[0], v[1], v[2])
				}
			}
			text = fmt.Appendf(text, "f %d %d %d\n", numbers[t[0]], numbers[t[1]], numbers[t[2]])
		}
	}
	return text
}
