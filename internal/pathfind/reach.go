package pathfind

import (
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// destination returns where a path ends: the goal and true, or else the nearest point to it that can be reached.
func (m *Mesh) destination(f *flood, start, goal PolyPoint) (PolyPoint, bool) {
	end, complete := goal, true
	if from, to := m.component(start.poly), m.component(goal.poly); from != to {
		reached := m.onward(from, to)
		if complete = reached[to]; !complete {
			end = m.nearestOfComponents(start, goal, reached)
		}
	}
	if !m.avoids() {
		return end, complete
	}
	// Components know nothing of avoided areas. A flood finds out far sooner than a search that fails.
	if f.reaches(m, start.poly, end) {
		return end, complete
	}
	return m.nearestOf(start, goal, func(poly ref) bool { return *f.seen.atPoly(m, poly) != 0 }).best, false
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
