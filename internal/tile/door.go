package tile

import "navwatch/internal/base/geom"

// Prism is an upright convex solid, in grid units from the origin.
type Prism struct {
	// Corners are seen from above, and their heights are zero. There is at least one.
	Corners     []geom.Point
	Bottom, Top int32
}
