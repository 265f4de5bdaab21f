package shell

import (
	"bytes"
	"slices"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/scratch"
	"navwatch/internal/base/wire"
)

// A level that is exported flat has many copies of each prop. They differ in their positions but not in how their
// triangles join, so the patches of one are kept for the next.

const (
	// A memo takes meshes up to largestMemo corners, and starts afresh beyond memoCorners in all, which is some 6 MB.
	largestMemo, memoCorners = 1 << 16, 1 << 20
	// sightingCorners is how many corners take as much memory as an entry of the map, or a patch.
	sightingCorners = 8
)

type memo struct {
	// known has nil for a mesh that has been seen once. Most never come again, and are not worth copying.
	known   map[uint64]*joining
	corners int
	// key is the hash of the corners at hand.
	key uint64
}

// joining is what growPatches has found of a mesh.
type joining struct {
	corners         []byte
	patches         []patch
	junctions, rims []uint32
	// rings has the ring's entry for each of the rims. No other entry is read once the patches are known.
	rings []uint32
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
	f.patches, f.points = append(f.patches[:0], known.patches...), f.points[:0]
	f.junctions, f.rims = append(f.junctions[:0], known.junctions...), append(f.rims[:0], known.rims...)
	f.ring, f.patchOf = scratch.Resize(f.ring, len(f.corners)), scratch.Resize(f.patchOf, len(f.corners)/3)
	for id := range f.patches {
		for i := f.patches[id].rimFrom; i < f.patches[id].rimTo; i++ {
			f.ring[f.rims[i]], f.patchOf[f.rims[i]/3] = known.rings[i], uint32(id)
		}
	}
	return true
}

func (f *finder) remember() {
	if len(f.corners) > largestMemo {
		return
	}
	if f.memo.known == nil || f.memo.corners > memoCorners {
		f.memo.known, f.memo.corners = map[uint64]*joining{}, 0
	}
	if _, seen := f.memo.known[f.memo.key]; !seen {
		f.memo.known[f.memo.key] = nil
		f.memo.corners += sightingCorners
		return
	}
	known := &joining{
		corners: bytes.Clone(wire.MemoryOf(f.corners)), patches: slices.Clone(f.patches),
		junctions: slices.Clone(f.junctions), rims: slices.Clone(f.rims), rings: make([]uint32, len(f.rims)),
	}
	triangles := slices.Clone(f.order)
	for i := range known.patches {
		p := &known.patches[i]
		p.triangles, triangles = triangles[:len(p.triangles)], triangles[len(p.triangles):]
	}
	for i, h := range f.rims {
		known.rings[i] = f.ring[h]
	}
	f.memo.known[f.memo.key] = known
	f.memo.corners += len(f.corners) + 2*len(f.rims) + sightingCorners*len(f.patches)
}
