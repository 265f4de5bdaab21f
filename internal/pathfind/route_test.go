package pathfind

import (
	"math"
	"math/rand/v2"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/connect/stitch"
	"navwatch/internal/tile"
)

// The plain is a square of tiles, each one polygon 12.8 across.
const plainTiles, plainTile = 160, 12.8

var plainGrid = geom.Grid{VoxelSize: 0.2, TileVoxels: 64}

// plain has a road of area 1 along row 100, and a ring of area 2 around the tile 40,40.
func plain() *tile.World {
	tiles, side := map[geom.Coord]*tile.Tile{}, plainGrid.TileUnits()
	for k := range int32(plainTiles * plainTiles) {
		coord := geom.Coord{I: k % plainTiles, J: k / plainTiles}
		t := &tile.Tile{
			Vertices: []geom.Point{{}, {Z: side}, {X: side, Z: side}, {X: side}}, DetailTriangles: [][3]int32{{0, 1, 2}, {0, 2, 3}}, Islands: 1,
			Polygons: []tile.Polygon{{Count: 4, TriangleCount: 2}},
			Portals: []tile.Portal{
				{Side: geom.PlusX, Edge: 2, Profile: []int32{3, 2}}, {Side: geom.PlusZ, Edge: 1, Profile: []int32{1, 2}},
				{Side: geom.MinusX, Edge: 0, Profile: []int32{0, 1}}, {Side: geom.MinusZ, Edge: 3, Profile: []int32{0, 3}},
			},
		}
		p := &t.Polygons[0]
		for i := range int32(4) {
			p.Corners[i], p.Neighbours[i] = i, tile.Border
		}
		if coord.J == 100 {
			p.Area = 1
		} else if max(geom.Abs(coord.I-40), geom.Abs(coord.J-40)) == 1 {
			p.Area = 2
		}
		tiles[coord] = t
	}
	world := stitch.World(plainGrid, 0.2, tiles, stitch.Rules{})
	world.Agent, world.Areas = tile.Agent{Height: 1.8, MaxStep: 0.4}, []tile.Area{tile.Ground, {Name: "road", Cost: 0.5}, {Name: "door", Cost: 1000}}
	return world
}

// onPlain takes a place in tiles.
func onPlain(m *Mesh, i, j float64) PolyPoint {
	s, _ := m.Nearest(geom.Vec{i * plainTile, 0, j * plainTile}, geom.Vec{1, 1, 1})
	return s
}

// plainPaths have their cheapest costs in tiles. A way meets a road of half the cost at 60 degrees.
var plainPaths = []struct {
	name     string
	from, to [2]float64
	cost     float64
}{
	{"along a road", [2]float64{10, 70}, [2]float64{150, 80}, 140*0.5 + (30+20)*math.Sqrt(3)/2},
	{"far from a road", [2]float64{10, 5}, [2]float64{150, 15}, math.Hypot(140, 10)},
	{"into a door", [2]float64{38.5, 40.5}, [2]float64{39.2, 40.5}, 0.5 + 200},
	{"through a door", [2]float64{38.5, 40.5}, [2]float64{40.5, 40.5}, 1 + 1000},
	{"out through a door", [2]float64{40.5, 40.5}, [2]float64{38.5, 40.5}, 1 + 1000},
	{"from afar through a door", [2]float64{150.5, 40.5}, [2]float64{40.5, 40.5}, 109 + 1000},
}

func TestNeitherACheapRoadNorACostlyDoorFloodsTheWorld(t *testing.T) {
	t.Parallel()
	world := plain()
	m := New(world)
	for _, c := range plainPaths {
		path, s := findInSlices(m, onPlain(m, c.from[0], c.from[1]), []PolyPoint{onPlain(m, c.to[0], c.to[1])}, Limits{}, math.MaxInt)
		if !path.Complete || math.Abs(path.Cost/(c.cost*plainTile)-1) > 0.005 || s.Work() > plainTiles*plainTiles/5 {
			t.Errorf("%s: %+v took %d steps, and should cost %v", c.name, path, s.Work(), c.cost*plainTile)
		}
	}

	// The search from the goal must learn of a link into the ring, however far away that starts.
	m = New(restitched(world, []tile.OffMeshLink{{From: endAt(m, onPlain(m, 140.5, 40.5)), To: endAt(m, onPlain(m, 40.6, 40.5))}}))
	if path := m.Path(onPlain(m, 38.5, 40.5), onPlain(m, 40.5, 40.5), false); len(path.Links) != 1 || path.Cost > 155*plainTile {
		t.Errorf("the path is %+v, want one by the link", path)
	}
}

func TestAskingAgainWithALowLimitOnWorkLeadsToAFarGoal(t *testing.T) {
	t.Parallel()
	m := New(plain())
	at, goal := onPlain(m, 10, 70), onPlain(m, 150, 80)
	for range 100 {
		path, _ := findInSlices(m, at, []PolyPoint{goal}, Limits{Work: 100}, math.MaxInt)
		if path.Complete {
			return
		}
		at, _ = m.Nearest(path.Points[len(path.Points)-1], geom.Vec{1, 1, 1})
	}
	t.Errorf("the paths got no further than %v", m.Position(at))
}

func BenchmarkPathOnAPlain(b *testing.B) {
	m := New(plain())
	for _, c := range plainPaths {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				m.Path(onPlain(m, c.from[0], c.from[1]), onPlain(m, c.to[0], c.to[1]), false)
			}
		})
	}
}

func BenchmarkPathToSeveralGoals(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 0))
	world := maze{tiles: 20, storeys: 1, blocked: 0.1, jitter: 100}.world(r)
	m, o, s := New(world), newOracle(world), new(PathSearch)
	goals := o.randomPoints(r, 100)
	b.ReportAllocs()
	for b.Loop() {
		s.Begin(m, o.randomPoint(r), goals, Limits{})
		s.Step(math.MaxInt)
	}
}
