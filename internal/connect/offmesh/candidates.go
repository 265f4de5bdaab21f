package offmesh

import (
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// candidate is a link within the agent's limits, which has yet to prove clear and useful.
type candidate struct {
	from, to polyPoint
	kind     tile.LinkKind
	twoWay   bool
	// ledge is the length of the level's edge that it leaves by, and aside how far from its middle.
	ledge, aside float64
}

func (c *candidate) length() float64 { return c.to.at.Sub(c.from.at).Length() }

// candidatesOf appends the candidates that leave or climb a polygon's walls, within a radius of a point.
func (g *Generator) candidatesOf(found []candidate, c *poly, center geom.Vec, radius float64) []candidate {
	s := g.settings
	setback, band := s.setback(), s.foot()+float64(s.setback()*float64(s.Rise)/geom.Voxel)
	for k := range c.Count {
		if !c.hasWall(k) {
			continue
		}
		a, b := c.edge(k)
		edges := g.obstacles.openEdges(boxAround(a, b, setback+float64(s.Radius/2+geom.Voxel), c.box.Min[1]-band, c.box.Max[1]+band))
		for line := range s.takeoffs(edges, a, b) {
			at, along, leaves := line.leaves(a, b)
			behind := float64(s.Radius) - along
			if !leaves || behind < -geom.Voxel || behind > setback || geom.DistanceXZ(at, center) > radius || c.opensAt(k, at) {
				continue
			}
			if !g.mayBeLedge(line.edge, line.line) {
				continue
			}
			start := candidate{from: c.polyPoint(at), ledge: line.edge.length, aside: line.aside()}
			if at[1] = start.from.at[1]; math.Abs(at[1]-line.origin[1]) <= band {
				found = g.landings(found, start, ray{at, line.direction}, !line.atCorner)
			}
		}
	}
	return found
}

// landings appends the candidates that go along a ray from a start, or back to it. Only jumps take a ray that is not
// square to its ledge.
func (g *Generator) landings(found []candidate, start candidate, r ray, square bool) []candidate {
	s, top := g.settings, start.from.at[1]
	low, high := top-float64(max(s.Step, s.depth())+1), top+float64(s.Step+1)
	g.crossings = g.mesh.crossings(g.crossings[:0], r, s.reach(), low, high)
	// The ray starts on a wall, and may only touch the polygons behind it.
	g.crossings = slices.DeleteFunc(g.crossings, func(x crossing) bool { return x.to < 1 })
	if len(g.crossings) == 0 {
		return found
	}
	g.obstacles.section(&g.profile, r, s.reach(), low, high)
	ledge := g.profile.floorAround(0, top, top).to
	if ledge > s.setback() {
		return found
	}
	for _, t := range g.landingPlaces(ledge) {
		for _, x := range g.crossings {
			if t < x.from || t > x.to {
				continue
			}
			c := start
			if c.to = x.polyPoint(r.at(t)); low <= c.to.at[1] && c.to.at[1] <= high && g.classify(&c, ledge, t) && (square || c.kind == tile.Jump) {
				found = s.appendWithinLimits(found, c)
			}
		}
	}
	return found
}

// appendWithinLimits appends a candidate unless it falls too far. A climb is a drop in reverse, with a limit of its own.
func (s *Settings) appendWithinLimits(found []candidate, c candidate) []candidate {
	fall := c.from.at[1] - c.to.at[1]
	if fall <= float64(max(s.Step, s.drop)+1) {
		found = append(found, c)
	}
	if c.kind == tile.Drop && fall <= float64(s.climb+1) {
		c.kind, c.from, c.to = tile.Climb, c.to, c.from
		found = append(found, c)
	}
	return found
}

// landingPlaces returns places on the ray of the crossings. The agent lands as soon as it is clear of the ledge, or as the
// mesh begins. If that is too tight, as where the ledge runs askew, a little further on may do.
func (g *Generator) landingPlaces(ledge float64) []float64 {
	radius := g.settings.Radius
	first, further := ledge+float64(radius)+geom.Voxel/4, float64(radius/2)+geom.Voxel
	g.places = append(g.places[:0], first, first+further)
	for _, x := range g.crossings {
		if x.from > first && !x.opensAt(x.entry, x.entered) {
			g.places = append(g.places, x.from, x.from+further)
		}
	}
	return g.places
}

// classify sets a candidate's kind from the ground under it, and reports whether the agent can make it
// if it can fall that far. The ledge and
// the landing are places on the profile.
func (g *Generator) classify(c *candidate, ledge, landing float64) bool {
	s, top, bottom := g.settings, c.from.at[1], c.to.at[1]
	fall, far := top-bottom, g.profile.floorAround(landing, min(top, bottom), max(top, bottom)).from
	gap := far - ledge
	c.twoWay = fall <= float64(s.Step+1)
	if !c.twoWay && gap <= float64(s.Radius) {
		c.kind = tile.Drop
		return landing-ledge <= s.runout(fall)
	}
	c.kind = tile.Jump
	return 0 < gap && gap <= float64(s.jump)+HeightSlack && landing-far <= s.runout(max(0, fall))
}
