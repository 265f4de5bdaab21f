// Package explain says why a point is not on the navmesh, and what keeps two points apart.
//
// It looks at what the builder does: the tile's own input, with its flags, brushes, solids, areas and the floor
// over its gaps and steps, then the tile that comes of it, and then its stitch record. Only the search for the obstacle
// that has pushed the mesh back is its own, since a method keeps no names; that goes by the rules in bake/surface.
package explain

import (
	"context"
	"slices"

	"navwatch/build"
	"navwatch/internal/bake"
	"navwatch/internal/base/geom"
	"navwatch/internal/source"
	"navwatch/manifest"
	"navwatch/store"
	"navwatch/tiling/tracker"
)

// Cause is the kind of a [Finding].
type Cause string

// The causes.
const (
	Headroom    Cause = "headroom"
	Slope       Cause = "slope"
	Step        Cause = "step"
	Wall        Cause = "wall"
	Ledge       Cause = "ledge"
	InsideSolid Cause = "inside_solid"
	SmallIsland Cause = "small_island"
	Volume      Cause = "volume"
	OutOfBounds Cause = "out_of_bounds"
	NoGeometry  Cause = "no_geometry"
	// Foothold is ground that climbs, and is too narrow to stand on.
	Foothold Cause = "foothold"
	// Obstacle is a surface that its role or its area keeps from being ground.
	Obstacle Cause = "obstacle"
	// Unreached is ground that no marker leads to.
	Unreached Cause = "unreached"
)

// Finding is a reason. Lengths and positions are the manifest's.
type Finding struct {
	Cause   Cause  `json:"cause,omitempty"`
	Message string `json:"message"`
	// Object, File and Line name what is to blame, or what is walked on.
	Object string `json:"object,omitempty"`
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	// Value is what was measured, and Limit what the settings allow.
	Value *float64 `json:"value,omitempty"`
	Limit *float64 `json:"limit,omitempty"`
	// Where is the place of the cause, and Distance how far that is in XZ.
	Where    *[3]float64 `json:"where,omitempty"`
	Distance float64     `json:"distance,omitempty"`
}

// Answer explains one point.
type Answer struct {
	At       [3]float64 `json:"at"`
	Agent    string     `json:"agent"`
	Walkable bool       `json:"walkable"`
	Area     string     `json:"area,omitempty"`
	// Volume names the volume that gives walkable ground its area, if one does.
	Volume string `json:"volume,omitempty"`
	Finding
	// Stale is set if the store is behind the level in a way that bears on the point. The answer is then for the level,
	// but may be wrong about which ground is dropped.
	Stale bool `json:"stale"`
}

// Explainer explains one manifest's navmeshes. It is not safe for concurrent use.
type Explainer struct {
	manifest *manifest.Manifest
	level    *tracker.Tracker
}

// New reads what has changed in the sources since the store was built. It writes nothing.
func New(ctx context.Context, m *manifest.Manifest) (*Explainer, error) {
	stored, err := store.Inspect(ctx, m.Store)
	if err != nil {
		return nil, err
	}
	e := &Explainer{level: tracker.Restore(bake.Traits, stored.Summaries())}
	return e, e.Update(ctx, m)
}

// Update follows the manifest and its sources. After an error the explainer is as it was.
func (e *Explainer) Update(ctx context.Context, m *manifest.Manifest) error {
	listing, err := source.List(m)
	if err == nil {
		err = e.level.Update(ctx, tracker.Sources{Manifest: m, Listing: listing}, 0)
	}
	if err == nil {
		e.manifest = m
		e.level.Saved() // or it would list what has changed for ever
	}
	return err
}

// Level returns the level as of the last update, for a caller that shows it.
func (e *Explainer) Level() *tracker.Tracker { return e.level }

// request is the work on one question.
type request struct {
	*Explainer
	agent     manifest.Agent
	agentGrid *tracker.AgentGrid
	grid      geom.Grid
	frame     geom.Frame
	contexts  map[geom.Coord]*tileContext
	cells     map[geom.XZ]*cell
	// status is nil until it is needed.
	status *build.AgentStatus
}

func (e *Explainer) newRequest(agent string) (*request, error) {
	i, err := tracker.AgentIndex(e.manifest, agent)
	if err != nil {
		return nil, err
	}
	agentGrid := e.level.AgentGrid(i)
	return &request{e, e.manifest.Agents[i], agentGrid, agentGrid.Layout.Grid, e.level.Frame(), map[geom.Coord]*tileContext{}, map[geom.XZ]*cell{}, nil}, nil
}

// At explains a point for an agent; "" is the first.
func (e *Explainer) At(ctx context.Context, agent string, at [3]float64) (*Answer, error) {
	q, err := e.newRequest(agent)
	if err != nil {
		return nil, err
	}
	return q.at(ctx, at)
}

func (q *request) at(ctx context.Context, at [3]float64) (*Answer, error) {
	answer := &Answer{At: at, Agent: q.agent.Name}
	if q.outOfBounds(answer, at) {
		return answer, nil
	}
	s, p, err := q.contextAt(ctx, q.frame.In(at).Scale(1/q.grid.Unit()))
	if err != nil {
		return nil, err
	}
	answer.Stale = s.stitch == nil && q.agentGrid.Has(s.coord)
	if err := s.explain(ctx, answer, p); err != nil {
		return nil, err
	}
	// Whether ground is kept depends on other tiles, and on links and markers.
	if !answer.Stale && (answer.Walkable || answer.Cause == SmallIsland || answer.Cause == Unreached) {
		answer.Stale, err = q.storeIsBehind(ctx)
	}
	return answer, err
}

// storeIsBehind reports whether a build could change the agent's ground, or how that is connected.
func (q *request) storeIsBehind(ctx context.Context) (bool, error) {
	if q.status == nil {
		stored, err := store.Inspect(ctx, q.manifest.Store)
		if err != nil {
			return false, err
		}
		status, err := build.InspectTracked(q.manifest, q.level, stored)
		if err != nil {
			return false, err
		}
		q.status = &status.Agents[slices.IndexFunc(status.Agents, func(a build.AgentStatus) bool { return a.Name == q.agent.Name })]
	}
	return len(q.status.Dirty) > 0 || slices.ContainsFunc(q.status.Reasons, func(r build.Reason) bool {
		idle := r.Code == "default_agent" || r.Code == "source_renamed" ||
			r.Setting == "checks" || r.Setting == "markers" && q.manifest.Keep != manifest.KeepReachable
		return !idle
	}), nil
}

func (q *request) outOfBounds(answer *Answer, at [3]float64) bool {
	for axis, b := 0, q.manifest.Bounds; b != nil && axis < 3; axis++ {
		if limit := max(b.Min[axis], min(b.Max[axis], at[axis])); limit != at[axis] {
			answer.Finding = q.beyondBounds(axis, at[axis], limit)
			return true
		}
	}
	return false
}
