package search

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"navwatch/internal/geom"
	"navwatch/internal/tile"
)

var worlds = flag.Uint64("worlds", 60, "how many random worlds each property is tried on")

// eachMaze runs a check on seeded random worlds.
func eachMaze(t *testing.T, check func(t *testing.T, r *rand.Rand, m *Mesh, o *oracle)) {
	t.Parallel()
	for seed := range *worlds {
		r := rand.New(rand.NewPCG(seed, 0))
		z := randomMaze(r)
		world := z.world(r)
		if o := newOracle(world); len(o.triangles) > 0 {
			check(t, r, New(world), o)
		}
		if t.Failed() {
			t.Fatalf("seed %d: %+v", seed, z)
		}
	}
}

// randomSpot favours vertices and the middles of edges, where the collinear cases are.
func (o *oracle) randomSpot(r *rand.Rand) Spot {
	t := &o.triangles[r.IntN(len(o.triangles))]
	u := r.Float64()
	weights := [][2]float64{{0, 0}, {1, 0}, {0.5, 0}, {0.5, 0.5}, {0.25, 0.25}, {u, 0}, {u, (1 - u) * r.Float64()}}[r.IntN(7)]
	return Spot{t.mix(weights[0], weights[1]), t.polygon}
}

func checkPath(t *testing.T, m *Mesh, o *oracle, start, goal Spot) {
	t.Helper()
	points, complete := m.Path(start, goal, false)
	from, fromCell := m.gridPointNear(start)
	a := geom.Point{X: from.x, Z: from.z}
	if !complete {
		to, toCell := m.gridPointNear(goal)
		if m.component(start.cell) == m.component(goal.cell) {
			t.Errorf("no path from %v in %v to %v in %v", from, fromCell, to, toCell)
		}
		goal = checkPartialEnd(t, m, o, start, goal)
	}
	if points[0].Sub(m.Position(start)).Length() > 1e-6 || points[len(points)-1].Sub(m.Position(goal)).Length() > 1e-6 {
		t.Errorf("path %v does not run from %v to %v", points, m.Position(start), m.Position(goal))
	}
	to, toCell := m.gridPointNear(goal)
	b := geom.Point{X: to.x, Z: to.z}

	route := []geom.Point{a}
	for i := 1; i < len(points)-1; i++ {
		route = append(route, geom.Point{X: m.grid.Units(points[i][0]), Z: m.grid.Units(points[i][2])})
		if !o.onMesh(points[i].Scale(1/m.grid.Unit()), 1) {
			t.Errorf("corner %v is not on the ground", points[i])
		}
	}
	route = append(route, b)
	length, in := 0.0, []ref{fromCell}
	for i := 1; i < len(route); i++ {
		length += planDistance(route[i-1], route[i])
		in = o.walk(in, route[i-1], route[i])
		if i > 1 && touch(route[i-2], route[i], route[i-1], route[i-1]) {
			t.Errorf("path %v goes straight through point %d", route, i-1)
		}
	}
	if !slices.Contains(in, toCell) {
		t.Errorf("path %v leaves the mesh", route)
	}
	if want := o.shortest(fromCell, a, toCell, b, length+1); math.Abs(length-want) > 1e-6 {
		t.Errorf("path %v is %v long, want %v", route, length, want)
	}
}

func checkPartialEnd(t *testing.T, m *Mesh, o *oracle, start, goal Spot) Spot {
	t.Helper()
	end := m.nearestReachable(start, goal)
	for _, triangle := range o.triangles {
		if triangle.component != m.component(start.cell) {
			continue
		}
		for p := range triangle.samples(4) {
			if p.Sub(goal.at).Length() < end.at.Sub(goal.at).Length()-1e-3 {
				t.Errorf("partial path to %v ends at %v, though %v is nearer", goal.at, end.at, p)
				return end
			}
		}
	}
	return end
}

func TestPathsMatchTheVisibilityGraph(t *testing.T) {
	eachMaze(t, func(t *testing.T, r *rand.Rand, m *Mesh, o *oracle) {
		for range 8 {
			checkPath(t, m, o, o.randomSpot(r), o.randomSpot(r))
		}
		same := o.randomSpot(r)
		if points, complete := m.Path(same, same, false); !complete || len(points) != 1 {
			t.Errorf("path to the same spot is %v, complete %v", points, complete)
		}
	})
}

func TestEndsMoveOntoTheGridByAboutAUnit(t *testing.T) {
	eachMaze(t, func(t *testing.T, r *rand.Rand, m *Mesh, o *oracle) {
		for range 100 {
			s := o.randomSpot(r)
			at, cell := m.gridPointNear(s)
			if at.float().sub(plan(s.at)).length() > 3 || !o.holds(cell, geom.Point{X: at.x, Z: at.z}) {
				t.Errorf("%v moved to %v in %v", s, at, cell)
			}
		}
	})
}

func planLength(points []geom.Vec) (length float64) {
	for i := 1; i < len(points); i++ {
		length += plan(points[i].Sub(points[i-1])).length()
	}
	return length
}

// Symmetry needs no oracle, so it can be tried on a world whose paths have many corners.
func TestLongPathsAreAsLongBothWaysOnManyGoroutines(t *testing.T) {
	for _, jitter := range []int32{0, 1, 100} {
		r := rand.New(rand.NewPCG(1, 0))
		world := maze{tiles: 12, storeys: 2, blocked: 0.15, jitter: jitter}.world(r)
		m, o := New(world), newOracle(world)
		var group sync.WaitGroup
		for seed := range uint64(4) {
			group.Go(func() {
				r := rand.New(rand.NewPCG(seed, 1))
				for range *worlds {
					a, b := o.randomSpot(r), o.randomSpot(r)
					there, complete := m.Path(a, b, false)
					back, _ := m.Path(b, a, false)
					if complete != (m.component(a.cell) == m.component(b.cell)) ||
						complete && math.Abs(planLength(there)-planLength(back)) > 4*m.grid.Unit() {
						t.Errorf("there: %v\nback: %v", there, back)
					}
				}
			})
		}
		group.Wait()
	}
}

func TestPathAroundAWallWithNoThickness(t *testing.T) {
	// The wall runs from the tile's border to the tip, and its two sides meet the border at different heights.
	tip, low, high := geom.Point{X: 1000, Z: 1000}, geom.Point{X: 1000}, geom.Point{X: 1000, Y: 500}
	left, right, top := geom.Point{X: 100, Z: 1000}, geom.Point{X: 1900, Z: 1000}, geom.Point{X: 1000, Z: 1900}
	var faces []face
	for _, v := range [][3]geom.Point{{low, left, tip}, {left, top, tip}, {top, right, tip}, {right, high, tip}} {
		faces = append(faces, face{v[:], [][3]geom.Point{v}})
	}
	m := New(&tile.World{Grid: mazeGrid, Tiles: []tile.Placed{{Tile: assemble(faces), Stitch: &tile.Stitch{Pieces: make([]tile.Piece, 1)}}}})
	points, complete := m.Path(Spot{vec(low), ref{0, 0}}, Spot{vec(high), ref{0, 3}}, false)
	if want := []geom.Vec{mazeGrid.Position(low), mazeGrid.Position(tip), mazeGrid.Position(high)}; !complete || !slices.Equal(points, want) {
		t.Errorf("path is %v, want %v", points, want)
	}
}

func BenchmarkPath(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 0))
	world := maze{tiles: 20, storeys: 1, blocked: 0.1, jitter: 100}.world(r)
	m, o := New(world), newOracle(world)
	b.ReportAllocs()
	for b.Loop() {
		m.Path(o.randomSpot(r), o.randomSpot(r), false)
	}
}
