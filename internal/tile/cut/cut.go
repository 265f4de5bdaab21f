// Package cut takes obstacles and closed doors out of finished tiles, with no voxels and no sources.
//
// A [Shape] is a convex solid, grown by the agent's body. [Remove] cuts shapes out of one tile's polygons, and [Mark]
// only divides the polygons along them. The result depends on that tile and the shapes alone. [Tile.Stitched] then
// matches its portals with those of the tiles beside it, cut or not.
//
// A new vertex must lie on the grid, so it bends the edge that it divides, by less than a unit. Snap rounding (Hobby,
// "Practical Segment Intersection with Finite Precision Output", 1999) keeps that from turning any sliver over. Tile
// borders run along the grid, and stay straight. All that is decided is decided in integers.
package cut

import (
	"sync"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// Remove returns a tile without the ground in some shapes. Their order changes the polygons, and not the ground.
func Remove(stored tile.Placed, grid geom.Grid, shapes []*Shape) *Tile {
	return divide(stored, grid, shapes, false)
}

// Mark returns a tile with the same ground, in which each polygon is wholly in or wholly out of the shapes of each label.
func Mark(stored tile.Placed, grid geom.Grid, shapes []*Shape) *Tile {
	return divide(stored, grid, shapes, true)
}

func divide(stored tile.Placed, grid geom.Grid, shapes []*Shape, keepInside bool) *Tile {
	result := &Tile{Stored: stored, Shapes: shapes, ground: stored.Tile}
	if len(shapes) == 0 {
		return result
	}
	c, _ := cutters.Get().(*cutter)
	c.load(stored, keepInside)
	for _, shape := range shapes {
		if c.aim(shape, grid) {
			c.cut(shape.Label)
		}
	}
	if c.changed {
		c.emit(result)
	}
	c.stored = tile.Placed{} // the pool would keep it alive
	cutters.Put(c)
	return result
}

var cutters = sync.Pool{New: func() any { return new(cutter) }}

// cutter is a tile as half-edges, which one shape after another divides. Its lists only grow.
type cutter struct {
	stored     tile.Placed
	keepInside bool
	vertices   []geom.Point
	edges      []halfEdge
	// faces start with the stored polygons.
	faces   []face
	changed bool

	// outline is the present shape's, relative to the tile. blocked says for which stored polygons it counts.
	outline []geom.Point
	box     geom.GridBox
	blocked []bool
	nearby  []nearbyTriangle
	// heights holds the least and the greatest of the blocked polygons' nearby triangles.
	heights [2]int32

	jobs    []job
	arcs    []arc
	stops   []stop
	pending []int32

	// The rest is scratch.
	inner, outer, made, diagonals, numbers []int32
	hot, passed                            []hotVertex
	front                                  []frontEdge
	sides                                  [2][]sideEdge
	steps                                  []stripStep
	borders                                []border
	masks                                  []masks
}

// halfEdge has its face to its left.
type halfEdge struct {
	from, to, next, previous, face int32
	// twin is a half-edge, or wall, or the result of portalTwin.
	twin int32
	// firstStop starts the list of the vertices through which the present shape makes the edge go.
	firstStop int32
	// firstPart is the first of the half-edges that take its place, one more than it has stops.
	firstPart int32
}

const (
	none = -1
	wall = -1
)

// portalTwin turns the number of a stored portal into the twin of an edge that lies on it, and back.
func portalTwin(portal int32) int32 { return -2 - portal }

// face is a convex part of a stored polygon.
type face struct {
	// edge is none once the face has been divided or removed.
	edge, source int32
	// job is the face's place among the present shape's jobs, or none.
	job int32
	// box has no heights.
	box    geom.GridBox
	labels []int32
}

func (c *cutter) load(stored tile.Placed, keepInside bool) {
	t := stored.Tile
	c.stored, c.keepInside, c.changed = stored, keepInside, false
	c.vertices, c.edges, c.faces = append(c.vertices[:0], t.Vertices...), c.edges[:0], c.faces[:0]
	for i := range int32(len(t.Polygons)) {
		p, first := &t.Polygons[i], int32(len(c.edges))
		from := p.Corners[0]
		for _, to := range p.Corners[1:p.Count] {
			c.edges = append(c.edges, halfEdge{from: from, to: to, next: int32(len(c.edges) + 1), face: none, twin: wall, firstStop: none, firstPart: none})
			from = to
		}
		c.edges[c.addEdge(from, p.Corners[0])].next = first
		c.addFace(first, i, nil)
	}
	for i := range t.Polygons {
		p := &t.Polygons[i]
		for k, other := range p.Neighbours[:p.Count] {
			if other > int32(i) {
				c.findTwin(c.faces[i].edge+int32(k), other)
			}
		}
	}
	for i, portal := range t.Portals {
		c.edges[c.faces[portal.Polygon].edge+portal.Edge].twin = portalTwin(int32(i))
	}
}

func (c *cutter) findTwin(edge, polygon int32) {
	e, first := &c.edges[edge], c.faces[polygon].edge
	others := c.edges[first:][:c.stored.Tile.Polygons[polygon].Count]
	for k := range others {
		if other := &others[k]; other.from == e.to && other.to == e.from {
			e.twin, other.twin = first+int32(k), edge
			return
		}
	}
}

func (c *cutter) addEdge(from, to int32) int32 {
	c.edges = append(c.edges, halfEdge{from: from, to: to, face: none, twin: wall, firstStop: none, firstPart: none})
	return int32(len(c.edges) - 1)
}

// addFace makes a face of the ring that an edge is in.
func (c *cutter) addFace(edge, source int32, labels []int32) {
	edges, vertices, number, box := c.edges, c.vertices, int32(len(c.faces)), geom.Nowhere
	for e := &edges[edge]; e.face != number; e = &edges[e.next] {
		v := &vertices[e.from]
		e.face, box.Min.X, box.Max.X = number, min(box.Min.X, v.X), max(box.Max.X, v.X)
		box.Min.Z, box.Max.Z = min(box.Min.Z, v.Z), max(box.Max.Z, v.Z)
	}
	c.faces = append(c.faces, face{edge, source, none, box, labels})
}

// ring yields the edges around a face.
func (c *cutter) ring(first int32) func(yield func(int32) bool) {
	return func(yield func(int32) bool) {
		for e := first; yield(e); {
			if e = c.edges[e].next; e == first {
				return
			}
		}
	}
}

func (c *cutter) start(edge int32) geom.Point { return c.vertices[c.edges[edge].from] }

func (c *cutter) end(edge int32) geom.Point { return c.vertices[c.edges[edge].to] }

// link makes twins of two edges, either of which may be a wall or a portal.
func (c *cutter) link(a, b int32) {
	if a >= 0 {
		c.edges[a].twin = b
	}
	if b >= 0 {
		c.edges[b].twin = a
	}
}

func samePlace(a, b geom.Point) bool { return a.X == b.X && a.Z == b.Z }

// overlap reports whether two boxes meet when seen from above.
func overlap(a, b *geom.GridBox) bool {
	return a.Min.X <= b.Max.X && b.Min.X <= a.Max.X && a.Min.Z <= b.Max.Z && b.Min.Z <= a.Max.Z
}

// progress grows along the line from a to b, and is zero at a.
func progress(a, b, p geom.Point) int64 {
	return int64(b.X-a.X)*int64(p.X-a.X) + int64(b.Z-a.Z)*int64(p.Z-a.Z)
}
