package check

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"navwatch/internal/base/english"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/spelling"
	"navwatch/internal/connect/offmesh"
	"navwatch/navmesh"
)

// String returns the marker's name, the patterns, or the point.
func (p Place) String() string {
	if p.isPoint() {
		return ShowPoint(p.Point)
	}
	return p.Marker + strings.Join(p.Patterns, ", ")
}

func (p Place) quoted() string {
	switch {
	case p.Patterns != nil:
		return english.Quoted(p.Patterns)
	case p.Marker != "":
		return strconv.Quote(p.Marker)
	}
	return p.String()
}

// begin returns a route's outcome without its result, and the words that name the route.
func (c *checker) begin(route Route) (o Outcome, subject string) {
	var closed string
	if len(route.Closed) > 0 {
		closed = " with " + english.Quoted(route.Closed) + " closed"
	}
	o = Outcome{Name: fmt.Sprintf("%s to %s%s", route.From, route.To, closed), Agent: c.Name}
	o.File, o.Line = c.list.Manifest, route.Line
	return o, fmt.Sprintf("route from %s to %s%s%s", route.From.quoted(), route.To.quoted(), closed, c.forAgent)
}

// closedFlags returns what a suggested query needs to close a route's doors.
func closedFlags(route Route) (flags string) {
	for _, name := range route.Closed {
		flags += " --closed " + shellWord(name)
	}
	return flags
}

// mostSuggestions bounds the unknown names that are compared with every marker's.
const mostSuggestions = 20

func (c *checker) remedyForUnknown(name string) string {
	const listThem = `"navwatch check" lists those that are`
	if c.unknown[name] == "" && len(c.unknown) < mostSuggestions {
		c.unknown[name] = listThem
		if meant, _ := spelling.Nearest(name, slices.Sorted(maps.Keys(c.markers))); meant != "" {
			c.unknown[name] = fmt.Sprintf("did you mean %q?", meant)
		}
	}
	return cmp.Or(c.unknown[name], listThem)
}

// position returns where a place is, unless it names no marker.
func (c *checker) position(p Place) ([3]float64, bool) {
	if p.Marker == "" {
		return p.Point, true
	}
	at, known := c.markers[p.Marker]
	return at, known
}

// ground returns where a place meets the navmesh, or else whether it is on ground that is dropped.
func (c *checker) ground(m *navmesh.Mesh, p Place, at [3]float64) (floor [3]float64, kept, dropped bool) {
	floor, kept = c.floorUnder(m, at)
	dropped = !kept && len(c.stored.MarkerFloors(c.frame.In(at), c.Radius, c.MaxStep, c.Height)) > 0
	if kept || dropped || p.Marker != "" {
		return floor, kept, dropped
	}
	// A point may be as far from its ground as one against a wall is.
	across := offmesh.ArmsLength(c.Radius, c.Height)
	extents := [3]float64{across, across, across}
	extents[m.UpAxis()] = c.Height / 2
	ground, snapped := c.snaps[at]
	if !snapped { // the point is newer than the build, or the store is of format 4
		nearest, found := m.Nearest(at, extents)
		return nearest.Point, found, false
	}
	if ground == nil {
		return at, false, false
	}
	for axis, extent := range extents {
		if math.Abs(ground[axis]-at[axis]) > extent {
			return at, false, false
		}
	}
	// The ground may be on a polygon's outline, where rounding can leave it with no floor straight under it.
	nearest, found := m.Nearest(*ground, roundingOf(m))
	return nearest.Point, found, !found
}

// roundingOf returns the extents that find a point which is on the navmesh but for rounding.
func roundingOf(m *navmesh.Mesh) [3]float64 {
	near := 4 * m.Resolution()
	return [3]float64{near, near, near}
}

func (c *checker) route(m *navmesh.Mesh, route Route) Outcome {
	o, subject := c.begin(route)
	var given, ends [2][3]float64
	for i, place := range [2]Place{route.From, route.To} {
		var known bool
		if given[i], known = c.position(place); !known {
			o.end(codeNoMarker, `the %s names a marker that is not there: %q; %s`, subject, place.Marker, c.remedyForUnknown(place.Marker))
			return o
		}
	}
	for i, place := range [2]Place{route.From, route.To} {
		var kept, dropped bool
		if ends[i], kept, dropped = c.ground(m, place, given[i]); kept {
			continue
		}
		o.At = &given[i]
		switch {
		case i == 1 && dropped && !route.Reachable:
			o.end(codePassed, "there is no %s, as required: its end is on ground that is dropped", subject)
		case i == 1 && dropped:
			o.end(codeEndOffMesh, `the %s ends off the navmesh, on ground that is dropped; ask "navwatch explain --at %s --to %s%s" why`,
				subject, ShowPoint(ends[0]), ShowPoint(ends[1]), c.flag)
		default:
			o.end(codeEndOffMesh, "the %s %s off the navmesh%s", subject, [2]string{"starts", "ends"}[i], c.remedy(m, given[i]))
		}
		return o
	}
	path := m.Path(ends[0], ends[1], roundingOf(m))
	o.At = &ends[0]
	if len(path.Points) > 0 {
		o.At = &path.Points[len(path.Points)-1]
	}
	if path.Status == navmesh.Complete {
		o.Length = &path.Length
	}
	switch {
	case o.Length == nil && route.Reachable:
		o.end(codeUnreachable, `there is no %s: the nearest way ends at %s, %s short; ask "navwatch explain --at %s --to %s%s" why`, subject,
			ShowPoint(*o.At), show(geom.Vec(*o.At).Sub(ends[1]).Length()), ShowPoint(ends[0]), ShowPoint(ends[1]), c.flag)
	case o.Length == nil:
		o.end(codePassed, "there is no %s, as required", subject)
	case !route.Reachable:
		o.end(codeReachable, `there is a %s, %s long, where there must be none; "navwatch query path --from %s --to %s%s" shows it`,
			subject, show(path.Length), ShowPoint(ends[0]), ShowPoint(ends[1]), closedFlags(route)+c.flag)
	case route.MaxLength > 0 && path.Length > route.MaxLength:
		o.end(codeTooLong, "the %s is %s long, and the limit is %s; open a shorter way, or raise max_length", subject, show(path.Length), show(route.MaxLength))
	default:
		o.end(codePassed, "the %s is %s long", subject, show(path.Length))
	}
	return o
}
