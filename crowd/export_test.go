package crowd

import "slices"

// Searches returns the number of plans that have taken a search.
func (c *Crowd) Searches() int { return c.planner.searches }

// Touches reports whether the agent could have run into a wall or another body in the last step.
func (a *Agent) Touches() bool {
	seconds := a.crowd.seconds
	_, wall := a.crowd.ground.NearestWall(a.point, a.options.MaxSpeed*seconds)
	return wall || slices.ContainsFunc(a.neighbours, func(n neighbour) bool {
		return n.gap <= (a.options.MaxSpeed+n.options.MaxSpeed)*seconds
	})
}
