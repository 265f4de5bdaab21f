package bake

import (
	"math"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/tile"
)

// agent is a test's settings in metres and degrees.
type agent struct{ voxel, height, radius, step, gap, slope, simplify float64 }

var human = agent{voxel: 0.2, height: 1.8, radius: 0.4, step: 0.4, gap: 0.1, slope: 45, simplify: 0.2}

const tileVoxels = 64

// useBSP chooses the method of the inputs that tests make.
var useBSP bool

func bothMethods(t *testing.T, test func(*testing.T)) {
	t.Run("voxels", test)
	t.Run("bsp", func(t *testing.T) {
		chooseBSP(t)
		test(t)
	})
}

func chooseBSP(t testing.TB) {
	useBSP, human.simplify = true, human.voxel/20
	t.Cleanup(func() { useBSP, human.simplify = false, human.voxel })
}

// promised returns the figure that holds for the method under test.
func promised[T any](byVoxels, byPolygons T) T {
	if useBSP {
		return byPolygons
	}
	return byVoxels
}

func abs[T int32 | int64](v T) T { return max(v, -v) }

func (a agent) grid() geom.Grid { return geom.Grid{VoxelSize: a.voxel, TileVoxels: tileVoxels} }

func (a agent) settings() tile.Settings {
	g := a.grid()
	return tile.Settings{
		Method: methodUnderTest(), TileVoxels: tileVoxels, Height: g.Units(a.height), Radius: g.Units(a.radius), Step: g.Units(a.step), Gap: g.Units(a.gap),
		Rise: g.Units(a.voxel * math.Tan(a.slope*math.Pi/180)), HeightTolerance: geom.Voxel / 2, Simplify: g.Units(a.simplify),
	}
}

// input gives a tile the whole scene. Objects other than "ground" are taken to be closed.
func (a agent) input(scene testscene.Scene, c geom.Coord) *tile.Input {
	g := a.grid()
	input := &tile.Input{Settings: a.settings(), Bounds: geom.Everywhere}
	for i, object := range scene {
		for _, corners := range object.Triangles {
			var t tile.Triangle
			for k, v := range corners {
				t.V[k] = geom.Point{X: g.Units(v[0]) - c.I*g.TileUnits(), Y: g.Units(v[1]), Z: g.Units(v[2]) - c.J*g.TileUnits()}
			}
			if n := corners[1].Sub(corners[0]).Cross(corners[2].Sub(corners[0])); n[1] > 0 && n[1] >= n.Length()*math.Cos(a.slope*math.Pi/180)-1e-9 {
				t.Flags |= tile.Walkable
			}
			if i > 0 {
				t.Flags |= tile.Closed
			}
			input.Triangles = append(input.Triangles, t)
		}
	}
	return input
}

var shared Builder

// build builds a tile and checks it against the promises of the tile format.
func build(t testing.TB, input *tile.Input) *tile.Tile {
	t.Helper()
	built, err := shared.Build(input)
	if err != nil {
		t.Fatal(err)
	}
	checkTile(t, built, input.Settings.TileVoxels*geom.Voxel)
	return built
}

func checkTile(t testing.TB, built *tile.Tile, size int32) {
	t.Helper()
	distinct := map[geom.Point]bool{}
	for _, v := range built.Vertices {
		if distinct[v] || min(v.X, v.Z) < 0 || max(v.X, v.Z) > size {
			t.Fatalf("vertex %v is repeated or outside the tile", v)
		}
		distinct[v] = true
	}
	used := map[[2]int32]bool{}
	for _, triangle := range built.DetailTriangles {
		if geom.Turn(built.Vertices[triangle[0]], built.Vertices[triangle[1]], built.Vertices[triangle[2]]) <= 0 {
			t.Fatalf("triangle %v has no area", triangle)
		}
		for k := range 3 {
			edge := [2]int32{triangle[k], triangle[(k+1)%3]}
			if used[edge] {
				t.Fatalf("two triangles have the edge %v", edge)
			}
			used[edge] = true
		}
	}
	borders := 0
	for i := range built.Polygons {
		borders += checkPolygon(t, built, int32(i), size)
	}
	if borders != len(built.Portals) {
		t.Fatalf("%d border edges have %d portals", borders, len(built.Portals))
	}
}

func checkPolygon(t testing.TB, built *tile.Tile, index, size int32) (borders int) {
	t.Helper()
	p := built.Polygons[index]
	corner := func(k int32) geom.Point { return built.Vertices[p.Corners[k%p.Count]] }
	var area, perimeter int64
	for k := range p.Count {
		a, b := corner(k), corner(k+1)
		area, perimeter = area+geom.Turn(corner(0), a, b), perimeter+int64(abs(a.X-b.X)+abs(a.Z-b.Z))
		if geom.Turn(a, b, corner(k+2)) < 0 {
			t.Fatalf("polygon %d is not convex at %v", index, b)
		}
		onBorder := a.X == b.X && a.X%size == 0 || a.Z == b.Z && a.Z%size == 0
		if onBorder != (p.Neighbours[k] == tile.Border) {
			t.Fatalf("the edge from %v to %v has the neighbor %d", a, b, p.Neighbours[k])
		}
		if onBorder {
			borders++
		}
		if p.Neighbours[k] >= 0 {
			other, found := built.Polygons[p.Neighbours[k]], false
			for j := range other.Count {
				found = found || other.Neighbours[j] == index && other.Corners[j] == p.Corners[(k+1)%p.Count] && other.Corners[(j+1)%other.Count] == p.Corners[k]
			}
			if !found {
				t.Fatalf("the edge from %v to %v has no twin", a, b)
			}
		}
	}
	if area <= 0 {
		t.Fatalf("polygon %d has no area", index)
	}
	for _, triangle := range built.DetailTriangles[p.FirstTriangle:][:p.TriangleCount] {
		area -= geom.Turn(built.Vertices[triangle[0]], built.Vertices[triangle[1]], built.Vertices[triangle[2]])
	}
	if abs(area) > 2*perimeter {
		t.Fatalf("the triangles of polygon %d miss its area by %d", index, area)
	}
	return borders
}

// eachFloor calls visit with the island and the height of each triangle of the tile at the origin over a point.
func (a agent) eachFloor(built *tile.Tile, x, z float64, visit func(island int32, height float64)) {
	g := a.grid()
	at := geom.Point{X: g.Units(x), Z: g.Units(z)}
	for _, p := range built.Polygons {
		for _, triangle := range built.DetailTriangles[p.FirstTriangle:][:p.TriangleCount] {
			u, v, w := built.Vertices[triangle[0]], built.Vertices[triangle[1]], built.Vertices[triangle[2]]
			if wu, wv, ww := geom.Turn(v, w, at), geom.Turn(w, u, at), geom.Turn(u, v, at); min(wu, wv, ww) >= 0 {
				visit(p.Island, float64(wu*int64(u.Y)+wv*int64(v.Y)+ww*int64(w.Y))/float64(wu+wv+ww)*g.Unit())
			}
		}
	}
}

// floorsAt returns a height for each island over a point.
func (a agent) floorsAt(built *tile.Tile, x, z float64) map[int32]float64 {
	floors := map[int32]float64{}
	a.eachFloor(built, x, z, func(island int32, height float64) { floors[island] = height })
	return floors
}

func (a agent) heightsAt(built *tile.Tile, x, z float64) (heights []float64) {
	a.eachFloor(built, x, z, func(_ int32, height float64) { heights = append(heights, height) })
	return heights
}

// islandAt returns the island within a step of a point, or -1.
func (a agent) islandAt(built *tile.Tile, at geom.Vec) int32 {
	for island, y := range a.floorsAt(built, at[0], at[2]) {
		if math.Abs(y-at[1]) <= max(a.step, a.voxel) {
			return island
		}
	}
	return -1
}

// placement turns a scene about the origin and moves it to the middle of the tile, or near it.
type placement struct{ yaw, x, z float64 }

func (p placement) point(v geom.Vec) geom.Vec {
	sin, cos := math.Sincos(p.yaw)
	return geom.Vec{p.x + cos*v[0] + sin*v[2], v[1], p.z - sin*v[0] + cos*v[2]}
}

func (p placement) undo(v geom.Vec) geom.Vec {
	return placement{yaw: -p.yaw}.point(v.Sub(geom.Vec{p.x, 0, p.z}))
}

func (p placement) scene(scene testscene.Scene) (placed testscene.Scene) {
	for _, object := range scene {
		moved := testscene.Object{Name: object.Name}
		for _, t := range object.Triangles {
			moved.Triangles = append(moved.Triangles, [3]geom.Vec{p.point(t[0]), p.point(t[1]), p.point(t[2])})
		}
		placed = append(placed, moved)
	}
	return placed
}

func box(x0, y0, z0, x1, y1, z1 float64) testscene.Object {
	return testscene.Box("box", geom.Vec{x0, y0, z0}, geom.Vec{x1, y1, z1})
}

func methodUnderTest() tile.Method {
	if useBSP {
		return tile.BSP
	}
	return tile.Voxels
}
