package check

import (
	"slices"

	"navwatch/internal/scene"
)

// Matches holds, for each of some patterns, the places in a list of the markers that it matches.
type Matches struct {
	markers   []Marker
	byPattern map[string][]int
}

// Match tries patterns on the markers' names, both as given and as numbered.
func (l *List) Match(patterns []string) Matches {
	patterns = slices.Compact(slices.Sorted(slices.Values(patterns)))
	m, matching := Matches{l.Markers, map[string][]int{}}, scene.Matcher(patterns)
	for i, marker := range l.Markers {
		found := matching(marker.Name)
		if marker.Given != "" {
			found = append(found, matching(marker.Given)...)
		}
		for _, k := range found {
			m.byPattern[patterns[k]] = append(m.byPattern[patterns[k]], i)
		}
	}
	return m
}

// Any returns the markers that match any of some of the patterns, in their own order, and the patterns that match none.
func (m Matches) Any(patterns []string) (markers []Marker, unmatched []string) {
	var places []int
	for _, pattern := range patterns {
		if places = append(places, m.byPattern[pattern]...); len(m.byPattern[pattern]) == 0 {
			unmatched = append(unmatched, pattern)
		}
	}
	slices.Sort(places)
	for _, i := range slices.Compact(places) {
		markers = append(markers, m.markers[i])
	}
	return markers, unmatched
}

// patterns returns those of all the routes.
func (l *List) patterns() (patterns []string) {
	for _, route := range l.Routes {
		patterns = append(append(patterns, route.From.Patterns...), route.To.Patterns...)
	}
	return patterns
}
