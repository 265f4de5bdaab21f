package cut

import (
	"slices"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/tile"
)

func TestCoverBlocksWhatAnObjectWould(t *testing.T) {
	grid, agent := geom.Grid{VoxelSize: 0.2, TileVoxels: 64}, tile.Agent{Radius: 0.4, Height: 1.8}
	box := func(x0, y0, z0, x1, y1, z1 float64) [][3]geom.Vec {
		return testscene.Box("", geom.Vec{x0, y0, z0}, geom.Vec{x1, y1, z1}).Triangles
	}
	for _, c := range []struct {
		name          string
		triangles     [][3]geom.Vec
		mostParts     int
		blocked, free []geom.Vec
	}{
		{"a leaf with a handle", slices.Concat(box(0, 0, 0, 1, 2, 0.05), box(0.8, 1, -0.05, 0.9, 1.1, 0.1)), 1, []geom.Vec{{0.5, 0, 0.4}}, []geom.Vec{{0.5, 0, 0.6}}},
		{"a slanting sheet", [][3]geom.Vec{{{0, 0, 0}, {3, 0, 2}, {3, 2, 2}}, {{0, 0, 0}, {3, 2, 2}, {0, 2, 0}}}, 1, []geom.Vec{{1.5, 0, 1}}, []geom.Vec{{3, 0, 0}}},
		{"a block", box(0, 0, 0, 9, 3, 7), 1, []geom.Vec{{4, 0, 4}}, []geom.Vec{{4, 3, 4}}},
		{"two leaves apart", slices.Concat(box(0, 0, 0, 1, 2, 0.1), box(3, 0, 0, 4, 2, 0.1)), 2, []geom.Vec{{0.5, 0, 0}, {3.5, 0, 0}}, []geom.Vec{{2, 0, 0}}},
		{"a corner", slices.Concat(box(0, 0, 0, 4, 2, 0.1), box(0, 0, 0, 0.1, 2, 4)), 12, []geom.Vec{{3, 0, 0}, {0, 0, 3}}, []geom.Vec{{0.7, 0, 0.7}}},
		{"an arch", slices.Concat(box(0, 0, 0, 0.3, 3, 0.2), box(0, 2.5, 0, 4, 3, 0.2), box(3.7, 0, 0, 4, 3, 0.2)), 10, []geom.Vec{{0, 0, 0}, {2, 1, 0}}, []geom.Vec{{2, 0, 0}}},
		{"two storeys", slices.Concat(box(0, 0, 0, 1, 2, 0.1), box(0, 6, 0, 1, 8, 0.1)), 2, []geom.Vec{{0, 0, 0}, {0, 6, 0}}, []geom.Vec{{0, 3, 0}}},
	} {
		for i := range c.triangles {
			for k, v := range c.triangles[i] {
				c.triangles[i][k] = v.Scale(1 / grid.Unit())
			}
		}
		shapes := DoorShapes(&tile.Door{Parts: Cover(c.triangles, grid.Units(agent.Height))}, agent, grid)
		if len(shapes) > c.mostParts {
			t.Errorf("%s has %d parts", c.name, len(shapes))
		}
		for i, at := range slices.Concat(c.blocked, c.free) {
			p := at.Scale(1 / grid.Unit()).Round()
			blocked := slices.ContainsFunc(shapes, func(s *Shape) bool {
				return s.Box.Meets(geom.GridBox{Min: p, Max: p}) && depth([]*Shape{s}, p.XZ()) > 0
			})
			if blocked != (i < len(c.blocked)) {
				t.Errorf("%s blocks %v: %v", c.name, at, blocked)
			}
		}
	}
}
