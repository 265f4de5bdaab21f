package navmesh

import "math"

// Ray is the outcome of a straight walk.
type Ray struct {
	// Status is [Clear], [Hit] or [NoStart].
	Status Status
	// Start is where the walk began.
	Start Snap
	// T is the share of the way that was walked, from 0 to 1, and Point is where the walk ended, on the navmesh.
	T     float64
	Point [3]float64
	// Normal is the level unit vector that points away from the wall that was hit. It is zero if there was none.
	Normal [3]float64
}

// Raycast says whether the agent can walk straight to a point, from the one that [Mesh.Nearest] finds for from. The
// walk follows the ground, and may run along a wall or graze a corner, as the legs of a path do.
//
// The end's height matters only between storeys: a walk that arrives under or over the floor that [Mesh.Nearest] finds
// for to is a [Hit] with a T of 1. An end that is not finite gives [NoStart]. Raycast does not allocate.
func (m *Mesh) Raycast(from, to, extents [3]float64) Ray {
	start, found := m.nearest(from, extents)
	if !found || !finite(to) {
		return Ray{Status: NoStart}
	}
	walked := m.search.Raycast(start, m.cache.Frame.In(to), m.turnExtents(extents))
	status := Hit
	if walked.Clear {
		status = Clear
	}
	return Ray{status, m.snap(from, start), walked.Share, m.point(walked.End), m.cache.Frame.Out(walked.Normal)}
}

// Move takes a character's step: from the point that [Mesh.Nearest] finds for from, towards to, sliding along any wall
// in the way. It returns where the step ends, at the ground's height; to's own height is not used. The step is never
// longer than the straight way, seen from above. It fails if there is no start, or to is not finite. It does not allocate.
func (m *Mesh) Move(from, to, extents [3]float64) (Location, bool) {
	start, found := m.nearest(from, extents)
	if !found || !finite(to) {
		return Location{}, false
	}
	return m.location(m.search.Move(start, m.cache.Frame.In(to)), true)
}

// Wall is a point on the edge of the navmesh. That edge keeps the agent's radius from the level's walls and ledges.
type Wall struct {
	Point [3]float64
	// Distance is seen from above.
	Distance float64
	// Normal is the level unit vector that points from the wall to where the question was asked.
	Normal [3]float64
}

// NearestWall returns the closest wall, on its own storey, to the point that [Mesh.Nearest] finds for at. It fails if
// there is no such point, or no wall within radius of it.
func (m *Mesh) NearestWall(at [3]float64, radius float64, extents [3]float64) (Wall, bool) {
	start, found := m.nearest(at, extents)
	if !found {
		return Wall{}, false
	}
	wall, found := m.search.NearestWall(start, radius)
	if !found {
		return Wall{}, false
	}
	return Wall{Point: m.point(wall.At), Distance: wall.Distance, Normal: m.cache.Frame.Out(wall.Normal)}, true
}

func finite(p [3]float64) bool {
	return max(math.Abs(p[0]), math.Abs(p[1]), math.Abs(p[2])) <= math.MaxFloat64
}
