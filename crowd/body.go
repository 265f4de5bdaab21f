package crowd

import (
	"math"

	"navwatch/internal/base/diag"
)

// Body is something that the game moves and agents avoid, such as a player. It need not be on the navmesh. Paths take no
// account of it, so what stays in the way should be a [navmesh.Obstacle].
type Body struct{ agent Agent }

// AddBody adds a body with its feet at a point. A radius or a height of 0 is the navmesh's. It fails if a number is out
// of range.
func (c *Crowd) AddBody(at [3]float64, radius, height float64) (*Body, error) {
	b := &Body{Agent{crowd: c, driven: true}}
	if err := b.agent.SetOptions(Options{Radius: radius, Height: height}); err != nil {
		return nil, err
	}
	if err := b.Move(at, [3]float64{}); err != nil {
		return nil, err
	}
	c.enrol(&b.agent)
	return b, nil
}

// Move says where the body is and where it is heading, until the next call. It fails if a number is out of range.
func (b *Body) Move(at, velocity [3]float64) error {
	for axis := range at {
		if !(math.Abs(at[axis]) <= mostOption && math.Abs(velocity[axis]) <= mostOption) {
			return diag.New("bad_request", "a body has a number that is not finite, or is beyond 1e12; give its place and velocity in the level's units")
		}
	}
	frame := b.agent.crowd.ground.Frame
	b.agent.setFeet(frame.In(at))
	b.agent.velocity = frame.In(velocity).XZ()
	return nil
}

// Remove takes the body out of its crowd.
func (b *Body) Remove() { b.agent.Remove() }
