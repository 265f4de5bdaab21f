package navmesh

import (
	"context"

	"navwatch/internal/base/diag"
	"navwatch/internal/pathfind"
)

// PathRequest asks for the cheapest path from a point to any of some goals.
type PathRequest struct {
	From  [3]float64
	Goals [][3]float64
	// Extents is nil for [Mesh.DefaultExtents].
	Extents *[3]float64
	// FollowGround is as in [Mesh.GroundPath].
	FollowGround bool
	// MaxWork, unless it is 0, is about how many polygons the search may cross. Making a path of what it has found by then
	// takes a little more.
	MaxWork int
	// MaxLength, unless it is 0, is how long the path may be, seen from above. A link counts as the stretch of the cheapest
	// area that costs the same. The search does not look much further, except to find out whether the view cuts off the
	// goal, which only MaxWork bounds.
	MaxLength float64
}

// Limit names the field of a [PathRequest] that cut a search short.
type Limit string

// The limits.
const (
	WorkLimit   Limit = "max_work"
	LengthLimit Limit = "max_length"
)

var limitNames = [...]Limit{pathfind.WorkLimit: WorkLimit, pathfind.LengthLimit: LengthLimit}

// Search is a search for a path that goes on a slice at a time, as a game's ticks allow. Its path does not depend on the
// slices. It keeps to the mesh that it started on, is for one goroutine at a time, and may be dropped unfinished. In a
// stream it must end within its [Query].
type Search struct {
	mesh *Mesh
	// running is nil once path is whole.
	running      *pathfind.PathSearch
	followGround bool
	// goals are those near which there is navmesh.
	goals []goal
	path  Path
}

type goal struct {
	Snap
	index int
}

// NewSearch starts a search. It fails if the request has no goal, or a limit is negative.
func (m *Mesh) NewSearch(r PathRequest) (*Search, error) {
	switch {
	case len(r.Goals) == 0:
		return nil, diag.New("bad_request", "the path has no goal; give at least one")
	case r.MaxWork < 0 || !(r.MaxLength >= 0):
		return nil, diag.New("bad_request", "a path's limits cannot be %d for work and %v for length; give positive numbers, or 0 for none", r.MaxWork, r.MaxLength)
	}
	return new(m.begin(&r)), nil
}

func (m *Mesh) begin(r *PathRequest) Search {
	s, extents := Search{mesh: m, followGround: r.FollowGround}, m.DefaultExtents()
	if r.Extents != nil {
		extents = *r.Extents
	}
	start, found := m.nearest(r.From, extents)
	if !found {
		s.path.Status = NoStart
		return s
	}
	s.path = Path{Status: NoEnd, Start: m.snap(r.From, start)}
	points := make([]pathfind.PolyPoint, 0, 1)
	for i, at := range r.Goals {
		if point, found := m.nearest(at, extents); found {
			points, s.goals = append(points, point), append(s.goals, goal{m.snap(at, point), i})
		}
	}
	if len(points) > 0 {
		s.running = pathfind.BorrowSearch()
		s.running.Begin(m.search, start, points, pathfind.Limits{Work: r.MaxWork, Length: r.MaxLength})
	}
	return s
}

// Step crosses about so many polygons, and at least one. With unequal costs, one step also takes up to a millisecond to
// survey the surroundings. It reports whether the search has ended.
func (s *Search) Step(work int) bool {
	if s.running != nil && s.running.Step(max(work, 1)) {
		s.finish()
	}
	return s.running == nil
}

// Path returns the path of a search that has ended, and until then the zero Path.
func (s *Search) Path() Path {
	if s.running != nil {
		return Path{}
	}
	return s.path
}

func (s *Search) finish() {
	var found pathfind.Path
	s.running.Result(&found, s.followGround)
	s.release()
	path := &s.path
	path.Status, path.Limit, path.Cost = Partial, limitNames[found.Limit], found.Cost
	path.Goal, path.GoalIndex = s.goals[found.Goal].Snap, s.goals[found.Goal].index
	if found.Complete {
		path.Status = Complete
	}
	path.Points = make([][3]float64, len(found.Points))
	for i, p := range found.Points {
		path.Points[i] = s.mesh.cache.Frame.Out(p)
		path.Length += p.Sub(found.Points[max(0, i-1)]).Length()
	}
	for _, link := range found.Links {
		path.Links = append(path.Links, PathLink{link.Index, link.KindName(), link.Name})
	}
}

func (s *Search) release() {
	if s.running != nil {
		s.running.Release()
		s.running = nil
	}
}

// FindPath runs a [Search] to its end. It fails as [Mesh.NewSearch] does, or with the context's error if that ends first.
func (m *Mesh) FindPath(ctx context.Context, r PathRequest) (Path, error) {
	s, err := m.NewSearch(r)
	if err != nil {
		return Path{}, err
	}
	defer s.release()
	const slice = 2048 // about a millisecond
	for ctx.Err() == nil {
		if s.Step(slice) {
			return s.path, nil
		}
	}
	return Path{}, ctx.Err()
}
