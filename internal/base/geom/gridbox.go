package geom

// GridBox is a box in grid units that includes its faces.
type GridBox struct{ Min, Max Point }

// Everywhere is the box that cuts nothing.
var Everywhere = GridBox{
	Point{-MaxCoordinate, -MaxCoordinate, -MaxCoordinate},
	Point{MaxCoordinate, MaxCoordinate, MaxCoordinate},
}

// Nowhere is the box that holds no point, from which others grow.
var Nowhere = GridBox{Everywhere.Max, Everywhere.Min}

// Meets reports whether the boxes share a point.
func (v GridBox) Meets(w GridBox) bool {
	return v.Min.X <= w.Max.X && w.Min.X <= v.Max.X && v.Min.Z <= w.Max.Z && w.Min.Z <= v.Max.Z && v.Min.Y <= w.Max.Y && w.Min.Y <= v.Max.Y
}

// With returns v grown to hold p.
func (v GridBox) With(p Point) GridBox {
	return GridBox{
		Point{min(v.Min.X, p.X), min(v.Min.Y, p.Y), min(v.Min.Z, p.Z)},
		Point{max(v.Max.X, p.X), max(v.Max.Y, p.Y), max(v.Max.Z, p.Z)},
	}
}

// BoxOfTriangle returns the least box around three points.
func BoxOfTriangle(a, b, c *Point) GridBox {
	return GridBox{
		Point{min(a.X, b.X, c.X), min(a.Y, b.Y, c.Y), min(a.Z, b.Z, c.Z)},
		Point{max(a.X, b.X, c.X), max(a.Y, b.Y, c.Y), max(a.Z, b.Z, c.Z)},
	}
}
