package pathfind

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/paged"
	"navwatch/internal/tile"
	"navwatch/internal/tile/cut"
)

// randomShape returns a shape that stands on or near a world's ground. Many have corners on a tile's border.
func randomShape(r *rand.Rand, world *tile.World, o *oracle) *cut.Shape {
	at, side := o.randomPoint(r).at.Round(), world.Grid.TileUnits()
	size := 1 + r.Int32N(side/3)
	solid := tile.Prism{Bottom: at.Y - 200 + r.Int32N(2)*r.Int32N(3000)}
	solid.Top = solid.Bottom + 100 + r.Int32N(4000)
	for range 1 + r.IntN(5) {
		p := geom.Point{X: at.X + r.Int32N(size) - size/2, Z: at.Z + r.Int32N(size) - size/2}
		if r.IntN(8) == 0 {
			p.X = int32(math.Round(float64(p.X)/float64(side))) * side
		}
		solid.Corners = append(solid.Corners, p)
	}
	return cut.NewShape(solid, float64(r.IntN(2)*r.IntN(300)), tile.Agent{Height: 1.8, Radius: 0.4 * float64(r.IntN(2))}, world.Grid)
}

// checkSameTopology compares two meshes that have the same slots and polygons, and whose edges may be in other places.
func checkSameTopology(t *testing.T, got, want *Mesh) {
	t.Helper()
	describe := func(m *Mesh, e *edge, slot int32) any {
		place := func(r ref) [3]int32 {
			if r.slot < 0 {
				return [3]int32{none}
			}
			p := m.tile(r.slot)
			return [3]int32{r.slot, p.edges[r.index].poly, r.index - p.polys[p.edges[r.index].poly].first}
		}
		c := corner{first: ref{none, none}}
		if e.corner != none {
			c = *m.tile(slot).corner(e)
		}
		return [...]any{e.from, e.beyond, e.marks & ofVertex, place(e.twin), place(c.first), c.right, c.left}
	}
	ours, theirs := map[int32]int32{}, map[int32]int32{}
	for slot := range want.tiles.Len() {
		for index := range int32(len(want.tile(slot).polys)) {
			a, b := got.edgesOf(ref{slot, index}), want.edgesOf(ref{slot, index})
			if len(a) != len(b) {
				t.Fatalf("polygon %d of tile %d has %d edges, and not %d", index, slot, len(a), len(b))
			}
			for i := range a {
				if is, should := describe(got, &a[i], slot), describe(want, &b[i], slot); is != should {
					t.Fatalf("polygon %d of tile %d has the edge %v, and not %v", index, slot, is, should)
				}
				if _, known := ours[a[i].vertex]; !known {
					if _, known = theirs[b[i].vertex]; !known {
						ours[a[i].vertex], theirs[b[i].vertex] = b[i].vertex, a[i].vertex
					}
				}
				if ours[a[i].vertex] != b[i].vertex || theirs[b[i].vertex] != a[i].vertex || a[i].vertex >= got.vertexCount {
					t.Fatalf("the vertex at %v shares its id with another, or has two", a[i].from)
				}
			}
		}
	}
}

// The view after any history of changes is compared with brute force on a world that is cut afresh, and with a view
// that cuts the tiles of a part of the world as it reaches them.
func TestCutViewsMatchBruteForceWhateverTheirHistory(t *testing.T) {
	t.Parallel()
	cutOff := 0
	for seed := range *worlds / 2 {
		r := rand.New(rand.NewPCG(seed, 7))
		world := randomMaze(r).world(r)
		if seed%2 > 0 {
			world = connected(r, painted(r, world), 12)
		}
		whole, ground := New(world).Filtered(evenAreas, 0), newOracle(world)
		view, shapes := whole, []*cut.Shape{}
		for round := range 3 {
			for range 1 + round*r.IntN(40) {
				gone := min(len(shapes), r.IntN(3)+len(shapes)/6)
				added := []*cut.Shape{randomShape(r, world, ground), randomShape(r, world, ground)}
				view = view.Filtered(evenAreas, AreaSet(2*r.IntN(4))).Recut(shapes[:gone], added).Filtered(evenAreas, 0)
				shapes = append(shapes[gone:], added...)
			}
			sorted := slices.SortedFunc(slices.Values(shapes), cut.Compare)
			afresh, _ := cut.World(world, sorted, cut.Remove)
			for _, placed := range afresh.Tiles {
				placed.Stitch.Links = slices.DeleteFunc(placed.Stitch.Links, func(link tile.OffMeshLink) bool { return view.barred(&link) })
			}
			o, m := newOracle(afresh), New(afresh)
			checkSameTopology(t, view, m)
			for i := 0; i < 6 && len(o.triangles) > 0; i++ {
				start, goal := o.randomPoint(r), o.randomPoint(r)
				if got, want := view.Connects(start, goal), o.reachable(start.poly)[goal.poly]; got != want {
					t.Fatalf("seed %d: %v and %v connect: %v", seed, start, goal, got)
				} else if !want && whole.component(ref{start.poly.slot, 0}) == whole.component(ref{goal.poly.slot, 0}) {
					cutOff++
				}
				if !slices.ContainsFunc(world.Tiles, func(p tile.Placed) bool { return len(p.Stitch.Links) > 0 }) {
					checkPath(t, view, o, start, goal)
					checkRaycast(t, view, o, start, goal)
				}
				checkRandomNearest(t, r, view, o)
				kind, from, to := r.IntN(7), m.Position(start), m.Position(goal)
				source := worldSource{whole: whole, allowed: math.MaxInt}
				source.part.Reset(whole.With(nil, slices.Collect(geom.KeysWithin(whole.slots, whole.low, whole.high))), &source)
				if got, want := answer(source.part.CutAsReached(sorted, nil).Filtered(evenAreas, 0), kind, from, to), answer(view, kind, from, to); got != want {
					t.Errorf("query %d from %v to %v gives\n%s on a part of the world, and\n%s on the whole", kind, from, to, got, want)
				}
			}
			if t.Failed() {
				t.Fatalf("seed %d, round %d", seed, round)
			}
		}
		if view.Recut(shapes, nil).tileTable != whole.tileTable {
			t.Fatalf("seed %d: a view with no shapes has tiles of its own", seed)
		}
	}
	if cutOff == 0 {
		t.Error("the shapes never cut anything off")
	}
}

func TestAViewOwnsOnlyTheTilesAroundItsShapes(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(1, 1))
	world := maze{tiles: 24, storeys: 1}.world(r)
	whole, ground := New(world), newOracle(world)
	view, last := whole, []*cut.Shape(nil)
	for range 1000 {
		next := []*cut.Shape{randomShape(r, world, ground)}
		view, last = view.Recut(last, next), next
		own := 0
		for range paged.Differences(&whole.tiles, &view.tiles) {
			own++
		}
		if own > 16 || view.vertexCount > whole.vertexCount+200 {
			t.Fatalf("a shape that wanders leaves %d of %d tiles copied, and %d vertex ids", own, len(world.Tiles), view.vertexCount)
		}
	}
}

func TestEveryChangeLeavesTheTopologyOfAWorldCutAfresh(t *testing.T) {
	t.Parallel()
	for seed := range *worlds / 4 {
		r := rand.New(rand.NewPCG(seed, 8))
		world := painted(r, randomMaze(r).world(r))
		view, ground, shapes := New(world), newOracle(world), []*cut.Shape{}
		for range 20 {
			gone, added := min(len(shapes), r.IntN(3)), randomShape(r, world, ground)
			view, shapes = view.Recut(shapes[:gone], []*cut.Shape{added}), append(shapes[gone:], added)
			afresh, _ := cut.World(world, slices.SortedFunc(slices.Values(shapes), cut.Compare), cut.Remove)
			checkSameTopology(t, view, New(afresh))
		}
	}
}
