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
	// top is the height that a vault passes over.
	top float64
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
		for line := range s.takeoffs(edges, a, b, s.jump > 0) {
			at, leaves := s.exit(&line, c, k)
			if !leaves || geom.DistanceXZ(at, center) > radius || !g.mayBeLedge(line.edge, line.line) {
				continue
			}
			start := line.candidate(c.polyPoint(at))
			if at[1] = start.from.at[1]; math.Abs(at[1]-line.origin[1]) > band {
				continue
			}
			for _, landing := range g.landings(start, ray{at, line.direction}) {
				if !line.atCorner || landing.kind == tile.Jump { // only a jump may leave askew
					found = s.appendWithinLimits(found, landing)
				}
			}
		}
	}
	return found
}

// exit returns where a line leaves a polygon by one of its walls, if that is just behind the line's edge.
func (s *Settings) exit(line *takeoff, c *poly, wall int32) (at geom.Vec, found bool) {
	at, along, leaves := line.leaves(c.edge(wall))
	behind := float64(s.Radius) - along
	return at, leaves && behind >= -geom.Voxel && behind <= s.setback() && !c.opensAt(wall, at)
}

// candidate returns one that starts on the line, and has no end yet.
func (t *takeoff) candidate(from polyPoint) candidate {
	return candidate{from: from, ledge: t.edge.length, aside: t.aside()}
}

// landings returns the drops and jumps along a ray from a start, down to the depth of any link. The list lasts until the
// next call.
func (g *Generator) landings(start candidate, r ray) []candidate {
	g.landed = g.landed[:0]
	s, top := g.settings, start.from.at[1]
	low, high := top-float64(max(s.Step, s.depth())+1), top+float64(s.Step+1)
	g.crossings = g.mesh.crossings(g.crossings[:0], r, s.reach(), low, high)
	// The ray starts on a wall, and may only touch the polygons behind it.
	g.crossings = slices.DeleteFunc(g.crossings, func(x crossing) bool { return x.to < 1 })
	if len(g.crossings) == 0 {
		return nil
	}
	g.obstacles.section(&g.profile, r, s.reach(), low, high)
	ledge := g.profile.floorAround(0, top, top).to
	if ledge > s.setback() {
		return nil
	}
	for _, t := range g.landingPlaces(ledge) {
		for _, x := range g.crossings {
			if t < x.from || t > x.to {
				continue
			}
			c := start
			if c.to = x.polyPoint(r.at(t)); low <= c.to.at[1] && c.to.at[1] <= high && g.classify(&c, ledge, t) {
				g.landed = append(g.landed, c)
			}
		}
	}
	return g.landed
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

// classify sets a candidate's kind from the ground under it, and reports whether the agent can make it if it can fall
// that far. The ledge and the landing are places on the profile.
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
