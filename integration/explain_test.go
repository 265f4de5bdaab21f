//go:build integration

package integration

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/scene"
	"navwatch/internal/tool/explain"
	"navwatch/manifest"
	"navwatch/navmesh"
	"navwatch/store"
)

// surfacePoints picks points on a level's faces, most on the faces that point up, by area.
func surfacePoints(level *scene.Scene, count int) (points [][3]float64) {
	var faces [][3]geom.Vec
	var upTo []float64
	total := 0.0
	for i := range level.Objects {
		for v := range level.Objects[i].Triangles() {
			normal := v[1].Sub(v[0]).Cross(v[2].Sub(v[0]))
			total += max(0, normal[1]) + normal.Length()/20
			faces, upTo = append(faces, v), append(upTo, total)
		}
	}
	for r := rand.New(rand.NewPCG(1, 0)); len(points) < count; {
		i, _ := slices.BinarySearch(upTo, total*r.Float64())
		v, s, t := faces[i], r.Float64(), r.Float64()
		if s+t <= 1 {
			points = append(points, level.Frame.Out(v[0].Add(v[1].Sub(v[0]).Scale(s)).Add(v[2].Sub(v[0]).Scale(t))))
		}
	}
	return points
}

func TestRealLevelsAreExplainedAsTheNavmeshHasThem(t *testing.T) {
	causes := []explain.Cause{
		explain.Headroom, explain.Slope, explain.Step, explain.Wall, explain.Ledge, explain.InsideSolid, explain.SmallIsland, explain.NoGeometry,
	}
	for level, text := range map[string]string{
		"recast-dungeon/dungeon.obj":   "agent = [{height = 2, radius = 0.6, max_step = 0.9}]",
		"recast-nav-test/nav_test.obj": "agent = [{height = 2, radius = 0.6, max_step = 0.9}]",
		"tower/tower-big.glb":          "agent = [{height = 0.8, radius = 0.15, max_step = 0.2}]",
		"lq-solstice/lqdm1.map":        "up = 'z'\nagent = [{height = 56, radius = 16, max_step = 18}]",
	} {
		t.Run(level, func(t *testing.T) {
			m := ok(manifest.Load(buildLevel(t, realFile(t, "levels", level), text+"\nsource = [{path = LEVEL}]")))
			mesh, e := ok(navmesh.Load(ok(store.Open(m.Store)), "")), ok(explain.New(t.Context(), m))
			var upright [3]float64
			upright[mesh.UpAxis()] = 0.99 * m.Agents[0].MaxStep
			counts := map[explain.Cause]int{}
			for _, at := range surfacePoints(ok(scene.Load(t.Context(), m, 0)), 200) {
				answer := ok(e.At(t.Context(), "", at))
				_, onMesh := mesh.Nearest(at, upright)
				near := 16 * mesh.Resolution()
				if answer.Walkable {
					_, onMesh = mesh.Nearest(*answer.Where, [3]float64{near, near, near})
				}
				// A .map file's sky and clip brushes are obstacles.
				known := slices.Contains(causes, answer.Cause) || answer.Cause == explain.Obstacle && strings.HasSuffix(level, ".map")
				if onMesh != answer.Walkable || known == answer.Walkable {
					t.Errorf("at %v, on the mesh: %v; %s", at, onMesh, answer.Message)
				}
				counts[answer.Cause]++
				if strings.Contains(answer.Message, "voxels of") || counts[answer.Cause] < 3 {
					t.Log(*answer.Where, answer.Message)
				}
			}
			t.Log(counts)
		})
	}
}
