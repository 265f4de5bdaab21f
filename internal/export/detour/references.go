package detour

import (
	"encoding/binary"
	"math/bits"

	"navwatch/internal/base/diag"
)

// A reference is a salt, a tile's slot and a polygon's index, from high bits to low.
const (
	// indexBits is what a 32-bit reference has for the tile and the polygon, after the 10 bits of its salt.
	indexBits = 22
	// With DT_POLYREF64 the shares are fixed. A store cannot hold enough tiles to fill them.
	wideTileBits, widePolygonBits = 28, 20
)

// references says how many bits a set's tiles and polygons need, and how Detour was compiled.
type references struct {
	wide                  bool
	tileBits, polygonBits int
}

func (s *TileSet) references(wide bool) (references, error) {
	most := 1
	for _, t := range s.tiles {
		most = max(most, len(t.polygons)+len(t.connections))
	}
	r := references{wide, bits.Len(uint(max(len(s.tiles), 1) - 1)), bits.Len(uint(most - 1))}
	if need := r.tileBits + r.polygonBits; !wide && need > indexBits {
		return r, diag.New("detour_limit", "%d tiles of up to %d polygons need %d bits, and Detour's 32-bit references have %d; "+
			"use 64-bit references (--detour-refs 64, or detour_refs = 64 in the [[export]]) and compile Detour with DT_POLYREF64, "+
			"raise tile_size, which evens out the tiles, or export a part of the world by setting bounds",
			len(s.tiles), most, need, indexBits)
	}
	return r, nil
}

// roomy leaves space for a world to grow in a running engine. A slot costs about 100 bytes, so they are only doubled
// beyond the first 1024; polygon indices cost nothing.
func (r references) roomy() references {
	r.tileBits = max(r.tileBits+1, 10)
	if r.wide {
		return references{true, r.tileBits, widePolygonBits}
	}
	r.tileBits = min(r.tileBits, indexBits-r.polygonBits)
	r.polygonBits = indexBits - r.tileBits
	return r
}

// linkSize is the size of dtLink, which starts with a reference.
func (r references) linkSize() int {
	if r.wide {
		return 16
	}
	return 12
}

// tilePrefix returns what stands before a tile in a set: a C struct of its reference, with a salt of 1, and its size.
func (r references) tilePrefix(slot, size int) []byte {
	order := binary.LittleEndian
	if r.wide { // the size is followed by four bytes of padding
		return order.AppendUint64(order.AppendUint64(nil, (1<<wideTileBits|uint64(slot))<<widePolygonBits), uint64(size))
	}
	return order.AppendUint32(order.AppendUint32(nil, uint32((1<<r.tileBits|slot)<<r.polygonBits)), uint32(size))
}
