package offmesh

import (
	"cmp"
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/connect/stitch"
	"navwatch/internal/tile"
)

// Surroundings are the tiles within [Settings.Ring] of a tile, by their offsets from it.
type Surroundings struct {
	Tiles map[geom.Coord]*tile.Tile
	// Fill overwrites an input with what one of the tiles was built from.
	Fill func(input *tile.Input, offset geom.Coord)
}

// Generator finds drops, jumps, climbs and vaults. The zero value is ready; it is scratch for one goroutine.
type Generator struct {
	settings  *Settings
	mesh      *mesh
	obstacles obstacles
	profile   profile
	crossings []crossing
	places    []float64
	landed    []candidate
	// taken holds the candidates that have become links, here or in another tile.
	candidates, taken []candidate
	merits            []merit
}

// Generate returns the links of the ledges in the tile at offset zero.
func (g *Generator) Generate(s *Settings, around Surroundings) (links []tile.OffMeshLink) {
	if !stitch.HasWall(func(offset geom.Coord) *tile.Tile { return around.Tiles[offset] }, geom.Coord{}) {
		return nil
	}
	g.settings, g.mesh = s, newMesh(s.grid, around.Tiles)
	g.obstacles.reset(s, around)
	own := g.mesh.tiles[geom.Coord{}]
	g.candidates = g.candidates[:0]
	for i := range own.polys {
		g.candidates = g.candidatesOf(g.candidates, &own.polys[i], geom.Vec{}, math.Inf(1))
		if s.vaults() {
			for k := range own.polys[i].Count {
				g.candidates = g.vaultsOver(g.candidates, &own.polys[i], k)
			}
		}
	}
	g.taken = g.taken[:0]
	for _, rank := range g.rank() {
		c := &g.candidates[rank.index]
		if g.isNeedless(c) || !g.worthTaking(c) {
			continue
		}
		if back, found := g.madeFromBeyond(c); found {
			g.taken = append(g.taken, back)
			continue
		}
		g.taken = append(g.taken, *c)
		links = append(links, tile.OffMeshLink{Kind: c.kind, TwoWay: c.twoWay, From: c.from.end(), To: c.to.end()})
	}
	return links
}

// merit is what a candidate is ranked by. It is small, since there are thousands to sort.
type merit struct {
	kind         tile.LinkKind
	spanVoxels   int32
	index        int32
	ledge, aside float64
}

// rank goes by kind, with drops first and vaults last, then by what is short in XZ, then the middles of long ledges.
func (g *Generator) rank() []merit {
	g.merits = g.merits[:0]
	for i := range g.candidates {
		c := &g.candidates[i]
		g.merits = append(g.merits, merit{c.kind, int32(geom.DistanceXZ(c.from.at, c.to.at)) / geom.Voxel, int32(i), c.ledge, c.aside})
	}
	slices.SortFunc(g.merits, func(a, b merit) int {
		switch {
		case a.kind != b.kind:
			return int(a.kind) - int(b.kind)
		case a.spanVoxels != b.spanVoxels:
			return int(a.spanVoxels - b.spanVoxels)
		case a.ledge != b.ledge:
			return cmp.Compare(b.ledge, a.ledge)
		case a.aside != b.aside:
			return cmp.Compare(a.aside, b.aside)
		}
		return int(a.index - b.index)
	})
	return g.merits
}

// isNeedless reports whether a link that has been taken stands for a candidate.
func (g *Generator) isNeedless(c *candidate) bool {
	// Walks that fail cost the most, so the link that starts nearest is tried first.
	nearest, least := -1, math.Inf(1)
	for i := range g.taken {
		if gap := g.taken[i].from.at.Sub(c.from.at); gap.Dot(gap) < least {
			nearest, least = i, gap.Dot(gap)
		}
	}
	if nearest >= 0 && g.standsFor(&g.taken[nearest], c) {
		return true
	}
	for i := range g.taken {
		if i != nearest && g.standsFor(&g.taken[i], c) {
			return true
		}
	}
	return false
}

// spacing is the longest walk to a link that does for another.
func (g *Generator) spacing() float64 { return float64(2 * g.settings.Height) }

// standsFor reports whether a link makes another needless: each end of the other is a short walk from its own. So thinning
// never cuts anything off.
func (g *Generator) standsFor(link, other *candidate) bool {
	serves := func(from, to polyPoint) bool {
		return geom.DistanceXZ(to.at, other.to.at) <= g.spacing() &&
			g.mesh.canWalk(other.from, from, g.spacing()) && g.mesh.canWalk(to, other.to, g.spacing())
	}
	if !link.twoWay {
		return !other.twoWay && serves(link.from, link.to)
	}
	return serves(link.from, link.to) || serves(link.to, link.from)
}

// worthTaking reports whether a candidate is clear, and saves more than a third of the walk and the agent's height.
func (g *Generator) worthTaking(c *candidate) bool {
	return g.isClear(c) && !g.mesh.canWalk(c.from, c.to, float64(1.5*c.length())+float64(g.settings.Height))
}

func (g *Generator) isClear(c *candidate) bool {
	if c.kind == tile.Vault {
		return g.obstacles.allowsVault(c.from.at, c.to.at, c.top)
	}
	return g.obstacles.allows(c.from.at, c.to.at)
}

// madeFromBeyond looks for the same jump among the candidates of an earlier tile. That tile takes that jump or another
// that stands for it, so this tile need not.
func (g *Generator) madeFromBeyond(c *candidate) (candidate, bool) {
	if c.twoWay && c.to.tile.Coord.Compare(geom.Coord{}) < 0 {
		for _, back := range g.candidatesOf(nil, c.to.poly, c.to.at, g.settings.setback()) {
			if g.standsFor(&back, c) && g.worthTaking(&back) {
				return back, true
			}
		}
	}
	return candidate{}, false
}
