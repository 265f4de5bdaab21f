package navmesh

import (
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"time"

	"navwatch/internal/base/geom"
	"navwatch/internal/pathfind"
	"navwatch/internal/tile"
	"navwatch/navmesh/internal/tilecache"
	"navwatch/store"
)

// TileInfo is what the store's index says of a tile.
type TileInfo struct {
	// Tile is floor(coordinate / tile size) along the two level axes.
	Tile [2]int
	// Key hashes all that the tile is built from.
	Key string
	// Version changes whenever the tile's navmesh does, or the way it joins the rest, or the names of the areas.
	Version  string
	Polygons int
	// Bounds holds the least and greatest corner of the tile's navmesh. It is zero if there are no polygons.
	Bounds [2][3]float64
}

// Tiles returns every tile that has polygons, row by row.
func (m *Mesh) Tiles() []TileInfo {
	var tiles []TileInfo
	for _, block := range m.cache.Blocks {
		entries := m.entries(block.Coord)
		for i := range entries {
			if entries[i].Polygons > 0 {
				tiles = append(tiles, m.info(&entries[i]))
			}
		}
	}
	slices.SortFunc(tiles, func(a, b TileInfo) int { return compareTiles(a.Tile, b.Tile) })
	return tiles
}

func compareTiles(a, b [2]int) int { return slices.Compare([]int{a[1], a[0]}, []int{b[1], b[0]}) }

// TilesNear returns the tiles whose bounds touch a sphere, nearest first. Its cost follows the sphere, not the world.
func (m *Mesh) TilesNear(center [3]float64, radius float64) []TileInfo {
	hits := m.touching(Sphere{center, radius}.region(m.cache))
	tilecache.SortHits(hits)
	tiles := make([]TileInfo, len(hits))
	for i, h := range hits {
		tiles[i] = m.info(h.Entry)
	}
	return tiles
}

// touching returns the tiles whose bounds touch a region, in no order.
func (m *Mesh) touching(region pathfind.Region) (hits []tilecache.Hit) {
	if m.partial != nil {
		m.cache.Touching(&region, func(h tilecache.Hit) {
			if h.Entry == nil {
				m.partial.LoadBlock(h.Block)
			}
		})
	}
	m.cache.Touching(&region, func(h tilecache.Hit) {
		if h.Entry != nil {
			hits = append(hits, h)
		}
	})
	return hits
}

// Sphere is a ball in the level's units.
type Sphere struct {
	Center [3]float64
	Radius float64
}

func (s Sphere) region(cache *tilecache.Cache) pathfind.Region {
	const rounding = 1.0 / 4096 // so that a sphere that just touches a tile's reported bounds has it
	return pathfind.Sphere(cache.Frame.In(s.Center).Scale(1/cache.Grid.Unit()), s.Radius/cache.Grid.Unit()+rounding)
}

// entries returns a block's entries, which a stream's query may have to load.
func (m *Mesh) entries(block geom.Coord) []store.Entry {
	if m.partial != nil {
		m.partial.LoadBlock(block)
	}
	return m.cache.Entries[block]
}

func (m *Mesh) info(e *store.Entry) TileInfo {
	grid, frame := m.cache.Grid, m.cache.Frame
	info := TileInfo{Tile: frame.TileOut(e.Coord), Key: hex.EncodeToString(e.Key[:]), Polygons: e.Polygons}
	// The same integers are another navmesh on another grid, or with other names.
	info.Version = fmt.Sprintf("%016x", e.Version^m.cache.AreaNames^math.Float64bits(grid.VoxelSize)^uint64(grid.TileVoxels)<<1^uint64(frame))
	if e.Polygons > 0 {
		info.Bounds = m.bounds(e.GlobalBox(grid))
	}
	return info
}

// TileSize returns the length of a tile's side.
func (m *Mesh) TileSize() float64 { return m.cache.Grid.VoxelSize * float64(m.cache.Grid.TileVoxels) }

// TileAt returns the tile in whose column a point is, whether or not that is stored.
func (m *Mesh) TileAt(at [3]float64) [2]int {
	index := func(v float64) int {
		const onBorder = 1e-9 // 38.4 / 12.8 is just short of 3
		return int(max(-math.MaxInt32, min(math.MaxInt32, math.Floor(v/m.TileSize()+onBorder))))
	}
	return [2]int{index(at[0]), index(at[3-m.UpAxis()])}
}

// Tile is one column of a navmesh. Its slices belong to the caller.
type Tile struct {
	TileInfo
	// Sources name the files that the tile sees.
	Sources []string
	// Neighbours are the tiles into which its ground leads.
	Neighbours [][2]int
	BuildTime  time.Duration
	Vertices   [][3]float64
	// Faces are the tile's polygons.
	Faces []Face
	// Links are the links that can be entered in the tile. So a two-way link is listed at each of its ends.
	Links []Link
}

// Link is a way off the navmesh from one point of it to another.
type Link struct {
	From, To [3]float64
	// Kind and Name are as in a [PathLink].
	Kind   string
	TwoWay bool
	Name   string
	// Cost is the whole cost of taking the link, if HasCost is set.
	Cost    float64
	HasCost bool
}

// Face is a polygon that is convex and counter-clockwise seen from above. Its numbers index the tile's vertices.
type Face struct {
	Corners []int
	// Walls says, for the edge from each corner to the next, whether no ground lies beyond it.
	Walls []bool
	// Triangles cover the polygon, and give the ground's height.
	Triangles [][3]int
	Area      string
	// Island is equal for all polygons of a generation that can each be reached from the other.
	Island string
}

// Tile returns a stored tile. A tile that sees geometry is stored even if it has no ground.
func (m *Mesh) Tile(at [2]int) (Tile, bool) {
	coord := m.cache.Frame.TileIn(at)
	if m.cache.Frame.TileOut(coord) != at {
		return Tile{}, false
	}
	if m.partial != nil {
		m.partial.LoadRecord(coord)
	}
	held := m.cache.Tiles[coord]
	if held == nil {
		return Tile{}, false
	}
	t := Tile{TileInfo: m.info(&held.Entry), Sources: slices.Clone(held.Sources), BuildTime: held.Took}
	if held.Polygons > 0 {
		m.addGround(&t, held)
	}
	return t, true
}

func (m *Mesh) addGround(t *Tile, held *tilecache.Tile) {
	ground, stitch, grid, frame := held.Placed.Tile, held.Placed.Stitch, m.cache.Grid, m.cache.Frame
	for _, v := range ground.Vertices {
		t.Vertices = append(t.Vertices, frame.Out(grid.Position(grid.Global(held.Coord, v))))
	}
	for _, link := range stitch.Links {
		at := func(end tile.LinkEnd) [3]float64 { return frame.Out(grid.Position(grid.Global(end.Tile, end.At))) }
		t.Links = append(t.Links, Link{at(link.From), at(link.To), link.KindName(), link.TwoWay, link.Name, link.Cost, link.HasCost})
	}
	linked := map[[2]int32]bool{}
	for _, span := range stitch.PortalSpans {
		if portal := &ground.Portals[span.Portal]; !stitch.Islands[ground.Polygons[portal.Polygon].Island].Dropped {
			linked[[2]int32{portal.Polygon, portal.Edge}] = true
			t.Neighbours = append(t.Neighbours, frame.TileOut(held.Coord.Beyond(portal.Side)))
		}
	}
	slices.SortFunc(t.Neighbours, compareTiles)
	t.Neighbours = slices.Compact(t.Neighbours)
	for i := range ground.Polygons {
		p := &ground.Polygons[i]
		island := stitch.Islands[p.Island]
		if island.Dropped {
			continue
		}
		face := Face{Area: m.search.Area(p.Area).Name, Island: m.nameOf(pathfind.Island{Component: island.Component})}
		for k, corner := range p.Corners[:p.Count] {
			face.Corners = append(face.Corners, int(corner))
			face.Walls = append(face.Walls, p.Neighbours[k] < 0 && !linked[[2]int32{int32(i), int32(k)}])
		}
		for _, v := range ground.TrianglesOf(p) {
			face.Triangles = append(face.Triangles, [3]int{int(v[0]), int(v[1]), int(v[2])})
		}
		t.Faces = append(t.Faces, face)
	}
}

// ChangedSince returns, row by row, the tiles whose navmesh differs from that in an earlier mesh, with the tiles that
// have come or gone; since nil, all with a navmesh. Either mesh may be that of a stream's [Query], which then loads the
// parts of the index that differ.
//
// It also lists the tiles that touch an obstacle or a closed door, or hold an end of a closed link, that only one of the
// two views has. Between views of one generation it costs no more than those.
func (m *Mesh) ChangedSince(earlier *Mesh) [][2]int {
	changed := m.appendUnlike(nil, earlier)
	if earlier != nil {
		changed = m.appendBlockedUnlike(earlier.appendUnlike(changed, m), earlier)
	}
	slices.SortFunc(changed, compareTiles)
	return slices.Compact(changed)
}

// appendUnlike adds the tiles with a navmesh that another mesh lacks, or has in another version.
func (m *Mesh) appendUnlike(tiles [][2]int, other *Mesh) [][2]int {
	if other != nil && m.cache.Identity == other.cache.Identity && m.Agent() == other.Agent() {
		return tiles
	}
	alike := other != nil && m.cache.Grid == other.cache.Grid && m.cache.Frame == other.cache.Frame && m.cache.AreaNames == other.cache.AreaNames
	for _, block := range m.cache.Blocks {
		if alike {
			if twin := other.cache.Block(block.Coord); twin != nil && twin.Hash == block.Hash {
				continue
			}
		}
		for _, e := range m.entries(block.Coord) {
			if e.Polygons > 0 && (!alike || !other.hasVersion(&e)) {
				tiles = append(tiles, m.cache.Frame.TileOut(e.Coord))
			}
		}
	}
	return tiles
}

func (m *Mesh) hasVersion(e *store.Entry) bool {
	m.entries(store.BlockOf(e.Coord))
	twin := m.cache.Entry(e.Coord)
	return twin != nil && twin.Polygons > 0 && twin.Version == e.Version
}
