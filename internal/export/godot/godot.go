// Package godot writes a navmesh for Godot 4, in its text forms: as a NavigationMesh resource, or as a scene of regions
// and links.
//
// Godot has no detail mesh, its search gives up after 4,096 polygons, and it joins two polygons only where an edge of each
// has its ends in the same two cells. Package convex makes polygons to suit.
package godot

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"strconv"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/export/godot/convex"
	"navwatch/internal/export/weld"
	"navwatch/internal/source"
	"navwatch/internal/tile"
)

// PrecisionCode is the code of the warning about a world too far out for Godot's floats.
const PrecisionCode = "godot_precision"

const (
	// defaultCellSize is the cell size of Godot's default map. Godot 4.6 merges vertices in cells a tenth as large.
	defaultCellSize = 0.25
	// spacingInCells is more than the diagonal of such a merge cell in XZ, so the navmesh may be moved and turned about Y.
	spacingInCells = 0.15
)

// cellSize is smaller than the default only for an agent to whom the default's spacing would be a large step.
func cellSize(agent tile.Agent) float64 { return min(defaultCellSize, agent.Height/2) }

// optionsFor lets a polygon pass a step above or below the ground, so that a flight of stairs is one slope. A quarter of
// the agent's height keeps it well clear of the next storey.
func optionsFor(world *tile.World) convex.Options {
	agent, unit := world.Agent, world.Grid.Unit()
	return convex.Options{
		Tolerance: max(1, min(max(agent.MaxStep, agent.Height/8), agent.Height/4)/unit),
		Spacing:   int32(max(1, math.Ceil(spacingInCells*cellSize(agent)/unit))),
	}
}

// WriteResource writes a NavigationMesh Y-up, less an origin that is given in the manifest's frame. The cache may
// be nil.
func WriteResource(pool *parallel.Pool, to io.Writer, world *tile.World, origin geom.Vec, cache *convex.Cache) ([]diag.Diagnostic, error) {
	regions, err := convex.Regions(pool, world, optionsFor(world), cache)
	if err != nil {
		return nil, err
	}
	f, err := newFile(to, `gd_resource type="NavigationMesh"`, world, origin, regions)
	if err != nil {
		return nil, err
	}
	f.printf("\n[resource]\n")
	var polygons [][]geom.Point
	for _, region := range regions {
		polygons = append(polygons, region.Polygons...)
	}
	f.navigationMesh(polygons)
	return f.finish()
}

// file is a resource or a scene that is being written.
type file struct {
	// out keeps its first error, and Flush returns it.
	out    *bufio.Writer
	world  *tile.World
	floats weld.Precision
}

// newFile writes the heading, unless the regions are out of the floats' range.
func newFile(to io.Writer, heading string, world *tile.World, origin geom.Vec, regions []convex.Region) (*file, error) {
	floats := weld.Precision{Box: geom.EmptyBox(), Origin: world.Frame.In(origin), Frame: world.Frame, VoxelSize: world.Grid.VoxelSize}
	for _, region := range regions {
		for _, polygon := range region.Polygons {
			for _, corner := range polygon {
				floats.Box = floats.Box.With(world.Grid.Position(corner))
			}
		}
	}
	if err := floats.Check(); err != nil {
		return nil, err
	}
	f := &file{bufio.NewWriter(to), world, floats}
	f.printf("[%s format=3]\n\n; %s: the navmesh of agent %q\n", heading, source.ExportMark, world.Agent.Name)
	if origin != (geom.Vec{}) {
		f.printf("; Add %v to get world coordinates, Y up.\n", floats.Origin)
	}
	return f, nil
}

func (f *file) printf(format string, values ...any) { fmt.Fprintf(f.out, format, values...) }

func (f *file) finish() ([]diag.Diagnostic, error) {
	return f.floats.Warnings(PrecisionCode), f.out.Flush()
}

// navigationMesh writes the properties of a NavigationMesh.
func (f *file) navigationMesh(polygons [][]geom.Point) {
	indices := map[geom.Point]int{}
	f.printf("vertices = PackedVector3Array(")
	for _, polygon := range polygons {
		for _, corner := range polygon {
			if _, known := indices[corner]; !known {
				f.printf("%s%s", comma(len(indices)), f.position(corner))
				indices[corner] = len(indices)
			}
		}
	}
	f.printf(")\npolygons = [")
	for i, polygon := range polygons {
		f.printf("%sPackedInt32Array(", comma(i))
		for k, corner := range polygon {
			f.printf("%s%d", comma(k), indices[corner])
		}
		f.printf(")")
	}
	agent, cell := f.world.Agent, number(cellSize(f.world.Agent))
	f.printf("]\ncell_size = %s\ncell_height = %s\nagent_height = %s\nagent_radius = %s\nagent_max_climb = %s\nagent_max_slope = %s\n",
		cell, cell, number(agent.Height), number(agent.Radius), number(agent.MaxStep), number(agent.MaxSlope))
}

func (f *file) position(p geom.Point) string {
	v := f.world.Grid.Position(p).Sub(f.floats.Origin)
	return number(v[0]) + ", " + number(v[1]) + ", " + number(v[2])
}

func comma(item int) string {
	if item == 0 {
		return ""
	}
	return ", "
}

// number has the fewest digits that give Godot's 32-bit float. Adding 0 turns -0 into 0.
func number(value float64) string { return strconv.FormatFloat(value+0, 'f', -1, 32) }
