package export

import (
	"fmt"
	"strings"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/export/model"
	"navwatch/internal/export/weld"
	"navwatch/internal/testing/testworld"
)

func TestOBJReadsBackAsTheWeldedMesh(t *testing.T) {
	for _, voxel := range []float64{0.2, 1.0 / 3, 0.001, 20} {
		for _, frame := range []geom.Frame{geom.YUp, geom.ZUp} {
			recipe := testworld.Named("far")
			recipe.Voxel = voxel
			world := recipe.World(1)
			world.Frame, world.Agent.Name = frame, "two\nv 1 2 3"
			var text strings.Builder
			if err := model.OfNavmesh(world, false).WriteOBJ(&text, geom.Vec{}); err != nil {
				t.Fatal(err)
			}
			want, vertices, faces := weld.World(world), 0, 0
			for line := range strings.Lines(text.String()) {
				var v geom.Vec
				var f [3]int32
				if _, err := fmt.Sscanf(line, "v %f %f %f", &v[0], &v[1], &v[2]); err == nil {
					if off := frame.In(v).Sub(world.Grid.Position(want.Vertices[vertices])); off.Length() > 1e-5*world.Grid.Unit() {
						t.Fatalf("voxel %g: %q is off by %v", voxel, line, off)
					}
					vertices++
				} else if _, err := fmt.Sscanf(line, "f %d %d %d", &f[0], &f[1], &f[2]); err == nil {
					if [3]uint32{uint32(f[0] - 1), uint32(f[1] - 1), uint32(f[2] - 1)} != want.Triangles[faces] {
						t.Fatalf("%q is not %v", line, want.Triangles[faces])
					}
					faces++
				}
			}
			if vertices != len(want.Vertices) || faces != len(want.Triangles) {
				t.Fatalf("%d vertices and %d faces, want %d and %d", vertices, faces, len(want.Vertices), len(want.Triangles))
			}
		}
	}
}
