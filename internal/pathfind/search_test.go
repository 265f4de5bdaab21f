package pathfind

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// eachPricedMaze runs a check on filtered mazes, with equal costs and with unequal ones.
func eachPricedMaze(t *testing.T, check func(r *rand.Rand, m *Mesh, o *oracle)) {
	eachFilteredMaze(t, func(r *rand.Rand, m *Mesh, o *oracle) {
		check(r, m, o)
		check(r, m.Filtered(unevenAreas(r), m.closed), o)
	})
}

func findInSlices(m *Mesh, start PolyPoint, goals []PolyPoint, limits Limits, slice int) (path Path, s *PathSearch) {
	s = new(PathSearch)
	for s.Begin(m, start, goals, limits); !s.Step(slice); {
		continue
	}
	s.Result(&path, false)
	return path, s
}

func (o *oracle) randomPoints(r *rand.Rand, count int) (points []PolyPoint) {
	for range count {
		points = append(points, o.randomPoint(r))
	}
	return points
}

func TestAPathDoesNotDependOnTheSlices(t *testing.T) {
	eachPricedMaze(t, func(r *rand.Rand, m *Mesh, o *oracle) {
		for range 6 {
			start, goals := o.randomPoint(r), o.randomPoints(r, 1+r.IntN(3))
			limits := Limits{Work: r.IntN(2) * r.IntN(300), Length: float64(r.IntN(2)) * 5 * r.Float64()}
			whole, _ := findInSlices(m, start, goals, limits, math.MaxInt)
			if sliced, _ := findInSlices(m, start, goals, limits, 1+r.IntN(5)); fmt.Sprint(sliced) != fmt.Sprint(whole) {
				t.Errorf("in slices the path is %+v, want %+v", sliced, whole)
			}
		}
	})
}

// checkWalkable is for any path, however it ends.
func checkWalkable(t *testing.T, m *Mesh, o *oracle, path Path, start PolyPoint) {
	t.Helper()
	end := path.Points[len(path.Points)-1].Scale(1 / m.grid.Unit())
	if !o.onMesh(end, 2) || path.Points[0].Sub(m.Position(start)).Length() > 1e-6 {
		t.Errorf("%+v does not lead from %v to the ground", path, m.Position(start))
	}
	// A point at a pinch names two places.
	if index, blocked := m.FirstBlocked(path.Points); blocked && !slices.ContainsFunc(path.Points[max(0, index-1):index+1], func(p geom.Vec) bool {
		s, found := m.Nearest(p, geom.Vec{})
		return found && m.atPinch(s)
	}) {
		t.Errorf("%+v is blocked at point %d", path, index)
	}
}

func TestALimitOnWorkGivesAWalkablePathThatEndsNoFurtherFromTheGoal(t *testing.T) {
	stopped := 0
	eachPricedMaze(t, func(r *rand.Rand, m *Mesh, o *oracle) {
		for range 10 {
			start, goal, most := o.randomPoint(r), o.randomPoint(r), 1+r.IntN(60)
			path, s := findInSlices(m, start, []PolyPoint{goal}, Limits{Work: most}, math.MaxInt)
			checkWalkable(t, m, o, path, start)
			if path.Limit == NoLimit {
				if want, _ := findInSlices(m, start, []PolyPoint{goal}, Limits{Work: leastWorkToTurn - 1}, 9); fmt.Sprint(path) != fmt.Sprint(want) {
					t.Errorf("within its limit the path is %+v, want %+v", path, want)
				}
				continue
			}
			stopped++
			if m.least == m.most && (s.Work() > most || s.Work() < most && !s.unsure) {
				t.Errorf("the work is %d with a limit of %d", s.Work(), most)
			}
			to, end := m.Position(goal), path.Points[len(path.Points)-1]
			if m.Connects(start, goal) && end.Sub(to).Length() > m.Position(start).Sub(to).Length()+2*m.grid.Unit() ||
				path.Complete && end.Sub(to).Length() > 1e-6 {
				t.Errorf("%+v leads away from %v", path, to)
			}
		}
	})
	if stopped < int(*worlds) {
		t.Errorf("only %d searches reached their limit", stopped)
	}
}

// The floods that find out whether the view cuts off the goal would cover one side of the world.
func TestALimitOnWorkBoundsTheFloodsOfAViewThatCutsOffTheGoal(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	const tiles, most = 13, 60
	world := maze{tiles: tiles, storeys: 1}.world(r)
	for _, placed := range world.Tiles {
		for i := 0; placed.Coord.I == tiles/2 && i < len(placed.Tile.Polygons); i++ {
			placed.Tile.Polygons[i].Area = 1
		}
	}
	m, o := New(world).Filtered(evenAreas, 1<<1), newOracleAvoiding(world, 1<<1)
	cutOff := 0
	for range 20 {
		start, goal, s := o.randomPoint(r), o.randomPoint(r), new(PathSearch)
		if m.Connects(start, goal) {
			continue
		}
		cutOff++
		flooded := func() int { return len(s.destination.reach.forward.polys) + len(s.destination.reach.backward.polys) }
		s.Begin(m, start, []PolyPoint{goal}, Limits{})
		if s.Step(most); flooded() > 4*most {
			t.Errorf("a slice of %d floods %d polygons", most, flooded())
		}
		var path Path
		path, s = findInSlices(m, start, []PolyPoint{goal}, Limits{Work: most}, math.MaxInt)
		checkWalkable(t, m, o, path, start)
		if path.Complete || path.Limit != WorkLimit || len(path.Points) < 2 || flooded() > 4*most {
			t.Errorf("with a limit of %d the path is %+v, after a flood of %d polygons", most, path, flooded())
		}
	}
	if cutOff == 0 {
		t.Error("no goal was cut off")
	}
}

// With two-way links alone a search may run from the goal.
func TestAPathFoundFromTheGoalIsTurnedAround(t *testing.T) {
	t.Parallel()
	turned := 0
	for seed := range *worlds / 6 {
		r := rand.New(rand.NewPCG(seed, 0))
		world := maze{tiles: 4, storeys: 1, blocked: 0.2, jitter: 100}.world(r)
		m, o := New(world), newOracle(world)
		var links []tile.OffMeshLink
		for range 3 {
			links = append(links, tile.OffMeshLink{TwoWay: true, From: endAt(m, o.randomPoint(r)), To: endAt(m, o.randomPoint(r))})
		}
		world = restitched(world, links)
		m, o = New(world), newOracle(world)
		for range 8 {
			start, goal := o.randomPoint(r), o.randomPoint(r)
			path, s := checkPath(t, m, o, start, goal), new(PathSearch)
			for _, link := range path.Links {
				if entry, _ := m.ends(link.OffMeshLink); m.grid.Position(entry).Sub(path.Points[link.Index]).Length() > strayed*m.grid.Unit() {
					t.Errorf("%+v takes a link backwards", path)
				}
			}
			s.Begin(m, start, []PolyPoint{goal}, Limits{})
			if s.Step(1); s.turned && len(path.Links) > 0 {
				turned++
			}
		}
	}
	if turned == 0 {
		t.Error("no search over a link ran from the goal")
	}
}

func TestASearchFromTheGoalTurnsBackInTimeToGiveAPartialPath(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	world := maze{tiles: 12, storeys: 1, blocked: 0.15, jitter: 100}.world(r)
	m, o, s, stopped := New(world), newOracle(world), new(PathSearch), 0
	for range 40 {
		start := o.randomPoint(r)
		s.Begin(m, start, []PolyPoint{o.randomPoint(r)}, Limits{})
		if s.Step(1); !s.turned {
			continue
		}
		var path Path
		s.limits.Work = 200
		s.Step(math.MaxInt)
		s.Result(&path, false)
		checkWalkable(t, m, o, path, start)
		if path.Limit == WorkLimit && len(path.Points) > 1 {
			stopped++
		}
	}
	if stopped == 0 {
		t.Error("no search gave a partial path")
	}
}

func TestALimitOnLengthStopsJustThePathsThatMustBeLonger(t *testing.T) {
	eachFilteredMaze(t, func(r *rand.Rand, even *Mesh, o *oracle) {
		for i := range 16 {
			m := even
			if i%2 == 1 {
				m = even.Filtered(unevenAreas(r), even.closed)
			}
			start, goal := o.randomPoint(r), o.randomPoint(r)
			shortest := even.Path(start, goal, false)
			most, rounding := 0.01+2*r.Float64()*shortest.Cost, 6*m.grid.Unit()
			path, s := findInSlices(m, start, []PolyPoint{goal}, Limits{Length: most}, math.MaxInt)
			checkWalkable(t, m, o, path, start)
			if length := m.lengthOf(s.best) * m.grid.Unit(); length > most {
				t.Errorf("%+v is %v long, with a limit of %v", path, length, most)
			}
			if m == even && math.Abs(shortest.Cost-most) > rounding &&
				((path.Limit == LengthLimit) != (shortest.Cost > most) || path.Complete != (shortest.Complete && shortest.Cost < most)) {
				t.Errorf("with a limit of %v the path is %+v, and without %+v", most, path, shortest)
			}
		}
	})
}

func TestAPathToSeveralGoalsLeadsToTheCheapest(t *testing.T) {
	eachPricedMaze(t, func(r *rand.Rand, m *Mesh, o *oracle) {
		for range 4 {
			start, goals, least := o.randomPoint(r), o.randomPoints(r, 2+r.IntN(5)), math.Inf(1)
			for _, goal := range goals {
				if path := m.Path(start, goal, false); path.Complete {
					least = min(least, path.Cost)
				}
			}
			path, _ := findInSlices(m, start, goals, Limits{}, math.MaxInt)
			checkEnds(t, m, o, path, start, goals[path.Goal])
			allowed := 6 * m.most * m.grid.Unit()
			if m.least != m.most {
				allowed += 0.03 * least
			}
			if path.Complete == math.IsInf(least, 1) || path.Cost > least+allowed {
				t.Errorf("the path is %+v, and the cheapest costs %v", path, least)
			}
		}
	})
}

func TestACorridorLeadsFromTheStartToTheGoal(t *testing.T) {
	eachPricedMaze(t, func(r *rand.Rand, m *Mesh, o *oracle) {
		for range 8 {
			start, goal := o.randomPoint(r), o.randomPoint(r)
			path, s := findInSlices(m, start, []PolyPoint{goal}, Limits{}, math.MaxInt)
			corridor := s.AppendCorridor(nil)
			if corridor[0] != start.poly || path.Complete && corridor[len(corridor)-1] != goal.poly {
				t.Errorf("the corridor from %v to %v is %v", start, goal, corridor)
			}
			for i, poly := range corridor[1:] {
				if !slices.ContainsFunc(o.doors[corridor[i]], func(d door) bool { return d.beyond == poly }) &&
					!slices.ContainsFunc(o.hops[corridor[i]], func(h hop) bool { return h.beyond == poly }) {
					t.Errorf("nothing leads to polygon %d of %v", i+1, corridor)
				}
			}
		}
	})
}

func TestASearchThatIsUsedAgainDoesNotAllocate(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	world := painted(r, maze{tiles: 8, storeys: 1, blocked: 0.1, jitter: 100}.world(r))
	points := newOracle(world).randomPoints(r, 20)
	var s PathSearch
	var path Path
	var corridor []Polygon
	for _, m := range []*Mesh{New(world), New(world).Filtered(unevenAreas(r), 0)} {
		reachable := slices.DeleteFunc(points, func(p PolyPoint) bool { return !m.Connects(points[0], p) })
		searchAll := func() {
			for i := range reachable[2:] {
				for s.Begin(m, reachable[i], reachable[i+1:i+2+i%2], Limits{}); !s.Step(50); {
					continue
				}
				s.Result(&path, false)
				corridor = s.AppendCorridor(corridor[:0])
			}
		}
		for range 5 { // the two directions trade their memory
			searchAll()
		}
		if count := testing.AllocsPerRun(3, searchAll); count > 0 {
			t.Errorf("%d searches allocate %v times", len(reachable)-2, count)
		}
		points = reachable
	}
}

func TestIslandsAreTheGroundThatLeadsBothWays(t *testing.T) {
	parted := 0
	eachFilteredMaze(t, func(r *rand.Rand, m *Mesh, o *oracle) {
		for range 6 {
			a, b := o.randomPoint(r), o.randomPoint(r)
			island, fromA := m.Island(a), o.reachable(a.poly)
			if island.Parted {
				parted++
			}
			joined := func(poly ref) bool { return fromA[poly] && o.reachable(poly)[a.poly] }
			if (island == m.Island(b)) != joined(b.poly) {
				t.Errorf("%v is on %v, and %v on %v", a, island, b, m.Island(b))
			}
			at := b.at.Add(geom.Vec{0, mazeStorey / 4, 0})
			nearest, found := m.NearestOnIsland(island, at.Scale(m.grid.Unit()), geom.Vec{1e3, 1e3, 1e3})
			if !found || !joined(nearest.poly) {
				t.Fatalf("the nearest point of %v to %v is %v, %v", island, at, nearest, found)
			}
			for _, triangle := range o.triangles {
				if p := triangle.mix(0.3, 0.3); p.Sub(at).Length() < nearest.at.Sub(at).Length()-1e-3 && joined(triangle.polygon) {
					t.Errorf("%v is nearer to %v than %v", p, at, nearest)
				}
			}
		}
	})
	if parted < int(*worlds)/4 {
		t.Errorf("only %d islands were parted", parted)
	}
}

func TestAPathIsBlockedOnceItCrossesAvoidedGround(t *testing.T) {
	blocks := 0
	eachFilteredMaze(t, func(r *rand.Rand, m *Mesh, o *oracle) {
		open := m.Filtered(m.areas, 0)
		for range 10 {
			start, goal := o.randomPoint(r), o.randomPoint(r)
			path := open.Path(start, goal, true)
			if low, _ := o.price(m, path); math.IsInf(low, 1) {
				blocks++
				if _, blocked := m.FirstBlocked(path.Points); !blocked {
					t.Errorf("%+v is not blocked", path)
				}
			}
			checkWalkable(t, m, o, m.Path(start, goal, r.IntN(2) == 0), start)
		}
	})
	if blocks < int(*worlds) {
		t.Errorf("only %d paths were blocked", blocks)
	}
}
