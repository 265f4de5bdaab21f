package tiling

import (
	"cmp"
	"math"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/format/mesh"
	"navwatch/internal/scene"
	"navwatch/internal/tile"
)

// flagTriangles decides the flags of a block of triangles, and measures which way the level ones face.
func (l *Layout) flagTriangles(b *Binning, object *scene.Object, vertices []vertex, block run) (f Facing) {
	var buffer [256]float64
	for from := int(block.from); from < int(block.to); {
		surface, surfaceEnd := object.SurfaceAt(from)
		to := min(surfaceEnd, int(block.to), from+len(buffer))
		byShell, leastUpSquared := flagsByShell(object, surface), l.leastUpSquared
		if surface.OwnSlope {
			leastUpSquared = leastUpSquaredOf(surface.MaxSlope)
		}
		areas, triangles := buffer[:to-from], object.Mesh.Triangles[from:to]
		if surface.Ground {
			b.levelAreas(areas, triangles, vertices, leastUpSquared)
		} else {
			clear(areas)
		}
		shells, into := object.Mesh.Shells[from:to], b.flags[from:to]
		for t, area := range areas {
			flags := byShell[shells[t]]
			switch {
			case area == 0:
			case area > 0 || surface.TwoSided:
				flags = (flags | tile.Walkable).WithArea(surface.Area)
				if leastUpSquared < l.leastUpSquared && b.levelAreaOf(&triangles[t], vertices, l.leastUpSquared) == 0 {
					flags |= tile.Steep
				}
				f.Up += math.Abs(area)
			case shells[t] == mesh.Open || shells[t] == mesh.Inward:
				f.Down -= area
			}
			into[t] = uint16(flags)
		}
		from = to
	}
	return f
}

// levelAreas gives each triangle its levelArea. A loop of its own keeps the branches on the areas from waiting for them.
func (b *Binning) levelAreas(areas []float64, triangles [][3]uint32, vertices []vertex, leastUpSquared float64) {
	for t := range triangles {
		i, j, k := b.corners(&triangles[t])
		area, sure := levelAreaFrom(&vertices[i], &vertices[j], &vertices[k], leastUpSquared)
		if !sure {
			area = b.levelAreaOf(&triangles[t], vertices, leastUpSquared)
		}
		areas[t] = area
	}
}

func (b *Binning) levelAreaOf(triangle *[3]uint32, vertices []vertex, leastUpSquared float64) float64 {
	i, j, k := b.corners(triangle)
	return levelArea(&vertices[i], &vertices[j], &vertices[k], leastUpSquared)
}

// flagsByShell returns the flags that a run's triangles have whatever their slope, by the kind of their shell.
func flagsByShell(object *scene.Object, surface scene.SurfaceRun) [mesh.Lid + 1]tile.TriangleFlags {
	var role tile.TriangleFlags
	if !surface.Ground {
		role = tile.Obstacle
	}
	open, closed := role, role|tile.Closed
	if object.Terrain {
		open |= tile.Terrain
	}
	if surface.TwoSided || !object.Solid {
		open |= tile.Sheet
	}
	if !object.Solid {
		closed = open
	}
	return [...]tile.TriangleFlags{
		mesh.Open: open, mesh.Inward: open, mesh.Closed: closed, mesh.Capped: closed | tile.Capped, mesh.Lid: tile.Closed | tile.Capped | tile.Lid,
	}
}

// leastUpSquaredOf returns the square of the least upward part of a unit normal within a slope limit.
func leastUpSquaredOf(degrees float64) float64 {
	_, leastUp := geom.SinCos(min(90, degrees+slopeSlackDegrees))
	return float64(leastUp * leastUp)
}

// levelArea returns twice a triangle's area in XZ, negative if it faces down, or 0 if it is too steep or degenerate.
func levelArea(a, b, c *vertex, leastUpSquared float64) float64 {
	area, sure := levelAreaFrom(a, b, c, leastUpSquared)
	if sure {
		return area
	}
	// Rounding depends on which vertex is first, and the answer must not.
	if b.before(a) && b.before(c) {
		a, b, c = b, c, a
	} else if c.before(a) {
		a, b, c = c, a, b
	}
	area, _ = levelAreaFrom(a, b, c, leastUpSquared)
	return area
}

func levelAreaFrom(a, b, c *vertex, leastUpSquared float64) (area float64, sure bool) {
	// A triangle under a billionth as wide as it is long is a line, bent by rounding. Rounding cannot turn the normal
	// of one that is over a millionth as wide by more than 1e-9.
	const lineSquared, sliverSquared, doubt = 1e-18, 1e-12, 1e-7
	ux, uy, uz := b.x-a.x, b.y-a.y, b.z-a.z
	vx, vy, vz := c.x-a.x, c.y-a.y, c.z-a.z
	up := float64(uz*vx) - float64(ux*vz)
	normal := squaredLength(float64(uy*vz)-float64(uz*vy), up, float64(ux*vy)-float64(uy*vx))
	size := squaredLength(ux, uy, uz) + squaredLength(vx, vy, vz)
	size = float64(size * size)
	spare := float64(up*up) - float64(leastUpSquared*normal)
	sure = normal > sliverSquared*size && math.Abs(spare) > doubt*normal
	if spare < 0 || normal <= lineSquared*size {
		return 0, sure
	}
	return up, sure
}

func squaredLength(x, y, z float64) float64 { return float64(x*x) + float64(y*y) + float64(z*z) }

func (v *vertex) before(w *vertex) bool {
	return cmp.Or(cmp.Compare(v.x, w.x), cmp.Compare(v.y, w.y), cmp.Compare(v.z, w.z)) < 0
}

// Facing is twice the area in XZ of ground, and of what would be ground if it were flipped, undersides of solids apart.
type Facing struct{ Up, Down float64 }

// Add returns the facing of both.
func (f Facing) Add(g Facing) Facing { return Facing{f.Up + g.Up, f.Down + g.Down} }

// Warning returns a warning with no place if a level that faces so is mostly inside out, or else nil. Indoors there is
// as much ceiling as floor, so it takes well over half.
func (f Facing) Warning() *diag.Diagnostic {
	if f.Down <= 2*f.Up {
		return nil
	}
	return diag.New("inside_out", "the level is mostly inside out: %.0f%% of its flat area faces down, and is not "+
		"ground; flip the normals in the editor, set two_sided = true on the source, or check the up axis",
		100*f.Down/(f.Up+f.Down))
}
