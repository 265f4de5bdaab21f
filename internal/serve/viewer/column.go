package viewer

import (
	"encoding/binary"
	"math"

	"navwatch/internal/bake/csg"
	"navwatch/internal/base/geom"
	"navwatch/internal/export/cubes"
	"navwatch/internal/tile"
)

// The kinds of a level's triangle, as the page's shaders know them.
const (
	kindPlain = iota
	kindWalkable
	// kindCeiling faces down and belongs to no solid. The page looks through it from above, as an editor does.
	kindCeiling
)

// Column is what one tile sees of the level. It shares nothing with its [Sources].
type Column struct {
	input         tile.Input
	grid          geom.Grid
	margin, floor int32
}

func appendFloats(data []byte, values ...float64) []byte {
	for _, v := range values {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(v)))
	}
	return data
}

// Triangles returns the level as the builder sees it, with its brushes applied, cut to the tile. Each vertex is four
// little-endian float32: x, y and z from the tile's low corner, and the triangle's kind.
func (c *Column) Triangles() (data []byte, err error) {
	input, side := new(csg.Clipper).Apply(&c.input, c.margin), c.grid.TileUnits()
	var polygon, spare []geom.Vec
	keepBetween := func(axis int, low, high int32) {
		spare = geom.ClipAxis(spare[:0], polygon, axis, float64(max(0, low)), 1)
		polygon = geom.ClipAxis(polygon[:0], spare, axis, float64(min(side, high)), -1)
	}
	for _, t := range input.Triangles {
		within := geom.Everywhere
		if column := t.Flags.ClipColumn(); column > 0 {
			within = input.ClipColumns[column-1]
		}
		polygon = append(polygon[:0], t.V[0].Vec(), t.V[1].Vec(), t.V[2].Vec())
		keepBetween(0, within.Min.X, within.Max.X)
		keepBetween(2, within.Min.Z, within.Max.Z)
		kind := kindOf(&t)
		for k := 2; k < len(polygon); k++ {
			for _, corner := range [3]geom.Vec{polygon[0], polygon[k-1], polygon[k]} {
				p := corner.Scale(c.grid.Unit())
				data = appendFloats(data, p[0], p[1], p[2], kind)
			}
		}
	}
	return data, nil
}

func kindOf(t *tile.Triangle) float64 {
	normal := t.V[1].Vec().Sub(t.V[0].Vec()).Cross(t.V[2].Vec().Sub(t.V[0].Vec()))
	switch {
	case t.Flags&tile.Walkable != 0:
		return kindWalkable
	case t.Flags&tile.Closed == 0 && normal[1] < -normal.Length()/2:
		return kindCeiling
	}
	return kindPlain
}

// Voxels returns little-endian float32: for each direction of [cubes.Faces] the number of its rectangles, and then
// two opposite corners of each, from the tile's low corner.
func (c *Column) Voxels() (data []byte, err error) {
	block, err := cubes.Of(&c.input, c.margin, c.floor)
	if err != nil {
		return nil, err
	}
	for _, rectangles := range block.Faces() {
		data = appendFloats(data, float64(len(rectangles)))
		for _, r := range rectangles {
			for _, v := range [6]int32{r.Min[0], r.Min[1], r.Min[2], r.Max[0], r.Max[1], r.Max[2]} {
				data = appendFloats(data, float64(v)*c.grid.VoxelSize)
			}
		}
	}
	return data, nil
}
