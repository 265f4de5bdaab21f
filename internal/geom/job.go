package geom

// Markup says how a triangle takes part in a build. Every triangle blocks from both sides.
type Markup uint32

const (
	// Walkable marks ground: the triangle's role allows it, and it faces up (or is two-sided) within the slope limit.
	// It is decided before quantising, after which a tiny triangle's slope is noise.
	Walkable Markup = 1 << iota
	// Closed marks a face of a closed shell, whose inside is solid.
	Closed
)

// Triangle is a quantised input triangle, counter-clockwise seen from outside.
type Triangle struct {
	V      [3]Point
	Markup Markup
}

// Settings are all that a tile builder knows of the agent and the build, in grid units.
type Settings struct {
	TileVoxels int32
	Height     int32
	Radius     int32
	Step       int32
	// Rise is how far the steepest walkable slope climbs over one voxel.
	Rise int32
	// HeightTolerance is how far the mesh may lie from the ground: the manifest's voxel_height.
	HeightTolerance int32
	// Simplify is how far an edge may be pulled back from a wall: the manifest's optimise_threshold.
	Simplify int32
}

// Volume is a box in grid units that includes its faces.
type Volume struct{ Min, Max Point }

// Everywhere is the volume that cuts nothing.
var Everywhere = Volume{
	Point{-MaxCoordinate, -MaxCoordinate, -MaxCoordinate},
	Point{MaxCoordinate, MaxCoordinate, MaxCoordinate},
}

// Nowhere is the volume that holds no point, from which others grow.
var Nowhere = Volume{Everywhere.Max, Everywhere.Min}

// With returns v grown to hold p.
func (v Volume) With(p Point) Volume {
	return Volume{
		Point{min(v.Min.X, p.X), min(v.Min.Y, p.Y), min(v.Min.Z, p.Z)},
		Point{max(v.Max.X, p.X), max(v.Max.Y, p.Y), max(v.Max.Z, p.Z)},
	}
}

// Job is the whole input of one tile: what its key covers. X and Z are relative to the tile's low corner.
type Job struct {
	Settings Settings
	// Bounds is the volume to which the mesh is cut.
	Bounds Volume
	// Triangles touch the tile's padded column. Neither their order nor which vertex comes first affects the tile.
	Triangles []Triangle
}
