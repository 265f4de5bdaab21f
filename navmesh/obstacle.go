package navmesh

import (
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
	"navwatch/internal/tile/cut"
	"navwatch/navmesh/internal/tilecache"
)

// Obstacle is an upright solid, shaped as in the manifest. The agent keeps its radius from it, and passes only under one
// that leaves it headroom. However low it is, it is not stepped over, and there is no ground on top of it.
type Obstacle struct {
	// Shape is "box", "cylinder" or "prism". The fields that a shape does not use must be zero.
	Shape string
	// Center is the middle of a box or a cylinder.
	Center [3]float64
	// Size is a box's whole extent, before Yaw turns it about the up axis, in degrees.
	Size [3]float64
	Yaw  float64
	// Radius is a cylinder's, and Height its whole height.
	Radius, Height float64
	// Points lie along a prism's outline. It reaches from the lowest point to Height above the highest.
	Points [][3]float64
}

const (
	// mostPoints limits a prism's outline, since one that is not convex may take the square of that many parts.
	mostPoints = 64
	// largestNumber keeps every product finite. No world is that large.
	largestNumber = 1e12
)

// problem says what is wrong with an obstacle and what to do, or is empty.
func (o *Obstacle) problem() string {
	finite := func(v [3]float64) bool { return max(math.Abs(v[0]), math.Abs(v[1]), math.Abs(v[2])) <= largestNumber }
	sound := finite(o.Center) && finite(o.Size) && finite([3]float64{o.Yaw, o.Radius, o.Height})
	for _, p := range o.Points {
		sound = sound && finite(p)
	}
	isBox, isRound, hasPoints := o.Size != [3]float64{} || o.Yaw != 0, o.Radius != 0, len(o.Points) > 0
	switch {
	case !sound:
		return "a number is not finite, or is beyond 1e12; give its place and size in the level's units"
	case o.Shape == "box" && (slices.Min(o.Size[:]) <= 0 || o.Height != 0 || isRound || hasPoints):
		return `a box takes a "center", a "size" of three numbers above 0, and perhaps a "yaw"; give just those`
	case o.Shape == "cylinder" && (min(o.Radius, o.Height) <= 0 || isBox || hasPoints):
		return `a cylinder takes a "center", and a "radius" and a "height" above 0; give just those`
	case o.Shape == "prism" && (len(o.Points) < 3 || len(o.Points) > mostPoints || o.Height <= 0 || o.Center != [3]float64{} || isBox || isRound):
		return fmt.Sprintf(`a prism takes from 3 to %d "points", and a "height" above 0; give just those`, mostPoints)
	case o.Shape != "box" && o.Shape != "cylinder" && o.Shape != "prism":
		return fmt.Sprintf(`there is no shape %.40q; use "box", "cylinder" or "prism"`, o.Shape)
	}
	return ""
}

// keptObstacle is a checked obstacle that shares no memory with the caller.
type keptObstacle struct {
	Obstacle
	// grown keeps the last result of shapes, so that moving the obstacle need not work out where it was.
	grown atomic.Pointer[grownShapes]
}

// kept fails if the obstacle is malformed, and then calls it by a number.
func (o *Obstacle) kept(number uint64) (*keptObstacle, error) {
	if problem := o.problem(); problem != "" {
		return nil, diag.New("bad_obstacle", "obstacle %d: %s", number, problem)
	}
	kept := &keptObstacle{Obstacle: *o}
	kept.Points = slices.Clone(o.Points)
	return kept, nil
}

func (o *Obstacle) equal(other *Obstacle) bool {
	return o.Shape == other.Shape && o.Center == other.Center && o.Size == other.Size && o.Yaw == other.Yaw &&
		o.Radius == other.Radius && o.Height == other.Height && slices.Equal(o.Points, other.Points)
}

// shapes returns the convex shapes that an obstacle takes out of a navmesh. A nil obstacle has none.
func (o *keptObstacle) shapes(c *tilecache.Cache) []*cut.Shape {
	if o == nil {
		return nil
	}
	last := o.grown.Load()
	if last == nil || last.doors != c.Doors {
		last = &grownShapes{c.Doors, o.grow(c)}
		o.grown.Store(last)
	}
	return last.shapes
}

func (o *Obstacle) grow(c *tilecache.Cache) (shapes []*cut.Shape) {
	scale := 1 / c.Grid.Unit()
	add := func(outline []geom.Vec, bottom, top float64) {
		solid := tile.Prism{Corners: make([]geom.Point, len(outline)), Bottom: c.Grid.Units(bottom), Top: c.Grid.Units(top)}
		for i, v := range outline {
			solid.Corners[i] = geom.Vec{v[0], 0, v[2]}.Scale(scale).Round()
		}
		shapes = append(shapes, cut.NewShape(solid, float64(o.Radius*scale), c.Agent, c.Grid))
	}
	center := c.Frame.In(o.Center)
	switch o.Shape {
	case "cylinder":
		add([]geom.Vec{center}, center[1]-o.Height/2, center[1]+o.Height/2)
	case "box":
		half := geom.Vec(o.Size).Scale(0.5)
		box := geom.Shape{Form: geom.Cuboid, Half: c.Frame.BoxIn(geom.Box{Min: half.Scale(-1), Max: half}).Max, Yaw: o.Yaw}
		outline := box.Outline()
		for i := range outline {
			outline[i] = outline[i].Add(center)
		}
		add(outline, center[1]-box.Half[1], center[1]+box.Half[1])
	default:
		outline := make([]geom.Vec, len(o.Points))
		for i, p := range o.Points {
			outline[i] = c.Frame.In(p)
		}
		bounds := geom.BoxOf(outline)
		for _, part := range geom.ConvexParts(outline) {
			add(part, bounds.Min[1], bounds.Max[1]+o.Height)
		}
	}
	return shapes
}
