package detour

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/geom"
)

// Coords returns the tiles in order: those with ground, and those that only carry a long link.
func (s *TileSet) Coords() []geom.Coord {
	coords := make([]geom.Coord, len(s.tiles))
	for i, t := range s.tiles {
		coords[i] = t.Coord
	}
	return coords
}

// Shape hashes what adapting has made of a tile. With the stored tile and the settings, that decides its data, and it
// costs much less.
func (s *TileSet) Shape(c geom.Coord) uint64 {
	adapted := s.byCoord[c]
	var text []byte
	add := func(v geom.Vec) {
		for _, value := range v {
			text = binary.LittleEndian.AppendUint64(text, math.Float64bits(value))
		}
	}
	adapted.numberPolygons()
	for _, p := range adapted.polygons {
		add(geom.Vec{adapted.climb, float64(len(p.corners)), float64(len(p.triangles))})
		for _, c := range p.corners {
			add(c.at)
			text = binary.LittleEndian.AppendUint16(text, adapted.neighbor(c))
		}
		for _, triangle := range p.triangles {
			add(triangle[0])
			add(triangle[1])
			add(triangle[2])
		}
	}
	text = fmt.Append(text, adapted.connections, adapted.arrivals)
	return xxhash.Sum64(text)
}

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
