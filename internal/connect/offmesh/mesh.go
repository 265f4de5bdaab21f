package offmesh

import (
	"iter"
	"math"

	"navwatch/internal/base/geom"
	"navwatch/internal/connect/stitch"
	"navwatch/internal/tile"
)

// mesh is the navmesh around one tile, whose low corner is the origin.
type mesh struct {
	grid  geom.Grid
	tiles map[geom.Coord]*tileMesh
	// walks counts the walks so far, and open is their scratch.
	walks int
	open  []walkNode
}

// tileMesh is one tile of a mesh.
type tileMesh struct {
	tile.Placed
	corner geom.Vec
	polys  []poly
}

// poly is a polygon at its place in the mesh.
type poly struct {
	*tile.Polygon
	tile  *tileMesh
	index int32
	box   geom.Box
	// portals lead to the polygons beside it.
	portals []portal
	// walk numbers the last walk that entered the polygon.
	walk int
}

// portal is a stretch of an edge, in XZ, that can be crossed.
type portal struct {
	a, b geom.Vec
	to   *poly
}

// polyPoint is a grid point of a polygon.
type polyPoint struct {
	*poly
	at geom.Vec
}

func (s polyPoint) end() tile.LinkEnd {
	return tile.LinkEnd{Tile: s.tile.Coord, Polygon: s.index, At: s.at.Sub(s.tile.corner).Round()}
}

func (c *poly) polyPoint(near geom.Vec) polyPoint {
	return polyPoint{c, pointIn(c.tile.Tile, c.Polygon, near.Sub(c.tile.corner)).Vec().Add(c.tile.corner)}
}

func (c *poly) edge(k int32) (a, b geom.Vec) {
	p, q := edgeOf(c.tile.Tile, c.Polygon, k)
	return flat(p.Vec()).Add(c.tile.corner), flat(q.Vec()).Add(c.tile.corner)
}

func (c *poly) component() tile.Component { return c.tile.Stitch.Islands[c.Island].Component }

func newMesh(grid geom.Grid, tiles map[geom.Coord]*tile.Tile) *mesh {
	m := &mesh{grid: grid, tiles: make(map[geom.Coord]*tileMesh, len(tiles))}
	for _, placed := range stitch.New(grid, 0).Update(tiles) {
		t, p := placed.Tile, &tileMesh{placed, grid.Global(placed.Coord, geom.Point{}).Vec(), make([]poly, len(placed.Tile.Polygons))}
		for i := range p.polys {
			bounds := geom.Nowhere
			for _, v := range t.TrianglesOf(&t.Polygons[i]) {
				bounds = bounds.With(t.Vertices[v[0]]).With(t.Vertices[v[1]]).With(t.Vertices[v[2]])
			}
			box := geom.Box{Min: bounds.Min.Vec().Add(p.corner), Max: bounds.Max.Vec().Add(p.corner)}
			p.polys[i] = poly{Polygon: &t.Polygons[i], tile: p, index: int32(i), box: box}
		}
		m.tiles[placed.Coord] = p
	}
	return m
}

// portalsOf finds the portals when they are first needed, since most polygons are never walked.
func (m *mesh) portalsOf(c *poly) []portal {
	if c.portals != nil {
		return c.portals
	}
	c.portals = make([]portal, 0, c.Count)
	for k, beyond := range c.Neighbours[:c.Count] {
		if beyond >= 0 {
			a, b := c.edge(int32(k))
			c.portals = append(c.portals, portal{a, b, &c.tile.polys[beyond]})
		}
	}
	for _, span := range c.tile.Stitch.PortalSpans {
		if border := &c.tile.Tile.Portals[span.Portal]; border.Polygon == c.index {
			a, b := c.edge(border.Edge)
			axis := axisOf(border)
			a[axis], b[axis] = c.tile.corner[axis]+float64(span.From), c.tile.corner[axis]+float64(span.To)
			c.portals = append(c.portals, portal{a, b, &m.tiles[c.tile.Coord.Beyond(border.Side)].polys[span.Polygon]})
		}
	}
	return c.portals
}

// hasWall reports whether some of an edge leads nowhere. An edge on the border may, if the mesh happens to end just there.
func (c *poly) hasWall(edge int32) bool {
	if c.Neighbours[edge] != tile.Border {
		return c.Neighbours[edge] == tile.Wall
	}
	closed := geom.DistanceXZ(c.edge(edge))
	for open := range c.openings(edge) {
		closed -= open.to - open.from
	}
	return closed > 0
}

// opensAt reports whether an edge can be crossed at one of its points.
func (c *poly) opensAt(edge int32, at geom.Vec) bool {
	if c.Neighbours[edge] != tile.Border {
		return c.Neighbours[edge] != tile.Wall
	}
	for open, axis := range c.openings(edge) {
		if along := at[axis] - c.tile.corner[axis]; open.from <= along && along <= open.to {
			return true
		}
	}
	return false
}

// openings yields the stretches of an edge on the border that can be crossed, and the axis along which they lie.
func (c *poly) openings(edge int32) iter.Seq2[stretch, int] {
	return func(yield func(stretch, int) bool) {
		for _, span := range c.tile.Stitch.PortalSpans {
			portal := &c.tile.Tile.Portals[span.Portal]
			if portal.Polygon == c.index && portal.Edge == edge && !yield(stretch{float64(span.From), float64(span.To)}, axisOf(portal)) {
				return
			}
		}
	}
}

func axisOf(portal *tile.Portal) int { return int(2 - 2*(portal.Side&1)) }

// crossing is where a ray passes over or under a polygon.
type crossing struct {
	*poly
	stretch
	// entry is the edge by which it comes in, or -1 if it starts there, and entered is the point.
	entry   int32
	entered geom.Vec
}

// crossings appends the crossings of a ray up to a length with ground between two heights.
func (m *mesh) crossings(found []crossing, r ray, length, low, high float64) []crossing {
	box := boxAround(r.origin, r.at(length), 0, low, high)
	for coord := range m.grid.TilesUnder(box) {
		p := m.tiles[coord]
		for i := 0; p != nil && i < len(p.polys); i++ {
			if c := &p.polys[i]; c.box.Meets(box) {
				if x := c.cross(r, length); x.from < x.to {
					found = append(found, x)
				}
			}
		}
	}
	return found
}

func (c *poly) cross(r ray, length float64) crossing {
	x := crossing{poly: c, stretch: stretch{0, length}, entry: -1}
	for k := range c.Count {
		a, b := c.edge(k)
		inside := x.within(leftOf(a, b, r.origin), b.Sub(a).XZ().Cross(r.direction.XZ()), 0, math.Inf(1))
		if inside.from > x.from {
			x.entry = k
		}
		x.stretch = inside
	}
	x.entered = r.at(x.from)
	return x
}
