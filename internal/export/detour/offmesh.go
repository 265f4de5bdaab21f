package detour

import (
	"cmp"
	"hash/fnv"
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/export/weld"
	"navwatch/internal/tile"
)

const (
	// linkArea is the one area that no ground has, so an engine can give links a cost of their own.
	linkArea    = tile.Blocked
	offMeshType = 1 << 6
	twoWayFlag  = 1
	// firstKindFlag is the flag of a placed link, and is followed by the flags of the other kinds.
	firstKindFlag = 2
)

// offMeshRecord is dtOffMeshConnection.
type offMeshRecord struct {
	Ends        [2][3]float32
	Radius      float32
	Polygon     uint16
	Flags, Side uint8
	UserID      uint32
}

// connection is an off-mesh link, or one hop of it, which ends in its own tile or in one of the eight around.
type connection struct {
	from, to geom.Vec
	endTile  geom.Coord
	flags    uint16
	twoWay   bool
	userID   uint32
	doors    []int32
}

// userIDOf returns the 32-bit FNV-1a hash of a link's name, which a game can work out in three lines, or 0 if it has none.
func userIDOf(name string) uint32 {
	if name == "" {
		return 0
	}
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(name)) // never fails
	return hash.Sum32()
}

// addLinks gives each link to the tile in which it starts.
//
// Detour joins a connection only to polygons of the tiles around its own. So a longer link is a chain of connections,
// with a landing in each tile on the way. Detour does not mind where a tile's polygons are, so all the landings lie at
// the link's start, and the last connection spans the whole link. Along the way, they could join ground that they pass.
func (s *TileSet) addLinks() {
	taken := map[geom.Vec]bool{}
	for link := range weld.Links(s.world) {
		t := s.byCoord[link.From.Tile]
		hop := connection{from: s.position(link.From), flags: firstKindFlag << link.Kind, twoWay: link.TwoWay, userID: userIDOf(link.Name)}
		hop.doors = s.doorsAcross(&link)
		if next := stepTowards(t.Coord, link.To.Tile); next != link.To.Tile {
			hop.to = s.landingPlace(link.From, taken)
			for ; next != link.To.Tile; next = stepTowards(next, link.To.Tile) {
				hop.endTile = next
				t = s.connect(t, hop)
				t.polygons = append(t.polygons, s.landing(hop))
				hop.from = hop.to
			}
		}
		hop.to, hop.endTile = s.position(link.To), link.To.Tile
		s.connect(t, hop)
	}
	slices.SortFunc(s.tiles, func(a, b *meshTile) int { return a.Coord.Compare(b.Coord) })
}

func (s *TileSet) position(end tile.LinkEnd) geom.Vec {
	return weld.Position(s.world.Grid, end).Sub(s.floats.Origin)
}

func stepTowards(from, to geom.Coord) geom.Coord {
	return geom.Coord{I: from.I + int32(cmp.Compare(to.I, from.I)), J: from.J + int32(cmp.Compare(to.J, from.J))}
}

// connect adds a connection to a tile. It returns the tile in which that ends, which is new if there is no ground.
func (s *TileSet) connect(t *meshTile, c connection) *meshTile {
	t.connections = append(t.connections, c)
	end := s.byCoord[c.endTile]
	if end == nil {
		end = &meshTile{Placed: tile.Placed{Coord: c.endTile}, climb: s.fullClimb()}
		s.tiles = append(s.tiles, end)
		s.byCoord[c.endTile] = end
	}
	if c.twoWay {
		end.arrivals++
	}
	return end
}

// landingPitch is the side of the cells that each hold one link's landings.
func (s *TileSet) landingPitch() float64 { return max(s.world.Grid.VoxelSize/16, 16*s.floatStep) }

// landingPlace takes a free cell near a link's start, and returns its centre. It tries first just inside the start's
// polygon, since there no query finds a landing nearer than the ground.
func (s *TileSet) landingPlace(start tile.LinkEnd, taken map[geom.Vec]bool) geom.Vec {
	t, pitch, at := s.byCoord[start.Tile], s.landingPitch(), s.position(start)
	source := t.Tile.Polygons[start.Polygon]
	var middle geom.Vec
	for _, vertex := range source.Corners[:source.Count] {
		middle = middle.Add(s.position(tile.LinkEnd{Tile: start.Tile, At: t.Tile.Vertices[vertex]}).Scale(1 / float64(source.Count)))
	}
	at = at.Lerp(middle, min(1, 2*pitch/distanceXZ(at, middle)))
	cell := geom.Vec{math.Floor((at[0] - t.column.Min[0]) / pitch), 0, math.Floor((at[2] - t.column.Min[2]) / pitch)}
	center := func() geom.Vec { return t.column.Min.Add(cell.Add(geom.Vec{0.5, 0, 0.5}).Scale(pitch)) }
	inward := math.Copysign(1, t.column.Min[0]+t.column.Max[0]-2*at[0])
	for taken[center()] {
		cell[0] += inward
	}
	place := center()
	taken[place] = true
	place[1] = at[1]
	return place
}

// landing returns a square, half a cell wide, under the end of a hop.
func (s *TileSet) landing(hop connection) *polygon {
	p := &polygon{area: linkArea, flags: hop.flags}
	for _, offset := range []geom.Vec{{-1, 0, -1}, {-1, 0, 1}, {1, 0, 1}, {1, 0, -1}} {
		p.corners = append(p.corners, corner{at: hop.to.Add(offset.Scale(s.landingPitch() / 4))})
	}
	p.triangles = fan(p)
	return p
}

// sides holds Detour's numbers for the tiles around one, by row and column.
var sides = [3][3]uint8{{5, 6, 7}, {4, 0xff, 0}, {3, 2, 1}}

// addConnections adds those that start in a tile, after its ground.
func (s *TileSet) addConnections(parts *sections, t *meshTile) {
	parts.links += t.arrivals // the way back on to each
	for _, c := range t.connections {
		record := offMeshRecord{
			Ends:    [2][3]float32{narrow(c.from), narrow(c.to)},
			Radius:  float32(max(s.world.Agent.Radius, s.world.Grid.VoxelSize)),
			Polygon: uint16(len(parts.polygons)), Side: sides[c.endTile.J-t.Coord.J+1][c.endTile.I-t.Coord.I+1], UserID: c.userID,
		}
		if c.twoWay {
			record.Flags = twoWayFlag
		}
		first := uint16(len(parts.vertices))
		parts.vertices = append(parts.vertices, record.Ends[:]...)
		parts.offMesh = append(parts.offMesh, record)
		parts.polygons = append(parts.polygons, polygonRecord{
			Vertices: [tile.MaxCorners]uint16{first, first + 1}, Count: 2,
			Flags: walkFlag | c.flags, AreaAndType: offMeshType | uint8(linkArea),
		})
		parts.links += 3 // on to it, and off at either end
	}
}
