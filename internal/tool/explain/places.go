package explain

import (
	"context"
	"math"
	"slices"

	"navwatch/internal/bake/surface"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// cell is a column of the level, one voxel wide. A way over the level's surfaces goes from the center of one to the next.
type cell struct {
	context *tileContext
	// center is in the terms of the context.
	center geom.Vec
	// near lists the triangles within a voxel, and perhaps others.
	near     []int
	surfaces []hit
	places   []place
}

// place is a height in a cell: on a surface that faces up, or in the air.
type place struct {
	cell *cell
	// floor has only a height if the place is in the air.
	floor hit
	inAir bool
	// side is the direction in which a way goes through the air. It cannot turn there, or it would go round the end of any wall.
	side geom.Side
	// headroom may be infinite, and rise is how far walkable ground climbs over a voxel there.
	headroom, rise float64
	walkable       bool
}

// local returns the place in the terms of its context, and global in grid units from the origin.
func (p *place) local() geom.Vec { return geom.Vec{p.cell.center[0], p.floor.height, p.cell.center[2]} }

func (p *place) global() geom.Vec { return p.local().Add(p.cell.context.corner()) }

// cellAt returns the cell of a point in grid units from the origin.
func (q *request) cellAt(ctx context.Context, at geom.Vec) (*cell, error) {
	middle := func(x float64) float64 { return (math.Floor(x/geom.Voxel) + 0.5) * geom.Voxel }
	center := geom.Vec{middle(at[0]), 0, middle(at[2])}
	if c := q.cells[center.XZ()]; c != nil {
		return c, nil
	}
	s, p, err := q.contextAt(ctx, center)
	if err != nil {
		return nil, err
	}
	c := &cell{context: s, center: p, near: s.binOf(p)}
	c.surfaces = s.columnOf(c.near, p)
	for i, floor := range c.surfaces {
		covers := func(h hit) bool { return h.up && h.height <= floor.height+float64(s.Step) }
		if !floor.up || slices.ContainsFunc(c.surfaces[i+1:], covers) {
			continue
		}
		t := &s.input.Triangles[floor.triangle]
		normal := normalOf(t)
		rise := min(float64(s.Rise), geom.Voxel*normal.XZ().Length()/math.Abs(normal[1]))
		c.places = append(c.places, place{cell: c, floor: floor, headroom: c.headroom(floor.height), rise: rise, walkable: t.Flags&tile.Walkable != 0})
	}
	q.cells[center.XZ()] = c
	return c, nil
}

// ceiling returns the lowest surface that is more than a step over a height. Its own height is infinite if there is none.
func (c *cell) ceiling(height float64) hit {
	for _, h := range c.surfaces {
		if h.height > height+float64(c.context.Step)+surface.Flush {
			return h
		}
	}
	return hit{height: math.Inf(1)}
}

func (c *cell) headroom(height float64) float64 { return c.ceiling(height).height - height }

// placeNear returns the place on a surface that the agent could step to from a height in the next cell, or else that height in the air.
func (c *cell) placeNear(height float64) place {
	nearest, least := place{cell: c, floor: hit{height: height}, inAir: true, headroom: c.headroom(height)}, float64(c.context.Step+c.context.Rise)
	for _, p := range c.places {
		if off := math.Abs(p.floor.height - height); off <= least {
			nearest, least = p, off
		}
	}
	return nearest
}

// binSide is the side of the squares by which a tile's triangles are found.
const binSide = 4 * geom.Voxel

// binOf returns the triangles within a voxel of a point of the tile, and perhaps others.
func (s *tileContext) binOf(p geom.Vec) []int {
	across := s.grid.TileUnits()/binSide + 1
	if s.bins == nil {
		s.bins = make([][]int, across*across)
		for i, t := range s.input.Triangles {
			box := geom.Nowhere.With(t.V[0]).With(t.V[1]).With(t.V[2])
			for z := max(0, (box.Min.Z-geom.Voxel)/binSide); z <= min(across-1, (box.Max.Z+geom.Voxel)/binSide); z++ {
				for x := max(0, (box.Min.X-geom.Voxel)/binSide); x <= min(across-1, (box.Max.X+geom.Voxel)/binSide); x++ {
					s.bins[z*across+x] = append(s.bins[z*across+x], i)
				}
			}
		}
	}
	return s.bins[int32(p[2])/binSide*across+int32(p[0])/binSide]
}

// The cost of a move says how far it is from what the agent can do, as a length. These are per unit of length moved.
const (
	costOffMesh   = 0.25
	costNoGround  = 1
	costAir       = 2
	costCrouching = 4 // with no headroom at all
)

// These are the costs of passing through a face, in agent heights. A way goes over a fence and through a wall. It goes through
// a floor last of all, since that is seldom the way that was meant.
const (
	costOfWall  = 1.5
	costOfFloor = 6
)

// byHeight returns two places, the lower first.
func byHeight(a, b *place) (low, high *place) {
	if a.floor.height > b.floor.height {
		return b, a
	}
	return a, b
}

// excessTo returns by how much the climb or fall to a place in the next cell is more than the agent takes.
func (p *place) excessTo(next *place) float64 {
	return max(0, math.Abs(next.floor.height-p.floor.height)-float64(p.cell.context.Step)-(p.rise+next.rise)/2)
}

// isStoreyAway reports whether the move to a place in the next cell passes through a floor or a ceiling.
func (p *place) isStoreyAway(next *place) bool {
	low, high := byHeight(p, next)
	return p.excessTo(next) > 0 && low.headroom <= high.floor.height-low.floor.height+float64(p.cell.context.Step)
}

// costTo returns the cost of a move to a place in the next cell: level at the greater height, and straight up or down at
// the lesser.
func (p *place) costTo(next *place) float64 {
	s, excess := p.cell.context, p.excessTo(next)
	height := float64(s.Height)
	// Many steps that are a little too high cost less than one cliff.
	cost := excess*(1+excess/height) + geom.Voxel*(p.costOfStaying()+next.costOfStaying())/2
	knee := geom.Vec{p.cell.center[0], max(p.floor.height, next.floor.height) + float64(s.Step) + surface.Flush, p.cell.center[2]}
	way := next.global().Sub(p.global())
	way[1] = 0
	if slices.ContainsFunc(p.cell.near, func(triangle int) bool { return s.pierces(triangle, knee, way) }) {
		cost += costOfWall * height
	}
	if p.isStoreyAway(next) {
		cost += costOfFloor * height
	}
	return cost
}

func (p *place) costOfStaying() float64 {
	cost := costOffMesh + costCrouching*max(0, 1-p.headroom/float64(p.cell.context.Height))
	switch {
	case p.inAir:
		return cost + costAir
	case !p.walkable:
		return cost + costNoGround
	}
	return cost
}

// pierces reports whether a level move from a point passes through one of the input's triangles.
func (s *tileContext) pierces(triangle int, from, way geom.Vec) bool {
	t := &s.input.Triangles[triangle]
	if from[1] < float64(min(t.V[0].Y, t.V[1].Y, t.V[2].Y)) || from[1] > float64(max(t.V[0].Y, t.V[1].Y, t.V[2].Y)) {
		return false
	}
	a, b, c, normal := t.V[0].Vec().Sub(from), t.V[1].Vec().Sub(from), t.V[2].Vec().Sub(from), normalOf(t)
	share := normal.Dot(a) / normal.Dot(way)
	if !(share >= 0 && share <= 1) {
		return false
	}
	u, v, w := a.Cross(b).Dot(way), b.Cross(c).Dot(way), c.Cross(a).Dot(way)
	return (min(u, v, w) >= 0 || max(u, v, w) <= 0) && s.input.Shows(t, from.Add(way.Scale(share)).Round())
}
