// Package godot writes a navmesh as a NavigationMesh resource of Godot 4, in its text form.
//
// Godot has no detail mesh beside its polygons, and joins two of them only where an edge of each has the same ends. So
// the polygons are the welded detail triangles, which meet edge to edge across tile borders too.
package godot

import (
	"bufio"
	"fmt"
	"io"
	"strconv"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/export/weld"
	"navwatch/internal/source"
	"navwatch/internal/tile"
)

// PrecisionCode is the code of the warning about a world too far out for Godot's floats.
const PrecisionCode = "godot_precision"

// cellsPerVoxel sets the resource's cell size. Godot takes vertices within one merge cell for the same, and that cell is
// at least a hundredth of this one. It must be smaller than a grid unit, which is a 256th of a voxel.
const cellsPerVoxel = 4

// Write writes the resource Y-up, less an origin that is given in the manifest's frame.
func Write(to io.Writer, world *tile.World, origin geom.Vec) ([]diag.Diagnostic, error) {
	mesh := weld.World(world)
	floats := weld.Precision{Box: geom.EmptyBox(), Origin: world.Frame.In(origin), Frame: world.Frame, VoxelSize: world.Grid.VoxelSize}
	for _, vertex := range mesh.Vertices {
		floats.Box = floats.Box.With(world.Grid.Position(vertex))
	}
	if err := floats.Check(); err != nil {
		return nil, err
	}
	w := bufio.NewWriter(to) // it keeps its first error, and Flush returns it
	fmt.Fprintf(w, "[gd_resource type=\"NavigationMesh\" format=3]\n\n; %s: the navmesh of agent %q\n", source.ExportMark, world.Agent.Name)
	if origin != (geom.Vec{}) {
		fmt.Fprintf(w, "; Add %v to get world coordinates, Y up.\n", floats.Origin)
	}
	fmt.Fprint(w, "\n[resource]\nvertices = PackedVector3Array(")
	for i, vertex := range mesh.Vertices {
		v := world.Grid.Position(vertex).Sub(floats.Origin)
		fmt.Fprintf(w, "%s%s, %s, %s", comma(i), number(v[0]), number(v[1]), number(v[2]))
	}
	fmt.Fprint(w, ")\npolygons = [")
	for i, t := range mesh.Triangles {
		fmt.Fprintf(w, "%sPackedInt32Array(%d, %d, %d)", comma(i), t[0], t[2], t[1]) // Godot's faces are clockwise
	}
	agent, cell := world.Agent, number(world.Grid.VoxelSize/cellsPerVoxel)
	fmt.Fprintf(w, "]\ncell_size = %s\ncell_height = %s\nagent_height = %s\nagent_radius = %s\nagent_max_climb = %s\nagent_max_slope = %s\n",
		cell, cell, number(agent.Height), number(agent.Radius), number(agent.MaxStep), number(agent.MaxSlope))
	return floats.Warnings(PrecisionCode), w.Flush()
}

func comma(item int) string {
	if item == 0 {
		return ""
	}
	return ", "
}

// number has the fewest digits that give Godot's 32-bit float. Adding 0 turns -0 into 0.
func number(value float64) string { return strconv.FormatFloat(value+0, 'f', -1, 32) }
