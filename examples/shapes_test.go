package examples

import (
	"fmt"
	"math"
	"strings"
)

type point struct{ x, y, z float64 }

// level is the text of an OBJ file with a closed object for each shape.
type level struct {
	strings.Builder
	vertices int
}

// solid sweeps an outline along a vector. The outline is counter-clockwise seen from the vector's tip.
func (l *level) solid(name string, outline []point, sweep point) {
	fmt.Fprintf(l, "\no %s\n", name)
	for _, by := range []point{{}, sweep} {
		for _, p := range outline {
			fmt.Fprintln(l, "v", toMillimetre(p.x+by.x), toMillimetre(p.y+by.y), toMillimetre(p.z+by.z))
		}
	}
	n, first := len(outline), l.vertices+1
	near, far := []any{"f"}, []any{"f"}
	for i := range n {
		near, far = append(near, first+(n-i)%n), append(far, first+n+i)
		next := (i + 1) % n
		fmt.Fprintln(l, "f", first+i, first+next, first+n+next, first+n+i)
	}
	fmt.Fprintln(l, near...)
	fmt.Fprintln(l, far...)
	l.vertices += 2 * n
}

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
