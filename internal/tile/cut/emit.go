package cut

import (
	"cmp"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// emit turns the faces into a tile's polygons.
func (c *cutter) emit(result *Tile) {
	stored := c.stored.Tile
	c.numberFaces(result)
	c.weld()
	t := &tile.Tile{Polygons: make([]tile.Polygon, len(result.sources)), Islands: stored.Islands + 1}
	for i, p := range stored.Polygons { // what no face replaces is removed
		p.Island, p.Neighbours = stored.Islands, [tile.MaxCorners]int32{wall, wall, wall, wall, wall, wall}
		t.Polygons[i] = p
	}
	if c.keepInside {
		result.labels = make([][]int32, len(t.Polygons))
	}
	c.triangles, c.borders = append(c.triangles[:0], stored.DetailTriangles...), c.borders[:0]
	for i := range c.faces {
		if f := &c.faces[i]; f.edge != none {
			t.Polygons[c.numbers[i]] = c.polygonOf(int32(i))
			if c.keepInside {
				result.labels[c.numbers[i]] = f.labels
			}
		}
	}
	t.Vertices, t.DetailTriangles = slices.Clone(c.vertices), slices.Clone(c.triangles)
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

func (c *cutter) polygonOf(face int32) tile.Polygon {
	f := &c.faces[face]
	source := &c.stored.Tile.Polygons[f.source]
	p := tile.Polygon{Area: source.Area, Island: source.Island, FirstTriangle: source.FirstTriangle, TriangleCount: source.TriangleCount}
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
	if face != f.source {
		p.FirstTriangle = int32(len(c.triangles))
		c.addDetail(&p, f)
		p.TriangleCount = int32(len(c.triangles)) - p.FirstTriangle
	}
	return p
}

// addDetail adds the parts of the stored detail triangles that are in a new polygon. Flat ground needs only a fan, and
// so does a sliver in which those parts have no area.
func (c *cutter) addDetail(p *tile.Polygon, f *face) {
	t := c.stored.Tile
	source := &t.Polygons[f.source]
	if !c.flat(source) {
		var corners [tile.MaxCorners]geom.Point
		for k, vertex := range p.Corners[:p.Count] {
			corners[k] = c.vertices[vertex]
		}
		for k := source.FirstTriangle; k < source.FirstTriangle+source.TriangleCount; k++ {
			if overlap(&c.triangleBoxes[k], &f.box) {
				c.addPart(c.clip(t.DetailTriangles[k], corners[:p.Count]), p, t.DetailTriangles[k])
			}
		}
	}
	if int(p.FirstTriangle) == len(c.triangles) {
		c.addFan(p.Corners[:p.Count])
	}
}

// flat reports whether a stored polygon's ground is level.
func (c *cutter) flat(p *tile.Polygon) bool {
	height := c.vertices[p.Corners[0]].Y
	for _, box := range c.triangleBoxes[p.FirstTriangle:][:p.TriangleCount] {
		if box.Min.Y != height || box.Max.Y != height {
			return false
		}
	}
	return true
}

// addPart adds the part of a stored triangle that is in a polygon.
func (c *cutter) addPart(part []geom.Vec, p *tile.Polygon, triangle [3]int32) {
	c.hot = c.hot[:0]
	for i := range part {
		at := part[i].Round()
		isThere := func(vertex int32) bool { return samePlace(c.vertices[vertex], at) }
		if k := slices.IndexFunc(p.Corners[:p.Count], isThere); k >= 0 {
			c.hot = append(c.hot, p.Corners[k])
		} else if k := slices.IndexFunc(triangle[:], isThere); k >= 0 {
			c.hot = append(c.hot, triangle[k])
		} else {
			c.hot, c.vertices = append(c.hot, int32(len(c.vertices))), append(c.vertices, at)
		}
	}
	c.addFan(c.hot)
}

func (c *cutter) addFan(ring []int32) {
	for k := 2; k < len(ring); k++ {
		if geom.Turn(c.vertices[ring[0]], c.vertices[ring[k-1]], c.vertices[ring[k]]) > 0 {
			c.triangles = append(c.triangles, [3]int32{ring[0], ring[k-1], ring[k]})
		}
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
		if !samePlace(c.vertices[b.from], c.vertices[profile[0]]) || !samePlace(c.vertices[b.to], c.vertices[profile[len(profile)-1]]) {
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
