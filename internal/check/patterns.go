package check

import (
	"context"
	"fmt"
	"slices"

	"navwatch/internal/base/english"
	"navwatch/navmesh"
)

// mostMeasured bounds the pairs of one check with max_length, which takes a search for each.
const mostMeasured = 100_000

// end is one of the places that an end of a route stands for.
type end struct {
	Place
	ground [3]float64
	kept   bool
}

// island is the ends on one island, all of which reach the same places.
type island []end

// pairs evaluates a route from each of some starts to each of some goals. A failure is told as that of one pair, which
// stands for all the others that fail for the same marker.
type pairs struct {
	*checker
	ctx      context.Context
	mesh     *navmesh.Mesh
	all      Route
	failures []Outcome
}

// allRoutes evaluates a route with patterns. It searches for no path unless that fails or has a limit on its length.
func (c *checker) allRoutes(ctx context.Context, m *navmesh.Mesh, route Route, matches Matches) []Outcome {
	o, subject := c.begin(route)
	var sides [2][]end
	for i, place := range [2]Place{route.From, route.To} {
		var unmatched []string
		if sides[i], unmatched = c.ends(m, place, matches); len(unmatched) > 0 {
			o.end(codeNoMarker, `the %s names markers that are not there: %s; "navwatch check" lists those that are`, subject, english.Quoted(unmatched))
			return []Outcome{o}
		}
	}
	starts, goals := sides[0], sides[1]
	counts := english.Count(len(starts), "start") + " and " + english.Count(len(goals), "goal")
	if route.MaxLength > 0 && len(starts)*len(goals) > mostMeasured {
		o.end(codeTooLong, "the %s has %s, and max_length measures at most %d pairs; remove it, or narrow the patterns", subject, counts, mostMeasured)
		return []Outcome{o}
	}
	p := &pairs{checker: c, ctx: ctx, mesh: m, all: route}
	starts, goals = p.onGround(starts, goals)
	p.connect(starts, goals)
	if route.MaxLength > 0 {
		p.measure(starts, goals)
	}
	switch {
	case len(p.failures) > 0:
		return p.failures
	case route.Reachable:
		o.end(codePassed, "every %s is there, for %s", subject, counts)
	default:
		o.end(codePassed, "there is no %s, as required, for %s", subject, counts)
	}
	return []Outcome{o}
}

func (c *checker) ends(m *navmesh.Mesh, place Place, matches Matches) (ends []end, unmatched []string) {
	places := []Place{place}
	if place.Patterns != nil {
		var markers []Marker
		markers, unmatched = matches.Any(place.Patterns)
		places = places[:0]
		for _, marker := range markers {
			places = append(places, Place{Marker: marker.Name})
		}
	}
	for _, place := range places {
		at, known := c.position(place)
		if !known {
			return nil, []string{place.Marker}
		}
		e := end{Place: place}
		e.ground, e.kept, _ = c.ground(m, place, at)
		ends = append(ends, e)
	}
	return ends, unmatched
}

// onGround tries the ends that are off the navmesh, and returns the rest.
func (p *pairs) onGround(starts, goals []end) (keptStarts, keptGoals []end) {
	for _, start := range starts {
		if start.kept {
			keptStarts = append(keptStarts, start)
		} else {
			p.try(start, goals[0], 0, "")
		}
	}
	for _, goal := range goals {
		if goal.kept {
			keptGoals = append(keptGoals, goal)
		} else if len(keptStarts) > 0 {
			p.try(keptStarts[0], goal, 0, "")
		}
	}
	return keptStarts, keptGoals
}

// try evaluates one pair in full, and reports whether it passes. Its failure stands for that of some other starts or goals.
func (p *pairs) try(start, goal end, others int, noun string) bool {
	if p.ctx.Err() != nil {
		return false
	}
	route := p.all
	route.From, route.To = start.Place, goal.Place
	o := p.route(p.mesh, route)
	if !o.Passed {
		if others > 0 {
			o.Message += fmt.Sprintf(" (and likewise for %s)", english.Count(others, "other "+noun))
		}
		p.failures = append(p.failures, o)
	}
	return o.Passed
}

func islandsOf(m *navmesh.Mesh, ends []end) (islands []island) {
	numbers := map[string]int{}
	for _, e := range ends {
		name, _ := m.Island(e.ground, roundingOf(m))
		if _, known := numbers[name]; !known {
			numbers[name], islands = len(islands), append(islands, nil)
		}
		islands[numbers[name]] = append(islands[numbers[name]], e)
	}
	return islands
}

func (p *pairs) connected(start, goal end) bool {
	return p.mesh.Connected(start.ground, goal.ground, roundingOf(p.mesh))
}

// culprits counts the ends with the wrong answer for some island, and has the first two, since one may be the very marker asked about.
type culprits struct {
	first []end
	count int
}

func (c *culprits) add(ends island) {
	c.first, c.count = append(c.first, ends[:min(len(ends), 2-len(c.first))]...), c.count+len(ends)
}

// besides returns one of them that is not at a place, and how many others there are.
func (c *culprits) besides(place Place) (one end, others int, found bool) {
	i := slices.IndexFunc(c.first, func(e end) bool { return e.Marker == "" || e.Marker != place.Marker })
	if i < 0 {
		return end{}, 0, false
	}
	return c.first[i], c.count - 1 - i, true
}

// connect asks once for each pair of islands, and blames each goal that has a start with the wrong answer. But a few
// starts with the wrong answer for most goals take the blame themselves.
func (p *pairs) connect(starts, goals []end) {
	goalIslands := islandsOf(p.mesh, goals)
	wrongStarts := make([]culprits, len(goalIslands))
	for _, from := range islandsOf(p.mesh, starts) {
		var wrongGoals culprits
		var wrongIslands []int
		for i, to := range goalIslands {
			if p.ctx.Err() == nil && p.connected(from[0], to[0]) != p.all.Reachable {
				wrongGoals.add(to)
				wrongIslands = append(wrongIslands, i)
			}
		}
		if 2*len(from) > len(starts) || 2*wrongGoals.count <= len(goals) {
			for _, i := range wrongIslands {
				wrongStarts[i].add(from)
			}
			continue
		}
		for _, start := range from {
			if goal, others, found := wrongGoals.besides(start.Place); found {
				p.try(start, goal, others, "goal")
			}
		}
	}
	for i, to := range goalIslands {
		for _, goal := range to {
			if start, others, found := wrongStarts[i].besides(goal.Place); found {
				p.try(start, goal, others, "start")
			}
		}
	}
}

// measure blames each goal that is too far from some start.
func (p *pairs) measure(starts, goals []end) {
	for _, goal := range goals {
		for _, start := range starts {
			if p.connected(start, goal) && !p.try(start, goal, 0, "") {
				break
			}
		}
	}
}
