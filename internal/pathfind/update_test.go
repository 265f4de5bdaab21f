package pathfind

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// answer puts one kind of query to a mesh.
func answer(m *Mesh, kind int, from, to geom.Vec) string {
	extents := geom.Vec{0.5, 1, 0.5}
	start, found := m.Nearest(from, extents)
	goal, foundGoal := m.Nearest(to, extents)
	if !found || !foundGoal {
		return fmt.Sprint(found, foundGoal)
	}
	switch kind {
	case 0, 1:
		path := m.Path(start, goal, kind == 1)
		return fmt.Sprint(path.Points, len(path.Links), path.Cost, path.Complete)
	case 7:
		path, s := findInSlices(m, start, []PolyPoint{goal}, Limits{Work: 8 + int(math.Abs(from[0]*1000))%200}, 7)
		return fmt.Sprint(path.Points, path.Cost, path.Complete, path.Limit, s.Work())
	case 2:
		ray := m.Raycast(start, to, geom.Vec{2, 4, 2})
		return fmt.Sprint(ray.End.at, ray.Share, ray.Clear, ray.Normal)
	case 3:
		return fmt.Sprint(m.Move(start, to).at)
	case 4:
		wall, found := m.NearestWall(start, 3)
		return fmt.Sprint(wall.At.at, wall.Distance, wall.Normal, found)
	case 5:
		s, found := m.RandomNear(from, 2, rand.New(rand.NewPCG(1, 2)))
		return fmt.Sprint(s.at, found)
	}
	return fmt.Sprint(len(m.Ground(from)), start.at, goal.at)
}

// worldSource loads from a whole mesh, until it has given as many tiles as it may.
type worldSource struct {
	whole   *Mesh
	part    Partial
	allowed int
}

func (w *worldSource) Failed() bool { return w.allowed < 0 }

func (w *worldSource) Load(coord geom.Coord) {
	if slot, exists := w.whole.slots[coord]; exists {
		if w.allowed--; !w.Failed() {
			w.part.Add(w.whole.tile(slot).Placed)
		}
	}
}

func (w *worldSource) LoadNearest(region Region, _ int) bool {
	for i := range w.whole.tiles.Len() {
		p := w.whole.tile(i)
		_, touches := region.Distance(w.whole.global(p, p.box))
		if _, held := w.part.slots[p.Coord]; !held && touches && p.box != geom.Nowhere {
			w.Load(p.Coord)
			return !w.Failed()
		}
	}
	return false
}

func TestAPartOfAWorldAnswersAsTheWholeUnlessALoadFails(t *testing.T) {
	t.Parallel()
	partial := 0
	for seed := range *worlds / 2 {
		r := rand.New(rand.NewPCG(seed, 0))
		z := randomMaze(r)
		z.tiles, z.corner = 4+r.IntN(4), geom.Coord{I: -3, J: -2}
		world := z.world(r)
		if seed%3 > 0 {
			world = connected(r, painted(r, world), 30)
		}
		if seed%3 > 1 {
			world = withCosts(r, world)
		}
		whole, o, part := New(world), newOracle(world), New(&tile.World{Grid: world.Grid, Agent: world.Agent})
		part.shortcuts = whole.shortcuts
		part.inlets = whole.inlets
		for range 60 {
			var drop []geom.Coord
			for range r.IntN(12) {
				drop = append(drop, world.Tiles[r.IntN(len(world.Tiles))].Coord)
			}
			before, kind := part, r.IntN(8)
			from, to := whole.Position(o.randomPoint(r)), whole.Position(o.randomPoint(r)).Add(geom.Vec{0.1, 0.3, 0})
			areas, avoided := evenAreas, AreaSet(0)
			if seed%3 > 0 {
				areas, avoided = [][]tile.Area{evenAreas, unevenAreas(r)}[r.IntN(2)], AreaSet(r.IntN(2)*r.IntN(8)*2)
			}
			answers := func(m *Mesh) string { return answer(m.Filtered(areas, avoided), kind, from, to) }
			answerBefore := answers(before)
			part = part.With(nil, drop)
			for {
				source := worldSource{whole: whole, allowed: r.IntN(30)}
				source.part.Reset(part, &source)
				got := answers(&source.part.Mesh)
				if part = source.part.Finish(); source.Failed() {
					continue
				}
				if want := answers(whole); got != want {
					t.Fatalf("seed %d: query %d from %v to %v gives\n%s, want\n%s", seed, kind, from, to, got, want)
				}
				break
			}
			if answers(before) != answerBefore {
				t.Fatalf("seed %d: an update changed the mesh that it started from", seed)
			}
			if len(part.slots) < len(whole.slots) {
				partial++
			}
		}
	}
	if partial < int(*worlds)*15 {
		t.Errorf("only %d queries were answered without the whole world", partial)
	}
}
