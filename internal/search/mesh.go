// Package search answers geometric questions about a stitched navmesh: the nearest point, and the shortest path.
//
// A [Mesh] prepares each tile as a patch: its polygons become cells, rings of half-edges in which a border edge is
// split wherever a link starts or ends, so that every edge is wholly a wall or wholly a way into one other cell.
// Patches name one another through the mesh's table, never by pointer, and a patch depends only on its own tile and
// the eight around it.
//
// Positions are in the internal frame and the level's units at the package's edge, and in grid units inside. Which
// side of a line a point is on is always decided in integers; floats measure only lengths.
//
// A Mesh is immutable, and any number of goroutines may query it.
package search

import (
	"sync"

	"navwatch/internal/geom"
	"navwatch/internal/tile"
)

// Mesh is a navmesh prepared for queries.
type Mesh struct {
	grid geom.Grid
	// step is the agent's step height in grid units.
	step    float64
	patches []patch
	slots   map[geom.Coord]int32
	// low and high bound the tiles' coordinates.
	low, high geom.Coord
	// vertexCount is one more than the highest welded vertex id.
	vertexCount int32
	searches    sync.Pool
}

// none is the index of nothing.
const none = -1

// ref names an edge or a cell by its patch's slot in the table and its index there.
type ref struct{ slot, index int32 }

// New prepares a world for queries. The mesh keeps the world's tiles, which must not change.
func New(world *tile.World) *Mesh {
	m := &Mesh{
		grid:    world.Grid,
		step:    world.Agent.MaxStep / world.Grid.Unit(),
		patches: make([]patch, len(world.Tiles)),
		slots:   make(map[geom.Coord]int32, len(world.Tiles)),
	}
	for slot, placed := range world.Tiles {
		m.patches[slot] = newPatch(placed, world.Grid)
		m.slots[placed.Coord] = int32(slot)
		if slot == 0 {
			m.low, m.high = placed.Coord, placed.Coord
		}
		m.low = geom.Coord{I: min(m.low.I, placed.Coord.I), J: min(m.low.J, placed.Coord.J)}
		m.high = geom.Coord{I: max(m.high.I, placed.Coord.I), J: max(m.high.J, placed.Coord.J)}
	}
	for slot := range int32(len(m.patches)) {
		m.joinInside(slot)
		m.joinBorders(slot)
	}
	for slot := range int32(len(m.patches)) {
		m.weldVertices(slot)
		m.patches[slot].markPockets(slot)
	}
	return m
}

func (m *Mesh) edge(r ref) *edge { return &m.patches[r.slot].edges[r.index] }

// after returns the next edge around the same cell.
func (m *Mesh) after(r ref) ref { return ref{r.slot, m.edge(r).next} }

// before returns the previous edge around the same cell.
func (m *Mesh) before(r ref) ref {
	p := &m.patches[r.slot]
	if c := &p.cells[p.edges[r.index].cell]; r.index == c.first {
		return ref{r.slot, c.end - 1}
	}
	return ref{r.slot, r.index - 1}
}

// cellOf returns the cell that an edge bounds.
func (m *Mesh) cellOf(r ref) ref { return ref{r.slot, m.edge(r).cell} }

func (m *Mesh) component(cell ref) tile.Component {
	return m.patches[cell.slot].piece(cell.index).Component
}

// joinInside pairs the edges that two cells of one patch share.
func (m *Mesh) joinInside(slot int32) {
	p := &m.patches[slot]
	for i := range p.Tile.Polygons {
		polygon := &p.Tile.Polygons[i]
		for _, other := range polygon.Neighbours[:polygon.Count] {
			if other > int32(i) {
				m.join(ref{slot, int32(i)}, ref{slot, other})
			}
		}
	}
}

// joinBorders pairs the edges that a patch's links name.
func (m *Mesh) joinBorders(slot int32) {
	p := &m.patches[slot]
	for _, link := range p.Stitch.Links {
		portal := &p.Tile.Portals[link.Portal]
		if beyond, ok := m.slots[p.Coord.Beyond(portal.Side)]; ok && beyond > slot &&
			int(link.Polygon) < len(m.patches[beyond].cells) {
			m.join(ref{slot, portal.Polygon}, ref{beyond, link.Polygon})
		}
	}
}

// join makes twins of the edges along which two cells meet. Twins are made only here, and in pairs, so a walk
// around a vertex always ends.
func (m *Mesh) join(a, b ref) {
	p, q := &m.patches[a.slot], &m.patches[b.slot]
	for i := p.cells[a.index].first; i < p.cells[a.index].end; i++ {
		for j := q.cells[b.index].first; j < q.cells[b.index].end; j++ {
			e, f := &p.edges[i], &q.edges[j]
			if e.from == q.edges[f.next].from && f.from == p.edges[e.next].from && e.wall() && f.wall() {
				e.twin, f.twin = ref{b.slot, j}, ref{a.slot, i}
			}
		}
	}
}
