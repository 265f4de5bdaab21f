package offmesh_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/testing/teststore"
	"navwatch/navmesh"
)

// stones is a row of blocks between two banks. Each block's navmesh is far below min_island_area.
func stones(gap float64) testscene.Scene {
	const side = 1.3
	scene := testscene.Scene{box(-4, -1, -3, 0, 0, 3), box(3*gap+2*side, -1, -3, 12, 0, 3)}
	for i := range 2 {
		x := gap + float64(i)*(gap+side)
		scene = append(scene, box(x, -1, -side/2, x+side, 0, side/2))
	}
	return scene
}

// planks is a deck with gaps that are floor, which ends 2 above the ground.
func planks() testscene.Scene {
	scene := testscene.Scene{box(-4, -1, -3, -1.5, 0, 3), box(0, -3, -3, 12, -2, 3)}
	for i := range 6 {
		scene = append(scene, box(-0.25*float64(i)-0.17, -0.1, -3, -0.25*float64(i), 0, 3))
	}
	return scene
}

func TestLinksDoNotDependOnTheGrid(t *testing.T) {
	const drops, climbs = "[[agent]]\nmax_drop = 3\n", "[[agent]]\nmax_climb = 1.2\n"
	below, across := geom.Vec{4, -2, 0}, geom.Vec{10, 0, 0}
	for name, c := range map[string]struct {
		scene testscene.Scene
		agent string
		goal  geom.Vec
		want  bool
	}{
		"a wide door":                   {column(1.25, 0, 2.1), drops, below, true},
		"a house door":                  {column(0.9, 0, 2.1), drops, below, true},
		"too narrow a door":             {column(0.74, 0, 2.1), drops, below, false},
		"the end of a pier":             {testscene.Scene{box(-4, -1, -0.65, 0, 0, 0.65), box(0, -3, -3, 6, -2, 3)}, drops, below, true},
		"a deck of planks":              {planks(), drops, below, true},
		"a climb of max_climb":          {terrace(0, -1.2), climbs, geom.Vec{4, 1.2, 0}, true},
		"too high a climb":              {terrace(0, -1.25), climbs, geom.Vec{4, 1.25, 0}, false},
		"a climb to a pier":             {testscene.Scene{box(-4, -1, -3, 0, 0, 3), box(0, -1, -0.65, 6, 1, 0.65)}, climbs, geom.Vec{4, 1, 0}, true},
		"no way down by a climb":        {terrace(0, 1), climbs, geom.Vec{4, -1, 0}, false},
		"stepping stones":               {stones(1.48), limits, across, true},
		"stones too far apart":          {stones(1.53), limits, across, false},
		"corners that face at an angle": {testscene.Scene{box(-4, -1, -3, 0, 0, 0.5), box(0.9, -1, 0.4, 5, 0, 4)}, limits, geom.Vec{3, 0, 2}, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rng := rand.New(rand.NewPCG(1, 0))
			for _, settings := range []string{"tile_size = 3.2", "tile_size = 12.8", "tile_size = 6.4\nmethod = 'bsp'"} {
				// One level holds all the poses, far apart.
				var level testscene.Scene
				var ends [][3]geom.Vec
				for pose := range 12 {
					scene := append(testscene.Scene{{Triangles: [][3]geom.Vec{{{-2.5, 0, 0}, c.goal}}}}, c.scene...)
					offset := geom.Vec{40*float64(pose) + 6*rng.Float64(), rng.Float64(), 6*rng.Float64() - 3}
					scene = turned(scene, 360*rng.Float64())
					ends = append(ends, scene[0].Moved(offset).Triangles[0])
					for _, o := range scene[1:] {
						o.Name = fmt.Sprint("Box", len(level))
						level = append(level, o.Moved(offset))
					}
				}
				mesh, err := navmesh.Load(teststore.Build(t, level, "[build]\n"+settings+"\n"+c.agent), "")
				if err != nil {
					t.Fatal(err)
				}
				for pose, end := range ends {
					if path := mesh.Path(end[0], end[1], [3]float64{0.3, 0.3, 0.3}); (path.Status == navmesh.Complete) != c.want {
						t.Errorf("%q, pose %d: the path is %v", settings, pose, path.Status)
					}
				}
			}
		})
	}
}
