package pathfind

import (
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
	"navwatch/internal/tile/cut"
)

// tileMesh is one tile, prepared for queries.
type tileMesh struct {
	edges   []edge
	polys   []poly // in the order of the tile's polygons
	corners []corner
	// origin is the tile's low corner, and box bounds the polygons that are not dropped, relative to that. A survey reads
	// just these and the summary, so they lie together.
	origin  point
	box     geom.GridBox
	summary tileSummary
	tile.Placed
	// cut is what Placed was made from, if it is not the stored tile.
	cut *cut.Tile
	// cutCorners follow corners, which a view with shapes shares with the stored tile.
	cutCorners []corner
	// The lists bound each polygon and each detail triangle, relative to origin.
	polyBoxes, triangleBoxes []geom.GridBox
	// leadsOut is set if an edge may lead to an absent tile.
	leadsOut bool
	// unjoined is set until the tile has been joined to those beside it.
	unjoined bool
	// wallsMeet is set if there may be a pinch at a vertex within the tile.
	wallsMeet bool
	// firstLink is the vertex id that stands for the end of the first link. The others follow.
	firstLink int32
}

// poly is a convex polygon. A dropped polygon has no edges.
type poly struct {
	// The polygon owns edges[first:end], counter-clockwise seen from above.
	first, end int32
	// rank is the polygon's place in a depth-first walk of its tile, in which the polygons up to lastRank descend from it.
	rank, lastRank int32
	// The polygon's detail triangles are the tile's from firstTriangle up to endTriangle.
	firstTriangle, endTriangle int32
	// area is the polygon's own, which is slower to read.
	area tile.AreaID
}

// edge is one side of a polygon, which lies to its left.
type edge struct {
	from point
	// vertex is the welded id of from.
	vertex int32
	// corner indexes the tile's corners if a path can bend at from, and is none otherwise.
	corner int32
	next   int32
	poly   int32
	// twin is the same edge in the polygon beyond; its slot is none at a wall, or absent.
	twin ref
	// height is the ground's height at from.
	height int32
	// beyond is the area of the twin's polygon, or [tile.Blocked] if there is no twin.
	beyond tile.AreaID
	marks  marks
}

// marks are bits rather than fields, which keeps an edge at 40 bytes.
type marks uint8

const (
	// pocket marks the only way into a part of the tile, which a shortest path enters only to end there.
	pocket marks = 1 << iota
	// loose is set if the ground around from goes on in an absent tile, and fringe if that holds for any of the polygon's
	// edges. Only such a polygon can differ from the whole world's.
	loose
	fringe
	// mixed is set if several areas meet at from, so that whether it is a corner depends on which are avoided.
	mixed
	// partable is set if avoided areas may divide the ground around from into several fans.
	partable
	// linked is set if a link starts in the polygon.
	linked

	// ofVertex holds the marks that all edges from one vertex share.
	ofVertex = loose | mixed | partable
)

func (e *edge) has(some marks) bool { return e.marks&some != 0 }

// unjoined returns the edge as a wall whose start is still to be welded.
func (e *edge) unjoined() edge {
	return edge{from: e.from, height: e.height, vertex: none, corner: none, next: e.next, poly: e.poly, twin: ref{none, none}, beyond: tile.Blocked, marks: e.marks & linked}
}

// joined reports whether the edge has a twin in this mesh.
func (e *edge) joined() bool { return e.twin.slot >= 0 }

// boxAround returns the grid points within reach of a point, which must be within reach of the world.
func boxAround(at, reach *geom.Vec) geom.GridBox {
	low := func(axis int) int32 { return int32(max(math.Ceil(at[axis]-reach[axis]), math.MinInt32+1)) }
	high := func(axis int) int32 { return int32(min(math.Floor(at[axis]+reach[axis]), math.MaxInt32-1)) }
	return geom.GridBox{Min: geom.Point{X: low(0), Y: low(1), Z: low(2)}, Max: geom.Point{X: high(0), Y: high(1), Z: high(2)}}
}

// meets is [geom.GridBox.Meets] without branches. It also takes a box from boxAround that lies between two grid points,
// and so ends before it starts.
func meets(a, b *geom.GridBox) bool {
	outside := (int64(a.Max.X) - int64(b.Min.X)) | (int64(b.Max.X) - int64(a.Min.X)) |
		(int64(a.Max.Z) - int64(b.Min.Z)) | (int64(b.Max.Z) - int64(a.Min.Z)) |
		(int64(a.Max.Y) - int64(b.Min.Y)) | (int64(b.Max.Y) - int64(a.Min.Y))
	return outside >= 0
}

// newTileMesh makes a tile's polygons, with every edge a wall.
func newTileMesh(placed tile.Placed, grid geom.Grid) *tileMesh {
	t := placed.Tile
	p := withEdges(placed, grid)
	boxes := make([]geom.GridBox, len(t.Polygons)+len(t.DetailTriangles))
	p.polyBoxes, p.triangleBoxes = boxes[:len(t.Polygons)], boxes[len(t.Polygons):]
	p.bound(p.boundTriangles)
	return p
}

// withEdges returns a tile mesh that has no boxes yet.
func withEdges(placed tile.Placed, grid geom.Grid) *tileMesh {
	t := placed.Tile
	p := &tileMesh{Placed: placed, unjoined: true, origin: pointOf(grid.Global(placed.Coord, geom.Point{})), box: geom.Nowhere, polys: make([]poly, len(t.Polygons))}
	splits := borderSplits(t, placed.Stitch.PortalSpans)
	count := len(splits)
	for i := range t.Polygons {
		count += int(t.Polygons[i].Count)
	}
	p.edges = make([]edge, 0, count)
	for i := range int32(len(t.Polygons)) {
		if !p.island(i).Dropped {
			p.addPoly(i, splits)
		}
	}
	return p
}

// bound fills in the boxes of the polygons and the tile, and the summary that is made of them.
func (p *tileMesh) bound(boxOf func(poly int32) geom.GridBox) {
	for i, c := range p.polys {
		if p.polyBoxes[i] = geom.Nowhere; c.first < c.end {
			p.polyBoxes[i] = boxOf(int32(i))
			p.box = p.box.With(p.polyBoxes[i].Min).With(p.polyBoxes[i].Max)
		}
	}
	p.summarize()
}

func (p *tileMesh) island(poly int32) *tile.LocalIsland {
	return &p.Stitch.Islands[p.Tile.Polygons[poly].Island]
}

func (p *tileMesh) area(poly int32) tile.AreaID { return p.polys[poly].area }

// size is the most vertex ids that the tile needs.
func (p *tileMesh) size() int { return len(p.edges) + int(p.summary.links) }

// parts appends the triangles that cover a polygon's share of one of its detail triangles: the triangle itself, unless
// the polygon is a piece.
func (p *tileMesh) parts(parts [][3]geom.Point, poly int32, t [3]int32) [][3]geom.Point {
	if p.cut != nil && p.cut.Piece(poly) {
		return p.cut.Parts(parts, poly, t)
	}
	return append(parts, [3]geom.Point{p.Tile.Vertices[t[0]], p.Tile.Vertices[t[1]], p.Tile.Vertices[t[2]]})
}

// partList has room for the result of parts.
type partList [cut.MostParts][3]geom.Point

// triangles returns a polygon's detail triangles. Those of a piece reach beyond it.
func (p *tileMesh) triangles(poly int32) [][3]int32 {
	return p.Tile.DetailTriangles[p.polys[poly].firstTriangle:p.polys[poly].endTriangle]
}

func (p *tileMesh) addPoly(index int32, splits []split) {
	c, polygon := &p.polys[index], &p.Tile.Polygons[index]
	var shared marks
	if first, end := p.linksFrom(index); first < end {
		shared = linked
	}
	add := func(v geom.Point) {
		p.edges = append(p.edges, edge{
			from: point{p.origin.x + v.X, p.origin.z + v.Z}, height: v.Y,
			vertex: none, corner: none, next: int32(len(p.edges) + 1), poly: index, twin: ref{none, none},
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
	c.end, c.area = int32(len(p.edges)), polygon.Area
	p.edges[c.end-1].next = c.first
}

// boundTriangles fills in the boxes of a polygon's triangles, and returns the box around them.
func (p *tileMesh) boundTriangles(poly int32) geom.GridBox {
	c, box, vertices := &p.polys[poly], geom.Nowhere, p.Tile.Vertices
	for k := c.firstTriangle; k < c.endTriangle; k++ {
		t := p.Tile.DetailTriangles[k]
		p.triangleBoxes[k] = geom.BoxOfTriangle(&vertices[t[0]], &vertices[t[1]], &vertices[t[2]])
		box = box.With(p.triangleBoxes[k].Min).With(p.triangleBoxes[k].Max)
	}
	return box
}

// split is a point inside a border edge at which a portal span starts or ends.
type split struct {
	polygon, edge int32
	// distance is from the edge's start.
	distance int32
	at       geom.Point
}

func compareSplits(a, b split) int {
	return slices.Compare([]int32{a.polygon, a.edge, a.distance}, []int32{b.polygon, b.edge, b.distance})
}

// borderSplits returns the splits of some of a tile's spans, in the order in which its polygons pass them.
func borderSplits(t *tile.Tile, spans []tile.PortalSpan) []split {
	var splits []split
	for _, span := range spans {
		portal := &t.Portals[span.Portal]
		start := portal.Side.Along(t.Vertices[t.Polygons[portal.Polygon].Corners[portal.Edge]])
		for _, along := range [2]int32{span.From, span.To} {
			if at, inside := onProfile(t, portal, along); inside {
				splits = append(splits, split{portal.Polygon, portal.Edge, geom.Abs(along - start), at})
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
