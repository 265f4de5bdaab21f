package check

import (
	"fmt"
	"math"
	"strconv"

	"navwatch/internal/base/geom"
	"navwatch/navmesh"
)

// String returns the marker's name, or the point.
func (p Place) String() string {
	if p.Marker != "" {
		return p.Marker
	}
	return ShowPoint(p.Point)
}

func (p Place) quoted() string {
	if p.Marker != "" {
		return strconv.Quote(p.Marker)
	}
	return p.String()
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
	dropped = !kept && len(c.stored.Floors(c.frame.In(at), c.MaxStep, c.Height)) > 0
	if kept || dropped || p.Marker != "" {
		return floor, kept, dropped
	}
	// A point may be as far from its ground as one against a wall is.
	across := max(2*c.Radius, c.Height/4)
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
	o := Outcome{Name: fmt.Sprintf("%s to %s", route.From, route.To), Agent: c.Name}
	o.File, o.Line = c.list.Manifest, route.Line
	subject := fmt.Sprintf("route from %s to %s%s", route.From.quoted(), route.To.quoted(), c.forAgent)
	var given, ends [2][3]float64
	for i, place := range [2]Place{route.From, route.To} {
		var known bool
		if given[i], known = c.position(place); !known {
			o.end(codeNoMarker, `the %s names a marker that is not there: %q; "navwatch check" lists those that are`, subject, place.Marker)
			return o
		}
	}
	for i, place := range [2]Place{route.From, route.To} {
		var kept, dropped bool
		if ends[i], kept, dropped = c.ground(m, place, given[i]); kept {
			continue
		}
		o.At = &given[i]
		if i == 1 && !route.Reachable && dropped {
			o.end(codePassed, "there is no %s, as required: its end is on ground that is dropped", subject)
		} else {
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
			subject, show(path.Length), ShowPoint(ends[0]), ShowPoint(ends[1]), c.flag)
	case route.MaxLength > 0 && path.Length > route.MaxLength:
		o.end(codeTooLong, "the %s is %s long, and the limit is %s; open a shorter way, or raise max_length", subject, show(path.Length), show(route.MaxLength))
	default:
		o.end(codePassed, "the %s is %s long", subject, show(path.Length))
	}
	return o
}
