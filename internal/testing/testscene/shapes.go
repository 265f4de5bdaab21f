package testscene

import (
	"fmt"
	"math"
	"math/rand/v2"

	"navwatch/internal/base/geom"
)

func between(rng *rand.Rand, low, high float64) float64 { return low + (high-low)*rng.Float64() }

func (o *Object) addQuad(a, b, c, d geom.Vec) {
	o.Triangles = append(o.Triangles, [3]geom.Vec{a, b, c}, [3]geom.Vec{a, c, d})
}

// Hills returns open ground, size across, that rolls by up to a metre about a height of zero. One in four is flat.
func Hills(rng *rand.Rand, size float64) Object {
	cells := max(1, int(size/between(rng, 1, 3)))
	height := float64(rng.IntN(4)) / 3
	waveX, waveZ, phase := between(rng, 0.1, 0.9), between(rng, 0.1, 0.9), between(rng, 0, 2*math.Pi)
	at := func(i, j int) geom.Vec {
		x, z := size*(float64(i)/float64(cells)-0.5), size*(float64(j)/float64(cells)-0.5)
		return geom.Vec{x, height * math.Sin(waveX*x+phase) * math.Cos(waveZ*z), z}
	}
	ground := Object{Name: "Ground"}
	for j := range cells {
		for i := range cells {
			ground.addQuad(at(i, j), at(i, j+1), at(i+1, j+1), at(i+1, j))
		}
	}
	return ground
}

// Box returns a closed box between two corners.
func Box(name string, low, high geom.Vec) Object { return wedge(name, low, high, high[1]) }

// wedge returns a closed box whose top slopes up along X, from the height start.
func wedge(name string, low, high geom.Vec, start float64) Object {
	bottom := [4]geom.Vec{low, {low[0], low[1], high[2]}, {high[0], low[1], high[2]}, {high[0], low[1], low[2]}}
	top := bottom
	top[0][1], top[1][1], top[2][1], top[3][1] = start, start, high[1], high[1]
	o := Object{Name: name}
	o.addQuad(top[0], top[1], top[2], top[3])
	o.addQuad(bottom[3], bottom[2], bottom[1], bottom[0])
	for k := range 4 {
		o.addQuad(bottom[k], bottom[(k+1)%4], top[(k+1)%4], top[k])
	}
	return o
}

// footing is how far props reach below a height of zero, so that they stand in the lowest valley.
const footing = -1.2

// Prop returns a crate, a deck overhead, a ramp or a flight of stairs, somewhere on ground that is size across. Most
// are turned; the others lie along the axes at round coordinates, where voxels and tile borders fall.
func Prop(rng *rand.Rand, size float64) Object {
	prop := shape(rng)
	prop.Name = fmt.Sprintf("%s%04d", prop.Name, rng.IntN(10000))
	place := geom.Vec{between(rng, -size/2, size/2), 0, between(rng, -size/2, size/2)}
	if rng.IntN(4) == 0 {
		return prop.Moved(geom.Vec{math.Round(place[0]/1.6) * 1.6, 0, math.Round(place[2]/1.6) * 1.6})
	}
	sin, cos := math.Sincos(between(rng, 0, 2*math.Pi))
	return prop.mapped(func(v geom.Vec) geom.Vec {
		return geom.Vec{v[0]*cos + v[2]*sin, v[1], v[2]*cos - v[0]*sin}.Add(place)
	})
}

func shape(rng *rand.Rand) Object {
	length, width := between(rng, 2, 8), between(rng, 1.2, 5)
	switch rng.IntN(4) {
	case 0:
		return Box("Crate", geom.Vec{0, footing, 0}, geom.Vec{length / 2, between(rng, 0.1, 3), width / 2})
	case 1:
		level := between(rng, 1.2, 7)
		return Box("Deck", geom.Vec{0, level, 0}, geom.Vec{length, level + 0.2, 2 * width})
	case 2:
		return wedge("Ramp", geom.Vec{0, footing, 0}, geom.Vec{length, length * between(rng, 0.1, 1.1), width}, 0)
	}
	stairs := Object{Name: "Stairs"}
	tread, riser := between(rng, 0.25, 0.6), between(rng, 0.12, 0.35)
	for step := 0.0; step*tread < length; step++ {
		// Each step runs on under the later ones, and is a little narrower, so that no two share a vertex.
		box := Box("", geom.Vec{step * tread, footing, step / 1000}, geom.Vec{length + 1, (step + 1) * riser, width - step/1000})
		stairs.Triangles = append(stairs.Triangles, box.Triangles...)
	}
	return stairs
}
