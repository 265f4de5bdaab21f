package check

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/connect/offmesh"
	"navwatch/internal/tile"
	"navwatch/navmesh"
	"navwatch/store"
)

// Result marshals to what "navwatch check --json" prints.
type Result struct {
	Generation uint64    `json:"generation"`
	Passed     bool      `json:"passed"`
	Markers    []Outcome `json:"markers"`
	Routes     []Outcome `json:"routes"`
	// Stale says why the outcomes may not hold for the level as it is now.
	Stale []diag.Diagnostic `json:"warnings"`
}

// FailIf fails the result if there is a reason to think the store stale.
func (r *Result) FailIf(stale *diag.Diagnostic) {
	if stale != nil {
		r.Passed, r.Stale = false, append(r.Stale, *stale)
	}
}

// Outcome is the result of one marker or route. A route with patterns has one if it passes, or else one for each marker at fault.
type Outcome struct {
	Name   string `json:"name"`
	Agent  string `json:"agent"`
	Passed bool   `json:"passed"`
	// The diagnostic's code is "ok" if it passed. Its place is where a marker is, or where a route ends or fails.
	diag.Diagnostic
	// Ground is where a marker meets the navmesh.
	Ground *[3]float64 `json:"ground,omitempty"`
	// Length is the length of a route that exists.
	Length *float64 `json:"length,omitempty"`
}

// The codes of outcomes.
const (
	codePassed      = "ok"
	codeOffMesh     = "marker_off_mesh"
	codeNoMarker    = "route_unknown_marker"
	codeNoDoor      = "route_unknown_door"
	codeEndOffMesh  = "route_off_mesh"
	codeUnreachable = "route_unreachable"
	codeReachable   = "route_reachable"
	codeTooLong     = "route_too_long"
)

// IsFailure reports whether a warning is about a marker or a route.
func IsFailure(warning diag.Diagnostic) bool {
	return slices.Contains([]string{codeOffMesh, codeNoMarker, codeNoDoor, codeEndOffMesh, codeUnreachable, codeReachable, codeTooLong}, warning.Code)
}

// Run evaluates the markers for an agent, and its routes. With no name, it takes the default agent's markers and every
// route. It reads only the tiles that they touch.
func Run(ctx context.Context, s *store.Store, list *List, agent string) (*Result, error) {
	checkers := map[string]*checker{}
	first, err := newChecker(ctx, s, list, agent)
	if err != nil {
		return nil, err
	}
	checkers[first.Name] = first
	result := &Result{Generation: first.stream.Generation(), Routes: []Outcome{}, Stale: []diag.Diagnostic{}}
	if result.Markers, err = navmesh.Query(first.stream, first.allMarkers); err != nil {
		return nil, err
	}
	matches := list.Match(list.patterns())
	for _, route := range list.Routes {
		if agent != "" && route.Agent != agent {
			continue
		}
		if checkers[route.Agent] == nil {
			if checkers[route.Agent], err = newChecker(ctx, s, list, route.Agent); err != nil {
				return nil, err
			}
		}
		c := checkers[route.Agent]
		outcomes, err := navmesh.Query(c.stream, func(m *navmesh.Mesh) []Outcome {
			m, err := m.With(navmesh.Filter{Closed: route.Closed})
			if err != nil {
				o, subject := c.begin(route)
				o.end(codeNoDoor, "the %s cannot be tried: %s", subject, diag.All(err)[0].Message)
				return []Outcome{o}
			}
			if route.From.Patterns != nil || route.To.Patterns != nil {
				return c.allRoutes(ctx, m, route, matches)
			}
			return []Outcome{c.route(m, route)}
		})
		if err = cmp.Or(err, c.stored.err, ctx.Err()); err != nil {
			return nil, err
		}
		result.Routes = append(result.Routes, outcomes...)
	}
	result.Passed = len(Failures(result.Markers))+len(Failures(result.Routes)) == 0
	return result, nil
}

// Failures returns the outcomes that did not pass, as warnings.
func Failures(outcomes []Outcome) (warnings []diag.Diagnostic) {
	for _, o := range outcomes {
		if !o.Passed {
			warnings = append(warnings, o.Diagnostic)
		}
	}
	return warnings
}

// checker evaluates markers and routes for one agent.
type checker struct {
	tile.Agent
	list *List
	// markers has the list's positions by name.
	markers map[string][3]float64
	// unknown has the remedies for the first names that no marker has.
	unknown map[string]string
	// snaps has the ground of the list's snaps for this agent, by point.
	snaps  map[[3]float64]*[3]float64
	frame  geom.Frame
	stream *navmesh.Stream
	stored *storedGround
	// forAgent ends a subject with the agent's name, if the store has several.
	forAgent string
	// flag makes a suggested command concern this agent.
	flag string
}

func newChecker(ctx context.Context, s *store.Store, list *List, agent string) (*checker, error) {
	c := &checker{list: list, markers: map[string][3]float64{}, unknown: map[string]string{}, snaps: map[[3]float64]*[3]float64{}}
	for _, marker := range list.Markers {
		c.markers[marker.Name] = marker.At
	}
	err := store.Read(ctx, s.Path(), func(r *store.Reader) error {
		g, mesh, err := r.Mesh(agent)
		if err != nil {
			return err
		}
		c.Agent, c.frame = mesh.Agent, g.Frame
		c.stored = newStoredGround(ctx, s.Path(), mesh)
		if len(g.Meshes) > 1 {
			c.forAgent, c.flag = fmt.Sprintf(" for agent %q", c.Name), AgentFlag(c.Name, g.Meshes[0].Agent.Name)
		}
		return nil
	})
	for _, snap := range list.Snaps {
		if snap.Agent == c.Name {
			c.snaps[snap.Point] = snap.Ground
		}
	}
	if err == nil {
		c.stream, err = navmesh.NewStream(s, c.Name)
	}
	return c, err
}

func (c *checker) allMarkers(m *navmesh.Mesh) []Outcome {
	outcomes := make([]Outcome, len(c.list.Markers))
	for i, marker := range c.list.Markers {
		o := Outcome{Name: marker.Name, Agent: c.Name}
		o.File, o.Line, o.At = cmp.Or(marker.File, c.list.Manifest), marker.Line, &marker.At
		subject := fmt.Sprintf("marker %q at %s", marker.Name, ShowPoint(marker.At))
		if ground, found := c.floorUnder(m, marker.At); found {
			o.Ground = &ground
			o.end(codePassed, "%s is on the navmesh%s", subject, c.forAgent)
		} else {
			o.end(codeOffMesh, "%s is off the navmesh%s%s", subject, c.forAgent, c.remedy(m, marker.At))
		}
		outcomes[i] = o
	}
	return outcomes
}

func (o *Outcome) end(code, format string, args ...any) {
	o.Passed, o.Code, o.Message = code == codePassed, code, fmt.Sprintf(format, args...)
}

// floorUnder drops a marker as [offmesh.Ground.MarkerFloors] does for the ground that is kept: from the same grid points.
func (c *checker) floorUnder(m *navmesh.Mesh, at [3]float64) ([3]float64, bool) {
	for _, position := range offmesh.MarkerPositions(c.frame.In(at), c.stored.Grid.VoxelSize, c.Radius) {
		if floor, found := c.floorStraightUnder(m, position); found {
			return floor, true
		}
	}
	return at, false
}

// floorStraightUnder takes a position in the internal frame.
func (c *checker) floorStraightUnder(m *navmesh.Mesh, position geom.Vec) (at [3]float64, found bool) {
	point, sound := offmesh.InUnits(position, m.Resolution())
	if !sound {
		return at, false
	}
	at = c.frame.Out(point.Vec().Scale(m.Resolution()))
	up, slack := m.UpAxis(), offmesh.HeightSlack*m.Resolution()
	for _, floor := range slices.Backward(m.Ground(at)) {
		beside := math.Hypot(floor.Point[0]-at[0], floor.Point[3-up]-at[3-up]) > m.Resolution()/4096
		if rise := floor.Point[up] - at[up]; !beside && rise <= c.MaxStep+slack && -rise <= c.Height+slack {
			return floor.Point, true
		}
	}
	return at, false
}

func (c *checker) remedy(m *navmesh.Mesh, at [3]float64) (text string) {
	if nearest, found := m.Nearest(at, m.DefaultExtents()); found {
		text = fmt.Sprintf(", which comes nearest at %s", ShowPoint(nearest.Point))
	}
	return text + fmt.Sprintf(`; move it, or ask "navwatch explain --at %s%s" why`, ShowPoint(at), c.flag)
}

// AgentFlag returns what a suggested command needs at its end to concern an agent, given the default agent.
func AgentFlag(name, byDefault string) string {
	if name == byDefault {
		return ""
	}
	return " --agent " + shellWord(name)
}

func shellWord(name string) string {
	special := func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N) && !strings.ContainsRune("_-.", r) }
	if strings.ContainsFunc(name, special) {
		name = "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
	}
	return name
}

// ShowPoint writes a position as flags take it, to three decimals.
func ShowPoint(p [3]float64) string { return show(p[0]) + "," + show(p[1]) + "," + show(p[2]) }

func show(x float64) string {
	if math.Abs(x) >= 1e15 {
		return strconv.FormatFloat(x, 'g', -1, 64)
	}
	return strconv.FormatFloat(math.Round(x*1000)/1000+0, 'f', -1, 64) // adding zero takes the sign off a negative one
}
