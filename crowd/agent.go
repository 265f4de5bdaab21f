package crowd

import (
	"cmp"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/pathfind"
)

// Options describe an agent. Each number that is 0 takes its default.
type Options struct {
	// Radius and Height default to the navmesh's. They keep agents apart; only the navmesh keeps them from walls.
	Radius, Height float64
	// MaxSpeed is seen from above. It defaults to twice the height in a second.
	MaxSpeed float64
	// MaxAcceleration limits speeding up, turning and braking. Only running into a wall or a body stops an agent
	// sooner. It defaults to what reaches MaxSpeed in 0.4 seconds.
	MaxAcceleration float64
	// Priority makes agents with a lower one give way.
	Priority int
	// StopAtLinks makes the agent wait at each off-mesh link until [Agent.FinishLink]. Otherwise it crosses in a
	// straight line at MaxSpeed.
	StopAtLinks bool
}

// These bounds keep every product finite and above zero.
const leastOption, mostOption = 1e-6, 1e12

func (o Options) withDefaults(g *ground) (Options, error) {
	for _, v := range [...]float64{o.Radius, o.Height, o.MaxSpeed, o.MaxAcceleration} {
		if v != 0 && !(v >= leastOption && v <= mostOption) {
			return o, diag.New("bad_request", "a radius, height, speed or acceleration cannot be %v; give a number from 1e-6 to 1e12, or 0 for the default", v)
		}
	}
	o.Height = cmp.Or(o.Height, g.AgentHeight)
	o.Radius = cmp.Or(o.Radius, g.public.AgentRadius(), o.Height/8)
	o.MaxSpeed = cmp.Or(o.MaxSpeed, 2*o.Height)
	o.MaxAcceleration = cmp.Or(o.MaxAcceleration, o.MaxSpeed/0.4)
	return o, nil
}

// State says what an agent is doing.
type State string

// The states.
const (
	// Walking is an agent on its way, also while it waits for its path or for others.
	Walking State = "walking"
	// Arrived is an agent with no target, at its target, or beside those that have taken it. It makes way for others
	// and goes back.
	Arrived State = "arrived"
	// OnLink is an agent that crosses an off-mesh link, or waits for the game to play it.
	OnLink State = "on_link"
	// Blocked is an agent that has come as near as it can to a target to which no path leads. It goes on when one opens.
	Blocked State = "blocked"
)

// Agent is a character that a crowd moves.
type Agent struct {
	shown shown

	crowd *Crowd
	// id orders agents by age, and index is the place in the crowd's list.
	id      uint64
	index   int
	options Options
	// horizon is how many seconds ahead the agent avoids others.
	horizon float64
	// driven is set for a [Body]. An agent that is asleep stands still, and costs a step almost nothing.
	driven, asleep, removed bool

	// point is out of date on a link, and unset for a body.
	point    pathfind.PolyPoint
	position geom.XZ
	// level is the height of the feet.
	level    float64
	velocity geom.XZ

	trip
	steering
	avoidance
}

// SetOptions replaces the agent's options, as when it starts to run. It fails if one is out of range.
func (a *Agent) SetOptions(options Options) error {
	options, err := options.withDefaults(&a.crowd.ground)
	if err != nil {
		return err
	}
	a.options, a.asleep = options, false
	a.horizon = leastHorizon + options.MaxSpeed/options.MaxAcceleration
	return nil
}

// Position returns where the agent's feet are.
func (a *Agent) Position() [3]float64 { return a.crowd.ground.Frame.Out(a.feet()) }

// Velocity returns the agent's level velocity.
func (a *Agent) Velocity() [3]float64 {
	return a.crowd.ground.Frame.Out(geom.Vec{a.velocity.X, 0, a.velocity.Z})
}

// State returns what the agent is doing.
func (a *Agent) State() State {
	switch {
	case a.onLink:
		return OnLink
	case !a.arrived:
		return Walking
	case a.partial:
		return Blocked
	}
	return Arrived
}

// Teleport puts the agent on the ground nearest to a point, from where it goes on to its target. It fails as
// [Crowd.Add] does.
func (a *Agent) Teleport(to [3]float64) error {
	point, err := a.crowd.ground.near(to)
	if err != nil {
		return err
	}
	a.place(point)
	a.velocity, a.onLink = geom.XZ{}, false
	if a.hasTarget {
		a.startTrip()
	} else {
		a.Stop()
	}
	return nil
}

// Remove takes the agent out of its crowd, for good.
func (a *Agent) Remove() { a.crowd.remove(a) }

func (a *Agent) feet() geom.Vec { return geom.Vec{a.position.X, a.level, a.position.Z} }

func (a *Agent) setFeet(at geom.Vec) { a.position, a.level = at.XZ(), at[1] }

func (a *Agent) place(point pathfind.PolyPoint) {
	a.point = point
	a.setFeet(a.crowd.ground.Position(point))
}

// decide chooses the velocity that the agent attempts in this step.
func (a *Agent) decide() {
	a.findNeighbours()
	if a.driven || a.onLink {
		a.attempt, a.intent, a.course = a.velocity, a.velocity, direction(a.velocity)
		return
	}
	if a.arrived {
		a.timeReturn()
		a.gather()
	} else {
		a.settleIfEndIsTaken()
	}
	a.follow()
	a.avoid()
}

func (a *Agent) move() {
	switch {
	case a.driven:
	case a.onLink:
		a.cross()
	default:
		a.walk(a.withoutCollisions())
	}
}

// walk takes a step, and slides along any wall in the way.
func (a *Agent) walk(velocity geom.XZ) {
	a.velocity = velocity
	if velocity == (geom.XZ{}) {
		return
	}
	c, from := a.crowd, a.position
	step := velocity.Scale(c.seconds)
	a.place(c.ground.MoveBy(a.point, step))
	taken, unit := a.position.Sub(from), c.ground.Grid.Unit()
	if lost := taken.Sub(step); lost.Dot(lost) > unit*unit {
		a.velocity, a.doubtful = limited(taken.Scale(1/c.seconds), velocity.Length()), true
	}
}

func (a *Agent) sleepIfStill() {
	if a.arrived && !a.onLink && a.velocity == (geom.XZ{}) && a.intent == (geom.XZ{}) {
		a.asleep, a.attempt = true, geom.XZ{}
		a.show()
	}
}
