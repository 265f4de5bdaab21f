package navmesh

// Status says how far a path or a ray got.
type Status string

// The statuses of paths and rays.
const (
	// Complete is a path that reaches the goal.
	Complete Status = "complete"
	// Partial is a path to the reachable point nearest to a goal that cannot be reached.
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
	// Kind is "drop", "jump" or "climb" for a generated link. For a placed link it is the kind that it was given, or "link".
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
	start, foundStart := m.nearest(from, extents)
	goal, foundGoal := m.nearest(to, extents)
	switch {
	case !foundStart:
		return Path{Status: NoStart}
	case !foundGoal:
		return Path{Status: NoEnd, Start: m.snap(from, start)}
	}
	found := m.search.Path(start, goal, followGround)
	path := Path{Status: Partial, Points: make([][3]float64, len(found.Points)), Cost: found.Cost}
	path.Start, path.Goal = m.snap(from, start), m.snap(to, goal)
	if found.Complete {
		path.Status = Complete
	}
	for i, p := range found.Points {
		path.Points[i] = m.cache.Frame.Out(p)
		path.Length += p.Sub(found.Points[max(0, i-1)]).Length()
	}
	for _, link := range found.Links {
		path.Links = append(path.Links, PathLink{link.Index, link.KindName(), link.Name})
	}
	return path
}
