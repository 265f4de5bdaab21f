package stitch

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

const (
	side         = 4 * geom.Voxel
	storeyHeight = 1000
)

// On this grid a unit has length 1.
var grid = geom.Grid{VoxelSize: geom.Voxel, TileVoxels: side / geom.Voxel}

// slab is a rectangle of ground, and a local island of its own.
type slab struct{ x0, z0, x1, z1, storey int32 }

// tileOf lays slabs on planes that slope across the world, so that heights along a border are rounded.
func tileOf(coord geom.Coord, slabs ...slab) *tile.Tile {
	t := &tile.Tile{Islands: int32(len(slabs))}
	for i, s := range slabs {
		n, v := int32(i), int32(4*i)
		for _, p := range []geom.Point{{X: s.x0, Z: s.z0}, {X: s.x0, Z: s.z1}, {X: s.x1, Z: s.z1}, {X: s.x1, Z: s.z0}} {
			global := grid.Global(coord, p)
			p.Y = s.storey*storeyHeight + (3*global.X+5*global.Z)>>3
			t.Vertices = append(t.Vertices, p)
		}
		polygon := tile.Polygon{Count: 4, Corners: [6]int32{v, v + 1, v + 2, v + 3}, Island: n, FirstTriangle: 2 * n, TriangleCount: 2}
		portals := [4]tile.Portal{
			{Side: geom.MinusX, Profile: []int32{v, v + 1}}, {Side: geom.PlusZ, Profile: []int32{v + 1, v + 2}},
			{Side: geom.PlusX, Profile: []int32{v + 3, v + 2}}, {Side: geom.MinusZ, Profile: []int32{v, v + 3}},
		}
		for edge, onBorder := range [4]bool{s.x0 == 0, s.z1 == side, s.x1 == side, s.z0 == 0} {
			polygon.Neighbours[edge] = tile.Wall
			if onBorder {
				polygon.Neighbours[edge] = tile.Border
				portals[edge].Polygon, portals[edge].Edge = n, int32(edge)
				t.Portals = append(t.Portals, portals[edge])
			}
		}
		t.Polygons = append(t.Polygons, polygon)
		t.DetailTriangles = append(t.DetailTriangles, [3]int32{v, v + 1, v + 2}, [3]int32{v, v + 2, v + 3})
	}
	slices.SortFunc(t.Portals, func(a, b tile.Portal) int {
		p, q := t.Vertices[a.Profile[0]], t.Vertices[b.Profile[0]]
		return cmp.Or(cmp.Compare(a.Side, b.Side), cmp.Compare(a.Side.Along(p), b.Side.Along(q)), cmp.Compare(p.Y, q.Y))
	})
	return t
}

// randomSlabs cuts each storey in four, and keeps some of the quarters.
func randomSlabs(rng *rand.Rand, storeys int32) (slabs []slab) {
	for storey := range storeys {
		x, z := 101*(1+rng.Int32N(9)), 101*(1+rng.Int32N(9))
		for _, s := range []slab{{0, 0, x, z, storey}, {x, 0, side, z, storey}, {0, z, x, side, storey}, {x, z, side, side, storey}} {
			if rng.IntN(3) > 0 {
				slabs = append(slabs, s)
			}
		}
	}
	return slabs
}

func TestLinksAndWelds(t *testing.T) {
	west, east := geom.Coord{}, geom.Coord{I: 1}
	world := World(grid, 0, map[geom.Coord]*tile.Tile{
		west: tileOf(west, slab{8, 8, side, 800, 0}),
		east: tileOf(east, slab{0, 8, 80, 400, 0}, slab{0, 400, 80, 1000, 0}, slab{0, 8, 80, 800, 1}),
	}, Rules{})

	ground := tile.LocalIsland{Component: tile.Component{Tile: east}} // whose hash is the lesser
	want := []*tile.Stitch{{
		Islands:     []tile.LocalIsland{ground},
		PortalSpans: []tile.PortalSpan{{Polygon: 0, From: 8, To: 400}, {Polygon: 1, From: 400, To: 800}},
		Welds:       []tile.Weld{{At: geom.Point{X: side, Y: 634, Z: 400}}},
	}, {
		Islands:     []tile.LocalIsland{ground, ground, {Component: tile.Component{Tile: east, Island: 2}}},
		PortalSpans: []tile.PortalSpan{{Portal: 0, Edge: 2, From: 8, To: 400}, {Portal: 2, Edge: 2, From: 400, To: 800}},
		Welds:       []tile.Weld{{Portal: 2, At: geom.Point{Y: 884, Z: 800}}},
	}}
	for i, placed := range world.Tiles {
		if !reflect.DeepEqual(placed.Stitch, want[i]) {
			t.Errorf("tile %v: got %+v, want %+v", placed.Coord, placed.Stitch, want[i])
		}
	}
}

func TestGroundThatOnlyStartsTogetherIsNotLinked(t *testing.T) {
	west, east := geom.Coord{}, geom.Coord{I: 1}
	ramp := tileOf(east, slab{0, 8, 80, 800, 0})
	ramp.Vertices[1].Y += 50
	for _, placed := range World(grid, 0, map[geom.Coord]*tile.Tile{west: tileOf(west, slab{8, 8, side, 800, 0}), east: ramp}, Rules{}).Tiles {
		if len(placed.Stitch.PortalSpans) > 0 {
			t.Errorf("tile %v has links %v", placed.Coord, placed.Stitch.PortalSpans)
		}
	}
}

func TestIslandsAreMeasuredAcrossTiles(t *testing.T) {
	west, east := geom.Coord{}, geom.Coord{I: 1}
	s := New(grid, 200)
	for _, step := range []struct {
		coord   geom.Coord
		tile    *tile.Tile
		changed int
		dropped bool
	}{
		{west, tileOf(west, slab{side - 10, 10, side, 20, 0}), 1, true},
		{east, tileOf(east, slab{0, 10, 10, 20, 0}), 2, false}, // exactly the least area
		{east, tileOf(east, slab{0, 10, 30, 20, 0}), 1, false},
		{east, tileOf(east, slab{0, 10, 9, 20, 0}), 2, true},
		{east, tileOf(east, slab{0, 10, 11, 20, 0}), 2, false},
		{east, nil, 1, true},
	} {
		changed := s.Update(map[geom.Coord]*tile.Tile{step.coord: step.tile})
		if len(changed) != step.changed {
			t.Fatalf("%+v: %d records changed", step, len(changed))
		}
		for _, placed := range changed {
			if placed.Stitch.Islands[0].Dropped != step.dropped {
				t.Fatalf("%+v: tile %v is wrong", step, placed.Coord)
			}
		}
	}
}

// The nth tile renames the rest once in n times, so 400 of them do so about ln 400 = 6 times.
func TestAGrowingWorldIsSeldomRenamedWhicheverWayItGrows(t *testing.T) {
	for _, way := range []geom.Coord{{I: -1, J: -1}, {I: -1, J: 1}, {I: 1, J: -1}, {I: 1, J: 1}} {
		s, renamed := New(grid, 0), 0
		for n := range int32(400) {
			coord := geom.Coord{I: n % 20 * way.I, J: n / 20 * way.J}
			const withNeighbours = 3
			if len(s.Update(map[geom.Coord]*tile.Tile{coord: tileOf(coord, slab{0, 0, side, side, 0})})) > withNeighbours {
				renamed++
			}
		}
		if renamed > 12 {
			t.Errorf("growing towards %v changed distant records %d times", way, renamed)
		}
	}
}

func TestSweepFindsWhatComparingAllPairsFinds(t *testing.T) {
	west, east := geom.Coord{I: -1, J: -2}, geom.Coord{J: -2}
	for seed := range uint64(50) {
		rng := rand.New(rand.NewPCG(seed, 0))
		near, far := randomSlabs(rng, 30), randomSlabs(rng, 30)
		want := map[[4]int32]bool{}
		for i, a := range near {
			for j, b := range far {
				if from, to := max(a.z0, b.z0), min(a.z1, b.z1); a.x1 == side && b.x0 == 0 && a.storey == b.storey && from < to {
					want[[4]int32{int32(i), int32(j), from, to}] = true
				}
			}
		}
		world := World(grid, 0, map[geom.Coord]*tile.Tile{west: tileOf(west, near...), east: tileOf(east, far...)}, Rules{})
		for half, placed := range world.Tiles {
			got := map[[4]int32]bool{}
			for _, link := range placed.Stitch.PortalSpans {
				key := [4]int32{2: link.From, 3: link.To}
				key[half], key[1-half] = placed.Tile.Portals[link.Portal].Polygon, link.Polygon
				got[key] = true
			}
			if len(placed.Stitch.PortalSpans) != len(want) || !maps.Equal(got, want) {
				t.Fatalf("seed %d, tile %v: got %v, want %v", seed, placed.Coord, got, want)
			}
		}
	}
}

func TestRecordsDoNotDependOnHistory(t *testing.T) {
	const leastArea = side * side / 3
	for seed := range uint64(30) {
		rng := rand.New(rand.NewPCG(seed, 0))
		s := New(grid, leastArea)
		tiles, published := map[geom.Coord]*tile.Tile{}, map[geom.Coord]tile.Placed{}
		for step := range 80 {
			changes := randomChanges(rng)
			maps.Copy(tiles, changes)
			maps.DeleteFunc(published, func(c geom.Coord, _ tile.Placed) bool { _, ok := changes[c]; return ok })
			for _, placed := range s.Update(changes) {
				if reflect.DeepEqual(published[placed.Coord], placed) {
					t.Fatalf("seed %d, step %d: tile %v was returned unchanged", seed, step, placed.Coord)
				}
				published[placed.Coord] = placed
			}
			want := map[geom.Coord]tile.Placed{}
			for _, placed := range World(grid, leastArea, tiles, Rules{}).Tiles {
				want[placed.Coord] = placed
			}
			if !reflect.DeepEqual(published, want) {
				t.Fatalf("seed %d, step %d: the updates differ from a clean stitch", seed, step)
			}
		}
	}
}

func randomChanges(rng *rand.Rand) map[geom.Coord]*tile.Tile {
	changes := map[geom.Coord]*tile.Tile{}
	for range 1 + rng.IntN(2) {
		coord := geom.Coord{I: rng.Int32N(3) - 1, J: rng.Int32N(3) - 1}
		switch rng.IntN(6) {
		case 0:
			changes[coord] = nil
		case 1, 2:
			changes[coord] = tileOf(coord, randomSlabs(rng, 2)...)
		default: // another area, often with the same links
			changes[coord] = tileOf(coord, slab{0, 1, side, 2 + rng.Int32N(side/3), 0})
		}
	}
	return changes
}

func BenchmarkStitch(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 0))
	tiles := map[geom.Coord]*tile.Tile{}
	for i := range int32(1600) {
		coord := geom.Coord{I: i % 40, J: i / 40}
		tiles[coord] = tileOf(coord, randomSlabs(rng, 2)...)
	}
	b.Run("world", func(b *testing.B) {
		for b.Loop() {
			World(grid, 1, tiles, Rules{})
		}
	})
	b.Run("edit", func(b *testing.B) {
		s, coord := New(grid, 1), geom.Coord{I: 20, J: 20}
		s.Update(tiles)
		for b.Loop() {
			s.Update(map[geom.Coord]*tile.Tile{coord: tiles[coord]})
		}
	})
	b.Run("2000 storeys", func(b *testing.B) {
		tower := map[geom.Coord]*tile.Tile{}
		for _, coord := range []geom.Coord{{}, {I: 1}} {
			tower[coord] = tileOf(coord, randomSlabs(rng, 2000)...)
		}
		for b.Loop() {
			World(grid, 1, tower, Rules{})
		}
	})
}
