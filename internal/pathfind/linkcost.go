package pathfind

import (
	"cmp"
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// linkCost returns the whole cost of taking a link, in cost times grid units.
func (m *Mesh) linkCost(link *tile.OffMeshLink) float64 {
	if link.HasCost {
		return link.Cost / m.grid.Unit()
	}
	entry, exit := m.ends(link)
	return m.least * exit.Vec().Sub(entry.Vec()).Length()
}

// shortcut is a link with a cost of its own, in cost times grid units. rate is the cost for each unit of its span, which is
// its length in XZ.
type shortcut struct {
	entry, exit geom.XZ
	cost, rate  float64
}

// WithShortcuts returns a view of the mesh that knows the [tile.Stitch.Shortcuts] of all its world's tiles, held or not,
// in place of those that it knew.
func (m *Mesh) WithShortcuts(links []tile.OffMeshLink) *Mesh {
	view := *m
	view.shortcuts = make([]shortcut, 0, len(links))
	for i := range links {
		entry, exit := m.ends(&links[i])
		from, to := entry.Vec().XZ(), exit.Vec().XZ()
		if from != to {
			view.shortcuts = append(view.shortcuts, shortcut{from, to, m.linkCost(&links[i]), m.linkCost(&links[i]) / to.Sub(from).Length()})
		}
	}
	// A search then never looks at those that cost more than walking, such as most ladders.
	slices.SortStableFunc(view.shortcuts, func(a, b shortcut) int { return cmp.Compare(a.rate, b.rate) })
	return &view
}

// goalBound is the heuristic of a search: the least that a way to the goal can cost if nothing is in the way and all
// ground has the least cost. It is consistent, and is measured as a length of that ground.
//
// Such a way leads straight to the goal, or to the entry of a link that costs less than its span. Dijkstra's algorithm
// finds the ways from those entries, back from the goal, and only as far as the search asks. So a shortcut costs a
// search nothing but a look, unless it ends nearer to the goal than the search is.
type goalBound struct {
	goal geom.XZ
	// entries are those that are worth a detour, nearest to the goal first.
	entries []waypoint
	// pending holds the other shortcuts, of which pending[next] has the shortest way. That is unlisted long, or
	// infinite if there is none.
	pending  []pendingShortcut
	next     int
	unlisted float64
	// leastRate is the least cost of a shortcut for each unit of its span.
	leastRate float64
}

// waypoint is a point with the length of the way from it to the goal.
type waypoint struct {
	at   geom.XZ
	rest float64
}

type pendingShortcut struct {
	*shortcut
	// length stands for the cost, and taking and walking are the shortest known ways from the entry with the link and without.
	length, taking, walking float64
}

// mostEntries limits the work for each estimate. Ways through further entries get a looser bound.
const mostEntries = 24

// reset starts a search of a mesh. One on foot takes no shortcuts.
func (b *goalBound) reset(m *Mesh, goal geom.XZ, onFoot bool) {
	clear(b.pending)
	*b = goalBound{goal: goal, entries: b.entries[:0], pending: b.pending[:0], unlisted: math.Inf(1), leastRate: 1}
	if onFoot {
		return
	}
	for i := 0; i < len(m.shortcuts) && m.shortcuts[i].rate < m.least; i++ {
		s := &m.shortcuts[i]
		b.pending = append(b.pending, pendingShortcut{s, s.cost / m.least, math.Inf(1), math.Inf(1)})
		b.leastRate = min(b.leastRate, s.rate/m.least)
	}
	b.relax(waypoint{at: goal})
}

// relax offers the pending shortcuts the ways through a point, and finds the next that is worth taking.
func (b *goalBound) relax(through waypoint) {
	b.unlisted = math.Inf(1)
	for i := range b.pending {
		p := &b.pending[i]
		p.taking = min(p.taking, p.length+through.at.Sub(p.exit).Length()+through.rest)
		p.walking = min(p.walking, through.at.Sub(p.entry).Length()+through.rest)
		if p.taking < min(p.walking, b.unlisted) {
			b.next, b.unlisted = i, p.taking
		}
	}
}

// from returns the bound at a point.
func (b *goalBound) from(at geom.XZ) float64 {
	direct := b.goal.Sub(at).Length()
	if b.straight() {
		return direct
	}
	return b.lower(direct, func(to geom.XZ) float64 { return to.Sub(at).Length() })
}

// straight reports whether the bound is the distance to the goal everywhere.
func (b *goalBound) straight() bool { return len(b.entries) == 0 && b.unlisted > math.MaxFloat64 }

// lower returns the bound for ways from some place, given their least length on foot to the goal and to any point.
func (b *goalBound) lower(direct float64, distanceTo func(geom.XZ) float64) float64 {
	least := direct
	for i := 0; ; i++ {
		if i == len(b.entries) {
			if i == mostEntries || b.unlisted >= least {
				return min(least, max(b.unlisted, b.leastRate*direct))
			}
			b.entries = append(b.entries, waypoint{b.pending[b.next].entry, b.unlisted})
			b.relax(b.entries[i])
		}
		entry := b.entries[i]
		if entry.rest >= least {
			return least
		}
		least = min(least, distanceTo(entry.at)+entry.rest)
	}
}
