//go:build integration

package integration

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/export"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/testing/testworld"
	"navwatch/internal/tile"
	"navwatch/manifest"
	"navwatch/store"
)

func TestDetourTakesAwkwardMeshes(t *testing.T) {
	for _, recipe := range testworld.Awkward {
		for seed := range uint64(8) {
			t.Run(fmt.Sprint(recipe.Name, "/", seed), func(t *testing.T) { checkInDetour(t, recipe.World(seed)) })
		}
	}
}

func TestDetourTakesAnOriginOffTheTileGrid(t *testing.T) {
	for seed := range uint64(3) {
		checkInDetourFrom(t, testworld.Named("far").World(seed), geom.Vec{99_901.37, 12.5, -99_777.01})
		checkInDetourFrom(t, testworld.Named("narrows").World(seed), geom.Vec{-6.4, -3, 1000.0 / 3})
	}
}

func TestDetourFindsNoWallOnABumpyField(t *testing.T) {
	const size = 32
	point := func(x, z int) geom.Vec {
		return geom.Vec{float64(x), 0.3 * math.Sin(1.1*float64(x)) * math.Cos(0.9*float64(z)), float64(z)}
	}
	var level strings.Builder
	for n := range size * size {
		x, z := n%size, n/size
		for _, v := range []geom.Vec{point(x, z), point(x, z+1), point(x+1, z+1), point(x+1, z)} {
			fmt.Fprintln(&level, "v", v[0], v[1], v[2])
		}
		fmt.Fprintln(&level, "f -4 -3 -2 -1")
	}
	compareQueries(t, buildText(t, `source = [{path = "level.obj"}]`, level.String()))
}

func TestDetourTakesAnEmptyWorld(t *testing.T) {
	checkInDetour(t, &tile.World{Grid: geom.Grid{VoxelSize: 0.2, TileVoxels: 64}})
}

func TestDetourTakesBuiltScenes(t *testing.T) {
	for name, variant := range map[string]struct {
		scale           float64
		agent, settings string
	}{
		"default":      {scale: 1},
		"no step":      {scale: 1, agent: "max_step = 0"},
		"high step":    {scale: 1, agent: "max_step = 1.2"},
		"fine heights": {scale: 1, settings: "voxel_height = 0.005"},
		"small tiles":  {scale: 1, settings: "tile_size = 3.2"},
		"centimetres":  {scale: 100},
		"exact":        {scale: 1, settings: "method = 'bsp'"},
		"long jumps":   {scale: 1, agent: "max_jump = 5\nmax_drop = 3", settings: "tile_size = 3.2"},
	} {
		for seed := range uint64(4) {
			t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) {
				manifest := fmt.Sprintf("[build]\n%s\n[[agent]]\nname = 'a'\nheight = %g\n%s\n[[source]]\npath = 'level.obj'\nscale = %g\n",
					variant.settings, 1.8*variant.scale, variant.agent, variant.scale)
				storePath := buildText(t, manifest, string(testscene.Random(seed, 40).OBJ()))
				compareQueries(t, storePath)
				if world := ok(store.ReadWorld(storePath, "")); name != "long jumps" { // the audit's components follow no links
					checkInDetour(t, world)
				}
			})
		}
	}
}

// buildText builds a manifest whose source is level.obj, and returns the path of the store.
func buildText(t *testing.T, manifest, level string) string {
	dir := t.TempDir()
	for name, text := range map[string]string{"manifest.toml": manifest, "level.obj": level} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	run(t, "", navwatch, "build", "-m", filepath.Join(dir, "manifest.toml"))
	return filepath.Join(dir, ".navwatch", "tiles.db")
}

// checkInDetour exports a world, and has real Detour audit it, find its ground and walk across it.
func checkInDetour(t *testing.T, world *tile.World) { checkInDetourFrom(t, world, geom.Vec{}) }

func checkInDetourFrom(t *testing.T, world *tile.World, origin geom.Vec) {
	file := filepath.Join(t.TempDir(), "world.navmesh")
	summary, err := (&export.Exporter{World: world}).Write(t.Context(), manifest.Export{Path: file, Layer: manifest.LayerNavmesh, Origin: origin}, nil)
	if err != nil {
		t.Fatal(err)
	}
	audit := auditInDetour(t, file, meshDefects...)
	if got := int(audit["components"]); got != *summary.Islands {
		t.Errorf("Detour has %d components, and navwatch %d", got, *summary.Islands)
	}
	if spots := randomSpots(world); len(spots) > 0 {
		for i := range spots {
			spots[i].at = spots[i].at.Sub(origin)
		}
		checkGround(t, file, spots, world.Grid.VoxelSize)
		checkRoutes(t, file, spots, world.Grid.VoxelSize)
	}
}

// meshDefects are the counts of an audit that are zero for a sound navmesh without off-mesh links.
var meshDefects = []string{
	"one_way_links", "non_convex_polygons", "degenerate_polygons", "wrongly_wound_polygons", "flagless_polygons",
	"unlinked_portal_edges", "partly_linked_portal_edges",
}

// auditInDetour returns recast-peer's counts for a navmesh file, and fails the test unless each defect's count is zero.
func auditInDetour(t *testing.T, file string, defects ...string) map[string]float64 {
	t.Helper()
	audit := decode[map[string]float64](t, benchTool(t, "", "recast-peer", "audit", file))[0]
	for _, defect := range defects {
		if count, found := audit[defect]; !found || count != 0 {
			t.Errorf("%s: %v", defect, count)
		}
	}
	return audit
}

// spot is the middle of a detail triangle.
type spot struct {
	at        geom.Vec
	component tile.Component
}

// randomSpots picks among the triangles that are wide enough for float32 to tell from their neighbours.
func randomSpots(world *tile.World) []spot {
	var spots []spot
	for _, placed := range world.Tiles {
		for _, polygon := range placed.Tile.Polygons {
			piece := placed.Stitch.Islands[polygon.Island]
			for _, triangle := range placed.Tile.DetailTriangles[polygon.FirstTriangle:][:polygon.TriangleCount] {
				var v [3]geom.Vec
				for k, vertex := range triangle {
					v[k] = world.Grid.Position(world.Grid.Global(placed.Coord, placed.Tile.Vertices[vertex]))
				}
				perimeter := v[0].Sub(v[1]).Length() + v[1].Sub(v[2]).Length() + v[2].Sub(v[0]).Length()
				if !piece.Dropped && v[1].Sub(v[0]).Cross(v[2].Sub(v[0]))[1]/perimeter > world.Grid.VoxelSize/4 {
					spots = append(spots, spot{v[0].Add(v[1]).Add(v[2]).Scale(1.0 / 3), piece.Component})
				}
			}
		}
	}
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(spots), func(i, j int) { spots[i], spots[j] = spots[j], spots[i] })
	return spots[:min(len(spots), 300)]
}

// checkRoutes asks for a path from each spot to the next. It must arrive just if navwatch's would.
func checkRoutes(t *testing.T, file string, spots []spot, voxel float64) {
	var queries strings.Builder
	for i, from := range spots {
		to := spots[(i+1)%len(spots)].at
		fmt.Fprintln(&queries, "path", from.at[0], from.at[1], from.at[2], to[0], to[1], to[2], voxel, voxel, voxel)
	}
	answers := decode[struct{ Status string }](t, benchTool(t, queries.String(), "recast-peer", "query", file))
	for i, from := range spots {
		to, want := spots[(i+1)%len(spots)], "partial"
		if from.component == to.component {
			want = "complete"
		}
		if answers[i].Status != want {
			t.Fatalf("the path from %v to %v is %s, want %s", from.at, to.at, answers[i].Status, want)
		}
	}
}

// checkGround asks for the nearest point to each spot, which must be the spot itself.
func checkGround(t *testing.T, file string, spots []spot, voxel float64) {
	var queries strings.Builder
	for _, s := range spots {
		fmt.Fprintln(&queries, "nearest", s.at[0], s.at[1], s.at[2], voxel, voxel, voxel)
	}
	answers := decode[struct {
		Found bool
		Point geom.Vec
	}](t, benchTool(t, queries.String(), "recast-peer", "query", file))
	for i, s := range spots {
		if !answers[i].Found || answers[i].Point.Sub(s.at).Length() > voxel/50+2e-7*s.at.Length() {
			t.Fatalf("the nearest point to %v is %+v", s.at, answers[i])
		}
	}
}
