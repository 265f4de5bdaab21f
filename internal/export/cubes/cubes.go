// Package cubes turns a tile's input into solid cubes, and those into meshes. It shows the level as a volume, and has no
// part in building a navmesh.
//
// A voxel is solid if its centre is inside a solid. Surfaces that no centre accounts for, because they are open or
// belong to something thin, add voxels that they pass through. A [Block] holds one tile's voxels and those around it,
// which come out the same in the next tile, so that the tiles' meshes fit together.
package cubes

import (
	"errors"

	"navwatch/internal/bake/csg"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

const (
	// apron is how many voxels around a tile are worked out. Meshes need one, and each of the two steps that add thin
	// things looks one farther. The least padding of an input reaches the outermost centres.
	apron = 3
	half  = geom.Voxel / 2
	// maxProbes bounds the time and memory that a tile takes. A square tower that fills it may be 30,000 voxels tall.
	maxProbes = 1 << 24
)

// ErrTooLarge says that a tile has more surface than can be worked through.
var ErrTooLarge = errors.New("the tile has too much surface")

// cell is a position along X, Y and Z, in voxels or in grid units, from the tile's low corner.
type cell = [3]int32

// Block is a tile's voxels. It is immutable.
type Block struct {
	side    int32
	columns []column
	// cuts are sorted.
	cuts []cut
}

// Of returns the voxels of an input whose padding is margin wide. Terrain is solid down to the height floor. Both are in
// grid units. Voxels whose centres lie outside the input's bounds are empty.
func Of(input *tile.Input, margin, floor int32) (*Block, error) {
	side := input.Settings.TileVoxels
	b := &builder{Block: &Block{side: side, columns: make([]column, (side+2*apron)*(side+2*apron))}}
	b.low = cell{-apron, firstFrom(input.Bounds.Min.Y) - apron, -apron}
	b.high = cell{side + apron, firstFrom(input.Bounds.Max.Y) + apron, side + apron}
	b.fillSolids(input, firstFrom(floor))
	for i := range input.Brushes {
		b.applyBrush(&input.Brushes[i])
	}
	var clipper csg.Clipper
	if err := b.addSurfaces(clipper.Apply(input, margin), &clipper); err != nil {
		return nil, err
	}
	b.clip(input.Bounds)
	return b.Block, nil
}

// Floor returns the height, in grid units, down to which terrain is solid in a level that starts at a height.
func Floor(grid geom.Grid, lowest float64) int32 { return grid.Units(lowest) - 2*geom.Voxel }

// builder is a block in the making.
type builder struct {
	*Block
	// Nothing outside the voxels from low up to high matters.
	low, high cell
	marks     []mark
	// probes counts the work on large triangles.
	probes int64
}

// firstFrom returns the first voxel whose centre is at or after a coordinate.
func firstFrom(units int32) int32 { return (units + half - 1) >> geom.VoxelShift }

func center(voxel int32) int32 { return voxel<<geom.VoxelShift + half }

func (b *Block) index(x, z int32) int32 { return (z+apron)*(b.side+2*apron) + x + apron }

func (b *Block) at(x, z int32) column { return b.columns[b.index(x, z)] }

func (b *builder) isSolid(v cell) bool { return b.spans(v) && b.at(v[0], v[2]).has(v[1]) }

func (b *builder) spans(v cell) bool {
	return b.low[0] <= v[0] && v[0] < b.high[0] && b.low[2] <= v[2] && v[2] < b.high[2]
}

func (b *builder) clip(bounds geom.GridBox) {
	within := column{firstFrom(bounds.Min.Y), firstFrom(bounds.Max.Y)}
	for z := b.low[2]; z < b.high[2]; z++ {
		for x := b.low[0]; x < b.high[0]; x++ {
			c := &b.columns[b.index(x, z)]
			if center(x) < bounds.Min.X || center(x) >= bounds.Max.X || center(z) < bounds.Min.Z || center(z) >= bounds.Max.Z || within[0] >= within[1] {
				*c = nil
			} else if len(*c) > 0 && ((*c)[0] < within[0] || (*c)[len(*c)-1] > within[1]) {
				*c = combine(nil, *c, within, both)
			}
		}
	}
}
