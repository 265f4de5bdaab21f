package pathfind

import (
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// destination is the reusable state of the search for where a path ends: at the goal, or else at the nearest point to it
// that can be reached. It does the same work on a whole mesh as on a part.
type destination struct {
	mesh        *Mesh
	start, goal PolyPoint
	// orNearest is set if the nearest point is wanted.
	orNearest bool
	// end is the point in question while asking is set, and then the result. It is the goal if complete is set.
	end              PolyPoint
	asking, complete bool
	// components holds those that can be reached, once the goal is known not to be.
	components map[tile.Component]bool
	reach      reach
	// owed is work that has been done and not yet counted.
	owed int
}

// scanWork is the work that a look for the nearest point counts as. Its true size differs between a whole mesh and a part.
const scanWork = 64

func (d *destination) begin(m *Mesh, start, goal PolyPoint, orNearest bool) {
	d.mesh, d.start, d.goal, d.orNearest, d.components, d.owed = m, start, goal, orNearest, nil, 0
	d.end, d.asking, d.complete = goal, m.restricted(), true
	if d.asking {
		d.reach.begin(m, start, goal.at.XZ())
	}
	if !m.componentsConnect(start, goal) {
		d.ruleOutEnd()
	} else if d.asking {
		d.reach.ask(goal.poly)
	}
}

// resume reports whether the end is known before the meter ran out.
func (d *destination) resume(work *meter) bool {
	for d.asking {
		paid := max(0, min(d.owed, work.until-work.used))
		d.owed, work.used = d.owed-paid, work.used+paid
		if d.owed > 0 || !d.reach.resume(work) {
			return false
		}
		if d.asking = !d.reach.met && !d.mesh.failed(); d.asking {
			d.ruleOutEnd()
		}
	}
	return true
}

// ruleOutEnd moves the end to the nearest point that is not known to be out of reach.
func (d *destination) ruleOutEnd() {
	if d.complete = false; !d.orNearest {
		d.asking = false
		return
	}
	m, from := d.mesh, d.mesh.component(d.start.poly)
	if d.components == nil {
		d.components = m.onward(from, from)
	}
	if d.asking && d.reach.exhausted() { // the flood has loaded all that can be reached
		d.end, d.asking = m.nearestOf(d.start, d.goal, d.reach.hasReached).best, false
		return
	}
	d.end = m.nearestOfComponents(d.start, d.goal, d.components, func(poly ref) bool {
		return d.components[m.component(poly)] && (!d.asking || d.reach.mayReach(poly))
	})
	if d.asking {
		d.owed = scanWork
		d.reach.ask(d.end.poly)
	}
}

// componentsConnect reports whether a path leads from one point to another in the stored mesh.
func (m *Mesh) componentsConnect(start, goal PolyPoint) bool {
	from, to := m.component(start.poly), m.component(goal.poly)
	return from == to || m.onward(from, to)[to]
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
func (m *Mesh) nearestOfComponents(start, goal PolyPoint, components map[tile.Component]bool, admits func(poly ref) bool) PolyPoint {
	for most := firstBatch; ; most *= 2 {
		f := m.nearestOf(start, goal, admits)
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
	return sortedSet(tiles)
}
