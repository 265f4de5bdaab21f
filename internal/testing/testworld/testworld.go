// Package testworld makes seeded navmeshes for the exports' tests, far more awkward than a builder's.
//
// Each tile is a grid of rectangles, cut at other places than its neighbours, over hills that all tiles agree on.
package testworld

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/connect/stitch"
	"navwatch/internal/tile"
)

// Recipe describes a world of 3 by 3 tiles. Lengths are in grid units.
type Recipe struct {
	Name string
	// Voxel is the voxel size, and Step the agent's, both in the level's units.
	Voxel, Step float64
	// Corner is the first tile.
	Corner geom.Coord
	// Knots is how many stretches the hills have along a tile, a power of two, and Rise how high they are.
	Knots, Rise int32
	// Cuts bounds the cuts across a tile each way. Narrows adds some a sixteenth of a voxel apart, and Slivers some as
	// close to the borders.
	Cuts             int
	Narrows, Slivers bool
	// Holes is the share of rectangles left out.
	Holes float64
	// Storeys are the heights of further floors.
	Storeys []int32
}

// Awkward has a recipe for each thing that Detour cannot take as it is.
var Awkward = []Recipe{
	{Name: "plain", Voxel: 0.2, Step: 0.4, Knots: 2, Rise: 200, Cuts: 2},
	{Name: "many neighbours", Voxel: 0.2, Step: 0.4, Knots: 1, Cuts: 14, Holes: 0.1},
	{Name: "hills", Voxel: 0.2, Step: 0.1, Knots: 8, Rise: 2000, Cuts: 4, Holes: 0.1},
	{Name: "no step", Voxel: 0.2, Knots: 4, Rise: 1000, Cuts: 5, Holes: 0.1},
	{Name: "much detail", Voxel: 0.2, Step: 0.4, Knots: 32, Rise: 300, Cuts: 1},
	{Name: "close storeys", Voxel: 0.2, Step: 1.5, Knots: 4, Rise: 1500, Cuts: 4, Holes: 0.1, Storeys: []int32{2400, 4800}},
	{Name: "tall", Voxel: 0.2, Step: 0.4, Knots: 2, Rise: 200, Cuts: 3, Storeys: []int32{18_000_000}},
	{Name: "slivers", Voxel: 0.2, Step: 0.4, Knots: 2, Rise: 500, Cuts: 5, Slivers: true},
	{Name: "narrows", Voxel: 0.2, Step: 0.4, Knots: 2, Rise: 500, Cuts: 6, Narrows: true, Holes: 0.4},
	{Name: "centimetres", Voxel: 20, Step: 40, Knots: 8, Rise: 2000, Cuts: 8, Narrows: true, Slivers: true, Holes: 0.3},
	{Name: "far", Voxel: 0.2, Step: 0.4, Corner: geom.Coord{I: 7800, J: -7800}, Knots: 4, Rise: 1500, Cuts: 8, Holes: 0.1},
}

// Named returns one of the awkward recipes.
func Named(name string) Recipe {
	return Awkward[slices.IndexFunc(Awkward, func(r Recipe) bool { return r.Name == name })]
}

const (
	tileVoxels = 64
	side       = tileVoxels * geom.Voxel
)

// World makes and stitches the world of a seed.
func (r Recipe) World(seed uint64) *tile.World {
	random := rand.New(rand.NewPCG(seed, 0))
	tiles := map[geom.Coord]*tile.Tile{}
	for n := range int32(9) {
		coord := geom.Coord{I: r.Corner.I + n%3 - 1, J: r.Corner.J + n/3 - 1}
		b := builder{Recipe: r, coord: coord, numbers: map[geom.Point]int32{}}
		for _, base := range append([]int32{0}, r.Storeys...) {
			b.addFloor(random, base)
		}
		b.connect()
		tiles[coord] = &b.Tile
	}
	world := stitch.World(geom.Grid{VoxelSize: r.Voxel, TileVoxels: tileVoxels}, 0, tiles, stitch.Rules{})
	world.Agent = tile.Agent{Name: "tester", Height: 9 * r.Voxel, Radius: 2 * r.Voxel, MaxStep: r.Step, MaxSlope: 45}
	return world
}

type builder struct {
	Recipe
	tile.Tile
	coord   geom.Coord
	numbers map[geom.Point]int32
}

// height interpolates random heights at the knots.
func (b *builder) height(x, z int32) int32 {
	spacing, sum := side/b.Knots, 0.0
	for n := range int32(4) {
		i, j := x/spacing+n%2, z/spacing+n/2
		weight := (1 - math.Abs(float64(x)/float64(spacing)-float64(i))) * (1 - math.Abs(float64(z)/float64(spacing)-float64(j)))
		knot := rand.New(rand.NewPCG(uint64(b.coord.I*b.Knots+i), uint64(b.coord.J*b.Knots+j))).Int32N(b.Rise + 1)
		sum += weight * float64(knot)
	}
	return int32(sum + 0.5)
}

func (b *builder) vertex(x, base, z int32) int32 {
	p := geom.Point{X: x, Y: base + b.height(x, z), Z: z}
	if _, known := b.numbers[p]; !known {
		b.numbers[p] = int32(len(b.Vertices))
		b.Vertices = append(b.Vertices, p)
	}
	return b.numbers[p]
}

func (b *builder) cuts(random *rand.Rand) []int32 {
	cuts := []int32{0, side}
	for range random.IntN(b.Cuts + 1) {
		cut := geom.Voxel * (1 + random.Int32N(tileVoxels-1))
		cuts = append(cuts, cut)
		if b.Narrows {
			cuts = append(cuts, cut+16*random.Int32N(2), cut-16*random.Int32N(2))
		}
	}
	if b.Slivers {
		cuts = append(cuts, 16*random.Int32N(4), 16*random.Int32N(4), side-16*random.Int32N(4))
	}
	slices.Sort(cuts)
	return slices.Compact(cuts)
}

// lines returns two cuts and the knots between them.
func (b *builder) lines(from, to int32) []int32 {
	lines := []int32{from}
	for spacing, knot := side/b.Knots, int32(0); knot < to; knot += spacing {
		if knot > from {
			lines = append(lines, knot)
		}
	}
	return append(lines, to)
}

func (b *builder) addFloor(random *rand.Rand, base int32) {
	xs, zs := b.cuts(random), b.cuts(random)
	for i := range len(xs) - 1 {
		for j := range len(zs) - 1 {
			if random.Float64() >= b.Holes {
				b.addRectangle(b.lines(xs[i], xs[i+1]), base, b.lines(zs[j], zs[j+1]))
			}
		}
	}
}

func (b *builder) addRectangle(xs []int32, base int32, zs []int32) {
	at := func(i, j int) int32 { return b.vertex(xs[i], base, zs[j]) }
	n, m := len(xs)-1, len(zs)-1
	polygon := tile.Polygon{
		Count: 4, Corners: [tile.MaxCorners]int32{at(0, 0), at(0, m), at(n, m), at(n, 0)}, Island: -1,
		Neighbours:    [tile.MaxCorners]int32{tile.Wall, tile.Wall, tile.Wall, tile.Wall},
		FirstTriangle: int32(len(b.DetailTriangles)), TriangleCount: int32(2 * n * m),
	}
	var profiles [4][]int32
	for i := range n + 1 {
		profiles[1], profiles[3] = append(profiles[1], at(i, m)), append(profiles[3], at(i, 0))
		for j := 0; j < m && i < n; j++ {
			b.DetailTriangles = append(b.DetailTriangles, [3]int32{at(i, j), at(i, j+1), at(i+1, j+1)}, [3]int32{at(i, j), at(i+1, j+1), at(i+1, j)})
		}
	}
	for j := range m + 1 {
		profiles[0], profiles[2] = append(profiles[0], at(0, j)), append(profiles[2], at(n, j))
	}
	for k, onBorder := range [4]bool{xs[0] == 0, zs[m] == side, xs[n] == side, zs[0] == 0} {
		if onBorder {
			polygon.Neighbours[k] = tile.Border
			facing := [4]geom.Side{geom.MinusX, geom.PlusZ, geom.PlusX, geom.MinusZ}[k]
			b.Portals = append(b.Portals, tile.Portal{Side: facing, Polygon: int32(len(b.Polygons)), Edge: int32(k), Profile: profiles[k]})
		}
	}
	b.Polygons = append(b.Polygons, polygon)
}

// connect finds the neighbours and the islands, and orders the portals.
func (b *builder) connect() {
	owners := map[[2]int32]int32{}
	for i, p := range b.Polygons {
		for k := range 4 {
			owners[[2]int32{p.Corners[k], p.Corners[(k+1)%4]}] = int32(i)
		}
	}
	var flood func(i int32)
	flood = func(i int32) {
		p := &b.Polygons[i]
		p.Island = b.Islands
		for k := range 4 {
			if other, found := owners[[2]int32{p.Corners[(k+1)%4], p.Corners[k]}]; found {
				p.Neighbours[k] = other
				if b.Polygons[other].Island < 0 {
					flood(other)
				}
			}
		}
	}
	for i := range b.Polygons {
		if b.Polygons[i].Island < 0 {
			flood(int32(i))
			b.Islands++
		}
	}
	slices.SortFunc(b.Portals, func(p, q tile.Portal) int {
		u, v := b.Vertices[p.Profile[0]], b.Vertices[q.Profile[0]]
		return cmp.Or(cmp.Compare(p.Side, q.Side), cmp.Compare(p.Side.Along(u), q.Side.Along(v)), cmp.Compare(u.Y, v.Y))
	})
}
