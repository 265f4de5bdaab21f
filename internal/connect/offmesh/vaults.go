package offmesh

import (
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// A vault crosses a fence or a parapet, whose top is too thin to hold any navmesh. It is a climb and a drop in one link.

// vaults reports whether the agent climbs anything that it cannot step over.
func (s *Settings) vaults() bool { return s.climb > s.Step }

// thickestFence is the width of a top beyond which it is sure to have navmesh of its own.
func (s *Settings) thickestFence() float64 { return float64(2 * (s.Radius + geom.Voxel)) }

// vaultsOver appends the vaults that leave a polygon by one of its edges.
func (g *Generator) vaultsOver(found []candidate, c *poly, wall int32) []candidate {
	if !c.hasWall(wall) {
		return found
	}
	s := g.settings
	lowest, highest := float64(s.Step+1), float64(s.climb+1)
	a, b := c.edge(wall)
	var facing []*edge
	for _, e := range g.obstacles.openEdges(boxAround(a, b, s.setback(), c.box.Min[1]+lowest, c.box.Max[1]+highest)) {
		if !e.blocked {
			facing = append(facing, e.reversed())
		}
	}
	for line := range s.takeoffs(facing, a, b, false) {
		at, leaves := s.exit(&line, c, wall)
		if !leaves {
			continue
		}
		start := line.candidate(c.polyPoint(at))
		if rise := line.origin[1] - start.from.at[1]; lowest < rise && rise <= highest {
			found = g.vaultsFrom(found, start, ray{line.at(float64(s.Radius)), line.direction})
		}
	}
	return found
}

// vaultsFrom appends the vaults along a ray that starts at the near edge of a top, if that is thin.
func (g *Generator) vaultsFrom(found []candidate, start candidate, across ray) []candidate {
	s, top := g.settings, across.origin[1]
	g.obstacles.section(&g.profile, across, s.thickestFence()+s.widestGap()+1, top, top)
	thickness := g.profile.floorAround(0, top, top).to
	if thickness > s.thickestFence() {
		return found
	}
	onTop := start
	onTop.from.at = across.at(float64(thickness / 2))
	for _, c := range g.landings(onTop, ray{onTop.from.at, across.direction}) {
		if c.kind == tile.Drop {
			c.kind, c.from, c.top = tile.Vault, start.from, top
			found = append(found, c)
		}
	}
	return found
}

// allowsVault reports whether the agent can go straight up to the height of a top, level across it, and straight down.
func (o *obstacles) allowsVault(from, to geom.Vec, top float64) bool {
	at := func(p geom.Vec, height float64) geom.Vec { return geom.Vec{p[0], height, p[2]} }
	// The feet clear a step, which must not add to the highest climb: the top may be only that of a lower brick.
	limit := min(top, from[1]+float64(o.settings.climb+1)-o.settings.foot())
	return o.allows(at(from, top), to) && o.allows(from, at(from, top)) && o.fits(at(from, limit), at(to, limit))
}
