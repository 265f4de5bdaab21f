package pathfind

import (
	"math"
	"math/rand/v2"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/connect/stitch"
	"navwatch/internal/tile"
)

func within(gap, reach geom.Vec) bool {
	return math.Abs(gap[0]) <= reach[0] && math.Abs(gap[1]) <= reach[1] && math.Abs(gap[2]) <= reach[2]
}

// checkNearest takes grid units. The answer must be on the mesh and in the box, and no sample of any triangle may
// beat it.
func checkNearest(t *testing.T, m *Mesh, o *oracle, at, reach geom.Vec) {
	t.Helper()
	got, found := m.Nearest(at.Scale(m.grid.Unit()), reach.Scale(m.grid.Unit()))
	gap := got.at.Sub(at)
	reach = geom.Vec{max(reach[0], groundMargin), max(reach[1], groundMargin), max(reach[2], groundMargin)}
	if found && !(o.onMesh(got.at, 0.01) && within(gap, reach.Add(geom.Vec{0.01, 0.01, 0.01}))) {
		t.Errorf("nearest to %v within %v is %v, which is off the mesh or out of reach", at, reach, got.at)
	}
	if drop := min(m.step, reach[1]); o.onMesh(at, drop) {
		if !found || !within(gap, geom.Vec{0.01, drop + 0.01, 0.01}) {
			t.Errorf("%v stands on the ground, but moved to %v", at, got.at)
		}
		return
	}
	for _, triangle := range o.triangles {
		for p := range triangle.samples(6) {
			if other := p.Sub(at); within(other, reach) && (!found || other.Length() < gap.Length()-1e-3) {
				t.Errorf("nearest to %v within %v is %v (found: %v), though %v is nearer", at, reach, got.at, found, p)
				return
			}
		}
	}
}

func checkRandomNearest(t *testing.T, r *rand.Rand, m *Mesh, o *oracle) {
	t.Helper()
	spread := []float64{0, 100, 1000, 10000}[r.IntN(4)]
	at := o.randomPoint(r).at.Add(geom.Vec{r.NormFloat64(), r.NormFloat64(), r.NormFloat64()}.Scale(spread))
	var reach geom.Vec
	for axis := range reach {
		reach[axis] = []float64{0, 50, 500, 2000, 5000, 1e30, math.Inf(1)}[r.IntN(7)]
	}
	checkNearest(t, m, o, at, reach)
}

func TestNearestMatchesAScanOfAllTriangles(t *testing.T) {
	eachMaze(t, func(t *testing.T, r *rand.Rand, m *Mesh, o *oracle) {
		for range 60 {
			checkRandomNearest(t, r, m, o)
		}
	})
}

func TestTwoTilesAtOppositeEndsOfTheLargestWorld(t *testing.T) {
	far := geom.MaxCoordinate/mazeGrid.TileUnits() - 1
	v := [3]geom.Point{{X: 10, Z: 10}, {X: 10, Z: 900}, {X: 900, Z: 10}}
	scrap := assemble([]face{{v[:], [][3]geom.Point{v}}})
	m := New(stitch.World(mazeGrid, 0, map[geom.Coord]*tile.Tile{{I: -far, J: -far}: scrap, {I: far, J: far}: scrap}, stitch.Rules{}))
	everywhere := geom.Vec{math.Inf(1), math.MaxFloat64, 1e18}
	low, foundLow := m.Nearest(geom.Vec{-100, 0, -100}, everywhere)
	high, foundHigh := m.Nearest(geom.Vec{1e12, 0, 1e12}, everywhere)
	if !foundLow || !foundHigh || low.at[0] > 0 || high.at[0] < 0 {
		t.Fatalf("found %v and %v", low, high)
	}
	if points, complete := pointsOf(m.Path(high, low, false)); complete || points[len(points)-1] != mazeGrid.Position(mazeGrid.Global(geom.Coord{I: far, J: far}, v[0])) {
		t.Errorf("path is %v, complete %v", points, complete)
	}
	for _, bad := range [][2]geom.Vec{{{math.NaN()}, everywhere}, {{math.Inf(1)}, everywhere}, {{}, {math.NaN()}}, {{}, {-1, 1e9, 1e9}}} {
		if _, found := m.Nearest(bad[0], bad[1]); found {
			t.Errorf("found ground near %v within %v", bad[0], bad[1])
		}
	}
	if _, found := New(&tile.World{Grid: mazeGrid}).Nearest(geom.Vec{}, everywhere); found {
		t.Error("found ground in an empty world")
	}
}

// nearestLoop returns a function that makes a different query each time.
func nearestLoop() func() {
	r := rand.New(rand.NewPCG(1, 0))
	m := New(maze{tiles: 8, storeys: 2, blocked: 0.1, jitter: 100}.world(r))
	return func() {
		m.Nearest(geom.Vec{16 * r.Float64(), 6*r.Float64() - 1, 16 * r.Float64()}, geom.Vec{0.5, 1, 0.5})
	}
}

func TestNearestDoesNotAllocate(t *testing.T) {
	query := nearestLoop()
	if n := testing.AllocsPerRun(1, func() {
		for range 500 {
			query()
		}
	}); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkNearest(b *testing.B) {
	query := nearestLoop()
	b.ReportAllocs()
	for b.Loop() {
		query()
	}
}
