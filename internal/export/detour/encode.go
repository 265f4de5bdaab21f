package detour

import (
	"encoding/binary"
	"io"
	"math"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

const (
	setMagic    = 0x4D534554
	setVersion  = 1
	tileMagic   = 0x444E4156
	tileVersion = 7
	// userID reads "navw". It marks a tile as an export, which may be removed when its ground is gone.
	userID      = 0x7776616E
	maxPolygons = 1<<15 - 1
	maxVertices = 1<<16 - 2
	portalBit   = 0x8000
	// walkFlag is set on every polygon, since Detour's default filter skips those with no flag.
	walkFlag = 1
)

// Params is dtNavMeshParams.
type Params struct {
	Origin      [3]float32 `json:"orig"`
	TileWidth   float32    `json:"tileWidth"`
	TileDepth   float32    `json:"tileHeight"`
	MaxTiles    int32      `json:"maxTiles"`
	MaxPolygons int32      `json:"maxPolys"`
}

// The records of the file, in its own layout.
type (
	setHeader struct {
		Magic, Version, Tiles int32
		Params
	}
	tileHeader struct {
		Magic, Version, X, Z, Layer, UserID           int32
		Polygons, Vertices, MaxLinks                  int32
		DetailMeshes, DetailVertices, DetailTriangles int32
		Nodes, OffMeshConnections, OffMeshBase        int32
		Height, Radius, Climb                         float32
		Min, Max                                      [3]float32
		QuantFactor                                   float32
	}
	polygonRecord struct {
		FirstLink            uint32
		Vertices, Neighbours [tile.MaxCorners]uint16
		Flags                uint16
		Count, AreaAndType   uint8
	}
	detailRecord struct {
		FirstVertex, FirstTriangle uint32
		Vertices, Triangles        uint8
		_                          [2]uint8
	}
)

// sections are the arrays of one tile.
type sections struct {
	vertices, detailVertices [][3]float32
	polygons                 []polygonRecord
	details                  []detailRecord
	detailTriangles          [][4]uint8
	offMesh                  []offMeshRecord
	links                    int
}

func narrow(v geom.Vec) [3]float32 { return [3]float32{float32(v[0]), float32(v[1]), float32(v[2])} }

func (s *TileSet) tileSize() float64 {
	return float64(s.world.Grid.VoxelSize * float64(s.world.Grid.TileVoxels))
}

// firstTile returns the tile that Detour numbers 0, 0, and its low corner. That is the corner nearest to the origin,
// since Detour finds a tile by measuring from it in float32.
func (s *TileSet) firstTile() (geom.Coord, geom.Vec) {
	origin, size := s.floats.Origin, s.tileSize()
	i, j := math.Round(origin[0]/size), math.Round(origin[2]/size)
	return geom.Coord{I: int32(i), J: int32(j)}, geom.Vec{float64(i*size) - origin[0] + 0, 0, float64(j*size) - origin[2] + 0}
}

// Location returns the x and y by which Detour knows a tile.
func (s *TileSet) Location(c geom.Coord) [2]int32 {
	first, _ := s.firstTile()
	return [2]int32{c.I - first.I, c.J - first.J}
}

func (s *TileSet) params(refs references) Params {
	side := float32(s.tileSize())
	_, corner := s.firstTile()
	return Params{narrow(corner), side, side, 1 << refs.tileBits, 1 << refs.polygonBits}
}

// Write writes the tiles as one set.
func (s *TileSet) Write(w io.Writer) error {
	if err := binary.Write(w, binary.LittleEndian, setHeader{setMagic, setVersion, int32(len(s.tiles)), s.params(s.refs)}); err != nil {
		return err
	}
	for slot, t := range s.tiles {
		data, err := s.Data(t.Coord)
		if err != nil {
			return err
		}
		if _, err := w.Write(append(s.refs.tilePrefix(slot, len(data)), data...)); err != nil {
			return err
		}
	}
	return nil
}

// Data returns what dtNavMesh::addTile takes, for one of [TileSet.Coords].
func (s *TileSet) Data(c geom.Coord) (data []byte, err error) {
	t := s.byCoord[c]
	parts := t.sections()
	s.addConnections(parts, t)
	if len(parts.polygons) > maxPolygons || len(parts.vertices) > maxVertices {
		return nil, diag.New("detour_limit", "tile %v has %d polygons and %d vertices, and Detour holds %d and %d; lower tile_size",
			s.world.Frame.TileOut(t.Coord), len(parts.polygons), len(parts.vertices), maxPolygons, maxVertices)
	}
	tree, agent := newTree(t, s.world.Grid.VoxelSize), s.world.Agent
	ground := int32(len(t.polygons))
	at := s.Location(t.Coord)
	header := tileHeader{
		Magic: tileMagic, Version: tileVersion, X: at[0], Z: at[1], UserID: userID,
		Polygons: int32(len(parts.polygons)), Vertices: int32(len(parts.vertices)), MaxLinks: int32(parts.links),
		DetailMeshes: ground, DetailVertices: int32(len(parts.detailVertices)), DetailTriangles: int32(len(parts.detailTriangles)),
		Nodes: int32(len(tree.nodes)), OffMeshConnections: int32(len(parts.offMesh)), OffMeshBase: ground,
		Height: float32(agent.Height), Radius: float32(agent.Radius), Climb: float32(t.climb),
		Min: tree.low, Max: tree.high, QuantFactor: tree.factor,
	}
	for _, section := range []any{
		header, parts.vertices, parts.polygons, make([]byte, parts.links*s.refs.linkSize()),
		parts.details, parts.detailVertices, parts.detailTriangles, tree.nodes, parts.offMesh,
	} {
		if data, err = binary.Append(data, binary.LittleEndian, section); err != nil {
			return nil, err
		}
	}
	return data, nil
}

func (t *meshTile) numberPolygons() {
	for i, p := range t.polygons {
		p.number = i
	}
}

func (t *meshTile) sections() *sections {
	t.numberPolygons()
	parts := &sections{links: 1} // with no room for links, Detour's loader writes out of bounds
	numbers := map[geom.Vec]int{}
	for _, p := range t.polygons {
		record := polygonRecord{Flags: walkFlag | p.flags, Count: uint8(len(p.corners)), AreaAndType: uint8(p.area)}
		for k, c := range p.corners {
			if _, known := numbers[c.at]; !known {
				numbers[c.at] = len(parts.vertices)
				parts.vertices = append(parts.vertices, narrow(c.at))
			}
			record.Vertices[k], record.Neighbours[k] = uint16(numbers[c.at]), t.neighbor(c)
			if c.beyond != nil {
				parts.links++
			} else if c.portals != nil {
				parts.links += maxLinksPerEdge
			}
		}
		parts.polygons = append(parts.polygons, record)
		parts.addDetail(p)
	}
	return parts
}

// neighbor says what lies beyond an edge, once the polygons are numbered.
func (t *meshTile) neighbor(c corner) uint16 {
	switch {
	case c.beyond != nil:
		return uint16(c.beyond.number + 1)
	case c.portals != nil:
		return portalBit | 2*uint16(t.sideOf(c))
	}
	return 0
}

func (parts *sections) addDetail(p *polygon) {
	vertices, triangles := p.detailMesh()
	extra := vertices[len(p.corners):]
	parts.details = append(parts.details, detailRecord{
		FirstVertex: uint32(len(parts.detailVertices)), FirstTriangle: uint32(len(parts.detailTriangles)),
		Vertices: uint8(len(extra)), Triangles: uint8(len(triangles)),
	})
	for _, v := range extra {
		parts.detailVertices = append(parts.detailVertices, narrow(v))
	}
	edges := make(map[[2]int]bool, 3*len(triangles))
	for _, t := range triangles {
		edges[[2]int{t[0], t[1]}], edges[[2]int{t[1], t[2]}], edges[[2]int{t[2], t[0]}] = true, true, true
	}
	for _, t := range triangles {
		var onBoundary uint8
		for k := range 3 {
			if !edges[[2]int{t[(k+1)%3], t[k]}] {
				onBoundary |= 1 << (2 * k)
			}
		}
		parts.detailTriangles = append(parts.detailTriangles, [4]uint8{uint8(t[0]), uint8(t[1]), uint8(t[2]), onBoundary})
	}
}
