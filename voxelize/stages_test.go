package voxelize

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"navwatch/internal/bake/csg"
	"navwatch/internal/bake/polygonize"
	"navwatch/internal/base/geom"
	"navwatch/internal/testing/golden"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/tile"
	"navwatch/voxelize/internal/kernel"
)

// In the golden files X runs to the right and Z down, from 0 to the tile's side, and lengths are in voxels.

// checkStage compares what a function draws of each small level with its golden file.
func checkStage(t *testing.T, stage string, draw func(*tile.Input) string) {
	for name, input := range testscene.StageInputs() {
		golden.Check(t, name+"-"+stage, draw(input))
	}
}

func voxels(units int32) float64 { return float64(units) / geom.Voxel }

func drawCells(a *paddedTile, describe func(cell int32) string) string {
	return golden.Map(a.TileVoxels+1, func(x, z int32) string { return describe(a.CellAt(a.first+x, a.first+z)) })
}

// drawNodes describes each cell's nodes, lowest first.
func drawNodes(l *floorGraph, describe func(n int32) string) string {
	return drawCells(l.paddedTile, func(cell int32) (text string) {
		for n := l.lowestIn(cell); n != 0; n = l.above[n] {
			text += describe(n)
		}
		return text
	})
}

func rasterized(input *tile.Input) *Builder {
	b, padded := &Builder{}, newPaddedTile(input.Settings)
	b.heightfield.rasterize(&padded, input)
	return b
}

func linked(input *tile.Input) *Builder {
	b := rasterized(input)
	b.graph.build(b.heightfield.paddedTile, &b.heightfield, input.Bounds)
	return b
}

func partitioned(t *testing.T, input *tile.Input) (*Builder, polygonize.Regions) {
	b, solids := &Builder{}, &csg.Clipper{}
	regions, err := b.FindRegions(b.Fill(solids.Apply(input, Margin(input.Settings))), solids)
	if err != nil {
		t.Fatal(err)
	}
	return b, regions
}

func TestRasterizeMergesFacesWithNoRoomBetweenThem(t *testing.T) {
	checkStage(t, "heightfield", func(input *tile.Input) string {
		c := &rasterized(input).heightfield
		for cell := range c.Cells() { // so that every span is on a stack
			c.stacks.Stacked[cell/kernel.WordCells] |= 1 << (cell % kernel.WordCells)
		}
		c.stacks.Finish(&c.spans)
		return drawCells(c.paddedTile, func(cell int32) (text string) {
			for s := c.stacks.Spans[c.stacks.Lowest[cell]]; s.Low != kernel.OpenSky; s = c.stacks.Spans[s.Next] {
				text += fmt.Sprintf("[%.1f, %.1f] ", voxels(s.Low), voxels(s.Top-c.Height))
			}
			return text
		})
	})
}

func TestFloorsAreLinkedWithinAStep(t *testing.T) {
	checkStage(t, "links", func(input *tile.Input) string {
		l := &linked(input).graph
		return drawNodes(l, func(n int32) string {
			var lacks []string
			for side, name := range [4]string{"+X", "+Z", "-X", "-Z"} {
				if l.link(n, geom.Side(side)) == 0 {
					lacks = append(lacks, "no "+name)
				}
			}
			return fmt.Sprint(lacks, " ")
		})
	})
}

func TestErosionKeepsTheRadiusFromWallsAndLedges(t *testing.T) {
	checkStage(t, "eroded", func(input *tile.Input) string {
		b := linked(input)
		b.eroder.erode(&b.graph, &b.heightfield, &b.filler, input.Triangles)
		return drawNodes(&b.graph, func(n int32) string {
			if !b.graph.fits(n) {
				return ""
			}
			return fmt.Sprintf("%.1f ", voxels(b.graph.y(n)))
		})
	})
}

func TestRegionsDoNotOverlapThemselves(t *testing.T) {
	checkStage(t, "regions", func(input *tile.Input) string {
		b, _ := partitioned(t, input)
		return drawNodes(&b.graph, func(n int32) string {
			segment := b.graph.floors.Segment[n]
			if segment == kernel.NoSegment {
				return ""
			}
			region := max(b.regions.regionBeside(segment, geom.MinusZ), b.regions.regionBeside(segment, geom.PlusZ))
			if b.enclosed[region] {
				return fmt.Sprintf("%d (in a solid) ", region)
			}
			return fmt.Sprint(region, " ")
		})
	})
}

func TestContoursFollowTheRegions(t *testing.T) {
	checkStage(t, "contours", func(input *tile.Input) (text string) {
		_, regions := partitioned(t, input)
		for region := range regions {
			text += fmt.Sprintf("region, level: %t\n", region.Level)
			start := int32(0)
			for _, end := range region.LoopEnds {
				text += "  loop, without the points along straight walls\n"
				loop := region.Contour[start:end]
				for i, p := range loop {
					before, after := loop[(i+len(loop)-1)%len(loop)], loop[(i+1)%len(loop)]
					if p.Edge != polygonize.Wall || geom.Turn(before.At, p.At, after.At) != 0 {
						kind := [...]string{"wall", "border", "cut"}[p.Edge]
						text += fmt.Sprintf("    %5.2f %5.2f %5.2f %s\n", voxels(p.At.X), voxels(p.At.Y), voxels(p.At.Z), kind)
					}
				}
				start = end
			}
		}
		return text
	})
}

func TestScrapsAreTheThinFloorsThatLeadNowhere(t *testing.T) {
	floor := testscene.Floor(geom.Vec{-8, 0, -8}, geom.Vec{10.3, 0, 32})
	spur := testscene.Floor(geom.Vec{10.3, 0, 3.1}, geom.Vec{20.3, 0, 4.3})
	rail := testscene.Floor(geom.Vec{13.3, 0, 10.1}, geom.Vec{20.3, 0, 11.3})
	l, s := &linked(testscene.Input(floor, spur, rail)).graph, scraps{}
	s.find(l)
	for n := range l.end {
		if l.absent.has(n) {
			continue
		}
		at := l.position(n)
		if onRail := at.X > 12*geom.Voxel && at.Z > 8*geom.Voxel; s.nodes.has(n) != onRail || (l.floors.Room[n] == 0) != onRail {
			t.Errorf("the node at %v has room %d; a scrap's: %t", at, l.floors.Room[n], s.nodes.has(n))
		}
	}
}

func TestATileThatIsSkippedWouldHaveNoRegion(t *testing.T) {
	rng, skipped := rand.New(rand.NewPCG(9, 0)), 0
	var b Builder
	for round := range 600 {
		// Floor lies round two sides of the tile, with a wall or a bank at its edge.
		x, z, lean := 2*rng.Float64()-1, 2*rng.Float64()-1, 2*rng.Float64()
		input := testscene.Input(
			testscene.Floor(geom.Vec{-9, 0, -9}, geom.Vec{x, 0, 40}), testscene.Floor(geom.Vec{x, 0, -9}, geom.Vec{40, 0, z}),
			testscene.Object{Triangles: [][3]geom.Vec{{{x, 0, 40}, {x + lean, 4, z + lean}, {x, 0, z}}, {{x, 0, z}, {x + lean, 4, z + lean}, {40, 0, z}}}[:rng.IntN(3)]},
		)
		input.Settings.Radius = rng.Int32N(6) * halfVoxel
		padded, solids := newPaddedTile(input.Settings), &csg.Clipper{}
		if input = b.Fill(solids.Apply(input, Margin(input.Settings))); padded.mayHaveGround(input.Triangles) {
			continue
		}
		skipped++
		if b.findRegions(&padded, input, solids); b.regions.count() != 0 {
			t.Fatalf("round %d has %d regions", round, b.regions.count())
		}
	}
	if skipped < 50 {
		t.Errorf("only %d tiles were skipped", skipped)
	}
}
