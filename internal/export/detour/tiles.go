package detour

import (
	"encoding/binary"
	"math"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/geom"
)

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
