package offmesh

import (
	"math"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// candidate is a link within the agent's limits, which has yet to prove clear and useful.
type candidate struct {
	from, to polyPoint
	kind     tile.LinkKind
	twoWay   bool
	// wall is the length of the edge that it starts on, and aside how far from its middle.
	wall, aside float64
}

func (c *candidate) length() float64 { return c.to.at.Sub(c.from.at).Length() }

// candidatesOf appends the candidates that start on a polygon's walls, within a radius of a point.
func (g *Generator) candidatesOf(found []candidate, c *poly, center geom.Vec, radius float64) []candidate {
	// Starts are close enough to find any opening that the mesh itself is sure to pass.
	spacing := float64(max(geom.Voxel, g.settings.Radius/2))
	for k := range c.Count {
		if !c.isWall(k) {
			continue
		}
		a, b := c.edge(k)
		length := geom.DistanceXZ(a, b)
		along := b.Sub(a).Scale(1 / length)
		out := geom.Vec{0 - along[2], 0, along[0]}
		try := func(share float64, direction geom.Vec, mayDrop bool) {
			if at := a.Lerp(b, share); geom.DistanceXZ(at, center) <= radius {
				start := candidate{from: c.polyPoint(at), wall: length, aside: float64(math.Abs(share-0.5) * length)}
				found = g.landings(found, start, direction, mayDrop)
			}
		}
		starts := float64(int(length/spacing) | 1)
		for i := range int(starts) {
			try((float64(i)+0.5)/starts, out, true)
		}
		if g.settings.jump > 0 { // from corner to corner
			try(0, out.Sub(along).Scale(math.Sqrt2/2), false)
			try(1, out.Add(along).Scale(math.Sqrt2/2), false)
		}
	}
	return found
}

// landings appends the candidates that go one way from a start.
func (g *Generator) landings(found []candidate, start candidate, direction geom.Vec, mayDrop bool) []candidate {
	s, r, top := g.settings, ray{start.from.at, direction}, start.from.at[1]
	low, high := top-float64(max(s.Step, s.drop)+1), top+float64(s.Step+1)
	g.crossings = g.mesh.crossings(g.crossings[:0], r, s.reach(), low, high)
	ledge := math.NaN()
	for _, x := range g.crossings {
		if x.poly == start.from.poly {
			continue
		}
		if math.IsNaN(ledge) {
			// Most walls of the mesh are at obstacles, which a short, thin section is enough to show.
			g.obstacles.section(&g.profile, r, s.setback()+crack, top, top)
			if ledge = g.profile.floorAround(0, top, top).to; ledge > s.setback() {
				break
			}
			g.obstacles.section(&g.profile, r, s.reach(), low, high)
		}
		// The agent lands as soon as it is clear of the ledge, or as the mesh begins. If that is too tight, as where the
		// ledge runs askew, a little further on may do.
		first := ledge + float64(s.Radius) + geom.Voxel/4
		if x.from > first && !x.isWall(x.entry) {
			first = math.Inf(1)
		}
		for _, t := range [2]float64{max(first, x.from), max(first, x.from) + float64(s.Radius/2) + geom.Voxel} {
			if t <= x.to {
				c := start
				if c.to = x.polyPoint(r.at(t)); low <= c.to.at[1] && c.to.at[1] <= high && g.classify(&c, ledge, t) && (mayDrop || c.kind == tile.Jump) {
					found = append(found, c)
				}
			}
		}
	}
	return found
}

// classify sets a candidate's kind from the ground under it, and reports whether the agent can make it. The ledge and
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
