package shell

import (
	"bytes"
	"slices"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/wire"
)

// A level that is exported flat has many copies of each prop. They differ in their positions but not in how their
// triangles join, so the patches of a watertight one are kept for the next.

const (
	// A memo takes meshes up to largestMemo corners, and starts afresh beyond memoCorners in all, which is some 6 MB.
	largestMemo, memoCorners = 1 << 16, 1 << 20
)

type memo struct {
	known   map[uint64]*joining
	corners int
	// key is the hash of the corners at hand.
	key uint64
}

// joining is the triangles of each patch of a mesh that has no rims.
type joining struct {
	corners []byte
	patches [][]uint32
}

// recall finds the patches if a mesh with the same corners has been remembered.
func (f *finder) recall() bool {
	if len(f.corners) > largestMemo {
		return false
	}
	f.memo.key = xxhash.Sum64(wire.MemoryOf(f.corners))
	known := f.memo.known[f.memo.key]
	if known == nil || !bytes.Equal(known.corners, wire.MemoryOf(f.corners)) {
		return false
	}
	f.patches, f.junctions, f.rims, f.points = f.patches[:0], f.junctions[:0], f.rims[:0], f.points[:0]
	for _, triangles := range known.patches {
		f.patches = append(f.patches, patch{triangles: triangles})
	}
	return true
}

func (f *finder) remember() {
	if len(f.corners) > largestMemo || len(f.rims) > 0 {
		return
	}
	if f.memo.known == nil || f.memo.corners > memoCorners {
		f.memo.known, f.memo.corners = map[uint64]*joining{}, 0
	}
	known := &joining{corners: bytes.Clone(wire.MemoryOf(f.corners))}
	for _, p := range f.patches {
		known.patches = append(known.patches, slices.Clone(p.triangles))
	}
	f.memo.known[f.memo.key] = known
	f.memo.corners += len(f.corners)
}
