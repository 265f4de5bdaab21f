// Package check tests what a level's designer requires: that each marker is on the navmesh, and that each route is
// there, or is not.
//
// A build keeps the [List] of markers and routes in the store, so that they can be evaluated, or shown, with nothing else at hand.
// Positions are in the manifest's frame.
package check

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"navwatch/internal/scene"
	"navwatch/manifest"
	"navwatch/store"
)

// List is all that there is to check. The store has it as JSON, in the summary named [store.ChecksSummary].
type List struct {
	// Manifest names the file of the routes, and of the markers that name no other.
	Manifest string   `json:"manifest"`
	Markers  []Marker `json:"markers"`
	Routes   []Route  `json:"routes"`
	// Snaps come from the build, since only the level's geometry tells on which side of a wall a point is.
	Snaps []Snap `json:"snaps,omitempty"`
}

// Snap is the nearest ground, kept or dropped, from which an agent can get at a route's point that has no floor.
type Snap struct {
	Agent string     `json:"agent"`
	Point [3]float64 `json:"point"`
	// Ground is nil if there is none.
	Ground *[3]float64 `json:"ground,omitempty"`
}

// Marker is a position with a name that no other has.
type Marker struct {
	Name string `json:"name"`
	// Given is the name before it was numbered, if it was.
	Given string     `json:"given,omitempty"`
	At    [3]float64 `json:"at"`
	// A marker is in a source's file, or else on a line of the manifest.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

// Route is one of the manifest's checks.
type Route struct {
	From      Place    `json:"from"`
	To        Place    `json:"to"`
	Reachable bool     `json:"reachable"`
	MaxLength float64  `json:"max_length,omitempty"`
	Agent     string   `json:"agent"`
	Line      int      `json:"line"`
	Closed    []string `json:"closed,omitempty"`
}

// Place is a marker, or all the markers that match some patterns, or else a point.
type Place struct {
	Marker   string     `json:"marker,omitempty"`
	Patterns []string   `json:"patterns,omitempty"`
	Point    [3]float64 `json:"point,omitzero"`
}

func (p Place) isPoint() bool { return p.Marker == "" && p.Patterns == nil }

// NewList returns the list of a manifest's routes and of all its level's markers.
func NewList(m *manifest.Manifest, markers []scene.Marker) *List {
	l := &List{Manifest: m.Path, Markers: []Marker{}, Routes: []Route{}}
	for _, placed := range markers {
		marker := Marker{Name: placed.Name, At: m.Up.Frame().Out(placed.At), Line: placed.Line}
		if !placed.InManifest {
			marker.File = placed.File
		}
		l.Markers = append(l.Markers, marker)
	}
	number(l.Markers)
	for _, c := range m.Checks {
		l.Routes = append(l.Routes, Route{Place(c.From), Place(c.To), c.Reachable, c.MaxLength, c.Agent, c.Line, c.Closed})
	}
	return l
}

// Under returns the list with the routes and markers of a manifest in place of its own. The sources' markers and the
// snaps stay.
func (l *List) Under(m *manifest.Manifest) *List {
	markers := scene.MarkupOf(m).Markers
	for _, marker := range l.Markers {
		if marker.File != "" {
			at, origin := m.Up.Frame().In(marker.At), scene.Origin{File: marker.File, Line: marker.Line}
			markers = append(markers, scene.Marker{Name: cmp.Or(marker.Given, marker.Name), At: at, Origin: origin})
		}
	}
	under := NewList(m, markers)
	under.Snaps = l.Snaps
	return under
}

// Points returns the ends of an agent's routes that are not markers.
func (l *List) Points(agent string) (points [][3]float64) {
	for _, route := range l.Routes {
		for _, end := range [2]Place{route.From, route.To} {
			if route.Agent == agent && end.isPoint() {
				points = append(points, end.Point)
			}
		}
	}
	return points
}

// number makes names distinct. It passes over a number that another marker has as its own name.
func number(markers []Marker) {
	given, last := map[string]bool{}, map[string]int{}
	for _, marker := range markers {
		given[marker.Name] = true
	}
	for i := range markers {
		marker, name := &markers[i], markers[i].Name
		for last[name]++; last[name] > 1; last[name]++ {
			marker.Name, marker.Given = fmt.Sprintf("%s#%d", name, last[name]), name
			if !given[marker.Name] {
				break
			}
		}
	}
}

// Empty reports whether there is nothing to check.
func (l *List) Empty() bool { return len(l.Markers)+len(l.Routes) == 0 }

// Encode returns the summary, which is nil for an empty list.
func (l *List) Encode() []byte {
	if l.Empty() {
		return nil
	}
	text, _ := json.Marshal(l) // plain data whose numbers are finite
	return text
}

// Stored returns the list that a generation was built with.
func Stored(r *store.Reader) (*List, error) {
	l := &List{}
	text, err := r.Checks()
	if len(text) > 0 {
		err = json.Unmarshal(text, l)
	}
	return l, err
}

// Current returns a store's list with the manifest's markers and routes as they are now. Without a manifest, it leaves
// out the routes of agents that a compact store lacks.
func Current(ctx context.Context, s *store.Store, m *manifest.Manifest) (*List, error) {
	list, err := store.Get(ctx, s.Path(), Stored)
	if err != nil {
		return nil, err
	}
	if m != nil {
		return list.Under(m), nil
	}
	agents, err := s.Agents()
	list.Routes = slices.DeleteFunc(list.Routes, func(r Route) bool { return !slices.Contains(agents, r.Agent) })
	return list, err
}
