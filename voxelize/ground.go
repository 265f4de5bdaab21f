package voxelize

import (
	"navwatch/internal/bake/surface"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/scratch"
	"navwatch/voxelize/internal/kernel"
)

// HeightAt walks the links from a node to the node nearest to a point, which keeps to the same storey, and returns the
// ground's height there and that node.
func (l *floorGraph) HeightAt(anchor, x, z int32) (y, nearest int32) {
	cellX, cellZ := (x+l.Offset)>>geom.VoxelShift, (z+l.Offset)>>geom.VoxelShift
	at := l.places[anchor]
	dx, dz := cellX-int32(at.x), cellZ-int32(at.z)
	// It is nearly always the cell's lowest node, within a step along each axis. Taking that from the cell, and not from
	// the links, lets the processor go on before they are loaded.
	nearest = l.CellAt(cellX, cellZ)
	if stepped := l.stepBy(l.stepBy(anchor, dx, geom.PlusX), dz, geom.PlusZ); stepped == 0 || uint32(dx+1) > 2 || uint32(dz+1) > 2 {
		nearest = l.walk(anchor, cellX, cellZ)
	} else if stepped != nearest {
		nearest = l.walk(stepped, cellX, cellZ)
	}
	at = l.places[nearest]
	dx, dz = x-l.center(at.x), z-l.center(at.z)
	climb := min(geom.Abs(dx), geom.Voxel)*l.climb(nearest, towards(dx, geom.PlusX)) +
		min(geom.Abs(dz), geom.Voxel)*l.climb(nearest, towards(dz, geom.PlusZ))
	return l.heightAbove(nearest, climb), nearest
}

// heightOnLink is [floorGraph.HeightAt] for a point less than a voxel from a node towards a side.
func (l *floorGraph) heightOnLink(n int32, side geom.Side, along int32) int32 {
	if beyond := l.link(n, side); beyond != 0 && along >= halfVoxel+int32(side>>1) { // the middle is in the higher column or row
		n, side, along = beyond, side.Opposite(), geom.Voxel-along
	}
	return l.heightAbove(n, along*l.climb(n, side))
}

// heightAbove adds a climb in parts of a grid unit to a node's height, and keeps that within the bounds.
func (l *floorGraph) heightAbove(n, climb int32) int32 {
	return min(max(l.y(n)+(climb+halfVoxel)>>geom.VoxelShift, l.bounds.Min.Y), l.bounds.Max.Y)
}

// stepBy follows the link that an offset points along, unless that is zero.
func (l *floorGraph) stepBy(n, offset int32, positive geom.Side) int32 {
	return n ^ (n^l.link(n, towards(offset, positive)))&((offset|-offset)>>31)
}

// walk follows links towards a cell for as long as they lead nearer.
func (l *floorGraph) walk(n, cellX, cellZ int32) int32 {
	for {
		dx, dz := cellX-int32(l.places[n].x), cellZ-int32(l.places[n].z)
		alongX, alongZ := l.link(n, towards(dx, geom.PlusX)), l.link(n, towards(dz, geom.PlusZ))
		switch {
		case dx != 0 && alongX != 0 && (geom.Abs(dx) >= geom.Abs(dz) || alongZ == 0):
			n = alongX
		case dz != 0 && alongZ != 0:
			n = alongZ
		default:
			return n
		}
	}
}

// towards returns the positive side or, for a negative offset, its opposite.
func towards(offset int32, positive geom.Side) geom.Side { return positive&1 | geom.Side(offset>>31)&2 }

// climb returns how far the ground rises from a node over one voxel: to its neighbor, unless a step is between them.
func (l *floorGraph) climb(n int32, side geom.Side) int32 {
	heights, shift, sign := l.floors.Height, side&1*16, 1-int32(side&2)
	tilts, beyond := l.floors.Tilt[:len(heights)], l.floors.Links[side&3][n]
	rise := tilts[n] << shift >> 16 * sign
	if beyond != 0 {
		if other, climb := tilts[beyond]<<shift>>16*sign, heights[beyond]-heights[n]; surface.Jump(climb, rise, other) <= surface.Crease(rise, other) {
			return climb
		}
	}
	return rise
}

// regionGround is the ground under one region.
type regionGround struct {
	*regions
	eroder *eroder
	region int32
	// heights has the region's height in each cell, or kernel.NoHeight, as all cells outside filled have.
	heights []int32
	filled  interval
}

// set turns to a region. Nobody asks for the heights of a level region.
func (g *regionGround) set(region int32, level bool) {
	g.region = region
	if level {
		return
	}
	if cells := g.Cells() + kernel.Lanes; int32(len(g.heights)) != cells {
		g.heights, g.filled = scratch.Extend(g.heights, cells), interval{0, cells - 1}
	}
	if g.filled != nowhere {
		kernel.Fill(g.heights[g.filled.low:g.filled.high+1], kernel.NoHeight)
	}
	g.filled = nowhere
	for _, i := range g.segmentsOf(region) {
		own := &g.segments[i]
		if own.opening {
			continue
		}
		first, last := g.cell(own.first), g.cell(own.last)
		g.filled = g.filled.with(first).with(last)
		row := g.heights[first : last+1]
		if own.lowest {
			copy(row, g.floors.Height[first:])
			continue
		}
		for k, n := 0, own.first; k < len(row); k, n = k+1, g.link(n, geom.PlusX) {
			row[k] = g.y(n)
		}
	}
}

// Locate implements polygonize.Ground by looking for the region's nodes in ever larger squares.
func (g *regionGround) Locate(x, z int32) int32 {
	for reach := int32(0); ; reach += geom.Voxel {
		columns, rows := g.Between(x-reach, x+reach), g.Between(z-reach, z+reach)
		for row := rows.First; row <= rows.Last; row++ {
			for cell := g.CellAt(columns.First, row); cell <= g.CellAt(columns.Last, row); cell++ {
				for n := cell; n != 0; n = g.above[n] {
					if g.owns(n) || g.endsOpening(n, g.region) {
						return n
					}
				}
			}
		}
	}
}

func (g *regionGround) owns(n int32) bool {
	return g.free(n) && (g.regionBeside(g.floors.Segment[n], geom.PlusZ) == g.region || g.regionBeside(g.floors.Segment[n], geom.MinusZ) == g.region)
}

// Clear implements polygonize.Ground by measuring to the obstacles that erosion found.
func (g *regionGround) Clear(anchor, x, z, beyond int32) bool {
	if beyond > geom.Voxel || !g.ownsSquare(anchor, x, z) {
		return false
	}
	// A small radius alone would not keep an obstacle from lying between the point and the contour.
	radius, y := max(g.clearance-towardsObstacle, beyond), g.y(anchor)
	return beyond <= towardsObstacle || !g.eroder.beyond.within(x, y, z, radius) && !g.eroder.underfoot.within(x, y, z, radius)
}

// ownsSquare reports whether the lattice square around a point has free nodes of this region and of no other, so that
// two regions never reach into the same place.
func (g *regionGround) ownsSquare(anchor, x, z int32) (owns bool) {
	_, nearest := g.HeightAt(anchor, x, z)
	at := g.position(nearest)
	sideX, sideZ := towards(x-at.X, geom.PlusX), towards(z-at.Z, geom.PlusZ)
	alongX, alongZ := g.link(nearest, sideX), g.link(nearest, sideZ)
	across := g.link(alongX, sideZ)
	if other := g.link(alongZ, sideX); g.y(other) > g.y(across) { // none has the least height
		across = other
	}
	for _, corner := range [4]int32{nearest, alongX, alongZ, across} {
		if g.free(corner) {
			if owns = g.owns(corner); !owns {
				return false
			}
		}
	}
	return owns
}

// Farthest implements polygonize.Ground with the region's nodes.
func (g *regionGround) Farthest(t *[3]geom.Point, inset *[3]int32) (at geom.Point, distance int32) {
	a, b, c := &t[0], &t[1], &t[2]
	x, z := (min(a.X, b.X, c.X)+geom.Voxel-1)&^(geom.Voxel-1), (min(a.Z, b.Z, c.Z)+geom.Voxel-1)&^(geom.Voxel-1)
	f := kernel.Facet{
		Cell: g.CellAt(g.first+x>>geom.VoxelShift, g.first+z>>geom.VoxelShift), Stride: g.Stride(),
		Columns: (max(a.X, b.X, c.X)-x)>>geom.VoxelShift + 1, Rows: (max(a.Z, b.Z, c.Z)-z)>>geom.VoxelShift + 1,
	}
	for k := range t {
		p, q := &t[k], &t[(k+1)%3]
		dx, dz := q.X-p.X, q.Z-p.Z
		inside := int64(dz)*int64(x-p.X) - int64(dx)*int64(z-p.Z) - int64(inset[k])*int64(max(geom.Abs(dx), geom.Abs(dz)))
		f.Edges[k] = kernel.Line{At: int32(inside >> geom.VoxelShift), PerColumn: dz, PerRow: -dx}
	}
	nx, ny, nz := geom.Normal(a, b, c)
	scale := -(geom.Voxel << kernel.Fraction) / float64(ny)
	perColumn, perRow := int64(float64(nx)*scale), int64(float64(nz)*scale)
	climb := (perColumn*int64(x-a.X) + perRow*int64(z-a.Z)) >> geom.VoxelShift
	f.Plane = kernel.Line{At: a.Y<<kernel.Fraction + int32(climb), PerColumn: int32(perColumn), PerRow: int32(perRow)}
	cell, distance := f.Farthest(g.heights)
	if distance == 0 {
		return at, 0
	}
	return geom.Point{X: g.center(g.places[cell].x), Y: g.heights[cell], Z: g.center(g.places[cell].z)}, distance >> kernel.Fraction
}
