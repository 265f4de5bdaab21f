package cut

import (
	"cmp"
	"slices"

	"navwatch/internal/tile"
)

// emit turns the faces into a tile's polygons.
func (c *cutter) emit(result *Tile) {
	stored := c.stored.Tile
	c.numberFaces(result)
	c.weld()
	t := &tile.Tile{Polygons: make([]tile.Polygon, len(result.sources)), Islands: stored.Islands + 1}
	for i := range copy(t.Polygons, stored.Polygons) { // what no face replaces is removed
		t.Polygons[i].Island, t.Polygons[i].Neighbours = stored.Islands, [tile.MaxCorners]int32{wall, wall, wall, wall, wall, wall}
	}
	if c.keepInside {
		result.labels = make([][]int32, len(t.Polygons))
	}
	result.pieces, c.borders = make([]bool, len(t.Polygons)), c.borders[:0]
	for i := range c.faces {
		if f := &c.faces[i]; f.edge != none {
			c.emitPolygon(&t.Polygons[c.numbers[i]], int32(i))
			result.pieces[c.numbers[i]] = int32(i) != f.source
			if c.keepInside {
				result.labels[c.numbers[i]] = f.labels
			}
		}
	}
	t.Vertices, t.DetailTriangles = slices.Clone(c.vertices), stored.DetailTriangles
	result.ground = t
	c.emitPortals(result)
}

// weld makes the faces around a corner share one vertex. Two at one place arise where the outline has a vertex on an
// edge, or a sliver has collapsed.
func (c *cutter) weld() {
	for again := true; again; {
		again = false
		for _, f := range c.faces[len(c.stored.Tile.Polygons):] {
			if f.edge == none {
				continue
			}
			for edge := range c.ring(f.edge) {
				e := &c.edges[edge]
				if e.twin < 0 {
					continue
				}
				twin := &c.edges[e.twin]
				for _, pair := range [2][2]*int32{{&e.from, &c.edges[twin.next].from}, {&twin.from, &c.edges[e.next].from}} {
					if *pair[0] != *pair[1] {
						*pair[0], *pair[1], again = min(*pair[0], *pair[1]), min(*pair[0], *pair[1]), true
					}
				}
			}
		}
	}
}

// numberFaces gives the first face of each stored polygon that polygon's number, and the others new ones.
func (c *cutter) numberFaces(result *Tile) {
	count := len(c.stored.Tile.Polygons)
	taken := append(c.blocked[:0], make([]bool, count)...)
	c.numbers = c.numbers[:0]
	for i := range c.faces {
		f := &c.faces[i]
		number := f.source
		if f.edge != none && taken[f.source] {
			number = int32(count)
			count++
		}
		taken[f.source] = taken[f.source] || f.edge != none
		c.numbers = append(c.numbers, number)
	}
	result.sources = make([]int32, count)
	for i, number := range c.numbers {
		result.sources[number] = c.faces[i].source
	}
}

// border is a polygon's edge that lies on a stored portal, from one vertex to another in the order of the portal's profile.
type border struct{ portal, polygon, edge, from, to int32 }

func (c *cutter) emitPolygon(p *tile.Polygon, face int32) {
	f := &c.faces[face]
	source := &c.stored.Tile.Polygons[f.source]
	*p = tile.Polygon{Area: source.Area, Island: source.Island, FirstTriangle: source.FirstTriangle, TriangleCount: source.TriangleCount}
	for edge := range c.ring(f.edge) {
		e := &c.edges[edge]
		p.Corners[p.Count], p.Neighbours[p.Count] = e.from, tile.Wall
		if e.twin >= 0 {
			p.Neighbours[p.Count] = c.numbers[c.edges[e.twin].face]
		} else if e.twin != wall {
			b := border{portalTwin(e.twin), c.numbers[face], p.Count, e.from, c.edges[e.next].from}
			if side := c.stored.Tile.Portals[b.portal].Side; side.Along(c.start(edge)) > side.Along(c.end(edge)) {
				b.from, b.to = b.to, b.from
			}
			p.Neighbours[p.Count], c.borders = tile.Border, append(c.borders, b)
		}
		p.Count++
	}
}

// emitPortals orders the portals as the stored ones are, and those of one stored portal along it.
func (c *cutter) emitPortals(result *Tile) {
	stored := c.stored.Tile.Portals
	slices.SortFunc(c.borders, func(a, b border) int {
		if a.portal != b.portal {
			return cmp.Compare(a.portal, b.portal)
		}
		return cmp.Compare(stored[a.portal].Side.Along(c.vertices[a.from]), stored[a.portal].Side.Along(c.vertices[b.from]))
	})
	portals := make([]tile.Portal, len(c.borders))
	result.firstPortals = make([]int32, len(stored)+1)
	for i, b := range c.borders {
		side, profile := stored[b.portal].Side, stored[b.portal].Profile
		if result.pieces[b.polygon] && (!samePlace(c.vertices[b.from], c.vertices[profile[0]]) || !samePlace(c.vertices[b.to], c.vertices[profile[len(profile)-1]])) {
			profile, result.changedSides[side] = c.partOfProfile(&stored[b.portal], b), true
		}
		portals[i] = tile.Portal{Side: side, Polygon: b.polygon, Edge: b.edge, Profile: profile}
		result.firstPortals[b.portal+1]++
	}
	for i := range stored {
		if result.firstPortals[i+1] == 0 {
			result.changedSides[stored[i].Side] = true
		}
		result.firstPortals[i+1] += result.firstPortals[i]
	}
	result.ground.Portals = portals
}

func (c *cutter) partOfProfile(portal *tile.Portal, b border) []int32 {
	along := func(vertex int32) int32 { return portal.Side.Along(c.vertices[vertex]) }
	profile := append(make([]int32, 0, len(portal.Profile)), b.from)
	for _, vertex := range portal.Profile {
		if along(b.from) < along(vertex) && along(vertex) < along(b.to) {
			profile = append(profile, vertex)
		}
	}
	return append(profile, b.to)
}
