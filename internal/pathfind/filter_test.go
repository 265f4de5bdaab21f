package pathfind

import (
	"math"
	"math/rand/v2"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/connect/stitch"
	"navwatch/internal/tile"
)

var evenAreas = []tile.Area{tile.Ground, {Name: "road", Cost: 1}, {Name: "mud", Cost: 1}, {Name: "water", Cost: 1}}

func unevenAreas(r *rand.Rand) []tile.Area {
	areas := make([]tile.Area, len(evenAreas))
	for i := range areas {
		areas[i] = tile.Area{Name: evenAreas[i].Name, Cost: []float64{0.5, 1, 1, 1.5, 3, 10}[r.IntN(6)]}
	}
	return areas
}

// painted gives some of a world's polygons other areas.
func painted(r *rand.Rand, world *tile.World) *tile.World {
	share := 0.1 + 0.4*r.Float64()
	for _, placed := range world.Tiles {
		for i := range placed.Tile.Polygons {
			if r.Float64() < share {
				placed.Tile.Polygons[i].Area = tile.AreaID(1 + r.IntN(len(evenAreas)-1))
			}
		}
	}
	world.Areas = evenAreas
	return world
}

// connected returns a world with fewer than most random links, of any length.
func connected(r *rand.Rand, world *tile.World, most int) *tile.World {
	m, o := New(world), newOracle(world)
	var links []tile.OffMeshLink
	for range min(r.IntN(most), len(o.triangles)) {
		from, to := endAt(m, o.randomPoint(r)), endAt(m, o.randomPoint(r))
		if n := len(links); n > 0 && r.IntN(4) == 0 {
			from = links[n-1].To
		}
		links = append(links, tile.OffMeshLink{Kind: tile.LinkKind(r.IntN(3)), TwoWay: r.IntN(3) == 0, From: from, To: to})
	}
	return restitched(world, links)
}

func endAt(m *Mesh, s PolyPoint) tile.LinkEnd {
	at, poly := m.gridPointNear(s)
	p, height := m.tile(poly.slot), m.pointOn(poly, at.float()).at[1]
	return tile.LinkEnd{Tile: p.Coord, Polygon: poly.index, At: geom.Point{X: at.x - p.origin.x, Y: int32(math.Round(height)), Z: at.z - p.origin.z}}
}

func restitched(world *tile.World, links []tile.OffMeshLink) *tile.World {
	tiles := map[geom.Coord]*tile.Tile{}
	for _, placed := range world.Tiles {
		tiles[placed.Coord] = placed.Tile
	}
	next := *world
	next.Tiles = stitch.World(world.Grid, 0.2, tiles, stitch.Rules{Links: links}).Tiles
	return &next
}

// eachFilteredMaze runs a check on mazes with areas and links, of which most avoid some areas.
func eachFilteredMaze(t *testing.T, check func(r *rand.Rand, m *Mesh, o *oracle)) {
	t.Parallel()
	for seed := range *worlds {
		r := rand.New(rand.NewPCG(seed, 1))
		z := randomMaze(r)
		world, avoided := connected(r, painted(r, z.world(r)), 12), AreaSet(2*r.IntN(8))
		if o := newOracleAvoiding(world, avoided); len(o.triangles) > 0 {
			check(r, New(world).Filtered(world.Areas, avoided), o)
		}
		if t.Failed() {
			t.Fatalf("seed %d: %+v, avoiding %b", seed, z, avoided)
		}
	}
}

func TestPathsWithLinksAndAvoidedAreasMatchTheVisibilityGraph(t *testing.T) {
	hops, partial := 0, 0
	eachFilteredMaze(t, func(r *rand.Rand, m *Mesh, o *oracle) {
		for range 8 {
			path := checkPath(t, m, o, o.randomPoint(r), o.randomPoint(r))
			hops += len(path.Links)
			if !path.Complete {
				partial++
			}
			checkFollowsGround(t, m, o.randomPoint(r), o.randomPoint(r))
		}
	})
	if hops < int(*worlds) || partial < int(*worlds) {
		t.Errorf("only %d links were taken, and %d paths were partial", hops, partial)
	}
}

func TestAvoidedGroundIsAbsent(t *testing.T) {
	eachFilteredMaze(t, func(r *rand.Rand, m *Mesh, o *oracle) {
		for range 15 {
			start, to := o.randomPoint(r), m.Position(o.randomPoint(r))
			checkRandomNearest(t, r, m, o)
			checkRaycast(t, m, o, start, o.randomPoint(r))
			wall, _ := m.NearestWall(start, math.Inf(1))
			near, _ := m.RandomNear(m.Position(start), 2, r)
			inTile, _ := m.RandomIn(m.tile(start.poly.slot).Coord, r)
			for i, s := range append([]PolyPoint{wall.At, near, inTile, m.Move(start, to)}, m.Ground(to)...) {
				checkOnMesh(t, m, s)
				if !m.open(s.poly) {
					t.Errorf("answer %d, %v, is on avoided ground", i, s)
				}
			}
		}
	})
}

// The grid of costs_test.go is flat, so storeys, slivers and avoided areas are tried here, against bounds.
func TestPathsAmongUnequalCostsStayOnTheGroundAndBeatTheShortest(t *testing.T) {
	eachFilteredMaze(t, func(r *rand.Rand, even *Mesh, o *oracle) {
		m := even.Filtered(unevenAreas(r), even.closed)
		for range 8 {
			start, goal := o.randomPoint(r), o.randomPoint(r)
			path, shortest := m.Path(start, goal, true), even.Path(start, goal, true)
			checkEnds(t, m, o, path, start, goal)
			checkFollowsGround(t, m, start, goal)
			rounding := 10 * m.most * m.grid.Unit()
			low, high := o.price(m, path)
			if _, most := o.price(m, shortest); path.Cost < max(low, m.least*shortest.Cost)-rounding || path.Cost > min(high, most)+rounding {
				t.Errorf("%+v costs %v to %v, and the shortest path at most %v", path, low, high, most)
			}
		}
	})
}
