package crowd

// Searches returns the number of plans that have taken a search.
func (c *Crowd) Searches() int { return c.planner.searches }

// Touches reports whether a wall or another body was within the last step of the agent.
func (a *Agent) Touches() bool {
	reach := 2 * a.options.MaxSpeed * a.crowd.seconds
	_, wall := a.crowd.ground.NearestWall(a.point, reach/2)
	return wall || len(a.neighbours) > 0 && a.neighbours[0].gap < reach
}
