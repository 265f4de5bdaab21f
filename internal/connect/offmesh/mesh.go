package offmesh

import (
	"math"

	"navwatch/internal/base/geom"
	"navwatch/internal/connect/stitch"
	"navwatch/internal/tile"
)

// mesh is the navmesh around one tile, whose low corner is the origin.
type mesh struct {
	grid  geom.Grid
	parts map[geom.Coord]*part
	// walks counts the walks so far, and open is their scratch.
	walks int
	open  []stride
}

// part is one tile of a mesh.
type part struct {
	tile.Placed
	corner geom.Vec
	cells  []cell
}

// cell is a polygon.
type cell struct {
	*tile.Polygon
	part  *part
	index int32
	box   geom.Box
	// doors lead to the cells beside it.
	doors []portal
	// walk is the last that entered it.
	walk int
}

// portal is a stretch of an edge, in plan, that can be crossed.
type portal struct {
	a, b geom.Vec
	to   *cell
}

// spot is a grid point of a cell.
type spot struct {
	*cell
	at geom.Vec
}

func (s spot) end() tile.LinkEnd {
	return tile.LinkEnd{Tile: s.part.Coord, Polygon: s.index, At: s.at.Sub(s.part.corner).Round()}
}

func (c *cell) spot(near geom.Vec) spot {
	return spot{c, pointIn(c.part.Tile, c.Polygon, near.Sub(c.part.corner)).Vec().Add(c.part.corner)}
}

func (c *cell) edge(k int32) (a, b geom.Vec) {
	p, q := edgeOf(c.part.Tile, c.Polygon, k)
	return plan(p.Vec()).Add(c.part.corner), plan(q.Vec()).Add(c.part.corner)
}

func (c *cell) component() tile.Component { return c.part.Stitch.Islands[c.Island].Component }

func newMesh(grid geom.Grid, tiles map[geom.Coord]*tile.Tile) *mesh {
	m := &mesh{grid: grid, parts: make(map[geom.Coord]*part, len(tiles))}
	for _, placed := range stitch.World(grid, 0, tiles).Tiles {
		t, p := placed.Tile, &part{placed, cornerOf(placed.Coord, grid), make([]cell, len(placed.Tile.Polygons))}
		for i := range p.cells {
			volume := geom.Nowhere
			for _, v := range t.TrianglesOf(&t.Polygons[i]) {
				volume = volume.With(t.Vertices[v[0]]).With(t.Vertices[v[1]]).With(t.Vertices[v[2]])
			}
			box := geom.Box{Min: volume.Min.Vec().Add(p.corner), Max: volume.Max.Vec().Add(p.corner)}
			p.cells[i] = cell{Polygon: &t.Polygons[i], part: p, index: int32(i), box: box}
		}
		m.parts[placed.Coord] = p
	}
	return m
}

// doorsOf finds them when they are first needed, since most cells are never walked.
func (m *mesh) doorsOf(c *cell) []portal {
	if c.doors != nil {
		return c.doors
	}
	c.doors = make([]portal, 0, c.Count)
	for k, beyond := range c.Neighbours[:c.Count] {
		if beyond >= 0 {
			a, b := c.edge(int32(k))
			c.doors = append(c.doors, portal{a, b, &c.part.cells[beyond]})
		}
	}
	for _, link := range c.part.Stitch.PortalSpans {
		if border := &c.part.Tile.Portals[link.Portal]; border.Polygon == c.index {
			a, b := c.edge(border.Edge)
			axis := 2 - 2*(border.Side&1)
			a[axis], b[axis] = c.part.corner[axis]+float64(link.From), c.part.corner[axis]+float64(link.To)
			c.doors = append(c.doors, portal{a, b, &m.parts[c.part.Coord.Beyond(border.Side)].cells[link.Polygon]})
		}
	}
	return c.doors
}

// isWall reports whether an edge leads nowhere. One on the border does if the mesh happens to end just there.
func (c *cell) isWall(edge int32) bool {
	if c.Neighbours[edge] != tile.Border {
		return c.Neighbours[edge] == tile.Wall
	}
	for _, link := range c.part.Stitch.PortalSpans {
		if portal := &c.part.Tile.Portals[link.Portal]; portal.Polygon == c.index && portal.Edge == edge {
			return false
		}
	}
	return true
}

// crossing is where a ray passes over or under a cell.
type crossing struct {
	*cell
	stretch
	// entry is the edge by which it comes in, or -1 if it starts there.
	entry int32
}

// crossings appends those up to a length with ground between two heights.
func (m *mesh) crossings(found []crossing, r ray, length, low, high float64) []crossing {
	box := boxAround(r.origin, r.at(length), 0, low, high)
	for coord := range tilesUnder(box, m.grid) {
		p := m.parts[coord]
		for i := 0; p != nil && i < len(p.cells); i++ {
			if c := &p.cells[i]; c.box.Meets(box) {
				if x := c.cross(r, length); x.from < x.to {
					found = append(found, x)
				}
			}
		}
	}
	return found
}

func (c *cell) cross(r ray, length float64) crossing {
	x := crossing{c, stretch{0, length}, -1}
	for k := range c.Count {
		a, b := c.edge(k)
		inside := x.within(leftOf(b.Sub(a), r.origin.Sub(a)), leftOf(b.Sub(a), r.direction), 0, math.Inf(1))
		if inside.from > x.from {
			x.entry = k
		}
		x.stretch = inside
	}
	return x
}
