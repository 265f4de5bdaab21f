package crowd

import (
	"math"

	"navwatch/internal/base/geom"
	"navwatch/navmesh"
)

// Follower steers one character that the game moves itself, as with physics. It avoids nobody, and plans at once.
type Follower struct{ agent *Agent }

// NewFollower fails as [Crowd.Add] does. A follower always stops at links.
func NewFollower(mesh *navmesh.Mesh, at [3]float64, options Options) (*Follower, error) {
	alone := New(mesh)
	alone.PlanningWork, options.StopAtLinks = math.MaxInt, true
	a, err := alone.Add(at, options)
	if err != nil {
		return nil, err
	}
	return &Follower{a}, nil
}

// Steer takes the character's position, and returns the level velocity at which to move it for the next step. A
// character that is off the navmesh is steered as from the nearest ground. At a position that is not finite it stands still.
func (f *Follower) Steer(at [3]float64, seconds float64) [3]float64 {
	a, frame := f.agent, f.agent.crowd.ground.Frame
	if !a.onLink && !a.trackTo(frame.In(at)) {
		return [3]float64{}
	}
	from := a.position
	a.crowd.Step(seconds)
	a.crowd.planner.release()  // a search's memory grows with the navmesh, so followers share it
	if seconds > longestStep { // the velocity is only that of the step's last part
		mean := a.position.Sub(from).Scale(1 / seconds)
		return frame.Out(geom.Vec{mean.X, 0, mean.Z})
	}
	return a.Velocity()
}

// trackTo moves the agent to where the game has its character, and reports whether that is a place. Going there on foot
// keeps it on its side of a wall.
func (a *Agent) trackTo(at geom.Vec) bool {
	g := &a.crowd.ground
	nearest, found := g.Nearest(at, g.extents)
	if !found {
		if nearest, found = g.refuge(at); !found {
			return false
		}
		at = g.Position(nearest)
	}
	a.place(g.Move(a.point, at))
	if g.Position(nearest).Sub(a.feet()).Length() > a.options.Radius {
		a.place(nearest)
		a.doubtful = true
	}
	a.asleep = false
	return true
}

// SetTarget is [Agent.SetTarget].
func (f *Follower) SetTarget(target [3]float64) error { return f.agent.SetTarget(target) }

// SetMesh is [Crowd.SetMesh].
func (f *Follower) SetMesh(mesh *navmesh.Mesh) error { return f.agent.crowd.SetMesh(mesh) }

// State is [Agent.State].
func (f *Follower) State() State { return f.agent.State() }

// Link is [Agent.Link].
func (f *Follower) Link() (Link, bool) { return f.agent.Link() }

// FinishLink is [Agent.FinishLink].
func (f *Follower) FinishLink() { f.agent.FinishLink() }
