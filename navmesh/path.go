package navmesh

import (
	"math"

	"navwatch/internal/base/geom"
)

// Status says how far a path or a ray got.
type Status string

// The statuses of paths and rays.
const (
	// Complete is a path that reaches the goal.
	Complete Status = "complete"
	// Partial is a path to the reachable point nearest to a goal that cannot be reached, or one that a [Limit] has cut short.
	Partial Status = "partial"
	// Clear is a ray that reaches its end.
	Clear Status = "clear"
	// Hit is a ray that does not.
	Hit Status = "hit"
	// NoStart means that there is no navmesh within the extents of the start.
	NoStart Status = "no_start"
	// NoEnd means that there is navmesh at the start, but none within the extents of a path's goal.
	NoEnd Status = "no_end"
)

// Path is a way across the navmesh.
type Path struct {
	Status Status
	// Start and Goal are the points that stood for the ends. A [Partial] path ends short of its Goal. Both are zero for
	// [NoStart], and Goal is for [NoEnd].
	Start, Goal Snap
	// GoalIndex is the place of Goal among the goals of a [PathRequest].
	GoalIndex int
	// Limit, if set, cut the search short. A [Partial] path then ends at the nearest point to the goal that the search had
	// come to, and a [Complete] one may not be the cheapest.
	Limit Limit
	// Points are the start, each corner and the end, at the mesh's height. There is just one if the path ends where it
	// starts, and none for [NoStart] and [NoEnd]. The slice belongs to the caller.
	Points [][3]float64
	// Length is that of the straight lines between the points, in three dimensions.
	Length float64
	// Cost sums each area's cost times the length seen from above within it. A link adds its own cost, or else its length
	// times the least cost of any area that is not avoided.
	Cost float64
	// Links are the stretches that leave the navmesh, in order.
	Links []PathLink
}

// PathLink is an off-mesh link that a path takes, from Points[Index] to the next point.
type PathLink struct {
	Index int
	// Kind is "drop", "jump", "climb" or "vault" for a generated link. For a placed link it is the kind that it was
	// given, or "link".
	Kind string
	// Name is that of a placed link, or empty. Several links may share one.
	Name string
}

// Path returns the cheapest path between the points that [Mesh.Nearest] finds for from and to. If all areas cost the
// same, that is exactly the shortest seen from above. Otherwise it is close to the cheapest, and also bends where the
// cost changes.
func (m *Mesh) Path(from, to, extents [3]float64) Path { return m.path(from, to, extents, false) }

// GroundPath is [Mesh.Path] with a further point wherever the slope changes, so that the lines between the points lie
// on the navmesh. Links stay straight.
func (m *Mesh) GroundPath(from, to, extents [3]float64) Path { return m.path(from, to, extents, true) }

func (m *Mesh) path(from, to, extents [3]float64, followGround bool) Path {
	s := m.begin(&PathRequest{From: from, Goals: [][3]float64{to}, Extents: &extents, FollowGround: followGround})
	s.Step(math.MaxInt)
	return s.path
}

// FirstBlocked says whether a path can still be followed, as after a door has closed or a new build has come. It returns
// the index of the first point to which neither a straight walk nor an open link leads from the point before, and whether
// there is one. That is 0 if the first point is not on the navmesh. A point may be a step's height off the ground.
//
// So give it the character's position and the points that lie ahead. It does not say whether a cheaper path has opened.
func (m *Mesh) FirstBlocked(points [][3]float64) (int, bool) {
	inside := make([]geom.Vec, len(points))
	for i, p := range points {
		inside[i] = m.cache.Frame.In(p)
	}
	return m.search.FirstBlocked(inside)
}
