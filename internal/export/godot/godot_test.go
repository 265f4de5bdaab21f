package godot

import (
	"encoding/json"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testworld"
	"navwatch/internal/tile"
)

var resource = regexp.MustCompile(`^\[gd_resource type="NavigationMesh" format=3\]\n\n(?:;.*\n)+\n\[resource\]\n` +
	`vertices = PackedVector3Array\((.*)\)\npolygons = (\[.*\])\ncell_size = (.*)\ncell_height = .*\n(?:agent_\w+ = [\d.]+\n){4}$`)

// region writes a world and reads back its triangles and cell size.
func region(t *testing.T, world *tile.World, origin geom.Vec) (triangles [][3]geom.Vec, cell float64) {
	var text strings.Builder
	if _, err := Write(&text, world, origin); err != nil {
		t.Fatal(err)
	}
	parts := resource.FindStringSubmatch(text.String())
	if parts == nil {
		t.Fatalf("not a resource: %.300s", &text)
	}
	var numbers []float32
	var polygons [][3]int
	lists := strings.NewReplacer("PackedInt32Array(", "[", ")", "]").Replace(parts[2])
	if err := json.Unmarshal([]byte("[["+parts[1]+"],"+lists+","+parts[3]+"]"), &[]any{&numbers, &polygons, &cell}); err != nil {
		t.Fatal(err)
	}
	triangles = make([][3]geom.Vec, len(polygons))
	for i, polygon := range polygons {
		for k, n := range polygon {
			triangles[i][k] = geom.Vec{float64(numbers[3*n]), float64(numbers[3*n+1]), float64(numbers[3*n+2])}
		}
	}
	return triangles, cell
}

// islands joins triangles by Godot's rule: their edges' ends lie in the same cells, and no third edge's do.
func islands(t *testing.T, triangles [][3]geom.Vec, cell float64) int {
	parent, count := make([]int, len(triangles)), len(triangles)
	root := func(n int) int {
		for ; parent[n] != n; n = parent[n] {
			parent[n] = parent[parent[n]]
		}
		return n
	}
	owners := map[[2]geom.Vec][]int{}
	for i, triangle := range triangles {
		parent[i] = i
		for k := range 3 {
			edge := [2]geom.Vec{triangle[k], triangle[(k+1)%3]}
			for n := range 6 {
				edge[n/3][n%3] = math.Floor(edge[n/3][n%3] / cell)
			}
			slices.SortFunc(edge[:], func(a, b geom.Vec) int { return slices.Compare(a[:], b[:]) })
			if owners[edge] = append(owners[edge], i); len(owners[edge]) > 2 {
				t.Fatalf("three edges at %v", triangle[k])
			}
			if other := root(owners[edge][0]); other != root(i) {
				parent[other] = root(i)
				count--
			}
		}
	}
	return count
}

func TestGodotsRuleGivesTheSameIslands(t *testing.T) {
	const rasterizerScale = 0.01 // as docs/guide/engines.md sets it
	for _, recipe := range testworld.Awkward {
		t.Run(recipe.Name, func(t *testing.T) {
			world := recipe.World(1)
			world.Frame, world.Agent.Name = geom.ZUp, "two\n[lines]"
			origin := world.Frame.Out(world.Grid.Position(world.Grid.Global(recipe.Corner, geom.Point{})))
			whole, cell := region(t, world, origin)
			var tiled [][3]geom.Vec
			want := map[tile.Component]bool{}
			for _, placed := range world.Tiles {
				alone := *world
				alone.Tiles = []tile.Placed{placed}
				triangles, _ := region(t, &alone, origin)
				tiled = append(tiled, triangles...)
				for _, island := range placed.Stitch.Islands {
					want[island.Component] = true
				}
			}
			if !slices.Equal(tiled, whole) {
				t.Error("the tiles together differ from the whole")
			}
			for _, v := range whole {
				if v[1].Sub(v[0]).Cross(v[2].Sub(v[0]))[1] >= 0 || math.Abs(v[0][2]) > 129*recipe.Voxel {
					t.Fatalf("%v is not clockwise seen from +Y, or not near the origin", v)
				}
			}
			if got := islands(t, whole, cell*rasterizerScale); got != len(want) {
				t.Errorf("%d islands, want %d", got, len(want))
			}
		})
	}
}

func TestAnEmptyWorldIsAResource(t *testing.T) {
	if triangles, cell := region(t, &tile.World{Grid: geom.Grid{VoxelSize: 0.2, TileVoxels: 64}}, geom.Vec{}); len(triangles) > 0 || cell != 0.05 {
		t.Errorf("%v, %v", triangles, cell)
	}
}
