package godot

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/base/unionfind"
	"navwatch/internal/export/godot/convex"
	"navwatch/internal/export/weld"
	"navwatch/internal/testing/testworld"
	"navwatch/internal/tile"
	"navwatch/internal/tile/cut"
)

var seeds = flag.Uint64("seeds", 2, "how many worlds to make of each recipe")

var meshProperties = regexp.MustCompile(`vertices = PackedVector3Array\((.*)\)\npolygons = (\[.*\])\ncell_size = 0.25\ncell_height = 0.25\n(?:agent_\w+ = [\d.]+\n){4}`)

type polygon []geom.Vec

type writer func(*parallel.Pool, io.Writer, *tile.World, geom.Vec, *convex.Cache) ([]diag.Diagnostic, error)

func written(t testing.TB, write writer, world *tile.World, origin geom.Vec) string {
	var text strings.Builder
	if _, err := write(parallel.NewPool(t.Context(), 1), &text, world, origin, nil); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

// meshesIn reads back the polygons of each NavigationMesh in a file.
func meshesIn(t *testing.T, text string) (meshes [][]polygon) {
	for _, parts := range meshProperties.FindAllStringSubmatch(text, -1) {
		var numbers []float32
		var indices [][]int
		lists := strings.NewReplacer("PackedInt32Array(", "[", ")", "]").Replace(parts[2])
		if err := json.Unmarshal([]byte("[["+parts[1]+"],"+lists+"]"), &[]any{&numbers, &indices}); err != nil {
			t.Fatal(err)
		}
		polygons := make([]polygon, len(indices))
		for i, corners := range indices {
			for _, n := range corners {
				polygons[i] = append(polygons[i], geom.Vec{float64(numbers[3*n]), float64(numbers[3*n+1]), float64(numbers[3*n+2])})
			}
		}
		meshes = append(meshes, polygons)
	}
	return meshes
}

// godotMap is what Godot's default map makes of some polygons.
type godotMap struct {
	islands int
	// walls is the length in XZ of the edges that it joins to no other.
	walls, area float64
}

// mapOf joins polygons by Godot's rule: their edges' ends lie in the same cells. It fails if the rule confuses two edges.
func mapOf(t *testing.T, polygons []polygon) godotMap {
	t.Helper()
	const cell = float32(0.25) * float32(0.1)
	type use struct {
		polygon  int32
		from, to geom.Vec
	}
	m, uses := godotMap{islands: len(polygons)}, map[[2]geom.Vec][]use{}
	var sets unionfind.Sets
	for i, p := range polygons {
		sets.Add()
		for k, from := range p {
			to := p[(k+1)%len(p)]
			m.area -= from.XZ().Cross(to.XZ()) / 2
			key := [2]geom.Vec{from, to}
			for n := range 6 {
				key[n/3][n%3] = math.Floor(float64(float32(key[n/3][n%3]) / cell))
			}
			slices.SortFunc(key[:], func(a, b geom.Vec) int { return slices.Compare(a[:], b[:]) })
			uses[key] = append(uses[key], use{int32(i), from, to})
		}
	}
	for key, edges := range uses {
		switch {
		case len(edges) > 2 || key[0] == key[1] || len(edges) == 2 && (edges[0].from != edges[1].to || edges[0].to != edges[1].from):
			t.Fatalf("Godot confuses the edges %v", edges)
		case len(edges) == 1:
			m.walls += geom.DistanceXZ(edges[0].from, edges[0].to)
		case sets.Join(edges[0].polygon, edges[1].polygon):
			m.islands--
		}
	}
	return m
}

// groundOf returns a world's detail triangles as Godot would wind them, with their area and the length of their walls.
func groundOf(world *tile.World, origin geom.Vec) (triangles []polygon, m godotMap) {
	mesh, edges := weld.World(world), map[[2]uint32]bool{}
	at := func(vertex uint32) geom.Vec {
		return world.Grid.Position(mesh.Vertices[vertex]).Sub(world.Frame.In(origin))
	}
	for _, v := range mesh.Triangles {
		triangles = append(triangles, polygon{at(v[0]), at(v[2]), at(v[1])})
		m.area += at(v[1]).Sub(at(v[0])).Cross(at(v[2]).Sub(at(v[0])))[1] / 2
		edges[[2]uint32{v[0], v[1]}], edges[[2]uint32{v[1], v[2]}], edges[[2]uint32{v[2], v[0]}] = true, true, true
	}
	for edge := range edges {
		if !edges[[2]uint32{edge[1], edge[0]}] {
			m.walls += geom.DistanceXZ(at(edge[0]), at(edge[1]))
		}
	}
	m.islands = weld.GroundIslands(world)
	return triangles, m
}

func wantSameGround(t *testing.T, got, want godotMap) {
	t.Helper()
	if got.islands != want.islands || math.Abs(got.area/want.area-1) > 1e-4 || math.Abs(got.walls/want.walls-1) > 1e-4 {
		t.Errorf("Godot has %+v, want %+v", got, want)
	}
}

// heightError returns how far above or below a point the nearest fan is.
func heightError(polygons []polygon, at geom.Vec) float64 {
	least := math.Inf(1)
	for _, p := range polygons {
		for k := 2; k < len(p); k++ {
			a, b, c := p[0].Sub(at), p[k-1].Sub(at), p[k].Sub(at)
			u, v, w := c.XZ().Cross(b.XZ()), a.XZ().Cross(c.XZ()), b.XZ().Cross(a.XZ())
			if sum := u + v + w; sum > 0 && min(u, v, w) >= -1e-3*sum {
				least = min(least, math.Abs(u*a[1]+v*b[1]+w*c[1])/sum)
			}
		}
	}
	return least
}

// checkWorld holds the whole resource, and the tiles' resources together, to the navmesh.
func checkWorld(t *testing.T, world *tile.World, origin geom.Vec) {
	var tiled []polygon
	for _, placed := range world.Tiles {
		alone := *world
		alone.Tiles = []tile.Placed{placed}
		tiled = append(tiled, meshesIn(t, written(t, WriteResource, &alone, origin))[0]...)
	}
	ground, want := groundOf(world, origin)
	unit, options, random := world.Grid.Unit(), optionsFor(world), rand.New(rand.NewPCG(1, 1))
	for _, polygons := range [][]polygon{meshesIn(t, written(t, WriteResource, world, origin))[0], tiled} {
		wantSameGround(t, mapOf(t, polygons), want)
		for _, p := range polygons {
			for k, a := range p {
				b, c := p[(k+1)%len(p)].Sub(a).XZ(), p[(k+2)%len(p)].Sub(a).XZ()
				if b.Cross(c) > 0.1*unit*(b.Length()+c.Length()) {
					t.Fatalf("%v is not convex and clockwise", p)
				}
			}
		}
		for range 200 {
			triangle := ground[random.IntN(len(ground))]
			at := triangle[0].Lerp(triangle[1], random.Float64()).Lerp(triangle[2], random.Float64())
			if e := heightError(polygons, at); e > (options.Tolerance+4*float64(options.Spacing))*unit {
				t.Fatalf("the polygons are %g from the ground at %v", e, at)
			}
		}
	}
}

func eachWorld(t *testing.T, check func(t *testing.T, world *tile.World, origin geom.Vec, random *rand.Rand)) {
	for _, recipe := range testworld.Awkward {
		recipe.Knots = min(recipe.Knots, 16) // more only take longer
		t.Run(recipe.Name, func(t *testing.T) {
			for seed := range *seeds {
				recipe := recipe
				recipe.Corner.I += 4 * int32(seed%2) // every other world is at the corner of four blocks
				recipe.Corner.J += 4 * int32(seed%2)
				world := recipe.World(seed)
				world.Frame, world.Agent.Name = geom.ZUp, "two\n[lines]"
				origin := world.Frame.Out(world.Grid.Position(world.Grid.Global(recipe.Corner, geom.Point{})))
				check(t, world, origin, rand.New(rand.NewPCG(seed, 2)))
			}
		})
	}
}

func TestGodotsDefaultMapHasTheSameGround(t *testing.T) {
	eachWorld(t, func(t *testing.T, world *tile.World, origin geom.Vec, _ *rand.Rand) { checkWorld(t, world, origin) })
}

func TestLevelGroundNeedsFewerPolygonsThanTiles(t *testing.T) {
	world := testworld.Recipe{Voxel: 0.2, Step: 0.4, Knots: 8, Rise: 100, Cuts: 5}.World(1)
	if polygons := meshesIn(t, written(t, WriteResource, world, geom.Vec{}))[0]; len(polygons) > len(world.Tiles)/2 {
		t.Errorf("ground that is level within a fifth of a step has %d polygons", len(polygons))
	}
}

func TestDisablingDoorsLeavesTheGroundThatClosingThemDoes(t *testing.T) {
	regionNode := regexp.MustCompile(`type="NavigationRegion3D" parent="(\w+)"`)
	eachWorld(t, func(t *testing.T, world *tile.World, origin geom.Vec, random *rand.Rand) {
		side, corner := world.Grid.TileUnits(), world.Grid.Global(world.Tiles[0].Coord, geom.Point{})
		for _, name := range []string{"a", "a", "b", "c"} {
			door := tile.Prism{Bottom: -geom.MaxCoordinate, Top: geom.MaxCoordinate}
			for range 2 {
				door.Corners = append(door.Corners, geom.Point{X: corner.X + random.Int32N(3*side), Z: corner.Z + random.Int32N(3*side)})
			}
			world.Doors = append(world.Doors, tile.Door{Name: name, Parts: []tile.Prism{door}})
		}
		text := written(t, WriteScene, world, origin)
		var all, outside []polygon
		nodes := regionNode.FindAllStringSubmatch(text, -1)
		for i, polygons := range meshesIn(t, text) {
			if all = append(all, polygons...); nodes[i][1] == areasNode {
				outside = append(outside, polygons...)
			}
		}
		_, open := groundOf(world, origin)
		wantSameGround(t, mapOf(t, all), open)
		closed, _ := cut.World(world, cut.NewDoors(world).Shapes, cut.Remove)
		_, want := groundOf(closed, origin)
		if got := mapOf(t, outside); math.Abs(got.area-want.area) > 0.01*(open.area-want.area) {
			t.Errorf("an area of %g is left of %g, want %g", got.area, open.area, want.area)
		}
	})
}

func TestACacheMakesOnlyTheChangedPartsAndTheSameBytes(t *testing.T) {
	recipe := testworld.Named("hills")
	recipe.Corner = geom.Coord{I: 4, J: 4} // at the corner of four blocks
	world, cache := recipe.World(1), &convex.Cache{}
	door := tile.Prism{Corners: []geom.Point{world.Grid.Global(geom.Coord{I: 5, J: 5}, geom.Point{X: 8000, Z: 8000})}, Top: 9000}
	for step, edit := range []struct {
		made  int
		apply func()
	}{
		{4, func() {}},
		{0, func() {}},
		{1, func() { world.Tiles[0].Tile.Polygons[0].Area = 1 }},
		{1, func() { world.Doors = []tile.Door{{Name: "a", Parts: []tile.Prism{door}}} }},
		{1, func() { door.Corners[0].X += 500 }},
		{4, func() { world.Agent.MaxStep = 0.4 }},
	} {
		edit.apply()
		cache.Made = 0
		var text strings.Builder
		if _, err := WriteScene(parallel.NewPool(t.Context(), 4), &text, world, geom.Vec{}, cache); err != nil || text.String() != written(t, WriteScene, world, geom.Vec{}) {
			t.Fatalf("step %d differs from an export with no cache: %v", step, err)
		}
		if cache.Made != edit.made {
			t.Errorf("step %d made %d parts, want %d", step, cache.Made, edit.made)
		}
	}
}

// endsLater is a context that ends once it has been asked some times.
type endsLater struct {
	context.Context
	asks int
}

func (c *endsLater) Err() error {
	if c.asks--; c.asks < 0 {
		return context.Canceled
	}
	return nil
}

func TestSimplifyingStopsWithinAPart(t *testing.T) {
	world := testworld.Named("much detail").World(1)
	world.Tiles = world.Tiles[:1]
	for _, write := range []writer{WriteResource, WriteScene} {
		var text strings.Builder
		cache := &convex.Cache{}
		_, err := write(parallel.NewPool(&endsLater{t.Context(), 2}, 1), &text, world, geom.Vec{}, cache)
		if !errors.Is(err, context.Canceled) || text.Len() > 0 || cache.Made > 0 {
			t.Errorf("got the error %v, %d bytes and %d parts", err, text.Len(), cache.Made)
		}
	}
}

func TestNamesSuitGodot(t *testing.T) {
	s := scene{uses: map[[2]string]int{}}
	var got []string
	for _, name := range []string{"a_2", "a", "a", "a", "a_3", "a.001", "a/001", "\"%\n", ""} {
		got = append(got, s.uniqueName(linksNode, name))
	}
	if want := "a_2 a a_2_2 a_3 a_3_2 a_001 a_001_2 ___ _"; strings.Join(got, " ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

func TestAnEmptyWorldIsAResource(t *testing.T) {
	world := &tile.World{Grid: geom.Grid{VoxelSize: 0.2, TileVoxels: 64}, Agent: tile.Agent{Height: 2}}
	if meshes := meshesIn(t, written(t, WriteResource, world, geom.Vec{})); len(meshes) != 1 || len(meshes[0]) > 0 {
		t.Errorf("got %v", meshes)
	}
}

func BenchmarkWriteResource(b *testing.B) {
	world := testworld.Named("much detail").World(1)
	for b.Loop() {
		written(b, WriteResource, world, geom.Vec{})
	}
}
