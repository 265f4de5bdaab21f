package pathfind

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"navwatch/internal/base/geom"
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
func (o *oracle) randomPoint(r *rand.Rand) PolyPoint {
	t := &o.triangles[r.IntN(len(o.triangles))]
	u := r.Float64()
	weights := [][2]float64{{0, 0}, {1, 0}, {0.5, 0}, {0.5, 0.5}, {0.25, 0.25}, {u, 0}, {u, (1 - u) * r.Float64()}}[r.IntN(7)]
	return PolyPoint{t.mix(weights[0], weights[1]), t.polygon}
}

func pointsOf(p Path) (points []geom.Vec, complete bool) { return p.Points, p.Complete }

// checkPath is for a mesh on which all ground costs 1.
func checkPath(t *testing.T, m *Mesh, o *oracle, start, goal PolyPoint) Path {
	t.Helper()
	path := m.Path(start, goal, false)
	goal = checkEnds(t, m, o, path, start, goal)
	from, fromPoly := m.gridPointNear(start)
	to, toPoly := m.gridPointNear(goal)
	w := walker{oracle: o, at: asPoint(from), in: []ref{fromPoly}}
	for i, p := range path.Points {
		p = p.Scale(1 / m.grid.Unit())
		hop := slices.IndexFunc(path.Links, func(h PathLink) bool { return h.Index == i })
		if i > 0 && i < len(path.Points)-1 {
			if !o.onMesh(p, 1) {
				t.Errorf("corner %v is not on the ground", p)
			}
			w.walkTo(asPoint(nearestPoint(p.XZ())))
		}
		if hop >= 0 && !w.hop(p, path.Points[i+1].Scale(1/m.grid.Unit()), path.Links[hop]) {
			t.Errorf("no link leads on from point %d of %+v", i, path)
		}
	}
	w.walkTo(asPoint(to))
	if !slices.Contains(w.in, toPoly) || w.wasted {
		t.Errorf("path %+v leaves the mesh, or goes straight through a point", path)
	}
	if want := o.shortest(fromPoly, asPoint(from), toPoly, asPoint(to), w.length+1); math.Abs(w.length-want) > 1e-6 ||
		math.Abs(path.Cost/m.grid.Unit()-want) > 6 {
		t.Errorf("path %+v is %v long, want %v", path, w.length, want)
	}
	return path
}

// walker follows a path through an oracle's polygons.
type walker struct {
	*oracle
	at geom.Point
	in []ref
	// before is the start of the last step, if that was walked.
	before *geom.Point
	length float64
	// wasted is set if two steps were in line.
	wasted bool
}

func (w *walker) walkTo(to geom.Point) {
	w.in = w.walk(w.in, w.at, to)
	if to != w.at {
		w.wasted = w.wasted || w.before != nil && touch(*w.before, to, w.at, w.at)
		w.before, w.at, w.length = new(w.at), to, w.length+planDistance(w.at, to)
	}
}

// hop takes the links whose ends two points stand for, and reports whether there are any.
func (w *walker) hop(from, to geom.Vec, link PathLink) bool {
	var taken *hop
	var beyond []ref
	for polygon, hops := range w.hops {
		for _, h := range hops {
			if h.entry.Vec().Sub(from).Length() < 2*together && h.exit.Vec().Sub(to).Length() < 2*together && h.kind == link.Kind && h.name == link.Name &&
				slices.Contains(w.walk(w.in, w.at, flat(h.entry)), polygon) {
				taken, beyond = &h, append(beyond, h.beyond)
			}
		}
	}
	if taken != nil {
		w.walkTo(flat(taken.entry))
		w.before, w.at, w.in, w.length = nil, flat(taken.exit), beyond, w.length+taken.length
	}
	return taken != nil
}

// checkEnds returns where the path ends.
func checkEnds(t *testing.T, m *Mesh, o *oracle, path Path, start, goal PolyPoint) PolyPoint {
	t.Helper()
	reached := o.reachable(start.poly)
	var d destination
	d.begin(m, start, goal, true)
	d.resume(&meter{until: math.MaxInt})
	end := d.end
	if path.Complete != reached[goal.poly] || !reached[end.poly] || path.Complete && end != goal {
		t.Errorf("from %v to %v the path is %+v; reachable: %v", start, goal, path, reached[goal.poly])
	}
	last := end
	if !path.Complete && end != start {
		last = m.offPinch(end)
	}
	if path.Points[0].Sub(m.Position(start)).Length() > 1e-6 || last.at.Sub(end.at).XZ().Length() > pinchInset+1e-6 ||
		path.Points[len(path.Points)-1].Sub(m.Position(last)).Length() > 1e-6 {
		t.Errorf("path %v does not run from %v to %v", path.Points, m.Position(start), m.Position(end))
	}
	for _, triangle := range o.triangles {
		if path.Complete || !reached[triangle.polygon] {
			continue
		}
		for p := range triangle.samples(4) {
			if p.Sub(goal.at).Length() < end.at.Sub(goal.at).Length()-1e-3 {
				t.Errorf("partial path to %v ends at %v, though %v is nearer", goal.at, end.at, p)
				return last
			}
		}
	}
	return last
}

func TestPathsMatchTheVisibilityGraph(t *testing.T) {
	eachMaze(t, func(t *testing.T, r *rand.Rand, m *Mesh, o *oracle) {
		for range 8 {
			checkPath(t, m, o, o.randomPoint(r), o.randomPoint(r))
		}
		same := o.randomPoint(r)
		if points, complete := pointsOf(m.Path(same, same, false)); !complete || len(points) != 1 {
			t.Errorf("path to the same spot is %v, complete %v", points, complete)
		}
	})
}

func TestEndsMoveOntoTheGridByAboutAUnit(t *testing.T) {
	eachMaze(t, func(t *testing.T, r *rand.Rand, m *Mesh, o *oracle) {
		for range 100 {
			s := o.randomPoint(r)
			at, poly := m.gridPointNear(s)
			if at.float().Sub(s.at.XZ()).Length() > 3 || !o.holds(poly, geom.Point{X: at.x, Z: at.z}) {
				t.Errorf("%v moved to %v in %v", s, at, poly)
			}
		}
	})
}

func lengthInXZ(points []geom.Vec) (length float64) {
	for i := 1; i < len(points); i++ {
		length += points[i].Sub(points[i-1]).XZ().Length()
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
					a, b := o.randomPoint(r), o.randomPoint(r)
					there, complete := pointsOf(m.Path(a, b, false))
					back, _ := pointsOf(m.Path(b, a, false))
					if complete != (m.component(a.poly) == m.component(b.poly)) ||
						complete && math.Abs(lengthInXZ(there)-lengthInXZ(back)) > 4*m.grid.Unit() {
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
	m := New(&tile.World{Grid: mazeGrid, Tiles: []tile.Placed{{Tile: assemble(faces), Stitch: &tile.Stitch{Islands: make([]tile.LocalIsland, 1)}}}})
	points, complete := pointsOf(m.Path(PolyPoint{low.Vec(), ref{0, 0}}, PolyPoint{high.Vec(), ref{0, 3}}, false))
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
		m.Path(o.randomPoint(r), o.randomPoint(r), false)
	}
}
