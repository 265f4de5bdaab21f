package cut

import (
	"flag"
	"math"
	"math/rand/v2"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testworld"
	"navwatch/internal/tile"
)

var rounds = flag.Uint64("rounds", 300, "how many random tiles are cut")

// slivers returns a square tile of triangles on uneven ground, split again and again beside their edges.
func slivers(r *rand.Rand, side int32) tile.Placed {
	t := &tile.Tile{Islands: 1, Vertices: []geom.Point{{}, {Z: side}, {X: side, Z: side}, {X: side, Y: 3}}}
	triangles := [][3]int32{{0, 1, 2}, {0, 2, 3}}
	for range 60 {
		i := r.IntN(len(triangles))
		v, k := triangles[i], r.IntN(3)
		a, b, c := t.Vertices[v[k]], t.Vertices[v[(k+1)%3]], t.Vertices[v[(k+2)%3]]
		p := a.Vec().Lerp(b.Vec(), r.Float64()).Lerp(c.Vec(), math.Pow(r.Float64(), 6)).Round()
		if min(geom.Turn(a, b, p), geom.Turn(b, c, p), geom.Turn(c, a, p)) > 0 {
			added := int32(len(t.Vertices))
			t.Vertices, triangles[i] = append(t.Vertices, p), [3]int32{v[0], v[1], added}
			triangles = append(triangles, [3]int32{v[1], v[2], added}, [3]int32{v[2], v[0], added})
		}
	}
	owners := map[[2]int32]int32{}
	for i, v := range triangles {
		for k := range 3 {
			owners[[2]int32{v[k], v[(k+1)%3]}] = int32(i)
		}
	}
	for i, v := range triangles {
		p := tile.Polygon{Count: 3, FirstTriangle: int32(i), TriangleCount: 1}
		for k := range 3 {
			p.Corners[k], p.Neighbours[k] = v[k], tile.Wall
			if other, found := owners[[2]int32{v[(k+1)%3], v[k]}]; found {
				p.Neighbours[k] = other
			}
		}
		t.Polygons = append(t.Polygons, p)
	}
	t.DetailTriangles = triangles
	return tile.Placed{Tile: t, Stitch: &tile.Stitch{Islands: make([]tile.LocalIsland, 1)}}
}

func randomShapes(r *rand.Rand, grid geom.Grid, near func() geom.Point) (shapes []*Shape) {
	for label := range 1 + r.Int32N(8) {
		solid, at, size := tile.Prism{Bottom: -1 << 26, Top: 1 << 26}, near(), 1+r.Int32N(grid.TileUnits()/2)
		for range 1 + r.IntN(4) {
			solid.Corners = append(solid.Corners, geom.Point{X: at.X + r.Int32N(size), Z: at.Z + r.Int32N(size)*r.Int32N(2)})
		}
		shapes = append(shapes, NewShape(solid, float64(r.IntN(2)*r.IntN(60)), tile.Agent{}, grid))
		shapes[label].Label = label
	}
	return shapes
}

// depth returns how far a point is inside the shape that it is deepest in. It is negative outside all.
func depth(shapes []*Shape, at geom.XZ) float64 {
	most := math.Inf(-1)
	for _, s := range shapes {
		least := math.Inf(1)
		for i, a := range s.Outline {
			least = min(least, s.Outline[(i+1)%len(s.Outline)].XZ().Sub(a.XZ()).Left().Dot(at.Sub(a.XZ())))
		}
		if least < 0 {
			least = -distanceToOutline(at, s.Outline)
		}
		most = max(most, least)
	}
	return most
}

// checkPolygons holds a tile to the rules of [tile.Polygon], and returns twice its area.
func checkPolygons(t *testing.T, placed tile.Placed) (area int64) {
	t.Helper()
	ground := placed.Tile
	for i := range ground.Polygons {
		p := &ground.Polygons[i]
		if placed.Stitch.Islands[p.Island].Dropped {
			continue
		}
		if area += ground.DoubleArea(p); ground.DoubleArea(p) <= 0 || p.TriangleCount == 0 {
			t.Fatalf("polygon %d has no area", i)
		}
		for k := range p.Count {
			a, b, c := p.Corners[k], p.Corners[(k+1)%p.Count], p.Corners[(k+2)%p.Count]
			if geom.Turn(ground.Vertices[a], ground.Vertices[b], ground.Vertices[c]) < 0 {
				t.Fatalf("polygon %d is not convex", i)
			}
			if p.Neighbours[k] < 0 {
				continue
			}
			q, twins := &ground.Polygons[p.Neighbours[k]], 0
			for n := range q.Count {
				if q.Corners[n] == b && q.Corners[(n+1)%q.Count] == a && q.Neighbours[n] == int32(i) {
					twins++
				}
			}
			if twins != 1 {
				t.Fatalf("edge %d of polygon %d has %d twins", k, i, twins)
			}
		}
	}
	return area
}

// drift, in grid units, is how far rounding may move an outline. Each later cut may bend it again.
const drift = 3

func TestSliversAreCutWithNoCrackAndNoOverlap(t *testing.T) {
	t.Parallel()
	grid := geom.Grid{VoxelSize: 1, TileVoxels: 1}
	side := grid.TileUnits()
	for seed := range *rounds {
		r := rand.New(rand.NewPCG(seed, 0))
		stored := slivers(r, side)
		shapes := randomShapes(r, grid, func() geom.Point { return stored.Tile.Vertices[r.IntN(len(stored.Tile.Vertices))] })
		marked, removed := Mark(stored, grid, shapes), Remove(stored, grid, shapes)
		if area := checkPolygons(t, marked.Stitched([4]*Tile{})); area != 2*int64(side)*int64(side) {
			t.Fatalf("seed %d: marking leaves twice the area %d", seed, area)
		}
		placed := removed.Stitched([4]*Tile{})
		checkPolygons(t, placed)
		for _, p := range placed.Tile.Polygons {
			for k := int32(0); k < p.Count && p.Island == 0; k++ {
				a, b := placed.Tile.Vertices[p.Corners[k]], placed.Tile.Vertices[p.Corners[(k+1)%p.Count]]
				if d := depth(shapes, a.XZ().Add(b.XZ()).Scale(0.5)); d > drift || d < -drift && p.Neighbours[k] < 0 && !geom.OnBorder(a, b, side) {
					t.Fatalf("seed %d: the edge from %v to %v is %.1f deep in a shape, and has the neighbour %d", seed, a, b, d, p.Neighbours[k])
				}
			}
		}
		for range 50 {
			at := geom.Point{X: r.Int32N(side), Z: r.Int32N(side)}
			left, labelled := false, false
			for i := range placed.Tile.Polygons {
				left = left || placed.Tile.Polygons[i].Island == 0 && removed.holds(&placed.Tile.Polygons[i], at)
			}
			for i := range marked.ground.Polygons {
				labelled = labelled || len(marked.Labels(int32(i))) > 0 && marked.holds(&marked.ground.Polygons[i], at)
			}
			if d := depth(shapes, at.XZ()); math.Abs(d) > drift && (left != (d < 0) || labelled != (d > 0)) {
				t.Fatalf("seed %d: %v is %.1f deep in a shape; left %v, labelled %v", seed, at, d, left, labelled)
			}
		}
	}
}

func TestMarkedWorldsKeepTheirGroundAndTheirPortals(t *testing.T) {
	t.Parallel()
	for seed := range *rounds / 4 {
		r := rand.New(rand.NewPCG(seed, 0))
		world := testworld.Awkward[int(seed)%len(testworld.Awkward)].World(seed)
		marked, _ := World(world, randomShapes(r, world.Grid, func() geom.Point {
			placed := world.Tiles[r.IntN(len(world.Tiles))]
			return world.Grid.Global(placed.Coord, placed.Tile.Vertices[r.IntN(len(placed.Tile.Vertices))])
		}), Mark)
		if err := marked.CheckLinks(); err != nil {
			t.Fatalf("seed %d: a portal span leads nowhere", seed)
		}
		spanned := func(placed tile.Placed) (length int32) {
			for _, span := range placed.Stitch.PortalSpans {
				length += span.To - span.From
			}
			return length
		}
		for i, placed := range marked.Tiles {
			if checkPolygons(t, placed) != checkPolygons(t, world.Tiles[i]) || spanned(placed) != spanned(world.Tiles[i]) {
				t.Fatalf("seed %d: tile %v has other ground or other portals", seed, placed.Coord)
			}
		}
	}
}

func TestAShapeKeepsItsRadiusAndLittleMore(t *testing.T) {
	grid, agent := geom.Grid{VoxelSize: 0.2, TileVoxels: 64}, tile.Agent{Radius: 0.4, Height: 1.8}
	for _, corners := range [][]geom.Point{{{}}, {{}, {X: 900, Z: 70}}, {{}, {X: 900}, {Z: 30}}, {{}, {X: 900}, {X: 900, Z: 900}, {Z: 900}}} {
		shape, hull := NewShape(tile.Prism{Corners: corners, Top: 100}, 0, agent, grid), geom.HullXZ(corners)
		for _, p := range shape.Outline {
			if gap := distanceToOutline(p.XZ(), hull); gap > 2*geom.Voxel+cornerExcess+2 {
				t.Errorf("a vertex is %v from %v", gap, corners)
			}
		}
		for _, p := range corners {
			if d := depth([]*Shape{shape}, p.XZ()); d < 2*geom.Voxel {
				t.Errorf("the outline is only %v from %v", d, corners)
			}
		}
	}
}
