package pathfind

import (
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// destination returns where a path ends: the goal and true, or else the nearest point to it that can be reached.
func (m *Mesh) destination(start, goal PolyPoint) (PolyPoint, bool) {
	from, to := m.component(start.poly), m.component(goal.poly)
	var components map[tile.Component]bool
	if from != to {
		components = m.onward(from, to)
	}
	possible := from == to || components[to]
	switch {
	case possible && !m.restricted():
		return goal, true
	case !m.restricted():
		return m.nearestOfComponents(start, goal, components), false
	}
	r := newReach(m, start, goal.at.XZ())
	defer r.release()
	if possible && r.reaches(goal.poly) {
		return goal, true
	}
	if possible { // the list may have stopped at the goal's
		components = m.onward(from, from)
	}
	for most := firstBatch; ; most *= 2 {
		held := len(m.slots)
		f := m.nearestOf(start, goal, func(poly ref) bool { return components[m.component(poly)] && r.reaches(poly) })
		// The floods may have loaded tiles that the scan had passed.
		if len(m.slots) == held && (r.exhausted() || len(m.leads(components)) == 0 || !f.loadNearer(most)) {
			return f.best, false
		}
	}
}

// onward returns the components that can be reached from a component, or enough of them to include another.
func (m *Mesh) onward(from, to tile.Component) map[tile.Component]bool {
	reached := map[tile.Component]bool{from: true}
	for pending := []tile.Component{from}; len(pending) > 0; pending = pending[1:] {
		slot, held := m.need(pending[0].Tile)
		if !held {
			continue
		}
		for _, way := range m.tile(slot).Stitch.OneWayReach {
			if way.Island == pending[0].Island && !reached[way.To] {
				reached[way.To], pending = true, append(pending, way.To)
				if way.To == to {
					return reached
				}
			}
		}
	}
	return reached
}

// nearestOf looks among some polygons for a point that is closer to goal than start is.
func (m *Mesh) nearestOf(start, goal PolyPoint, admits func(poly ref) bool) finder {
	gap := goal.at.Sub(start.at)
	reach := gap.Length()
	f := finder{mesh: m, at: goal.at, reach: geom.Vec{reach, reach, reach}, admits: admits, best: start, least: gap.Dot(gap)}
	f.scan()
	return f
}

// nearestOfComponents loads tiles in two ways by turns, since either can settle it and the other may take far more:
// those nearest to the goal, and those in which the components go on.
func (m *Mesh) nearestOfComponents(start, goal PolyPoint, components map[tile.Component]bool) PolyPoint {
	for most := firstBatch; ; most *= 2 {
		f := m.nearestOf(start, goal, func(poly ref) bool { return components[m.component(poly)] })
		leads := m.leads(components)
		if len(leads) == 0 || !f.loadNearer(most) {
			return f.best
		}
		for _, coord := range leads[:min(len(leads), most)] {
			m.need(coord)
		}
	}
}

// leads returns the missing tiles in which some components go on, if the mesh can load them.
func (m *Mesh) leads(components map[tile.Component]bool) (tiles []geom.Coord) {
	for slot := int32(0); m.partial != nil && slot < m.tiles.Len(); slot++ {
		p := m.tile(slot)
		if p.Tile == nil {
			continue
		}
		lead := func(from int32, to geom.Coord) {
			if _, held := m.slots[to]; !held && components[p.island(from).Component] {
				tiles = append(tiles, to)
			}
		}
		for i := 0; p.leadsOut && i < len(p.Stitch.PortalSpans); i++ {
			portal := &p.Tile.Portals[p.Stitch.PortalSpans[i].Portal]
			lead(portal.Polygon, p.Coord.Beyond(portal.Side))
		}
		for _, c := range p.Stitch.Links {
			lead(c.From.Polygon, c.To.Tile)
		}
	}
	slices.SortFunc(tiles, geom.Coord.Compare)
	return slices.Compact(tiles)
}
