package examples

import "math"

type point struct{ x, y, z float64 }

// level is a list of closed shapes, and of markup.
type level struct{ objects []object }

// object is a mesh of convex or star-shaped faces, or else an empty at its one vertex.
type object struct {
	name     string
	vertices []point
	faces    [][]int
	// properties make it markup, as does having no faces.
	properties map[string]any
}

// solid sweeps an outline along a vector. The outline is counter-clockwise seen from the vector's tip.
func (l *level) solid(name string, outline []point, sweep point) {
	o := object{name: name}
	for _, by := range []point{{}, sweep} {
		for _, p := range outline {
			o.vertices = append(o.vertices, point{toMillimetre(p.x + by.x), toMillimetre(p.y + by.y), toMillimetre(p.z + by.z)})
		}
	}
	n := len(outline)
	var near, far []int
	for i := range n {
		next := (i + 1) % n
		near, far, o.faces = append(near, (n-i)%n), append(far, n+i), append(o.faces, []int{i, next, n + next, n + i})
	}
	o.faces = append(o.faces, near, far)
	l.objects = append(l.objects, o)
}

func (l *level) empty(name string, at point) {
	l.objects = append(l.objects, object{name: name, vertices: []point{at}})
}

// mark gives the last object its properties.
func (l *level) mark(properties map[string]any) { l.objects[len(l.objects)-1].properties = properties }

// toMillimetre also hides the last digits of sines, which differ between machines.
func toMillimetre(length float64) float64 { return float64(int(math.Round(length*1000))) / 1000 }

func (l *level) prism(name string, plan []point, bottom, top float64) {
	for i := range plan {
		plan[i].y = bottom
	}
	l.solid(name, plan, point{y: top - bottom})
}

func rectangle(west, north, east, south float64) []point {
	return []point{{x: west, z: north}, {x: west, z: south}, {x: east, z: south}, {x: east, z: north}}
}

// regular returns a regular polygon whose sides are at a distance from its centre. Unturned, one side faces south.
func regular(sides int, x, z, distance, turnDegrees float64) []point {
	half := math.Pi / float64(sides)
	plan := make([]point, sides)
	for i := range plan {
		sin, cos := math.Sincos(float64(2*i+1)*half + turnDegrees*math.Pi/180)
		plan[i] = point{x: x + sin*distance/math.Cos(half), z: z + cos*distance/math.Cos(half)}
	}
	return plan
}
