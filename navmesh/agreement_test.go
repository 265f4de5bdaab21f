package navmesh_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"navwatch/internal/testing/testscene"
	"navwatch/navmesh"
)

// printed rounds a point as coarsely as an answer's text may: to a tenth of the resolution.
func printed(m *navmesh.Mesh, p [3]float64) [3]float64 {
	step := m.Resolution() / 10.01
	return [3]float64{math.Round(p[0]/step) * step, math.Round(p[1]/step) * step, math.Round(p[2]/step) * step}
}

// eachLevel gives every other level areas and links.
func eachLevel(t *testing.T, check func(r *rand.Rand, m *navmesh.Mesh)) {
	t.Parallel()
	for seed := range max(2, *levels/2) {
		r, settings := rand.New(rand.NewPCG(seed, 2)), ""
		if seed%2 == 1 {
			settings = designed(r)
		}
		check(r, load(t, testscene.Random(seed, levelSize), settings))
		if t.Failed() {
			t.Fatalf("seed %d", seed)
		}
	}
}

// byAWall returns a point on the navmesh's edge, where rounding matters.
func byAWall(r *rand.Rand, m *navmesh.Mesh) [3]float64 {
	at, _ := m.Random(r.Uint64())
	wall, _ := m.NearestWall(at.Point, math.Inf(1), m.DefaultExtents())
	return wall.Point
}

func TestEachLegOfAPathIsClear(t *testing.T) {
	eachLevel(t, func(r *rand.Rand, m *navmesh.Mesh) {
		e := m.DefaultExtents()
		for range 150 {
			from, to := byAWall(r, m), byAWall(r, m)
			for _, path := range []navmesh.Path{m.Path(from, to, e), m.GroundPath(from, to, e)} {
				for i := 1; i < len(path.Points); i++ {
					if slices.ContainsFunc(path.Links, func(l navmesh.PathLink) bool { return l.Index == i-1 }) {
						continue
					}
					a, b := path.Points[i-1], path.Points[i]
					for _, leg := range [][2][3]float64{{a, b}, {b, a}, {printed(m, a), printed(m, b)}} {
						if ray := m.Raycast(leg[0], leg[1], e); ray.Status != navmesh.Clear {
							t.Errorf("the leg %v gives %+v", leg, ray)
						}
					}
				}
			}
		}
	})
}

func TestPointsOfAnswersAreOnTheGroundWithNoExtents(t *testing.T) {
	eachLevel(t, func(r *rand.Rand, m *navmesh.Mesh) {
		e, unit := m.DefaultExtents(), m.Resolution()
		for range 1000 {
			edge := byAWall(r, m)
			nudged := [3]float64{edge[0] + unit*r.NormFloat64(), 0, edge[2] + unit*r.NormFloat64()}
			step, _ := m.Move(edge, nudged, e)
			slide, _ := m.Move(edge, anywhere(r), e)
			for _, p := range [][3]float64{edge, step.Point, slide.Point, m.Raycast(edge, nudged, e).Point} {
				p = printed(m, p)
				if got, found := m.Nearest(p, [3]float64{}); !found || !near(got.Point, p, 2*unit) {
					t.Errorf("nearest to %v is %v, %v", p, got, found)
				}
				floors := m.Ground(p)
				if own := slices.DeleteFunc(slices.Clone(floors), func(l navmesh.Location) bool { return !near(l.Point, p, 32*unit) }); len(own) != 1 {
					t.Errorf("the floors at %v are %v", p, floors)
				}
			}
		}
	})
}

func TestGroundEndsOneUnitBeyondItsEdge(t *testing.T) {
	m := load(t, plain, "")
	wall, _ := m.NearestWall([3]float64{45, 0, 1}, 10, m.DefaultExtents())
	for units, want := range map[float64]bool{-0.5: true, 0.9: true, 1.1: false} {
		p := [3]float64{wall.Point[0] + units*m.Resolution(), 0, 1}
		_, found := m.Nearest(p, [3]float64{})
		if floors := m.Ground(p); found != want || (len(floors) == 1) != want || want && floors[0].Point[0] > wall.Point[0]+1e-9 {
			t.Errorf("%v units beyond the edge: nearest %v, floors %v", units, found, floors)
		}
		if ray := m.Raycast([3]float64{0, 0, 1}, p, m.DefaultExtents()); (ray.Status == navmesh.Clear) != want {
			t.Errorf("%v units beyond the edge: %+v", units, ray)
		}
	}
}
