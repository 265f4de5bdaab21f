package build

import (
	"fmt"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/wire"
	"navwatch/store"
)

// digest is a 128-bit hash of output, made of two differently seeded xxhashes. The tiles' digests are added up, so
// their order is of no account and one can be exchanged without a look at the rest. It resists accidents, not forgery.
type digest [2]uint64

func (d *digest) add(other digest) {
	d[0] += other[0]
	d[1] += other[1]
}

func (d *digest) subtract(other digest) {
	d[0] -= other[0]
	d[1] -= other[1]
}

func (d digest) String() string { return fmt.Sprintf("%016x%016x", d[0], d[1]) }

// hash covers its parts end to end, so the first must give any length that could be in doubt.
func hash(parts ...[]byte) (d digest) {
	for seed := range d {
		var h xxhash.Digest
		h.ResetWithSeed(uint64(seed))
		for _, part := range parts {
			_, _ = h.Write(part) // never fails
		}
		d[seed] = h.Sum64()
	}
	return d
}

// rowDigest is zero for a tile with no polygons.
func rowDigest(coord geom.Coord, row store.TileRecord, tileBytes []byte) digest {
	if len(row.Stitch) == 0 {
		return digest{}
	}
	return tileDigest(coord, tileBytes, row.Stitch)
}

func tileDigest(coord geom.Coord, tileBytes, stitchBytes []byte) digest {
	var w wire.Writer
	w.Int(coord.I)
	w.Int(coord.J)
	w.Count(len(tileBytes))
	return hash(w, tileBytes, stitchBytes)
}

// meshDigest adds the grid, without which the tiles' integers mean nothing.
func meshDigest(grid geom.Grid, tiles digest) digest {
	var w wire.Writer
	w.Float(grid.VoxelSize)
	w.Index(grid.TileVoxels)
	w.Uint(tiles[0])
	w.Uint(tiles[1])
	return hash(w)
}

// combine hashes the agents' digests in their order.
func combine(meshes []digest) digest {
	var w wire.Writer
	for _, d := range meshes {
		w.Uint(d[0])
		w.Uint(d[1])
	}
	return hash(w)
}
