package pathfind

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"navwatch/internal/base/geom"
)

func asPoint(p point) geom.Point { return geom.Point{X: p.x, Z: p.z} }

// checkRaycast goes between grid points, for which the answer is exact.
func checkRaycast(t *testing.T, m *Mesh, o *oracle, start, goal PolyPoint) {
	t.Helper()
	from, poly := m.gridPointNear(start)
	to, _ := m.gridPointNear(goal)
	target := geom.Vec{float64(to.x), goal.at[1], float64(to.z)}
	ray := m.Raycast(m.pointOn(poly, from.float()), target.Scale(m.grid.Unit()), geom.Vec{2, math.Inf(1), 2})
	arrives := len(o.walk([]ref{poly}, asPoint(from), asPoint(to))) > 0
	if arrives != (ray.Share == 1) || ray.Clear != (arrives && math.Abs(ray.End.at[1]-goal.at[1]) < 100) {
		t.Errorf("ray from %v to %v is %+v; arrives: %v", from, to, ray, arrives)
	}
	if !arrives && (ray.Normal.XZ().Dot(to.sub(from).float()) >= 0 || math.Abs(ray.Normal.Length()-1) > 1e-9) {
		t.Errorf("ray from %v to %v has the normal %v", from, to, ray.Normal)
	}
	inset := 0.0
	if m.atPinch(m.pointOn(ray.End.poly, from.float().Add(to.sub(from).float().Scale(ray.Share)))) {
		inset = pinchInset * m.grid.Unit()
	}
	if wall, found := m.NearestWall(ray.End, math.Inf(1)); !arrives && (!found || wall.Distance > inset+1e-6) {
		t.Errorf("ray from %v to %v stops at %v, short of a wall", from, to, ray.End.at)
	}
	checkOnMesh(t, m, ray.End)
}

func checkOnMesh(t *testing.T, m *Mesh, s PolyPoint) {
	t.Helper()
	if _, found := m.Nearest(m.Position(s), geom.Vec{2, 8, 2}.Scale(m.grid.Unit())); !found {
		t.Errorf("%v is off the mesh", s.at)
	}
}

func TestRaycastsMatchAWalkThroughAllDoors(t *testing.T) {
	eachMaze(t, func(t *testing.T, r *rand.Rand, m *Mesh, o *oracle) {
		for range 100 {
			checkRaycast(t, m, o, o.randomPoint(r), o.randomPoint(r))
		}
		start := o.randomPoint(r)
		if ray := m.Raycast(start, geom.Vec{-1e300, 0, 1e299}, geom.Vec{1, 1, 1}); ray.Clear || ray.Share > 1e-200 {
			t.Errorf("a ray out of the world is %+v", ray)
		}
	})
}

func checkFollowsGround(t *testing.T, m *Mesh, start, goal PolyPoint) {
	t.Helper()
	path := m.Path(start, goal, true)
	corners, points := m.Path(start, goal, false).Points, path.Points
	if math.Abs(lengthInXZ(points)-lengthInXZ(corners)) > 1e-6 || slices.ContainsFunc(corners, func(c geom.Vec) bool { return !slices.Contains(points, c) }) {
		t.Errorf("%v is not the path %v", points, corners)
	}
	for i := 1; i < len(points); i++ {
		if slices.ContainsFunc(path.Links, func(h PathLink) bool { return h.Index == i-1 }) {
			if !slices.Contains(corners, points[i-1]) || !slices.Contains(corners, points[i]) {
				t.Errorf("the link after point %d of %v is not straight", i-1, points)
			}
			continue
		}
		for _, share := range []float64{0, 0.3, 0.5, 0.9} {
			at := points[i-1].Add(points[i].Sub(points[i-1]).Scale(share))
			if _, found := m.Nearest(at, geom.Vec{3, 8, 3}.Scale(m.grid.Unit())); !found {
				t.Errorf("the path leaves the ground at %v, after point %d of %v", at, i-1, points)
				return
			}
		}
	}
}

func TestPathsCanFollowTheGround(t *testing.T) {
	eachMaze(t, func(t *testing.T, r *rand.Rand, m *Mesh, o *oracle) {
		for range 20 {
			checkFollowsGround(t, m, o.randomPoint(r), o.randomPoint(r))
		}
	})
}

func TestAMoveIsAWalkNoLongerThanAskedThatGetsNoFurtherAway(t *testing.T) {
	eachMaze(t, func(t *testing.T, r *rand.Rand, m *Mesh, o *oracle) {
		at := o.randomPoint(r)
		for range 200 {
			step := geom.Vec{r.NormFloat64(), 0, r.NormFloat64()}.Scale([]float64{0.3, 30, 300, 3000}[r.IntN(4)])
			to := at.at.Add(step)
			end := m.Move(at, to.Scale(m.grid.Unit()))
			checkOnMesh(t, m, end)
			path, complete := pointsOf(m.Path(at, end, false))
			const rounding = 6
			if !complete || lengthInXZ(path)/m.grid.Unit() > step.Length()+rounding || to.Sub(end.at).XZ().Length() > step.Length()+rounding {
				t.Fatalf("a move from %v by %v ends at %v", at.at, step, end.at)
			}
			ray := m.Raycast(at, to.Scale(m.grid.Unit()), geom.Vec{})
			if to.Sub(end.at).XZ().Length() > to.Sub(ray.End.at).XZ().Length()+rounding {
				t.Fatalf("a move from %v by %v ends at %v, behind the ray's %v", at.at, step, end.at, ray.End.at)
			}
			at, _ = m.Nearest(m.Position(end), geom.Vec{1, 1, 1})
		}
	})
}

// A disc out to the nearest wall is free, so a ray in any direction crosses it; and the wall is where it is said to be.
func TestTheNearestWallBoundsAFreeDisc(t *testing.T) {
	eachMaze(t, func(t *testing.T, r *rand.Rand, m *Mesh, o *oracle) {
		for range 30 {
			start := o.randomPoint(r)
			wall, found := m.NearestWall(start, math.Inf(1))
			radius := wall.Distance / m.grid.Unit()
			if _, within := m.NearestWall(start, wall.Distance*0.99); !found || within && radius > 0 {
				t.Fatalf("the wall near %v is %+v", start.at, wall)
			}
			if radius < 10 {
				continue
			}
			from, poly := m.gridPointNear(start)
			reaches := func(direction geom.XZ, distance float64) bool {
				return len(o.walk([]ref{poly}, asPoint(from), asPoint(nearestPoint(start.at.XZ().Add(direction.Scale(distance)))))) > 0
			}
			for range 12 {
				if sin, cos := math.Sincos(7 * r.Float64()); !reaches(geom.XZ{X: cos, Z: sin}, radius-2) {
					t.Errorf("a wall is nearer to %v than %v", start.at, radius)
				}
			}
			if back := wall.At.at.XZ().Add(wall.Normal.XZ().Scale(radius)); back.Sub(start.at.XZ()).Length() > 1e-3 {
				t.Errorf("the wall near %v is %+v", start.at, wall)
			}
		}
	})
}

func TestGroundMatchesAScanOfAllTriangles(t *testing.T) {
	eachMaze(t, func(t *testing.T, r *rand.Rand, m *Mesh, o *oracle) {
		for range 30 {
			at := o.randomPoint(r).at
			// A floor that ends within the margin counts too, at the height of its rim.
			var want, beside, got []float64
			for _, triangle := range o.triangles {
				if u, v := triangle.weights(at); min(u, v, 1-u-v) > -1e-8 {
					want = append(want, triangle.mix(u, v)[1])
					continue
				}
				corners := [3]geom.Vec{triangle.mix(0, 0), triangle.mix(1, 0), triangle.mix(0, 1)}
				for k, a := range corners {
					side := corners[(k+1)%3].Sub(a)
					on := a.Add(side.Scale(max(0, min(1, at.Sub(a).XZ().Dot(side.XZ())/side.XZ().Dot(side.XZ())))))
					if geom.DistanceXZ(on, at) <= groundMargin {
						beside = append(beside, on[1])
					}
				}
			}
			for _, height := range beside {
				if !slices.ContainsFunc(want, func(other float64) bool { return math.Abs(height-other) <= m.step }) {
					want = append(want, height)
				}
			}
			slices.Sort(want)
			alike := func(a, b float64) bool { return math.Abs(a-b) < 1 }
			for _, floor := range m.Ground(at.Scale(m.grid.Unit())) {
				got = append(got, floor.at[1])
			}
			if want = slices.CompactFunc(want, alike); !slices.EqualFunc(got, want, alike) {
				t.Errorf("the floors at %v are %v, want %v", at, got, want)
			}
		}
	})
}

func TestRandomPointsNearAreInTheSphereAndReachable(t *testing.T) {
	eachMaze(t, func(t *testing.T, r *rand.Rand, m *Mesh, o *oracle) {
		for range 20 {
			center, radius := m.Position(o.randomPoint(r)), []float64{0, 0.1, 1, 5, math.Inf(1)}[r.IntN(5)]
			start, _ := m.Nearest(center, geom.Vec{radius, radius, radius})
			s, found := m.RandomNear(center, radius, r)
			if !found || !o.onMesh(s.at, 0.01) || m.Position(s).Sub(center).Length() > radius+1e-6 || m.component(s.poly) != m.component(start.poly) {
				t.Errorf("within %v of %v: %v, %v", radius, center, m.Position(s), found)
			}
		}
	})
}

func TestWalksDoNotAllocate(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	world := maze{tiles: 4, storeys: 2, blocked: 0.1, jitter: 100}.world(r)
	m, o := New(world), newOracle(world)
	if n := testing.AllocsPerRun(500, func() {
		start, to := o.randomPoint(r), m.Position(o.randomPoint(r))
		m.Raycast(start, to, geom.Vec{2, 4, 2})
		m.Move(start, to)
	}); n > 0 {
		t.Errorf("%v allocations", n)
	}
}
