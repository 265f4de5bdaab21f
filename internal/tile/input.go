package tile

import "navwatch/internal/base/geom"

// TriangleFlags says how a triangle takes part in a build. Every triangle blocks from both sides.
type TriangleFlags uint32

const (
	// Walkable marks ground: the triangle's role allows it, and it faces up (or is two-sided) within the slope limit.
	// It is decided before quantizing, after which a tiny triangle's slope is noise.
	Walkable TriangleFlags = 1 << iota
	// Closed marks a face of a closed shell, whose inside is solid.
	Closed
	// Terrain marks a face of an open surface under which brushes find solid ground. Floors under it stay.
	Terrain
	// Steep marks ground that is steeper than the agent's limit, and walkable by its source's.
	Steep
	// Obstacle marks a face whose role keeps the agent off it, however low it is.
	Obstacle
	// Sheet marks an open face with no back that could enclose a solid: it is two-sided, or its source is not solid.
	Sheet
	// Capped marks a Closed face of a shell that was open at the bottom. It may be a crate or a dome, so its inside is
	// solid only where no ground leads out of it.
	Capped
	// Lid marks a Capped face that was added to close the shell. It is in nobody's way.
	Lid

	areaShift, clipColumnShift = 8, 16
)

// AreaID numbers a kind of ground by its place in the manifest's list, in which plain ground is 0.
type AreaID uint8

// Blocked is the area of ground that is left out. Every other ID is less.
const Blocked AreaID = geom.MaxAreas

// Watertight reports whether the face is of a shell that was closed without a cap.
func (f TriangleFlags) Watertight() bool { return f&(Closed|Capped) == Closed }

// HasBack reports whether the face is open, and may yet enclose a solid together with others.
func (f TriangleFlags) HasBack() bool { return !f.Watertight() && f&(Terrain|Sheet) == 0 }

// Area returns a walkable triangle's area ID.
func (f TriangleFlags) Area() AreaID { return AreaID(f >> areaShift) }

// WithArea returns the flags with an area ID added. They must have none yet.
func (f TriangleFlags) WithArea(a AreaID) TriangleFlags { return f | TriangleFlags(a)<<areaShift }

// ClipColumn returns the number, from 1, of the input's clip column to which the triangle is confined, or 0.
func (f TriangleFlags) ClipColumn() int { return int(f >> clipColumnShift) }

// WithClipColumn returns the flags with a clip column added. They must have none yet.
func (f TriangleFlags) WithClipColumn(column int) TriangleFlags {
	return f | TriangleFlags(column)<<clipColumnShift
}

// Triangle is a quantized input triangle, counter-clockwise seen from outside.
type Triangle struct {
	V     [3]geom.Point
	Flags TriangleFlags
}

// Method is a way of building a tile.
type Method uint8

// The methods.
const (
	Voxels Method = iota // rasterizes triangles into a heightfield
	BSP                  // clips the polygons themselves
)

var methodNames = []string{Voxels: "voxels", BSP: "bsp"}

// String returns the method's name in the manifest, which is also part of a tile's key.
func (m Method) String() string { return methodNames[m] }

// Settings are all that a tile builder knows of the agent and the build, in grid units.
type Settings struct {
	Method     Method
	TileVoxels int32
	Height     int32
	Radius     int32
	Step       int32
	// Gap is the widest gap in the floor that counts as floor.
	Gap int32
	// Rise is how far the steepest walkable slope climbs over one voxel.
	Rise int32
	// HeightTolerance is how far the mesh may lie from the ground: the manifest's voxel_height.
	HeightTolerance int32
	// Simplify is how far an edge may be pulled back from a wall: the manifest's optimise_threshold.
	Simplify int32
}

// Brush adds a convex shape to the level's solids, or takes it out of everything before it.
type Brush struct {
	geom.Shape
	Subtract bool
}

// AreaVolume gives an area to the ground inside a shape.
type AreaVolume struct {
	geom.Shape
	Area AreaID
}

// MeshVolume gives an area to the ground inside its Closed faces, and to the first ground beneath its other faces. It has
// only those faces that touch the tile's padded column, which are enough for any vertical line through the tile.
type MeshVolume struct {
	Faces []Triangle
	Area  AreaID
}

// Shape is a [Brush] or an [AreaVolume], for code that treats both alike.
type Shape struct {
	geom.Shape
	Brush, Subtract bool
	Area            AreaID
}

// Input is the whole input of one tile: what its key covers. X and Z are relative to the tile's low corner.
type Input struct {
	Settings Settings
	// Bounds is the volume to which the mesh is cut.
	Bounds geom.GridBox
	// Triangles touch the tile's padded column. Neither their order nor which vertex comes first affects the tile.
	Triangles []Triangle
	// Brushes touch the padded column, and Volumes the tile. Both apply in order.
	Brushes []Brush
	Volumes []AreaVolume
	// MeshVolumes apply before Volumes, and are in the order of their areas.
	MeshVolumes []MeshVolume
	// ClipColumns are set when the brushes are applied. A triangle that names one counts only there.
	ClipColumns []geom.GridBox
}

// AddShape appends a shape to the input's brushes or volumes.
func (in *Input) AddShape(s Shape) {
	if s.Brush {
		in.Brushes = append(in.Brushes, Brush{s.Shape, s.Subtract})
	} else {
		in.Volumes = append(in.Volumes, AreaVolume{s.Shape, s.Area})
	}
}

// Shows reports whether a point, seen from above, is within a triangle's clip column, or the triangle has none.
func (in *Input) Shows(t *Triangle, at geom.Point) bool {
	if t.Flags.ClipColumn() == 0 {
		return true
	}
	column := &in.ClipColumns[t.Flags.ClipColumn()-1]
	return column.Min.X <= at.X && at.X < column.Max.X && column.Min.Z <= at.Z && at.Z < column.Max.Z
}
