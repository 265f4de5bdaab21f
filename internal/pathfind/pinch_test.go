package pathfind

import (
	"math/rand/v2"
	"testing"

	"navwatch/internal/base/geom"
)

// The mazes' blocked and avoided squares often touch at a corner, and random points favour vertices.
func TestTheNextQueryStartsOnTheSideOfAPinchWhereTheLastEnded(t *testing.T) {
	pinches := 0
	eachFilteredMaze(t, func(r *rand.Rand, m *Mesh, o *oracle) {
		// resume snaps a position as a caller gives it back: rounded as in print.
		resume := func(at geom.Vec) PolyPoint {
			printed := at.Add(geom.Vec{r.Float64() - 0.5, 0, r.Float64() - 0.5}.Scale(m.grid.Unit() / 10))
			s, _ := m.Nearest(printed, geom.Vec{1, 1, 1})
			return s
		}
		for range 60 {
			start, goal := o.randomPoint(r), o.randomPoint(r)
			if m.atPinch(goal) {
				pinches++
			}
			to := m.Position(goal).Add(geom.Vec{r.NormFloat64(), 0, r.NormFloat64()}.Scale(float64(r.IntN(2)) * m.grid.Unit()))
			for name, end := range map[string]PolyPoint{"move": m.Move(start, to), "ray": m.Raycast(start, to, geom.Vec{1, 1, 1}).End} {
				if !o.reachable(start.poly)[end.poly] || !m.joins(end.poly, resume(m.Position(end)), 4) {
					t.Errorf("a %s from %v to %v ends at %v, across a pinch", name, start, to, end)
				}
			}
			path, reached := m.Path(start, goal, false), o.reachable(start.poly)
			for i := 1; i < len(path.Points); i++ {
				if given := path.Complete && i == len(path.Points)-1; !given && !reached[resume(path.Points[i]).poly] {
					t.Errorf("point %d of %+v is across a pinch", i, path)
				}
			}
		}
	})
	if pinches < int(*worlds) {
		t.Errorf("only %d goals were at a pinch", pinches)
	}
}
