package tiling

import (
	"iter"

	"navwatch/internal/base/geom"
)

// span is a rectangle of tiles that includes both ends.
type span struct{ lowI, lowJ, highI, highJ int32 }

func (s span) union(t span) span {
	return span{min(s.lowI, t.lowI), min(s.lowJ, t.lowJ), max(s.highI, t.highI), max(s.highJ, t.highJ)}
}

func (s span) within(t span) span {
	return span{max(s.lowI, t.lowI), max(s.lowJ, t.lowJ), min(s.highI, t.highI), min(s.highJ, t.highJ)}
}

func (s span) count() float64 {
	return float64(int64(max(0, s.highI-s.lowI+1)) * int64(max(0, s.highJ-s.lowJ+1)))
}

// all yields the tiles row by row.
func (s span) all() iter.Seq[geom.Coord] {
	return func(yield func(geom.Coord) bool) {
		for j := s.lowJ; j <= s.highJ; j++ {
			for i := s.lowI; i <= s.highI; i++ {
				if !yield(geom.Coord{I: i, J: j}) {
					return
				}
			}
		}
	}
}

// floorDiv divides by a positive number.
func floorDiv[T int32 | int64](a, b T) T {
	if a < 0 {
		return (a+1)/b - 1
	}
	return a / b
}

func (l *Layout) tileOf(coordinate int32) int32 { return floorDiv(coordinate, l.Grid.TileUnits()) }

// spanOf returns the tiles whose padded columns, faces included, hold a point.
func (l *Layout) spanOf(p geom.Point) span {
	return span{
		l.tileOf(p.X - l.Margin - 1), l.tileOf(p.Z - l.Margin - 1),
		l.tileOf(p.X + l.Margin), l.tileOf(p.Z + l.Margin),
	}
}

// limits returns the least and the greatest coordinate for which spanOf gives these tiles along an axis.
func (l *Layout) limits(low, high int32) [2]int32 {
	side := l.Grid.TileUnits()
	first, second := low*side+l.Margin+1, high*side-l.Margin
	return [2]int32{max(first, second), min(first, second) + side - 1}
}

// narrow takes one row of the tiles that a triangle's box touches, and returns those that the triangle itself does.
// A padded column misses the triangle exactly when its innermost corner lies outside one of the edges. That holds
// for a triangle with no area in XZ too, whose edges run both ways along one line.
func (l *Layout) narrow(row span, a, b, c geom.Point) span {
	if geom.Turn(a, b, c) < 0 {
		b, c = c, b
	}
	side, margin := int64(l.Grid.TileUnits()), int64(l.Margin)
	low, high := int64(row.lowI), int64(row.highI)
	for _, edge := range [3][2]geom.Point{{a, b}, {b, c}, {c, a}} {
		from, to := edge[0], edge[1]
		dx, dz := int64(to.X-from.X), int64(to.Z-from.Z)
		z := int64(row.lowJ)*side - margin
		if dx < 0 {
			z += side + 2*margin
		}
		// The inside is where dz * (x - from.X) >= limit. An edge with dz = 0 excludes nothing that the box did not.
		limit := dx * (z - int64(from.Z))
		if dz > 0 {
			leastX := int64(from.X) - floorDiv(-limit, dz)
			low = max(low, floorDiv(leastX-margin-1, side))
		} else if dz < 0 {
			mostX := int64(from.X) + floorDiv(-limit, -dz)
			high = min(high, floorDiv(mostX+margin, side))
		}
	}
	if low > high {
		low, high = 1, 0 // either may be too large for an int32
	}
	return span{int32(low), row.lowJ, int32(high), row.lowJ}
}
