// Package navmesh answers queries about a built navmesh: where the nearest ground is, and the shortest way there.
//
// [Load] reads one agent's navmesh from a store into a [Mesh]. A Mesh holds one generation and never changes, so any
// number of goroutines may query it, and a later build does not disturb it; load again to see that build.
//
// Positions and extents are in the level's own units, along the axes of the manifest.
package navmesh

import (
	"navwatch/internal/geom"
	"navwatch/internal/search"
	"navwatch/store"
)

// Mesh is one agent's navmesh.
type Mesh struct {
	mesh        *search.Mesh
	frame       geom.Frame
	generation  uint64
	agent       string
	agentHeight float64
	resolution  float64
}

// Load reads an agent's navmesh from the store's current generation. The name "" means the manifest's first agent.
func Load(s *store.Store, agent string) (*Mesh, error) {
	world, err := s.World(agent)
	if err != nil {
		return nil, err
	}
	return &Mesh{
		mesh:        search.New(world),
		frame:       world.Frame,
		generation:  world.Generation,
		agent:       world.Agent.Name,
		agentHeight: world.Agent.Height,
		resolution:  world.Grid.Unit(),
	}, nil
}

// Generation returns the number of the build that the mesh came from.
func (m *Mesh) Generation() uint64 { return m.generation }

// Agent returns the name of the agent that the mesh was built for.
func (m *Mesh) Agent() string { return m.agent }

// Resolution returns the spacing of the grid on which the mesh's vertices lie. No finer detail has meaning.
func (m *Mesh) Resolution() float64 { return m.resolution }

// DefaultExtents returns extents that suit the agent: 2 across and 4 up and down for a height of 1.8, and in
// proportion for any other.
func (m *Mesh) DefaultExtents() [3]float64 {
	scale := m.agentHeight / 1.8
	return m.turnExtents([3]float64{2 * scale, 4 * scale, 2 * scale})
}

// turnExtents converts extents between the manifest's frame and the internal one, either way.
func (m *Mesh) turnExtents(extents [3]float64) [3]float64 {
	if m.frame == geom.ZUp {
		extents[1], extents[2] = extents[2], extents[1]
	}
	return extents
}

// Location is a point on the navmesh.
type Location struct {
	Point [3]float64
	// Area names the kind of ground there.
	Area string
}

// Nearest returns the closest point of the navmesh among what lies in the box with half-sizes extents around at, and
// whether there is any. Ground straight above or below, within the agent's step height, comes first, so a point that
// stands on a slope keeps its place in plan.
//
// Extents may be zero or infinite. Nothing is found if one is negative, or if a number is NaN. Nearest does not
// allocate.
func (m *Mesh) Nearest(at, extents [3]float64) (Location, bool) {
	spot, found := m.nearest(at, extents)
	if !found {
		return Location{}, false
	}
	return Location{Point: m.frame.Out(m.mesh.Position(spot)), Area: "ground"}, true
}

func (m *Mesh) nearest(at, extents [3]float64) (search.Spot, bool) {
	return m.mesh.Nearest(m.frame.In(at), m.turnExtents(extents))
}

// Status says how far a path got.
type Status string

// The statuses of a path.
const (
	// Complete is a path that reaches the goal.
	Complete Status = "complete"
	// Partial is a path to the reachable point nearest to a goal that cannot be reached.
	Partial Status = "partial"
	// NoStart means that there is no navmesh within the extents of the start.
	NoStart Status = "no_start"
	// NoEnd means that there is navmesh at the start, but none within the extents of the goal.
	NoEnd Status = "no_end"
)

// Path is a way across the navmesh.
type Path struct {
	Status Status
	// Points are the start, each corner and the end, at the mesh's height. There is just one if the path ends where it
	// starts, and none for [NoStart] and [NoEnd]. The slice belongs to the caller.
	Points [][3]float64
	// Length is that of the straight lines between the points, in three dimensions.
	Length float64
}

// Path returns the path that is shortest in plan view, between the points that [Mesh.Nearest] finds for from and to.
func (m *Mesh) Path(from, to, extents [3]float64) Path {
	start, found := m.nearest(from, extents)
	if !found {
		return Path{Status: NoStart}
	}
	goal, found := m.nearest(to, extents)
	if !found {
		return Path{Status: NoEnd}
	}
	points, complete := m.mesh.Path(start, goal)
	path := Path{Status: Partial, Points: make([][3]float64, len(points))}
	if complete {
		path.Status = Complete
	}
	for i, p := range points {
		path.Points[i] = m.frame.Out(p)
		path.Length += p.Sub(points[max(0, i-1)]).Length()
	}
	return path
}
