package voxelize

import (
	"math"

	"navwatch/internal/geom"
)

// HeightAt walks the links from a node to the one nearest to a point, which keeps to the same storey, and returns the
// ground's height there and that node.
func (l *lattice) HeightAt(anchor, x, z int32) (y, nearest int32) {
	cellX, cellZ := (x+l.offset)>>geom.VoxelShift, (z+l.offset)>>geom.VoxelShift
	n := &l.nodes[anchor]
	for {
		dx, dz := cellX-int32(n.x), cellZ-int32(n.z)
		if dx|dz == 0 {
			break
		}
		alongX, alongZ := n.links[towards(dx, geom.PlusX)], n.links[towards(dz, geom.PlusZ)]
		if dx != 0 && alongX != 0 && (abs(dx) >= abs(dz) || alongZ == 0) {
			anchor = alongX
		} else if dz != 0 && alongZ != 0 {
			anchor = alongZ
		} else {
			break
		}
		n = &l.nodes[anchor]
	}
	dx, dz := x-l.centre(n.x), z-l.centre(n.z)
	climb := min(abs(dx), geom.Voxel)*l.climb(n, towards(dx, geom.PlusX)) + min(abs(dz), geom.Voxel)*l.climb(n, towards(dz, geom.PlusZ))
	return min(max(n.y+(climb+halfVoxel)>>geom.VoxelShift, l.bounds.Min.Y), l.bounds.Max.Y), anchor
}

// towards returns the positive side or, for a negative offset, its opposite.
func towards(offset int32, positive geom.Side) geom.Side { return positive&1 | geom.Side(offset>>31)&2 }

// climb returns how far the ground rises from a node over one voxel: to its neighbour, unless a step is between them.
func (l *lattice) climb(n *node, side geom.Side) int32 {
	rise := n.rise(side)
	if link := n.links[side&3]; link != 0 {
		beyond := &l.nodes[link]
		if other := beyond.rise(side); jump(beyond.y-n.y, rise, other) <= crease(rise, other) {
			return beyond.y - n.y
		}
	}
	return rise
}

// sheetGround is the ground under one sheet.
type sheetGround struct {
	*sheets
	eroder *eroder
	sheet  int32
	// heights has the sheet's height in each cell, or noHeight, which is all that it has outside filled.
	heights []int32
	filled  interval
}

const noHeight = math.MinInt32

// set turns to a sheet. Nobody asks for the heights of a level one.
func (g *sheetGround) set(sheet int32, level bool) {
	if g.sheet = sheet; level {
		return
	}
	if cells := g.width * g.width; int32(len(g.heights)) != cells {
		g.heights, g.filled = resized(g.heights, cells), interval{0, cells - 1}
	}
	heights, nodes := g.heights, g.nodes
	for cell := g.filled.low; cell <= g.filled.high; cell++ {
		heights[cell] = noHeight
	}
	g.filled = nowhere
	for _, i := range g.segmentsOf(sheet) {
		own := &g.segments[i]
		first, last := g.cell(&nodes[own.first]), g.cell(&nodes[own.last])
		g.filled = g.filled.with(first).with(last)
		row := heights[first : last+1]
		if own.last-own.first == last-first { // no other storey is in between
			for k := range row {
				row[k] = nodes[int(own.first)+k].y
			}
			continue
		}
		for k, n := 0, &nodes[own.first]; k < len(row); k, n = k+1, &nodes[n.links[geom.PlusX]] {
			row[k] = n.y
		}
	}
}

// Locate implements polygonize.Ground by looking for the sheet's nodes in ever larger squares.
func (g *sheetGround) Locate(x, z int32) int32 {
	cellX, cellZ := (x+g.offset)>>geom.VoxelShift, (z+g.offset)>>geom.VoxelShift
	for reach := int32(0); ; reach++ {
		for row := max(cellZ-reach, 0); row <= min(cellZ+reach, g.width-1); row++ {
			first, last := row*g.width+max(cellX-reach, 0), row*g.width+min(cellX+reach, g.width-1)
			for i := g.firstNode[first]; i < g.firstNode[last+1]; i++ {
				if g.owns(&g.nodes[i]) {
					return i
				}
			}
		}
	}
}

func (g *sheetGround) owns(n *node) bool {
	return n.segment != notFree && (g.sheetBeside(n.segment, geom.PlusZ) == g.sheet || g.sheetBeside(n.segment, geom.MinusZ) == g.sheet)
}

// Clear implements polygonize.Ground by measuring to the obstacles that erosion found.
func (g *sheetGround) Clear(anchor, x, z, beyond int32) bool {
	if beyond > geom.Voxel || !g.ownsSquare(anchor, x, z) {
		return false
	}
	// A small radius alone would not keep an obstacle from lying between the point and the outline.
	radius, y := max(g.clearance-towardsObstacle, beyond), g.nodes[anchor].y
	return beyond <= towardsObstacle || !g.eroder.beyond.within(x, y, z, radius) && !g.eroder.underfoot.within(x, y, z, radius)
}

// ownsSquare reports whether the lattice square around a point has free nodes of this sheet and of no other, so that
// two sheets never reach into the same place.
func (g *sheetGround) ownsSquare(anchor, x, z int32) (owns bool) {
	_, nearest := g.HeightAt(anchor, x, z)
	n := &g.nodes[nearest]
	sideX, sideZ := towards(x-g.centre(n.x), geom.PlusX), towards(z-g.centre(n.z), geom.PlusZ)
	alongX, alongZ := n.links[sideX], n.links[sideZ]
	for _, i := range [4]int32{nearest, alongX, alongZ, max(g.nodes[alongX].links[sideZ], g.nodes[alongZ].links[sideX])} {
		if corner := &g.nodes[i]; corner.segment != notFree {
			if owns = g.owns(corner); !owns {
				return false
			}
		}
	}
	return owns
}

// Farthest implements polygonize.Ground with the sheet's nodes.
func (g *sheetGround) Farthest(t *[3]geom.Point, inset *[3]int32) (at geom.Point, distance int32) {
	a, b, c := &t[0], &t[1], &t[2]
	// Node i of a row is inside edge k if start + perRow*row + perNode*i is not negative.
	var start, perRow, perNode [3]float64
	for k := range t {
		p, q := &t[k], &t[(k+1)%3]
		dx, dz := int64(q.X-p.X), int64(q.Z-p.Z)
		start[k] = float64(dx*int64(p.Z) - dz*int64(p.X) - int64(inset[k])*max(abs(dx), abs(dz)))
		perRow[k], perNode[k] = float64(-dx*geom.Voxel), float64(dz*geom.Voxel)
	}
	nx, ny, nz := normal(a, b, c)
	const shift = 16
	gradientX, gradientZ := -float64(nx)/float64(ny)*(1<<shift), -float64(nz)/float64(ny)*(1<<shift)
	step := int64(gradientX * geom.Voxel)

	worst := int64(0)
	for row := (min(a.Z, b.Z, c.Z) + geom.Voxel - 1) >> geom.VoxelShift; row <= max(a.Z, b.Z, c.Z)>>geom.VoxelShift; row++ {
		first, last := int32(0), g.TileVoxels
		for k := range t {
			value := start[k] + float64(perRow[k]*float64(row)) // exact
			switch {
			case perNode[k] > 0:
				first = int32(max(int64(first), int64(math.Ceil(-value/perNode[k]))))
			case perNode[k] < 0:
				last = int32(min(int64(last), int64(math.Floor(-value/perNode[k]))))
			case value < 0:
				last = -1
			}
		}
		if first > last {
			continue
		}
		plane := int64(a.Y)<<shift + int64(float64(gradientX*float64(first<<geom.VoxelShift-a.X))+float64(gradientZ*float64(row<<geom.VoxelShift-a.Z)))
		cell := (row+g.first)*g.width + g.first
		for i, y := range g.heights[cell+first : cell+last+1] {
			if e := abs(int64(y)<<shift - plane); e > worst && y != noHeight {
				worst, at = e, geom.Point{X: (first + int32(i)) << geom.VoxelShift, Y: y, Z: row << geom.VoxelShift}
			}
			plane += step
		}
	}
	return at, int32(min(worst>>shift, math.MaxInt32))
}
