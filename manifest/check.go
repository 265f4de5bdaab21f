package manifest

import (
	"cmp"
	"slices"
	"strings"
)

// Check is one [[check]]: routes that must be there, or must not.
type Check struct {
	Line      int
	From, To  Place
	Reachable bool
	// MaxLength limits each route's length, unless it is zero.
	MaxLength float64
	// Agent is the name of one of the manifest's agents.
	Agent string
	// Closed names the doors and links that are closed.
	Closed []string
}

// Place is a marker, or all the markers that match some patterns, or else a point. Only a build knows the markers,
// since any level file may have some.
type Place struct {
	Marker   string
	Patterns []string
	Point    [3]float64
}

// Keep says which ground a navmesh has.
type Keep string

// The choices of ground.
const (
	KeepAll       Keep = "all"
	KeepReachable Keep = "reachable" // from a marker
)

func (m *Manifest) readKeep(build *table) {
	m.Keep = choice(build, "keep", KeepAll, KeepAll, KeepReachable)
	m.KeepFrom = readPatterns(build, "keep_from")
	if m.Keep == KeepReachable {
		m.KeepLine = cmp.Or(build.line("keep_from"), build.place("keep"))
	}
	if !build.has("keep_from") {
		return
	}
	if list, isList := build.values["keep_from"].([]any); isList && len(list) == 0 {
		build.reject("keep_from", "keep_from is empty; list a pattern, or remove it to start from every marker")
	} else if !build.has("keep") {
		build.reject("keep_from", `keep_from chooses where keep = "reachable" starts; add that, or remove keep_from`)
	}
}

// readChecks needs the agents of m.
func readChecks(root *table, m *Manifest) []Check {
	agents := m.agentNames()
	return readEach(root, "check", func(t *table) Check {
		c := Check{
			Line: t.place(""), From: readPlace(t, "from"), To: readPlace(t, "to"), Reachable: t.flag("reachable") || !t.has("reachable"),
			MaxLength: t.number("max_length", 0, positive), Agent: choice(t, "agent", agents[0], agents...),
			Closed: t.texts("closed", `["Gate"]`),
		}
		if !c.Reachable && c.MaxLength > 0 {
			t.reject("max_length", "a route that must not be there has no length; remove max_length, or set reachable = true")
		}
		return c
	})
}

func readPlace(t *table, key string) Place {
	t.require(key, `"spawn"`)
	if list, _ := t.values[key].([]any); len(list) > 0 && !slices.ContainsFunc(list, isNoText) {
		return Place{Patterns: t.texts(key, `["item_*", "weapon_*"]`)}
	}
	if isNoText(t.values[key]) {
		return Place{Point: t.vector(key, uniform(0))}
	}
	name := t.text(key, "")
	if strings.ContainsAny(name, "*?") {
		return Place{Patterns: []string{name}}
	}
	return Place{Marker: name}
}

func isNoText(value any) bool {
	_, isText := value.(string)
	return !isText
}
