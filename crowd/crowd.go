// Package crowd walks agents over a navmesh: they follow their paths, keep apart and arrive.
//
// A [Crowd] holds [Agent] values, which it moves in each [Crowd.Step], and [Body] values, which the game moves and
// agents avoid. A [Follower] steers one character that the game moves itself.
//
// The same calls in the same order give the same positions, bit for bit, on any CPU and any number of cores. Once its
// lists have grown, a step allocates nothing.
//
// Positions are in the level's units along the manifest's axes, and times are in seconds. A crowd and its agents are
// for one goroutine at a time. The mesh must be whole, and not that of a stream's query.
package crowd

import (
	"math"
	"slices"

	"navwatch/navmesh"
)

// Crowd is some agents on one navmesh.
type Crowd struct {
	// Workers is the most cores that a step uses, or 0 for all. A small crowd uses one.
	Workers int
	// PlanningWork is about how many polygons a step's searches may cross, or 0 for 5000 and one for each agent, which
	// takes a few milliseconds. Agents whose searches do not fit wait for a later step.
	PlanningWork int

	ground ground
	agents []*Agent
	// awake lists the agents that the current step moves.
	awake   []*Agent
	lastID  uint64
	grid    grid
	planner planner
	loop    loop
	// seconds is the length of the current step, and now the sum of all steps.
	seconds, now float64
}

// New returns a crowd with no agents.
func New(mesh *navmesh.Mesh) *Crowd { return &Crowd{ground: newGround(mesh)} }

// Add puts an agent on the ground nearest to a point, within [navmesh.Mesh.DefaultExtents]. It fails if there is none,
// or if an option is out of range.
func (c *Crowd) Add(at [3]float64, options Options) (*Agent, error) {
	a := &Agent{crowd: c}
	if err := a.SetOptions(options); err != nil {
		return nil, err
	}
	point, err := c.ground.near(at)
	if err != nil {
		return nil, err
	}
	c.enrol(a)
	a.place(point)
	a.Stop()
	return a, nil
}

func (c *Crowd) enrol(a *Agent) {
	c.lastID++
	a.id, a.index = c.lastID, len(c.agents)
	c.agents = append(c.agents, a)
}

func (c *Crowd) remove(a *Agent) {
	if a.removed {
		return
	}
	last := len(c.agents) - 1
	c.agents[a.index], c.agents[last].index = c.agents[last], a.index
	c.agents = slices.Delete(c.agents, last, last+1)
	a.removed = true
}

// Avoidance looks about a second ahead, so it needs several steps in that time.
const longestStep, mostSeconds = 0.1, 1.0

// shortestStep keeps a distance over a step's time finite.
const shortestStep = 1e-9

// Step moves the crowd on by some time. More than a tenth of a second is taken in parts, and more than a second counts
// as one. Less than a nanosecond does nothing, nor does NaN.
func (c *Crowd) Step(seconds float64) {
	if !(seconds >= shortestStep) {
		return
	}
	c.planner.run(c)
	seconds = min(seconds, mostSeconds)
	parts := math.Ceil(seconds / longestStep)
	c.seconds = seconds / parts
	for range int(parts) {
		c.advance()
	}
}

// advance gives the same result in any order of agents, and so on any number of cores: in each parallel loop an agent
// writes only its own fields, and reads only those of others that the loop leaves alone.
func (c *Crowd) advance() {
	c.now += c.seconds
	c.awake = c.awake[:0]
	for _, a := range c.agents {
		if !a.asleep {
			a.show()
			c.awake = append(c.awake, a)
		}
	}
	if len(c.awake) == 0 {
		return
	}
	c.grid.fill(c.agents)
	c.loop.run(c.awake, c.Workers, (*Agent).decide)
	c.loop.run(c.awake, c.Workers, (*Agent).move)
	for _, a := range c.awake {
		c.planner.takeRequests(a)
		a.sleepIfStill()
	}
	for _, a := range c.awake {
		a.wakeNeighbours()
	}
}
