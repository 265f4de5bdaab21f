package cut

import (
	"cmp"
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// Shape holds the places where an agent cannot stand because of a convex solid: it is the solid, grown by the agent's
// body. It is immutable, and in grid units from the origin.
type Shape struct {
	// Outline is strictly convex, and counter-clockwise seen from above. Its heights are zero.
	Outline []geom.Point
	// Box bounds the outline, and the heights of the ground that is blocked.
	Box geom.GridBox
	// Label is what [Mark] gives the polygons in the shape.
	Label int32
}

const (
	// cornerExcess, in grid units, is the most that an outline is wider than the arc that it stands for. With the default
	// voxel it lets two vertices go round a right angle.
	cornerExcess = geom.Voxel / 6.0
	// flush, in grid units, is how far a solid may reach into the floor or the headroom, and still only touch it.
	flush = geom.Voxel / 16
)

// NewShape returns the shape of a prism with rounded edges: all within a distance of its corners' convex hull. So a
// cylinder has one corner. What lies beyond [geom.MaxCoordinate] is pushed back to it.
func NewShape(solid tile.Prism, rounding float64, agent tile.Agent, grid geom.Grid) *Shape {
	// The extra unit makes up for rounding the outline's vertices, and gives even a point an outline.
	reach := max(1, rounding+agent.Radius/grid.Unit()) + 1
	hull := geom.HullXZ(slices.Clone(solid.Corners))
	points := make([]geom.Point, 0, 16)
	if len(hull) == 1 {
		points, hull = appendCircle(points, hull[0].XZ(), reach), nil
	}
	for i, corner := range hull {
		before := hull[(i+len(hull)-1)%len(hull)].XZ().Sub(corner.XZ()).Left()
		after := corner.XZ().Sub(hull[(i+1)%len(hull)].XZ()).Left()
		points = appendArc(points, corner.XZ(), reach, before, after)
	}
	s := &Shape{Outline: hullOfRing(points), Box: geom.Nowhere}
	for _, p := range s.Outline {
		s.Box = s.Box.With(p)
	}
	s.Box.Min.Y = int32(max(-geom.MaxCoordinate, int64(solid.Bottom)-int64(grid.Units(agent.Height))+flush))
	s.Box.Max.Y = solid.Top - flush
	return s
}

// hullOfRing is [geom.HullXZ] for points that go once round counter-clockwise. Only rounding may make it need a sort.
func hullOfRing(points []geom.Point) []geom.Point {
	a, b, least := points[len(points)-2], points[len(points)-1], 0
	for i, p := range points {
		if geom.Turn(a, b, p) <= 0 {
			return geom.HullXZ(points)
		}
		if q := points[least]; p.X < q.X || p.X == q.X && p.Z < q.Z {
			least = i
		}
		a, b = b, p
	}
	return slices.Concat(points[least:], points[:least])
}

// excessFor keeps even a huge circle to some 200 vertices.
func excessFor(radius float64) float64 { return max(cornerExcess, radius/10000) }

// appendCircle adds the corners of a regular polygon around a circle.
func appendCircle(points []geom.Point, center geom.XZ, radius float64) []geom.Point {
	excess := excessFor(radius)
	count := math.Ceil(math.Pi / math.Sqrt(2*excess/(radius+excess)))
	sin, cos := geom.SinCos(180 / count)
	tip := geom.XZ{X: radius, Z: float64(radius*sin) / cos}
	turn := geom.XZ{X: float64(cos*cos) - float64(sin*sin), Z: 2 * float64(sin*cos)}
	for range int(count) {
		points = append(points, geom.Vec{center.X + tip.X, 0, center.Z + tip.Z}.Round())
		tip = geom.XZ{X: tip.Dot(turn), Z: tip.Cross(turn)}
	}
	return points
}

// appendArc adds the points at which tangents to an arc meet. The arc turns left from one unit vector to another, by
// at most a half turn.
func appendArc(points []geom.Point, center geom.XZ, radius float64, from, to geom.XZ) []geom.Point {
	cosine := from.Dot(to)
	if cosine >= 0 {
		tip := from.Add(to).Scale(radius / (1 + cosine))
		if tip.Length()-radius <= excessFor(radius) {
			return append(points, geom.Vec{center.X + tip.X, 0, center.Z + tip.Z}.Round())
		}
	}
	middle := from.Add(to)
	if cosine < 0 { // the sum of opposite vectors has no direction
		middle = from.Sub(to).Left()
	}
	middle = middle.Scale(1 / middle.Length())
	return appendArc(appendArc(points, center, radius, from, middle), center, radius, middle, to)
}

// Compare orders shapes. It is zero if they block the same places.
func Compare(a, b *Shape) int {
	if a == b {
		return 0
	}
	if order := cmp.Or(cmp.Compare(a.Box.Min.Y, b.Box.Min.Y), cmp.Compare(a.Box.Max.Y, b.Box.Max.Y)); order != 0 {
		return order
	}
	return slices.CompareFunc(a.Outline, b.Outline, geom.CompareXZ)
}

// Blocks reports whether the shape is in the way of a generated link. The agent's feet are taken to be anywhere from
// the straight line between its ends up to the higher end.
func (s *Shape) Blocks(from, to geom.Point) bool {
	within := geom.Stretch{First: 0, Last: 1}
	for i, a := range s.Outline {
		b := s.Outline[(i+1)%len(s.Outline)]
		within.Keep(float64(geom.Turn(a, b, from)), float64(geom.Turn(a, b, to)))
	}
	within.Keep(float64(s.Box.Max.Y-from.Y), float64(s.Box.Max.Y-to.Y))
	return within.First < within.Last && max(from.Y, to.Y) >= s.Box.Min.Y
}

// Touches reports whether the shape's box meets a tile's column.
func (s *Shape) Touches(coord geom.Coord, grid geom.Grid) bool {
	low := grid.Global(coord, geom.Point{Y: -geom.MaxCoordinate})
	return s.Box.Meets(geom.GridBox{Min: low, Max: geom.Point{X: low.X + grid.TileUnits(), Y: geom.MaxCoordinate, Z: low.Z + grid.TileUnits()}})
}

// Tiles returns the least and the greatest coordinates of the tiles that the shape touches.
func (s *Shape) Tiles(grid geom.Grid) (low, high geom.Coord) {
	index := func(v int32) int32 { return int32(floorDivide(int64(v), int64(grid.TileUnits()))) }
	return geom.Coord{I: index(s.Box.Min.X - 1), J: index(s.Box.Min.Z - 1)}, geom.Coord{I: index(s.Box.Max.X), J: index(s.Box.Max.Z)}
}

// floorDivide takes a positive divisor.
func floorDivide(a, b int64) int64 {
	if a < 0 {
		a -= b - 1
	}
	return a / b
}
