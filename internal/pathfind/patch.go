package pathfind

import (
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// tileMesh is one tile, prepared for queries.
type tileMesh struct {
	edges   []edge
	cells   []poly // one for each polygon
	corners []corner
	tile.Placed
	// origin is the tile's low corner.
	origin point
	// box bounds the cells that are not dropped, and the lists each cell and each height triangle, relative to origin.
	box                      extent
	cellBoxes, triangleBoxes []extent
	// leadsOut is set if an edge leads to an absent tile.
	leadsOut bool
	// firstConnection is the vertex id that stands for the end of the first connection. The others follow.
	firstConnection int32
}

// poly is a convex polygon. A dropped one has no edges.
type poly struct {
	// The cell owns edges[first:end], counter-clockwise seen from above.
	first, end int32
	// rank is the cell's place in a depth-first walk of its patch, in which the cells up to lastRank descend from it.
	rank, lastRank int32
	// The cell's height triangles are the tile's from firstTriangle up to endTriangle.
	firstTriangle, endTriangle int32
}

// edge is one side of a cell, which lies to its left.
type edge struct {
	from point
	// vertex is the welded id of from.
	vertex int32
	// corner indexes the patch's corners if a path can bend at from, and is none otherwise.
	corner int32
	next   int32
	cell   int32
	// twin is the same edge in the cell beyond; its slot is none at a wall, or absent.
	twin ref
	// height is that of from.
	height int32
	// beyond is the area of the twin's cell, or [tile.Blocked] if there is no twin.
	beyond tile.AreaID
	marks  marks
}

// marks are bits rather than fields, which keeps an edge at 40 bytes.
type marks uint8

const (
	// pocket marks the only way into a part of the patch, which a shortest path enters only to end there.
	pocket marks = 1 << iota
	// loose is set if the ground around from goes on in an absent tile, and fringe if that holds for any of the cell's
	// edges. Only such a cell can differ from the whole world's.
	loose
	fringe
	// mixed is set if several areas meet at from, so that whether it is a corner depends on which are avoided.
	mixed
	// entries is set if a connection starts in the cell.
	entries
)

func (e *edge) has(some marks) bool { return e.marks&some != 0 }

// joined reports whether the edge has a twin in this mesh.
func (e *edge) joined() bool { return e.twin.slot >= 0 }

// extent is a box in grid units.
type extent struct{ low, high [3]int32 }

var emptyExtent = extent{
	low:  [3]int32{math.MaxInt32, math.MaxInt32, math.MaxInt32},
	high: [3]int32{math.MinInt32, math.MinInt32, math.MinInt32},
}

func (b *extent) grow(p geom.Point) {
	b.low = [3]int32{min(b.low[0], p.X), min(b.low[1], p.Y), min(b.low[2], p.Z)}
	b.high = [3]int32{max(b.high[0], p.X), max(b.high[1], p.Y), max(b.high[2], p.Z)}
}

// extentAround returns the grid points within reach of a point, which must be within reach of the world.
func extentAround(at, reach *geom.Vec) (b extent) {
	for axis := range 3 {
		b.low[axis] = int32(max(math.Ceil(at[axis]-reach[axis]), math.MinInt32+1))
		b.high[axis] = int32(min(math.Floor(at[axis]+reach[axis]), math.MaxInt32-1))
	}
	return b
}

// meets also takes a box from extentAround that lies between two grid points, and so ends before it starts.
func (b *extent) meets(other *extent) bool {
	outside := (int64(b.high[0]) - int64(other.low[0])) | (int64(other.high[0]) - int64(b.low[0])) |
		(int64(b.high[2]) - int64(other.low[2])) | (int64(other.high[2]) - int64(b.low[2])) |
		(int64(b.high[1]) - int64(other.low[1])) | (int64(other.high[1]) - int64(b.low[1]))
	return outside >= 0
}

// newPatch makes a tile's cells, with every edge a wall.
func newPatch(placed tile.Placed, grid geom.Grid) tileMesh {
	t := placed.Tile
	origin := grid.Global(placed.Coord, geom.Point{})
	p := tileMesh{Placed: placed, origin: point{origin.X, origin.Z}, box: emptyExtent, cells: make([]poly, len(t.Polygons))}
	boxes := make([]extent, len(t.Polygons)+len(t.DetailTriangles))
	p.cellBoxes, p.triangleBoxes = boxes[:len(t.Polygons)], boxes[len(t.Polygons):]
	splits := borderSplits(placed)
	count := len(splits)
	for i := range t.Polygons {
		count += int(t.Polygons[i].Count)
	}
	p.edges = make([]edge, 0, count)
	for i := range int32(len(t.Polygons)) {
		p.cellBoxes[i] = emptyExtent
		if !p.piece(i).Dropped {
			p.addCell(i, splits)
		}
	}
	return p
}

func (p *tileMesh) piece(cell int32) *tile.LocalIsland {
	return &p.Stitch.Islands[p.Tile.Polygons[cell].Island]
}

func (p *tileMesh) area(cell int32) tile.AreaID { return p.Tile.Polygons[cell].Area }

// size is the most vertex ids that the patch needs.
func (p *tileMesh) size() int { return len(p.edges) + len(p.Stitch.Links) }

func (p *tileMesh) triangles(cell int32) [][3]int32 {
	return p.Tile.DetailTriangles[p.cells[cell].firstTriangle:p.cells[cell].endTriangle]
}

func (p *tileMesh) addCell(index int32, splits []split) {
	c, polygon := &p.cells[index], &p.Tile.Polygons[index]
	var shared marks
	if first, end := p.connectionsFrom(index); first < end {
		shared = entries
	}
	add := func(v geom.Point) {
		p.edges = append(p.edges, edge{
			from: point{p.origin.x + v.X, p.origin.z + v.Z}, height: v.Y,
			vertex: none, corner: none, next: int32(len(p.edges) + 1), cell: index, twin: ref{none, none},
			beyond: tile.Blocked, marks: shared,
		})
	}
	c.first, c.firstTriangle, c.endTriangle = int32(len(p.edges)), polygon.FirstTriangle, polygon.FirstTriangle+polygon.TriangleCount
	for k := range polygon.Count {
		add(p.Tile.Vertices[polygon.Corners[k]])
		if polygon.Neighbours[k] != tile.Border {
			continue
		}
		key := split{polygon: index, edge: k}
		i, _ := slices.BinarySearchFunc(splits, key, compareSplits)
		for ; i < len(splits) && splits[i].polygon == index && splits[i].edge == k; i++ {
			add(splits[i].at)
		}
	}
	c.end = int32(len(p.edges))
	p.edges[c.end-1].next = c.first
	box := &p.cellBoxes[index]
	for k := c.firstTriangle; k < c.endTriangle; k++ {
		p.triangleBoxes[k] = emptyExtent
		for _, v := range p.Tile.DetailTriangles[k] {
			box.grow(p.Tile.Vertices[v])
			p.triangleBoxes[k].grow(p.Tile.Vertices[v])
		}
	}
	for _, v := range [2][3]int32{box.low, box.high} {
		p.box.grow(geom.Point{X: v[0], Y: v[1], Z: v[2]})
	}
}

// split is a point inside a border edge at which a link starts or ends.
type split struct {
	polygon, edge int32
	// distance is from the edge's start.
	distance int32
	at       geom.Point
}

func compareSplits(a, b split) int {
	return slices.Compare([]int32{a.polygon, a.edge, a.distance}, []int32{b.polygon, b.edge, b.distance})
}

// borderSplits returns a tile's splits in the order in which its polygons pass them.
func borderSplits(placed tile.Placed) []split {
	var splits []split
	t := placed.Tile
	for _, link := range placed.Stitch.PortalSpans {
		portal := &t.Portals[link.Portal]
		start := portal.Side.Along(t.Vertices[t.Polygons[portal.Polygon].Corners[portal.Edge]])
		for _, along := range [2]int32{link.From, link.To} {
			if at, inside := onProfile(t, portal, along); inside {
				splits = append(splits, split{portal.Polygon, portal.Edge, max(along-start, start-along), at})
			}
		}
	}
	slices.SortFunc(splits, compareSplits)
	return slices.Compact(splits)
}

// onProfile returns the point of a portal at a position along the border, if that is strictly between its ends.
func onProfile(t *tile.Tile, portal *tile.Portal, along int32) (geom.Point, bool) {
	side, profile := portal.Side, portal.Profile
	for k := 1; k < len(profile); k++ {
		a, b := t.Vertices[profile[k-1]], t.Vertices[profile[k]]
		from, to := side.Along(a), side.Along(b)
		if along <= from || along > to || along == to && k == len(profile)-1 {
			continue
		}
		share := float64(along-from) / float64(to-from)
		mix := func(u, v int32) int32 { return u + int32(math.Round(share*float64(v-u))) }
		return geom.Point{X: mix(a.X, b.X), Y: mix(a.Y, b.Y), Z: mix(a.Z, b.Z)}, true
	}
	return geom.Point{}, false
}
