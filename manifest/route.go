package manifest

import (
	"slices"
	"strconv"
	"strings"
)

// Marker is one [[marker]]: a position that must be on the navmesh.
type Marker struct {
	Line     int
	Name     string
	Position [3]float64
}

// Check is one [[check]]: a route that must be there, or must not.
type Check struct {
	Line      int
	From, To  Place
	Reachable bool
	// MaxLength limits the route's length, unless it is zero.
	MaxLength float64
	// Agent is the name of one of the manifest's agents.
	Agent string
}

// Place is a marker, or else a point.
type Place struct {
	Marker string
	Point  [3]float64
}

// Keep says which ground a navmesh has.
type Keep string

// The choices of ground.
const (
	KeepAll       Keep = "all"
	KeepReachable Keep = "reachable" // from a marker
)

func readMarkers(root *table) []Marker {
	return readEach(root, "marker", func(t *table) Marker {
		t.require("name", `"spawn"`)
		t.require("position", "[1, 0, 1]")
		return Marker{t.place(""), t.text("name", ""), t.vector("position", uniform(0))}
	})
}

func readPatterns(t *table, key string) (patterns []string) {
	value, given := t.get(key)
	list, isList := value.([]any)
	for _, item := range list {
		text, _ := item.(string)
		patterns = append(patterns, text)
	}
	if given && (!isList || slices.Contains(patterns, "")) {
		t.wrongType(key, value, `a list of names in quotes, as in ["spawn*"]`)
		return nil
	}
	return patterns
}

func (m *Manifest) sourcesHaveMarkers() bool {
	return slices.ContainsFunc(m.Sources, func(s Source) bool { return len(s.Markers) > 0 })
}

// readKeep needs the sources and markers of m.
func readKeep(build *table, m *Manifest) Keep {
	keep := choice(build, "keep", KeepAll, KeepAll, KeepReachable)
	if keep == KeepReachable && len(m.Markers) == 0 && !m.sourcesHaveMarkers() {
		build.reject("keep", `keep = "reachable" needs a marker to start from; add a [[marker]], or give a source markers = ["spawn*"]`)
	}
	return keep
}

// readChecks needs the agents, sources and markers of m.
func readChecks(root *table, m *Manifest) []Check {
	agents, places := m.agentNames(), newPlaceReader(m)
	return readEach(root, "check", func(t *table) Check {
		c := Check{
			Line: t.place(""), From: places.read(t, "from"), To: places.read(t, "to"), Reachable: t.flag("reachable") || !t.has("reachable"),
			MaxLength: t.number("max_length", 0, positive), Agent: choice(t, "agent", agents[0], agents...),
		}
		if !c.Reachable && c.MaxLength > 0 {
			t.reject("max_length", "a route that must not be there has no length; remove max_length, or set reachable = true")
		}
		return c
	})
}

// mostSuggestions bounds the unknown names that are compared with every marker's.
const mostSuggestions = 20

// placeReader reads the ends of checks.
type placeReader struct {
	names []string
	known map[string]bool
	// open tells that sources have markers too, whose names only a build knows.
	open    bool
	unknown int
}

func newPlaceReader(m *Manifest) *placeReader {
	r := &placeReader{known: map[string]bool{}, open: m.sourcesHaveMarkers()}
	for _, marker := range m.Markers {
		r.names, r.known[marker.Name] = append(r.names, marker.Name), true
	}
	return r
}

func (r *placeReader) read(t *table, key string) Place {
	t.require(key, `"spawn"`)
	if _, isName := t.values[key].(string); !isName {
		return Place{Point: t.vector(key, uniform(0))}
	}
	name := t.text(key, "")
	bare, _, _ := strings.Cut(name, "#") // a build numbers repeated names
	if name != "" && !r.open && !r.known[name] && !r.known[bare] {
		t.reject(key, "there is no marker %q; %s", name, r.remedyFor(name))
	}
	return Place{Marker: name}
}

func (r *placeReader) remedyFor(name string) string {
	r.unknown++
	if r.unknown <= mostSuggestions {
		if meant, _ := nearest(name, r.names); meant != "" {
			return "did you mean " + strconv.Quote(meant) + "?"
		}
	}
	return "add a [[marker]] of that name, or write a point"
}
