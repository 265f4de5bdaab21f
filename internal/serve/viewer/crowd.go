package viewer

import (
	"errors"
	"math"
	"slices"

	"navwatch/crowd"
	"navwatch/internal/base/geom"
	"navwatch/navmesh"
)

// MostAgents is the size of the largest [Crowd].
const MostAgents = 200

// An agent on its way is held up once it has stayed within heldRadii of one place for heldSeconds.
const heldRadii, heldSeconds = 2, 1.0

// heldUp is a state that only the viewer tells from walking.
const heldUp crowd.State = "held_up"

// Crowd is some agents that walk from one place to another while a page watches.
type Crowd struct {
	crowd   *crowd.Crowd
	mesh    *navmesh.Mesh
	members []member
	// seconds is how long any of them has been on its way.
	seconds float64
}

type member struct {
	*crowd.Agent
	// anchor is the place near which it has been held for some seconds.
	anchor geom.Vec
	held   float64
}

// CrowdFrame is a crowd at one moment.
type CrowdFrame struct {
	Seconds float32      `json:"seconds"`
	Radius  float32      `json:"radius"`
	Agents  []CrowdAgent `json:"agents"`
}

// CrowdAgent is one agent of a [CrowdFrame].
type CrowdAgent struct {
	At    [3]float32  `json:"at"`
	State crowd.State `json:"state"`
}

// NewCrowd puts agents side by side around one point, and sends them to another. Both are in the manifest's frame. The
// crowd is smaller than count if there is no room for more.
func NewCrowd(mesh *navmesh.Mesh, from, to [3]float64, count int) (*Crowd, error) {
	start, found := mesh.Nearest(from, mesh.DefaultExtents())
	if !found {
		return nil, errors.New("there is no navmesh at the start")
	}
	if _, found := mesh.Nearest(to, mesh.DefaultExtents()); !found {
		return nil, errors.New("there is no navmesh at the goal")
	}
	c := &Crowd{crowd: crowd.New(mesh), mesh: mesh}
	c.crowd.Workers = 1
	for _, place := range c.placesAround(start.Point, count) {
		agent, err := c.crowd.Add(place, crowd.Options{})
		if err == nil {
			err = agent.SetTarget(to)
		}
		if err != nil {
			return nil, err
		}
		c.members = append(c.members, member{Agent: agent, anchor: place})
	}
	return c, nil
}

// radius is above 0 even for a navmesh that reaches the walls.
func (c *Crowd) radius() float64 { return max(c.mesh.AgentRadius(), c.mesh.Resolution()*geom.Voxel) }

// placesAround tries random places in a growing sphere, and keeps those that are clear of the earlier ones.
func (c *Crowd) placesAround(start geom.Vec, count int) []geom.Vec {
	const triesPerPlace = 16
	places := []geom.Vec{start}
	for try := 1; try < triesPerPlace*count && len(places) < count; try++ {
		at, found := c.mesh.RandomNear(start, c.radius()*math.Sqrt(float64(try)), uint64(try))
		overlaps := func(place geom.Vec) bool { return place.Sub(at.Point).Length() < 2*c.radius() }
		if found && !slices.ContainsFunc(places, overlaps) {
			places = append(places, at.Point)
		}
	}
	return places
}

// Step moves the crowd on, over the current generation of its navmesh.
func (c *Crowd) Step(mesh *navmesh.Mesh, seconds float64) error {
	if err := c.crowd.SetMesh(mesh); err != nil {
		return err
	}
	c.mesh = mesh
	c.crowd.Step(seconds)
	onTheWay := false
	for i := range c.members {
		m := &c.members[i]
		state, at := m.State(), geom.Vec(m.Position())
		onTheWay = onTheWay || state == crowd.Walking || state == crowd.OnLink
		m.held += seconds
		if state != crowd.Walking || at.Sub(m.anchor).Length() > heldRadii*c.radius() {
			m.anchor, m.held = at, 0
		}
	}
	if onTheWay {
		c.seconds += seconds
	}
	return nil
}

// Arrived reports whether all have. A crowd that is blocked has not, since a save may open its way.
func (c *Crowd) Arrived() bool {
	return !slices.ContainsFunc(c.members, func(m member) bool { return m.State() != crowd.Arrived })
}

// Frame returns the crowd as it is now.
func (c *Crowd) Frame() CrowdFrame {
	frame := CrowdFrame{Seconds: float32(c.seconds), Radius: float32(c.radius())}
	for _, m := range c.members {
		agent := CrowdAgent{narrowed(FrameOf(c.mesh).In(m.Position())), m.State()}
		if m.held > heldSeconds {
			agent.State = heldUp
		}
		frame.Agents = append(frame.Agents, agent)
	}
	return frame
}
