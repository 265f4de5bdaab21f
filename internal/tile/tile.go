// Package tile defines a tile's input, the tile itself, the record that stitches it to its neighbours, and their
// encodings.
//
// A [Tile] depends only on its [Input]. All that depends on other tiles is in its [Stitch]. Both are
// immutable once published. X and Z are in grid units from the tile's low corner, so they run from 0 to the tile's
// side inclusive; Y is in grid units from the origin.
package tile

import "navwatch/internal/base/geom"

// MaxCorners is the most corners that a polygon has, which is also Detour's limit.
const MaxCorners = 6

// Values of [Polygon.Neighbours] that name no polygon.
const (
	// Wall is an edge that cannot be crossed.
	Wall int32 = -1
	// Border is an edge on the tile's border. It has a [Portal], and can be crossed where the stitch has a [PortalSpan].
	Border int32 = -2
)

// Tile is the navmesh of one column of the world.
type Tile struct {
	// Vertices are distinct, and serve both polygons and triangles.
	Vertices []geom.Point
	Polygons []Polygon
	// DetailTriangles give the ground's height, grouped by polygon. They are counter-clockwise seen from above, have
	// area in XZ, and meet edge to edge throughout the tile. They use each polygon's corners, and further vertices
	// inside it and on its edges. A vertex on a slanting edge is rounded, so it may lie up to a unit to either side.
	DetailTriangles [][3]int32
	// Portals are the Border edges, ordered by side, then by the start of their profile, then by its height.
	Portals []Portal
	// Islands counts the groups of polygons that are connected within the tile.
	Islands int32
	// Enclosures has an entry for each of those groups, or none if no group is sealed.
	Enclosures []Enclosure
	// Overlooks lists what lies under the ledges of the sealed groups.
	Overlooks []Overlook
}

// Overlook says that a ledge of one of a tile's islands is over another.
type Overlook struct{ Upper, Lower int32 }

// Enclosure says what surrounds some ground. Summed over an island, it tells whether that is inside a solid.
type Enclosure struct {
	// Sealed is set if the backs of faces cover all the ground, and there is no opening above or beside it.
	Sealed bool
	// Ledge is set if the sealed ground ends over a lower surface, which may lead out.
	Ledge bool
	// Backs is by how much more of the sealed ground's boundary lies along the backs of faces than elsewhere, in grid units.
	Backs int64
}

// Add returns the enclosure of both.
func (e Enclosure) Add(other Enclosure) Enclosure {
	return Enclosure{e.Sealed && other.Sealed, e.Ledge || other.Ledge, e.Backs + other.Backs}
}

// EnclosureOf returns the enclosure of one of the tile's islands.
func (t *Tile) EnclosureOf(island int32) Enclosure {
	if len(t.Enclosures) == 0 {
		return Enclosure{}
	}
	return t.Enclosures[island]
}

// Polygon is convex in XZ and counter-clockwise seen from above. It has area, though a corner may be straight.
// Polygons of one tile meet along whole edges.
type Polygon struct {
	Count int32
	Area  AreaID
	// Corners index the tile's vertices; those from Count on are zero.
	Corners [MaxCorners]int32
	// Neighbours[k] is the polygon beyond the edge from corner k to the next, or Wall or Border.
	Neighbours [MaxCorners]int32
	// Island numbers the polygon's connected group, in order of first appearance.
	Island int32
	// The polygon owns DetailTriangles[FirstTriangle : FirstTriangle+TriangleCount].
	FirstTriangle, TriangleCount int32
}

// TrianglesOf returns a polygon's detail triangles.
func (t *Tile) TrianglesOf(p *Polygon) [][3]int32 {
	return t.DetailTriangles[p.FirstTriangle:][:p.TriangleCount]
}

// DoubleArea returns twice a polygon's area in XZ.
func (t *Tile) DoubleArea(p *Polygon) (area int64) {
	for k := int32(2); k < p.Count; k++ {
		area += geom.Turn(t.Vertices[p.Corners[0]], t.Vertices[p.Corners[k-1]], t.Vertices[p.Corners[k]])
	}
	return area
}

// Portal is a polygon's edge on the tile's border.
type Portal struct {
	Side          geom.Side
	Polygon, Edge int32
	// Profile lists the triangle vertices on the edge, both corners included, ascending along the border. The tile
	// beyond has the same profile, except that either may add a corner on it, with its height rounded.
	Profile []int32
}

// Stitch is what the build learnt about a tile from the rest of the world.
type Stitch struct {
	// Islands has an entry for each of the tile's islands.
	Islands []LocalIsland
	// PortalSpans are ordered by portal, then along it. Each has a twin in the stitch of the tile beyond.
	PortalSpans []PortalSpan
	// Welds are ordered by portal, then along it.
	Welds []Weld
	// Links are the off-mesh links that can be entered in this tile, ordered by the polygon that they start from. Neither end
	// is on a dropped island.
	Links []OffMeshLink
	// OneWayReach lists where one-way links lead from the components that this tile's islands name, in order.
	OneWayReach []OneWayReach
}

// OneWayReach says that a link leads straight from the component that an island names to another, with no way back.
type OneWayReach struct {
	Island int32
	To     Component
}

// LocalIsland places a group of polygons that are connected within a tile in the world.
type LocalIsland struct {
	// Component is equal for islands that can each be reached from the other, across any number of tiles and links.
	Component Component
	// Dropped marks a local island that queries and exports leave out: the whole island is Inside a solid, or below
	// the least area, or else it is Unreached, and only ground that a marker can reach is kept.
	Dropped, Unreached, Inside bool
}

// Component names a connected part of the world by its first island in the tile whose coordinate has the least hash.
// So the name does not depend on history, and seldom changes as the world grows.
type Component struct {
	Tile   geom.Coord
	Island int32
}

// PortalSpan is a stretch of a portal that leads into a polygon of the tile beyond.
type PortalSpan struct {
	Portal int32
	// Polygon and Edge are in the tile beyond.
	Polygon, Edge int32
	// From and To bound the stretch along the border; From is less than To.
	From, To int32
}

// Weld is a vertex that the tile beyond has on a portal and this tile lacks. Splitting the triangle there leaves the
// global mesh with no T-junction.
type Weld struct {
	Portal int32
	// At is relative to this tile.
	At geom.Point
}

// Placed is a stitched tile at its place in the world.
type Placed struct {
	Coord  geom.Coord
	Tile   *Tile
	Stitch *Stitch
}

// World is one agent's whole navmesh, as one generation of a store holds it.
type World struct {
	Generation uint64
	Frame      geom.Frame
	Grid       geom.Grid
	Agent      Agent
	// Areas are indexed by the polygons' area IDs. If there are none, all is [Ground].
	Areas []Area
	// Tiles are ordered by coordinate. Each has at least one polygon, though all may be dropped.
	Tiles []Placed
	// Doors are those of the agent's [Directory].
	Doors []Door
}

// Agent describes who a navmesh was built for, in the level's units and degrees.
type Agent struct {
	Name                              string
	Height, Radius, MaxStep, MaxSlope float64
}

// Area is a kind of ground.
type Area struct {
	Name string
	// Cost is the price of walking a unit of length in the area.
	Cost float64
}

// Ground is area 0, unless the manifest gives it another cost.
var Ground = Area{"ground", 1}
