package detour

import (
	"encoding/binary"
	"math"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// Tiles is a navmesh adapted to Detour, for an engine that adds its tiles one by one.
//
// A tile's data can change with any other tile: cuts spread across borders, and whether a narrow passage is widened
// depends on there being another way round.
type Tiles struct {
	// Params leave room for more tiles and polygons, so that few edits change them.
	Params   Params
	Warnings []diag.Diagnostic

	set  *tileSet
	refs references
}

// Adapt returns the tiles that [Write] would write.
func Adapt(world *tile.World, options Options) (*Tiles, error) {
	if err := checkOrigin(world.Grid, options.Origin); err != nil {
		return nil, err
	}
	set := newTileSet(world, world.Frame.In(options.Origin))
	lost, err := set.conform()
	if err != nil {
		return nil, err
	}
	refs, err := set.references(options.Wide)
	return &Tiles{set.params(refs.roomy()), set.warnings(lost), set, refs}, err
}

// Data returns what dtNavMesh::addTile takes, for a tile that has ground.
func (t *Tiles) Data(c geom.Coord) ([]byte, error) { return t.set.encodeTile(t.set.byCoord[c], t.refs) }

// Shape hashes what adapting has made of a tile. With the stored tile and the settings, that decides its data, and it
// costs much less.
func (t *Tiles) Shape(c geom.Coord) uint64 {
	adapted := t.set.byCoord[c]
	var text []byte
	add := func(v geom.Vec) {
		for _, value := range v {
			text = binary.LittleEndian.AppendUint64(text, math.Float64bits(value))
		}
	}
	for i, p := range adapted.polygons {
		p.number = i
	}
	for _, p := range adapted.polygons {
		add(geom.Vec{adapted.climb, float64(len(p.corners)), float64(len(p.triangles))})
		for _, c := range p.corners {
			add(c.at)
			text = binary.LittleEndian.AppendUint16(text, adapted.neighbour(c))
		}
		for _, triangle := range p.triangles {
			add(triangle[0])
			add(triangle[1])
			add(triangle[2])
		}
	}
	return xxhash.Sum64(text)
}

// Location returns the x and y by which Detour knows a tile.
func (t *Tiles) Location(c geom.Coord) [2]int32 { return t.set.location(c) }

// Bytes returns the struct as it is in memory.
func (p Params) Bytes() []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, p) // its size is fixed
	return data
}

// Marked reports whether data starts as a tile that navwatch wrote does.
func Marked(data []byte) bool {
	var header tileHeader
	_, err := binary.Decode(data, binary.LittleEndian, &header)
	return err == nil && header.Magic == tileMagic && header.UserID == userID
}
