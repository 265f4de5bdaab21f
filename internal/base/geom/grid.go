package geom

import (
	"cmp"
	"iter"
	"math"
)

const (
	// VoxelShift is the base-2 logarithm of [Voxel].
	VoxelShift = 8
	// Voxel is the side of a voxel in grid units.
	Voxel = 1 << VoxelShift
	// MaxCoordinate bounds quantized coordinates, so that the difference of any two fits an int32 even after a tile's
	// margin is added. It is about 800 km at the default voxel size.
	MaxCoordinate = 1<<30 - 1<<22
	// MaxTileVoxels bounds a tile's side.
	MaxTileVoxels = 1024
	// MaxRadiusVoxels bounds an agent's radius, and so the margin that each tile reads around itself. The square of a
	// distance two voxels greater, in grid units, must fit an int32.
	MaxRadiusVoxels = 128
	// MaxAreas bounds the number of areas in a navmesh, ground included. It is one below Detour's limit.
	MaxAreas = 63
)

// Point is a position in grid units.
type Point struct{ X, Y, Z int32 }

// Vec returns the point as numbers that are still in grid units.
func (p Point) Vec() Vec { return Vec{float64(p.X), float64(p.Y), float64(p.Z)} }

// Round returns the nearest grid point to a position in grid units, held within [MaxCoordinate].
func (v Vec) Round() Point {
	whole := func(x float64) int32 { return int32(max(-MaxCoordinate, min(MaxCoordinate, math.Floor(x+0.5)))) }
	return Point{whole(v[0]), whole(v[1]), whole(v[2])}
}

// Abs returns the absolute value of a whole number.
func Abs[T int32 | int64](v T) T { return max(v, -v) }

// Turn returns twice the area of the triangle in XZ: positive when it is counter-clockwise seen from above, which
// is when its normal points up and c is to the left of the line from a to b.
func Turn(a, b, c Point) int64 {
	return int64(b.Z-a.Z)*int64(c.X-a.X) - int64(b.X-a.X)*int64(c.Z-a.Z)
}

// Coord names a tile by its position along X and Z.
type Coord struct{ I, J int32 }

// Compare orders tiles row by row.
func (c Coord) Compare(other Coord) int {
	return cmp.Or(cmp.Compare(c.J, other.J), cmp.Compare(c.I, other.I))
}

// Side names one of a tile's four borders, or a direction on the voxel lattice. The order is Detour's.
type Side uint8

// The sides.
const (
	PlusX Side = iota
	PlusZ
	MinusX
	MinusZ
)

// Opposite returns the side that faces s.
func (s Side) Opposite() Side { return s ^ 2 }

// Step returns the unit offset towards s.
func (s Side) Step() (dx, dz int32) { return [4]int32{1, 0, -1, 0}[s&3], [4]int32{0, 1, 0, -1}[s&3] }

// Along returns the coordinate of p that varies along a border on this side.
func (s Side) Along(p Point) int32 {
	if s&1 == 0 {
		return p.Z
	}
	return p.X
}

// Beyond returns the tile on the other side of a border.
func (c Coord) Beyond(s Side) Coord {
	di, dj := s.Step()
	return Coord{c.I + di, c.J + dj}
}

// Grid relates one agent's grid units and tiles to the level's units. It is anchored at the origin.
type Grid struct {
	VoxelSize  float64
	TileVoxels int32
}

// Unit returns the length of a grid unit.
func (g Grid) Unit() float64 { return g.VoxelSize / Voxel }

// TileUnits returns a tile's side in grid units.
func (g Grid) TileUnits() int32 { return g.TileVoxels * Voxel }

// Units returns the nearest whole number of grid units to a length, held within [MaxCoordinate].
func (g Grid) Units(length float64) int32 {
	return int32(max(-MaxCoordinate, min(MaxCoordinate, math.Floor(length/g.Unit()+0.5))))
}

// Global turns a point relative to a tile's low corner into one relative to the origin.
func (g Grid) Global(c Coord, local Point) Point {
	return Point{c.I*g.TileUnits() + local.X, local.Y, c.J*g.TileUnits() + local.Z}
}

// TilesUnder yields, in order, the tiles that a box in grid units touches.
func (g Grid) TilesUnder(box Box) iter.Seq[Coord] {
	side := float64(g.TileUnits())
	return func(yield func(Coord) bool) {
		for j := math.Ceil(box.Min[2]/side) - 1; j <= math.Floor(box.Max[2]/side); j++ {
			for i := math.Ceil(box.Min[0]/side) - 1; i <= math.Floor(box.Max[0]/side); i++ {
				if !yield(Coord{int32(i), int32(j)}) {
					return
				}
			}
		}
	}
}

// Position returns a global point in the level's units.
func (g Grid) Position(p Point) Vec { return p.Vec().Scale(g.Unit()) }

// Normal returns the cross product of the edges from a to b and from a to c. Its y is their [Turn].
func Normal(a, b, c *Point) (x, y, z int64) {
	ux, uy, uz := int64(b.X-a.X), int64(b.Y-a.Y), int64(b.Z-a.Z)
	vx, vy, vz := int64(c.X-a.X), int64(c.Y-a.Y), int64(c.Z-a.Z)
	return uy*vz - uz*vy, uz*vx - ux*vz, ux*vy - uy*vx
}

// KeysWithin yields the keys of a map that are in a rectangle of tiles, in no order. It costs no more than the lesser
// of the two's sizes.
func KeysWithin[T any](tiles map[Coord]T, low, high Coord) iter.Seq[Coord] {
	return func(yield func(Coord) bool) {
		if (int64(high.I)-int64(low.I)+1)*(int64(high.J)-int64(low.J)+1) > int64(len(tiles)) {
			for c := range tiles {
				if low.I <= c.I && c.I <= high.I && low.J <= c.J && c.J <= high.J && !yield(c) {
					return
				}
			}
			return
		}
		for j := low.J; j <= high.J; j++ {
			for i := low.I; i <= high.I; i++ {
				if _, held := tiles[Coord{i, j}]; held && !yield(Coord{i, j}) {
					return
				}
			}
		}
	}
}
