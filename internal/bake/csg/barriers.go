package csg

import (
	"math"
	"slices"

	"navwatch/internal/bake/boxindex"
	"navwatch/internal/bake/surface"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// AddBarriers returns the input that was last applied with a barrier over each part of an obstacle that is low enough to be
// stepped on. A barrier is a copy of that part at the height of the agent's body, so both methods keep the radius from it.
//
// Each barrier comes from one face of an obstacle and one of a floor, and lies over both. So all tiles that see it agree.
func (c *Clipper) AddBarriers() *tile.Input {
	if c.flags&tile.Obstacle == 0 {
		return c.applied
	}
	if c.applied == c.input {
		c.copyInput()
	}
	c.indexFaces(tile.Walkable)
	for i := range c.firstBarrier {
		if obstacle := c.out.Triangles[i]; obstacle.Flags&tile.Obstacle != 0 {
			box := boxindex.OfTriangle(&obstacle.V)
			box.Min.Y, box.Max.Y = box.Min.Y-surface.SolidProbe(&c.out.Settings), box.Max.Y+surface.Flush
			for _, floor := range c.index.Meeting(box) {
				c.addBarrier(obstacle, c.out.Triangles[floor], c.origins[i])
			}
		}
	}
	return c.applied
}

// IsBarrier reports whether one of the applied input's triangles is a barrier. Its origin is the obstacle's.
func (c *Clipper) IsBarrier(triangle int) bool { return triangle >= c.firstBarrier }

func (c *Clipper) addBarrier(obstacle, floor tile.Triangle, origin int) {
	column, floorColumn := obstacle.Flags.ClipColumn(), floor.Flags.ClipColumn()
	if geom.Turn(floor.V[0], floor.V[1], floor.V[2]) == 0 || column != floorColumn && min(column, floorColumn) > 0 {
		return
	}
	// All is relative to a corner of the obstacle, so that it is rounded alike in every tile.
	corner := Corners(&obstacle)[0]
	part, ground := ring(Corners(&obstacle)).moved(corner.Scale(-1)), ring(Corners(&floor)).moved(corner.Scale(-1))
	isSheet := obstacle.Flags&tile.Closed == 0 && (part.normal()[1] > 0 || obstacle.Flags&tile.Sheet != 0)
	if ground.normal()[1] < 0 { // it is two-sided
		slices.Reverse(ground)
	}
	for k, from := range ground {
		part, _ = part.split(planeAlong(from, ground[(k+1)%3], geom.Vec{0, 1, 0}))
	}
	// The rise over the floor is the distance from a plane whose normal has a height of 1.
	normal := ground.normal()
	normal = normal.Scale(1 / normal[1])
	riseOf := func(v geom.Vec) float64 { return normal.Dot(v.Sub(ground[0])) }
	level := func(rise float64) plane { return plane{normal, normal.Dot(ground[0]) + rise} }
	height := surface.BarrierHeight(&c.out.Settings, normal.XZ().Length())
	if !isSheet || slices.ContainsFunc(part, func(v geom.Vec) bool { return math.Abs(riseOf(v)) > surface.Flush }) {
		_, part = part.split(level(surface.Flush))
		part, _ = part.split(level(height))
	}
	// The barrier is nearly flat, to be out of the way of a bridge over the obstacle. An upright face keeps some area.
	const flattening = 1.0 / 8
	raised := func(v geom.Vec) geom.Point {
		v[1] += height - float64((1-flattening)*riseOf(v))
		return v.Round().Vec().Add(corner).Round()
	}
	flags := (tile.Obstacle | tile.Sheet).WithClipColumn(max(column, floorColumn))
	for k := 2; k < len(part); k++ {
		c.add(tile.Triangle{V: [3]geom.Point{raised(part[0]), raised(part[k-1]), raised(part[k])}, Flags: flags}, origin)
	}
}
