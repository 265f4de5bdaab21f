package picture

import (
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/scene"
)

// The brightness of a wall's top edge, and of a wall where the ceiling cuts it.
const (
	wallShade    = 120
	sectionShade = 40
)

// Patch is all the faces of the level within a box seen from above.
type Patch struct {
	Box   geom.Box
	Faces []Face
}

// Face is a triangle that counts only within a box seen from above, which is part of its patch's.
type Face struct {
	Corners  [3]geom.Vec
	TwoSided bool
	Within   geom.Box
}

// levelLayer draws the level; its values are brightness. Faces that point down are left out, as in an editor, so that
// a room shows through its ceiling.
func levelLayer(v view, level *scene.Scene, patches []Patch) *layer {
	l := newLayer(v)
	if level == nil {
		return l
	}
	for i := range level.Objects {
		object := &level.Objects[i]
		index := 0
		for t := range object.Triangles() {
			surface, _ := object.SurfaceAt(index)
			l.addFace(t, surface.TwoSided)
			index++
		}
	}
	for _, patch := range patches {
		l.confine(patch.Box)
		l.clear()
		for _, face := range patch.Faces {
			l.confine(face.Within)
			l.addFace(face.Corners, face.TwoSided)
		}
	}
	l.addRelief()
	return l
}

func (l *layer) addFace(t [3]geom.Vec, twoSided bool) {
	ceiling := l.view.ceiling
	normal := unitNormal(t)
	if min(t[0][1], t[1][1], t[2][1]) > ceiling || math.IsNaN(normal[1]) {
		return
	}
	if twoSided && normal[1] < 0 {
		normal = normal.Scale(-1)
	}
	if normal[1] > 0 {
		l.fill(t, brightness(normal))
	}
	// Where a pixel is wider than a wall is high, its line would only be noise.
	tall := (max(t[0][1], t[1][1], t[2][1])-min(t[0][1], t[1][1], t[2][1]))*l.view.scale > 2
	var section []geom.Vec
	for k, a := range t {
		b := t[(k+1)%3]
		if (a[1] > ceiling) != (b[1] > ceiling) {
			section = append(section, a.Lerp(b, (ceiling-a[1])/(b[1]-a[1])))
		} else if tall && math.Abs(normal[1]) < 0.1 && a[1] <= ceiling {
			l.trace(a, b, wallShade)
		}
	}
	if len(section) == 2 {
		l.trace(section[0], section[1], sectionShade)
	}
}

func unitNormal(t [3]geom.Vec) geom.Vec {
	normal := t[1].Sub(t[0]).Cross(t[2].Sub(t[0]))
	return normal.Scale(1 / normal.Length())
}

// brightness lights a face from the top left, the direction from which readers of maps expect it.
func brightness(normal geom.Vec) uint8 {
	return uint8(125 + 125*max(0, normal.Dot(geom.Vec{-0.42, 0.8, -0.42})))
}

// addRelief darkens low ground, and adds the short shadows that make props and walls stand out.
func (l *layer) addRelief() {
	low, high := float32(math.Inf(1)), nothing
	for _, top := range l.top {
		if top != nothing {
			low, high = min(low, top), max(high, top)
		}
	}
	const sunSlope = 6
	drop := float32(sunSlope * math.Sqrt2 / (l.view.scale * float64(l.view.samples)))
	shadow := slices.Repeat([]float32{nothing}, l.width+l.height) // the height of the shadow along each diagonal
	for y := range l.height {
		for x := range l.width {
			i, cast := y*l.width+x, &shadow[x-y+l.height]
			*cast = max(*cast-drop, l.top[i])
			if l.top[i] == nothing {
				continue
			}
			light := 1 - 0.16*(high-l.top[i])/(high-low+drop)
			if *cast > l.top[i] {
				light *= 0.86
			}
			l.value[i] = uint8(float32(l.value[i]) * light)
		}
	}
}
