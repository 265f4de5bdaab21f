package manifest

import (
	"math"
	"slices"
)

// Link is one [[link]]: a way between two places that is not over the ground, such as a ladder.
type Link struct {
	Line     int
	From, To Place
	TwoWay   bool
	// Name and Kind are the designer's words for the link, and may be empty. Several links may share a name.
	Name, Kind string
	// Cost is the whole cost of taking the link, if HasCost is set.
	Cost    float64
	HasCost bool
	// Agents names the agents that may take the link. If it is empty, all may.
	Agents []string
}

// readLinks needs the agents of m.
func readLinks(root *table, m *Manifest) []Link {
	agents := m.agentNames()
	readEnd := func(t *table, key, example string) Place {
		if _, isName := t.values[key].(string); isName {
			return Place{Marker: t.text(key, "")}
		}
		t.require(key, example)
		return Place{Point: t.vector(key, uniform(math.NaN()))}
	}
	return readEach(root, "link", func(t *table) Link {
		link := Link{
			Line: t.place(""), From: readEnd(t, "from", "[0, 0, 0]"), To: readEnd(t, "to", "[0, 4, 1]"),
			TwoWay: t.flag("two_way") || !t.has("two_way"), Name: t.text("name", ""), Kind: t.text("kind", ""),
			Cost: t.number("cost", 0, nonNegative), HasCost: t.has("cost"), Agents: readLinkAgents(t, agents),
		}
		if link.From.Marker == link.To.Marker && link.From.Point == link.To.Point {
			t.reject("to", "the link ends where it starts; move one end")
		}
		return link
	})
}

func readLinkAgents(t *table, known []string) (agents []string) {
	const key = "agents"
	value, given := t.get(key)
	list, _ := value.([]any)
	if given && len(list) == 0 {
		t.wrongType(key, value, `a list of one or more agents' names, as in ["`+known[0]+`"]`)
	}
	for _, item := range list {
		name, _ := item.(string)
		if name == "" || !slices.Contains(known, name) {
			t.reject(key, "agents cannot hold %s; use %s", describe(item), alternatives(known))
		}
		agents = append(agents, name)
	}
	return agents
}
