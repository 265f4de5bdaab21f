package pathfind

import (
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// destination returns where a path ends: the goal and true, or else the nearest point to it that can be reached.
func (m *Mesh) destination(f *flood, start, goal PolyPoint) (PolyPoint, bool) {
	end, complete := goal, true
	if from, to := m.component(start.poly), m.component(goal.poly); from != to {
		reached, known := m.onward(from, to)
		if !known {
			return start, false
		}
		if complete = reached[to]; !complete {
			end = m.nearestOfComponents(start, goal, reached)
		}
	}
	if !m.avoids() {
		return end, complete
	}
	// Components know nothing of avoided areas. A flood finds out far sooner than a search that fails.
	switch {
	case f.reaches(m, start.poly, end):
		return end, complete
	case len(f.missing) > 0 && m.trace != nil:
		f.wantMissing(m, end)
		return start, false
	}
	return m.nearestOf(start, goal, func(poly ref) bool { return *f.seen.atPoly(m, poly) != 0 }).best, false
}

// onward returns the components that can be reached from a component, or enough of them to include another. They are not known
// while a tile that names a component is missing.
func (m *Mesh) onward(from, to tile.Component) (reached map[tile.Component]bool, known bool) {
	reached = map[tile.Component]bool{from: true}
	var missing []geom.Coord
	for pending := []tile.Component{from}; len(pending) > 0; pending = pending[1:] {
		slot, held := m.slots[pending[0].Tile]
		if !held {
			missing = append(missing, pending[0].Tile)
			continue
		}
		for _, way := range m.tiles[slot].Stitch.OneWayReach {
			if way.Island == pending[0].Island && !reached[way.To] {
				reached[way.To], pending = true, append(pending, way.To)
				if way.To == to {
					return reached, true
				}
			}
		}
	}
	for _, coord := range missing {
		m.need(coord)
	}
	return reached, len(missing) == 0 || m.trace == nil
}

// nearestOf looks among some polygons for a point that is closer to goal than start is.
func (m *Mesh) nearestOf(start, goal PolyPoint, admits func(poly ref) bool) finder {
	gap := goal.at.Sub(start.at)
	reach := gap.Length()
	f := finder{mesh: m, at: goal.at, reach: geom.Vec{reach, reach, reach}, admits: admits, best: start, least: gap.Dot(gap)}
	f.scan()
	return f
}

func (m *Mesh) nearestOfComponents(start, goal PolyPoint, components map[tile.Component]bool) PolyPoint {
	f := m.nearestOf(start, goal, func(poly ref) bool { return components[m.component(poly)] })
	if leads := m.leads(components); len(leads) > 0 {
		f.traceRegion(leads...)
	}
	return f.best
}

// leads returns the missing tiles in which some components go on, if the mesh is traced.
func (m *Mesh) leads(components map[tile.Component]bool) (tiles []geom.Coord) {
	for slot := 0; m.trace != nil && slot < len(m.tiles); slot++ {
		p := &m.tiles[slot]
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
	return tiles
}
