//go:build integration

package integration

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/export"
	"navwatch/internal/tile"
	"navwatch/manifest"
	"navwatch/navmesh"
	"navwatch/store"
)

func TestRealLevelsAnswerAlikeInDetour(t *testing.T) {
	for _, level := range readIndex(t, "levels") {
		for _, method := range []string{"voxels", "bsp"} {
			t.Run(method+"/"+level.File, func(t *testing.T) {
				if level.isDraco() {
					t.Skip("navwatch does not read Draco")
				}
				compareQueries(t, ok(manifest.Load(buildLevel(t, realFile(t, "levels", level.File), level.manifest(method)))).Store)
			})
		}
	}
}

// The tower's middle, where thin ground winds between walls, is at the corner of four tiles.
func TestRealLevelsTowerPassesTheWholeAudit(t *testing.T) {
	s := settings{Height: 0.8, Radius: 0.15, MaxStep: 0.2, VoxelSize: 0.05}
	for _, method := range []string{"voxels", "bsp"} {
		built := buildLevel(t, realFile(t, "levels", "tower", "tower-big.glb"), s.manifest(method))
		auditInDetour(t, exportAs(t, built, "tower.navmesh"), meshDefects...)
	}
}

// detourAnswer has the fields of all of recast-peer's answers.
type detourAnswer struct {
	Found       bool
	T, Distance float64
	Point       geom.Vec
	Points      []geom.Vec
	Status      string
	OutOfNodes  bool `json:"out_of_nodes"`
}

// comparison collects queries for Detour, each with a judge of its answer. Positions are in the manifest's frame.
type comparison struct {
	mesh            *navmesh.Mesh
	world           *tile.World
	origin, extents geom.Vec
	// slack is how far Detour's walls may be from ours: it closes gaps of under 0.02 on a tile's border.
	slack    float64
	hasLinks bool
	queries  []string
	// judges return what is wrong with an answer, or "".
	judges []func(detourAnswer) string
}

// compareQueries exports a store, audits the file, and puts the same queries to real Detour and to navwatch.
func compareQueries(t *testing.T, storePath string) {
	file := filepath.Join(t.TempDir(), "level.navmesh")
	world := ok(store.ReadWorld(storePath, ""))
	voxel := world.Grid.VoxelSize
	c := &comparison{
		mesh: ok(navmesh.Load(ok(store.Open(storePath)), "")), world: world,
		extents: geom.Vec{voxel, voxel, voxel}, slack: 0.025 + voxel/50,
	}
	// Far from the origin, Detour puts a point near an edge in the wrong polygon, whoever made the mesh.
	if some, _ := c.mesh.Random(0); geom.Vec(some.Point).Length() > 10_000*voxel {
		c.origin = some.Point
	}
	summary := ok((&export.Exporter{World: world}).Write(t.Context(), manifest.Export{Path: file, Layer: manifest.LayerNavmesh, Origin: c.origin}, nil))
	c.hasLinks = *summary.Links > 0
	// The audit also calls an edge partly linked if a sliver lies further behind the polygon that it links to. That can
	// be unavoidable between walls, and the queries show any link that is truly missing.
	defects := slices.DeleteFunc(slices.Clone(meshDefects), func(name string) bool { return name == "partly_linked_portal_edges" })
	audit := auditInDetour(t, file, append(defects, "off_mesh_unattached")...)
	t.Logf("%d polygons became %g", summary.Polygons, audit["polygons"])
	random := rand.New(rand.NewPCG(1, 2))
	for n := range 2000 {
		from, found := c.mesh.Random(random.Uint64())
		if !found {
			t.Fatal("the navmesh is empty")
		}
		if wall, found := c.mesh.NearestWall(from.Point, voxel/20, c.extents); found && wall.Distance < voxel/20 {
			continue // rounding may put it on either side
		}
		c.height(from.Point)
		c.wall(from.Point, 20*voxel)
		c.raycast(from.Point, c.around(from.Point, 150*voxel, random))
		c.move(from.Point, c.around(from.Point, 3*voxel, random))
		if to, _ := c.mesh.Random(random.Uint64()); n%10 == 0 {
			c.path(from.Point, to.Point)
		}
	}
	answers, wrong := decode[detourAnswer](t, benchTool(t, strings.Join(c.queries, "\n"), "recast-peer", "query", file)), map[string]int{}
	for i, judge := range c.judges {
		kind, _, _ := strings.Cut(c.queries[i], " ")
		if fault := judge(answers[i]); fault != "" {
			if wrong[kind]++; wrong[kind] <= 2 {
				t.Errorf("%s: %s", c.queries[i], fault)
			}
		}
	}
	if len(wrong) > 0 || len(answers) < 1000 {
		t.Errorf("of %d answers, these differ: %v", len(answers), wrong)
	}
}

// ask takes points and lengths as its arguments.
func (c *comparison) ask(kind string, arguments []any, judge func(detourAnswer) string) {
	words := []string{kind}
	for _, argument := range arguments {
		if point, isPoint := argument.(geom.Vec); isPoint {
			argument = c.world.Frame.In(point.Sub(c.origin))
		}
		words = append(words, strings.Trim(fmt.Sprint(argument), "[]"))
	}
	c.queries = append(c.queries, strings.Join(append(words, strings.Trim(fmt.Sprint(c.extents), "[]")), " "))
	c.judges = append(c.judges, judge)
}

// around returns a point at the same height, within a distance along each axis.
func (c *comparison) around(at geom.Vec, distance float64, random *rand.Rand) geom.Vec {
	return at.Add(c.world.Frame.Out(geom.Vec{2*random.Float64() - 1, 0, 2*random.Float64() - 1}.Scale(distance)))
}

// across returns the distance between two points, seen from above.
func (c *comparison) across(a, b geom.Vec) float64 { return c.world.Frame.In(a.Sub(b)).XZ().Length() }

func (c *comparison) isOnGround(at geom.Vec) bool {
	_, found := c.mesh.Nearest(at, geom.Vec{c.slack, c.slack, c.slack})
	return found
}

func (c *comparison) isAtWall(at geom.Vec) bool {
	_, found := c.mesh.NearestWall(at, c.slack, c.extents)
	return found
}

// askBeside puts a query from a start that is moved by a 200th of a voxel, and returns where its answer will be. It stands
// in where rounding has put a start on an edge into the wrong polygon, or into none.
func (c *comparison) askBeside(kind string, start geom.Vec, rest ...any) *detourAnswer {
	answer := &detourAnswer{}
	moved := start.Add(c.world.Frame.Out(geom.Vec{0.003, 0, 0.004}.Scale(c.world.Grid.VoxelSize)))
	c.ask(kind, append([]any{moved}, rest...), func(got detourAnswer) string {
		*answer = got
		return ""
	})
	return answer
}

// height compares with getPolyHeight. On a steep triangle, rounding across changes the height, so it measures to the ground.
func (c *comparison) height(at geom.Vec) {
	beside := c.askBeside("height", at)
	c.ask("height", []any{at}, func(got detourAnswer) string {
		if !got.Found {
			got = *beside
		}
		if _, found := c.mesh.Nearest(c.world.Frame.Out(got.Point).Add(c.origin), c.extents.Scale(0.02)); !got.Found || !found {
			return fmt.Sprintf("got %v", got.Point)
		}
		return ""
	})
}

func (c *comparison) wall(at geom.Vec, radius float64) {
	want := radius
	if wall, found := c.mesh.NearestWall(at, radius, c.extents); found {
		want = wall.Distance
	}
	c.ask("wall", []any{at, radius}, func(got detourAnswer) string {
		if math.Abs(got.Distance-want) > c.slack {
			return fmt.Sprintf("the distance is %g, want %g", got.Distance, want)
		}
		return ""
	})
}

// raycast wants both rays to go as far. Rounding decides where a ray that grazes a wall ends, so Detour's may end anywhere
// between ours and those just beside it.
func (c *comparison) raycast(from, to geom.Vec) {
	way := c.world.Frame.In(to.Sub(from))
	aside := c.world.Frame.Out(geom.Vec{-way[2], 0, way[0]}).Scale(c.world.Grid.VoxelSize / 100 / way.Length())
	var want []float64
	for _, shift := range []geom.Vec{{}, aside, aside.Scale(-1)} {
		want = append(want, c.mesh.Raycast(from.Add(shift), to.Add(shift), c.extents).T)
	}
	beside := c.askBeside("raycast", from, to)
	slack := (c.slack + c.world.Grid.VoxelSize/4) / way.Length() // a shallow angle to the wall magnifies the shift
	c.ask("raycast", []any{from, to}, func(got detourAnswer) string {
		share := cmp.Or(got.T, beside.T)
		tooShort := share < slices.Min(want)-slack && !c.isAtWall(c.mesh.Raycast(from, from.Lerp(to, share), c.extents).Point)
		if tooShort || share > slices.Max(want)+slack {
			return fmt.Sprintf("the ray goes %g of the way, want %g", share, want[0])
		}
		return ""
	})
}

// move wants a free step to arrive. The two slide along walls by different rules, so a blocked one need only end on the ground.
func (c *comparison) move(from, to geom.Vec) {
	ray := c.mesh.Raycast(from, to, c.extents)
	c.ask("move", []any{from, to}, func(got detourAnswer) string {
		end := c.world.Frame.Out(got.Point).Add(c.origin)
		if !got.Found || !c.isOnGround(end) || ray.T == 1 && c.across(end, to) > c.slack && !c.isAtWall(end) {
			return fmt.Sprintf("the step ends at %v, and our ray goes %g of the way", got.Point, ray.T)
		}
		return ""
	})
}

// path wants Detour to arrive just if we do. Without links ours is the shortest, so Detour's can be shorter only
// through a wall.
func (c *comparison) path(from, to geom.Vec) {
	want := c.mesh.Path(from, to, c.extents)
	c.ask("path", []any{from, to}, func(got detourAnswer) string {
		if got.Status != string(want.Status) && !got.OutOfNodes {
			return fmt.Sprintf("the path is %s, want %s", got.Status, want.Status)
		}
		theirs, ours := 0.0, 0.0
		for i := 1; i < len(got.Points); i++ {
			theirs += got.Points[i].Sub(got.Points[i-1]).XZ().Length()
		}
		for i := 1; i < len(want.Points); i++ {
			ours += c.across(want.Points[i], want.Points[i-1])
		}
		if got.Status == "complete" && !c.hasLinks && theirs < ours-c.slack {
			return fmt.Sprintf("the path is %g long, and the shortest %g", theirs, ours)
		}
		return ""
	})
}
