// Package pathfind answers geometric questions about a stitched navmesh: nearest points, paths, straight walks and
// random points.
//
// A [Mesh] prepares each tile as a patch: its polygons become cells, rings of half-edges in which a border edge is
// split wherever a link starts or ends, so that every edge is wholly a wall or wholly a way into one other cell.
// Patches name one another through the mesh's table, never by pointer, and a patch depends only on its own tile and
// the eight around it.
//
// A view of a mesh may avoid some areas. Every query treats an edge into one as a wall, so answers stay exact. Paths
// also take connections, the ways off the mesh that a stitch lists, and weigh each area by its cost.
//
// A mesh may hold any part of a world. Its answer is the whole world's unless its [Trace] shows that a missing tile
// could have changed it. No answer depends on the order in which tiles were added.
//
// Positions are in the internal frame and the level's units at the package's edge, and in grid units inside. Which
// side of a line a point is on is always decided in integers; floats measure only lengths.
//
// A Mesh is immutable, and any number of goroutines may query it.
package pathfind

import (
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// Mesh is a navmesh prepared for queries.
type Mesh struct {
	grid geom.Grid
	// step is the agent's step height in grid units.
	step float64
	// patches is the table. The slots listed in free hold no tile.
	patches []tileMesh
	free    []int32
	slots   map[geom.Coord]int32
	// low and high bound the tiles' coordinates.
	low, high geom.Coord
	// vertexCount is one more than the highest id of a welded vertex or a connection.
	vertexCount int32
	// edgeCount counts connections too.
	edgeCount int
	filter
	trace *Trace
}

const (
	// none is the index of nothing.
	none = -1
	// absent is the slot of a tile that a link leads to and the mesh does not hold.
	absent = -2
)

// ref names an edge or a cell by its patch's slot in the table and its index there.
type ref struct{ slot, index int32 }

// New prepares a world, or a part of one, for queries. The mesh keeps the tiles, which must not change.
func New(world *tile.World) *Mesh {
	m := &Mesh{grid: world.Grid, step: world.Agent.MaxStep / world.Grid.Unit(), filter: newFilter(world.Areas, 0)}
	return m.With(world.Tiles, nil)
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
