// Package pathfind answers geometric questions about a stitched navmesh: nearest points, paths, straight walks and
// random points.
//
// A [Mesh] prepares each tile as a tileMesh: its polygons become rings of half-edges in which a border edge is
// split wherever a portal span starts or ends, so that every edge is wholly a wall or wholly a way into one other polygon.
// Tile meshes name one another by their slots in the mesh's table, never by pointer, and each depends only on its own tile and
// the eight around it.
//
// A view of a mesh may avoid some areas. Every query treats an edge into such an area as a wall, so answers stay exact. Paths
// also take the off-mesh links that stitch records list, and weigh each area by its cost.
//
// In a view with obstacles or closed doors, the tiles that they touch are replaced by cut ones ([Mesh.Recut]). Their
// outlines are walls like any other, so no query knows of them. Only the stored components no longer tell all.
//
// A mesh may hold any part of a world. A [Partial] mesh loads the rest as its queries reach it, and gives the whole
// world's answers. No answer depends on the order in which tiles were added.
//
// Positions are in the internal frame and the level's units at the package's edge, and in grid units inside. Which
// side of a line a point is on is always decided in integers; floats measure only lengths.
//
// Any other Mesh is immutable, and any number of goroutines may query it.
package pathfind

import (
	"sort"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/paged"
	"navwatch/internal/tile"
)

// Mesh is a navmesh prepared for queries.
type Mesh struct {
	grid geom.Grid
	// step is the agent's step height in grid units.
	step float64
	// The views of a mesh share its table, so that each sees the tiles that another has loaded.
	*tileTable
	filter
	// shortcuts are those of the whole world.
	shortcuts []shortcut
	// inlets is nil if it is not known where one-way links may come from.
	inlets *inletIndex
	// closedLinks holds the names of the links that no path takes.
	closedLinks map[string]bool
	// partial is set in a [Partial] mesh and its views.
	partial *Partial
}

// tileTable holds a mesh's tiles.
type tileTable struct {
	// The slots listed in free hold noTile.
	tiles paged.List[tileMesh]
	free  []int32
	slots map[geom.Coord]int32
	// low and high bound the tiles' coordinates.
	low, high geom.Coord
	// vertexCount is one more than the highest id of a welded vertex or a link.
	vertexCount int32
	// edgeCount counts links too.
	edgeCount int
	cuts
}

const (
	// none is the index of nothing.
	none = -1
	// absent is the slot of a tile that a portal leads to and the mesh does not hold.
	absent = -2
)

// ref names an edge or a polygon by its tile's slot in the table and its index there.
type ref struct{ slot, index int32 }

// New prepares a world, or a part of one, for queries. The mesh keeps the tiles, which must not change.
func New(world *tile.World) *Mesh {
	m := &Mesh{grid: world.Grid, step: world.Agent.MaxStep / world.Grid.Unit(), tileTable: &tileTable{slots: map[geom.Coord]int32{}}, filter: newFilter(world.Areas, 0)}
	var shortcuts []tile.OffMeshLink
	var inlets tile.Inlets
	for _, placed := range world.Tiles {
		for _, link := range placed.Stitch.Links {
			if !link.TwoWay {
				inlets.Placed = append(inlets.Placed, [2]geom.Coord{link.From.Tile, link.To.Tile})
			}
		}
		shortcuts = append(shortcuts, placed.Stitch.Shortcuts()...)
	}
	return m.With(world.Tiles, nil).WithShortcuts(shortcuts).WithInlets(&inlets)
}

// noTile fills a free slot.
var noTile = &tileMesh{box: geom.Nowhere}

func (t *tileTable) tile(slot int32) *tileMesh { return t.tiles.At(slot) }

// own puts a copy of a tile in its slot, and returns it. The copy's lists are still shared.
func (t *tileTable) own(slot int32) *tileMesh {
	p := new(*t.tile(slot))
	t.tiles.Set(slot, p)
	return p
}

func (m *Mesh) edge(r ref) *edge { return &m.tile(r.slot).edges[r.index] }

// after returns the next edge around the same polygon.
func (m *Mesh) after(r ref) ref { return ref{r.slot, m.edge(r).next} }

// before returns the previous edge around the same polygon.
func (m *Mesh) before(r ref) ref { return ref{r.slot, m.tile(r.slot).before(r.index)} }

func (p *tileMesh) before(edge int32) int32 {
	if c := &p.polys[p.edges[edge].poly]; edge == c.first {
		return c.end - 1
	}
	return edge - 1
}

// polyOf returns the polygon that an edge bounds.
func (m *Mesh) polyOf(r ref) ref { return ref{r.slot, m.edge(r).poly} }

func (m *Mesh) component(poly ref) tile.Component {
	return m.tile(poly.slot).island(poly.index).Component
}

// Component returns the component that a point is in.
func (m *Mesh) Component(s PolyPoint) tile.Component { return m.component(s.poly) }

// link returns the link that a ref names by its place in a tile's stitch.
func (m *Mesh) link(r ref) *tile.OffMeshLink {
	return &m.tile(r.slot).Stitch.Links[r.index]
}

// linksFrom returns the range of the stitch's links that start in a polygon.
func (p *tileMesh) linksFrom(poly int32) (first, end int32) {
	all := p.Stitch.Links
	first = int32(sort.Search(len(all), func(i int) bool { return all[i].From.Polygon >= poly }))
	for end = first; int(end) < len(all) && all[end].From.Polygon == poly; {
		end++
	}
	return first, end
}

// ends returns a link's ends relative to the origin.
func (m *Mesh) ends(c *tile.OffMeshLink) (entry, exit geom.Point) {
	return m.grid.Global(c.From.Tile, c.From.At), m.grid.Global(c.To.Tile, c.To.At)
}

// endPoints returns the ends of a link that a search has taken.
func (m *Mesh) endPoints(r ref) (entry, exit PolyPoint) {
	c := m.link(r)
	from, to := m.ends(c)
	beyond, _ := m.exitOf(c, m.slots[c.To.Tile])
	return PolyPoint{from.Vec(), ref{r.slot, c.From.Polygon}}, PolyPoint{to.Vec(), beyond}
}

// exitPoly returns the polygon in which a link ends, and whether a path can take the link and go on from there. In a
// cut tile that need not be the polygon that the link names.
func (m *Mesh) exitPoly(c *tile.OffMeshLink) (ref, bool) {
	if m.barred(c) {
		return ref{none, none}, false
	}
	slot, held := m.need(c.To.Tile)
	if !held {
		return ref{none, none}, false
	}
	poly, found := m.exitOf(c, slot)
	return poly, found && !m.tile(slot).island(poly.index).Dropped && m.open(poly)
}
