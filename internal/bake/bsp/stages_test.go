package bsp

import (
	"fmt"
	"testing"

	"navwatch/internal/bake/cdt"
	"navwatch/internal/bake/csg"
	"navwatch/internal/base/geom"
	"navwatch/internal/testing/golden"
	"navwatch/internal/testing/testscene"
)

// In the golden files X runs to the right and Z down, each symbol is the middle of a voxel, and lengths are in voxels.

// checkStage draws each small level by what a function says of the middle of each voxel. The stages leave their results
// in the builder, so one build serves for all.
func checkStage(t *testing.T, stage string, describe func(b *Builder, at geom.Point, triangle cdt.Edge) string) {
	for name, input := range testscene.StageInputs() {
		b, solids := &Builder{}, &csg.Clipper{}
		if _, err := b.FindRegions(solids.Apply(input, Margin(input.Settings)), solids); err != nil {
			t.Fatal(err)
		}
		golden.Check(t, name+"-"+stage, golden.Map(testscene.InputVoxels, func(x, z int32) string {
			at := geom.Point{X: x*geom.Voxel + geom.Voxel/2, Z: z*geom.Voxel + geom.Voxel/2}
			return describe(b, at, b.cells.mesh.LocateFrom(0, at))
		}))
	}
}

func TestFloorsAreWhatNoShadowCovers(t *testing.T) {
	checkStage(t, "floors", func(b *Builder, at geom.Point, _ cdt.Edge) (text string) {
		seen := map[int32]bool{} // a point on an edge is in two fragments
		for i := range b.floors.fragments {
			f := &b.floors.fragments[i]
			if y := f.raised(at).Y; holds(b.floors.ringOf(f), at) && !seen[y] {
				seen[y] = true
				text += fmt.Sprintf("%.1f ", float64(y)/geom.Voxel)
			}
		}
		return text
	})
}

func TestOverlayGivesEachCellItsBands(t *testing.T) {
	checkStage(t, "overlay", func(b *Builder, _ geom.Point, triangle cdt.Edge) (text string) {
		first, end := b.cells.layersOf(triangle)
		for _, l := range b.cells.layers[first:end] {
			text += fmt.Sprintf("band %d ", l.band.number())
			if l.useless {
				text += "(useless) "
			}
		}
		return text
	})
}

// eachKept describes the nodes over a triangle that erosion has left.
func eachKept(b *Builder, triangle cdt.Edge, describe func(*node) string) (text string) {
	for layer, end := b.cells.layersOf(triangle); layer < end; layer++ {
		if n := &b.cells.nodes[b.cells.nodeOf(triangle, layer)]; n.region != removed {
			text += describe(n) + " "
		}
	}
	return text
}

func TestErosionKeepsTheRadiusFromWallsAndLedges(t *testing.T) {
	checkStage(t, "eroded", func(b *Builder, at geom.Point, triangle cdt.Edge) string {
		return eachKept(b, triangle, func(n *node) string {
			return fmt.Sprintf("%.1f", float64(b.ground.height(at.X, at.Z, n.band))/geom.Voxel)
		})
	})
}

func TestRegionsDoNotOverlapThemselves(t *testing.T) {
	checkStage(t, "regions", func(b *Builder, _ geom.Point, triangle cdt.Edge) string {
		return eachKept(b, triangle, func(n *node) string { return fmt.Sprint(n.region) })
	})
}
