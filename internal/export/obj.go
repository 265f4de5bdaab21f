package export

import (
	"fmt"
	"io"
	"math"
	"strconv"

	"navwatch/internal/export/weld"
	"navwatch/internal/geom"
	"navwatch/internal/scene"
	"navwatch/internal/tile"
)

// writeOBJ writes the welded height triangles in the manifest's frame.
func writeOBJ(w io.Writer, world *tile.World) error {
	mesh := weld.World(world)
	up := map[geom.Frame]string{geom.YUp: "y", geom.ZUp: "z"}[world.Frame]
	text := fmt.Appendf(nil, "# %s: the navmesh of agent %q, %s up\no navmesh\n", scene.ExportMark, world.Agent.Name, up)
	decimals := decimalsFor(world.Grid.Unit())
	for _, vertex := range mesh.Vertices {
		text = append(text, 'v')
		for _, value := range world.Frame.Out(world.Grid.Position(vertex)) {
			text = appendDecimal(append(text, ' '), value, decimals)
		}
		text = append(text, '\n')
	}
	for _, triangle := range mesh.Triangles {
		text = append(text, 'f')
		for _, vertex := range triangle {
			text = strconv.AppendInt(append(text, ' '), int64(vertex)+1, 10)
		}
		text = append(text, '\n')
	}
	_, err := w.Write(text)
	return err
}

// decimalsFor returns enough decimal places to hold a position to a 100,000th of a grid unit at any distance, so that
// even the thinnest triangle keeps its winding. With the usual voxel sizes the digits are exact.
func decimalsFor(unit float64) int {
	decimals := 0
	for step := 1.0; step > unit*1e-5; step /= 10 {
		decimals++
	}
	return decimals
}

// appendDecimal appends value rounded to some decimal places, with no exponent and no trailing zeros.
func appendDecimal(text []byte, value float64, decimals int) []byte {
	// Coordinates are under 2^30 units, so the scaled value is under 2^50 and its shortest form has no stray digits.
	scale := math.Pow10(decimals)
	return strconv.AppendFloat(text, math.Round(value*scale)/scale, 'f', -1, 64)
}
