package build

import (
	"fmt"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/wire"
	"navwatch/internal/tile"
)

// digest is a 128-bit hash of output. The tiles' digests are added up, so their order is of no account and one can be
// exchanged without a look at the rest. It resists accidents, not forgery.
type digest [2]uint64

// add adds another digest, or with a sign of -1 subtracts it.
func (d *digest) add(sign int, other digest) {
	d[0] += uint64(sign) * other[0]
	d[1] += uint64(sign) * other[1]
}

func (d digest) String() string { return fmt.Sprintf("%016x%016x", d[0], d[1]) }

func tileDigest(coord geom.Coord, tileBytes, stitchBytes []byte) digest {
	var w wire.Writer
	w.Coord(coord)
	w.Count(len(tileBytes))
	return wire.Hash128(w, tileBytes, stitchBytes)
}

// meshDigest adds the grid, without which the tiles' integers mean nothing, and any doors.
func meshDigest(grid geom.Grid, tiles digest, doors []tile.Door) digest {
	var w wire.Writer
	w.Float(grid.VoxelSize)
	w.Index(grid.TileVoxels)
	for i := range doors {
		doors[i].EncodeShape(&w)
	}
	return hashDigests(w, tiles)
}

// hashDigests hashes a prefix and then some digests in their order.
func hashDigests(prefix wire.Writer, digests ...digest) digest {
	for _, d := range digests {
		prefix.Uint(d[0])
		prefix.Uint(d[1])
	}
	return wire.Hash128(prefix)
}
