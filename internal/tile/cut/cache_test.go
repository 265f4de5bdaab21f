package cut

import (
	"math/rand/v2"
	"testing"

	"navwatch/internal/base/geom"
)

func TestACacheCutsAgainOnlyWhatHasChangedOrIsOld(t *testing.T) {
	r, grid := rand.New(rand.NewPCG(1, 0)), geom.Grid{VoxelSize: 1, TileVoxels: 1}
	stored, middle := slivers(r, grid.TileUnits()), func() geom.Point { return geom.Point{X: 90, Z: 90} }
	shapes, others := randomShapes(r, grid, middle), randomShapes(r, grid, middle)
	var c Cache
	first := c.Remove(stored, grid, shapes, 2)
	if c.Remove(stored, grid, shapes, 2) != first {
		t.Error("the same shapes are cut again")
	}
	second := c.Remove(stored, grid, others, 2)
	if second == first {
		t.Error("other shapes give the same tile")
	}
	for range 4 {
		c.Remove(slivers(r, grid.TileUnits()), grid, shapes, 2)
	}
	if c.Remove(stored, grid, others, 2) == second {
		t.Error("an old tile is kept")
	}
}
