// Package shell finds which triangles of a mesh bound a solid.
//
// Equal positions are welded. Triangles that meet two to an edge, in opposite directions, form a patch, and most
// meshes are simply patches with or without a free edge. Where more faces meet, at a junction, they are sorted around
// the edge, and each is joined to the one that closes the wedge of solid behind it. So boxes that touch each other, or
// a floor, come apart again into shells. A shell is watertight if all its edges are joined; the sign of its volume
// then tells a solid from a cavity or a room.
//
// A patch that lacks only a flat lid, as a crate with no bottom does, stays open and gets a cap.
//
// The answer depends on the triangles as a set, not on their order or on which vertex comes first.
package shell

import (
	"iter"
	"math"
	"math/bits"
	"slices"
	"sort"
	"sync"
	"unsafe"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/base/scratch"
	"navwatch/internal/base/unionfind"
	"navwatch/internal/format/mesh"
)

// none ends a list, or stands for no index.
const none = math.MaxUint32

// finder is one worker's scratch. Half-edge 3t+k of triangle t starts at its corner k.
type finder struct {
	firsts    []uint32    // the first triangle of each mesh, and then the number of all
	positions []*geom.Vec // of the welded vertices
	table     []uint32
	welded    []uint32
	corners   []uint32 // the vertex at which each half-edge starts
	ends      []uint32 // the sum of its two vertices, while the edges are linked
	// ring leads from each half-edge to the next on the same edge, round in a circle. It is none for the half-edges of
	// a triangle with a repeated vertex, which is in no patch.
	ring    []uint32
	heads   []uint32
	latest  []visit
	patchOf []uint32
	order   []uint32 // the triangles, patch by patch
	patches []patch
	joined  unionfind.Sets // of patches
	// junctions are the half-edges that have company on their edge, but not just one opposite.
	junctions []uint32
	// rims are those and the ones that have no company, patch by patch.
	rims   []uint32
	points []point
	// onward has, for each vertex of the loop that is being followed, the half-edge that starts there.
	onward []uint32
	memo   memo
	// found has the shell of each root, and listed those that are watertight.
	found  []shell
	listed []*shell
}

// patch is a set of triangles. Those that are joined into a shell form a set, whose root speaks for all.
type patch struct {
	triangles []uint32
	// rim is its range of the finder's rims.
	rimFrom, rimTo uint32
	open, hashed   bool
	kind           mesh.Shell
	hash           uint64
}

type visit struct{ vertex, halfEdge uint32 }

var finders = sync.Pool{New: func() any { return new(finder) }}

// Find fills in the Shells, Caps and Rooms of meshes that together are one object. It fails only if the pool is cancelled.
func Find(pool *parallel.Pool, meshes ...*mesh.Mesh) error {
	f := finders.Get().(*finder)
	defer finders.Put(f)
	return f.find(pool, meshes)
}

func (f *finder) find(pool *parallel.Pool, meshes []*mesh.Mesh) error {
	f.weld(meshes)
	defer clear(f.positions)
	steps := []func(){f.linkEdges, f.growPatches, f.remember, f.joinPatches, func() { f.classify(pool) }}
	if f.recall() {
		steps = steps[len(steps)-2:]
	}
	for _, step := range steps {
		step()
		if pool.Err() != nil {
			return pool.Err()
		}
	}
	if err := f.findCaps(pool, meshes); err != nil {
		return err
	}
	f.findRooms(meshes)
	kinds := make([]mesh.Shell, len(f.corners)/3)
	for p := range f.patches {
		if kind := f.patches[f.root(uint32(p))].kind; kind != mesh.Open {
			for _, t := range f.patches[p].triangles {
				kinds[t] = kind
			}
		}
	}
	for _, m := range meshes {
		m.Shells, kinds = kinds[:len(m.Triangles)], kinds[len(m.Triangles):]
	}
	return nil
}

// byMesh yields each mesh that has some of the triangles, and those as it numbers them. It takes over the list.
func (f *finder) byMesh(meshes []*mesh.Mesh, triangles []uint32) iter.Seq2[*mesh.Mesh, []uint32] {
	return func(yield func(*mesh.Mesh, []uint32) bool) {
		slices.Sort(triangles)
		for len(triangles) > 0 {
			at := sort.Search(len(meshes), func(i int) bool { return f.firsts[i+1] > triangles[0] })
			count, _ := slices.BinarySearch(triangles, f.firsts[at+1])
			for i := range count {
				triangles[i] -= f.firsts[at]
			}
			if !yield(meshes[at], triangles[:count:count]) {
				return
			}
			triangles = triangles[count:]
		}
	}
}

func filled(s []uint32, n int) []uint32 {
	s = scratch.Resize(s, n)
	for done := copy(s, []uint32{none}); done < n; {
		done += copy(s[done:], s[:done])
	}
	return s
}

func mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a^0x9E3779B185EBCA87, b^0xC2B2AE3D27D4EB4F)
	return high ^ low
}

// hashPosition adds zero to make the two zeros one.
func hashPosition(v *geom.Vec) uint64 {
	return mix(mix(math.Float64bits(v[0]+0), math.Float64bits(v[1]+0)), math.Float64bits(v[2]+0))
}

// weld numbers the distinct positions, and lists the corners by those numbers.
func (f *finder) weld(meshes []*mesh.Mesh) {
	vertices, triangles := 0, 0
	f.firsts = append(f.firsts[:0], 0)
	for _, m := range meshes {
		vertices, triangles = vertices+len(m.Vertices), triangles+len(m.Triangles)
		f.firsts = append(f.firsts, uint32(triangles))
	}
	f.table = filled(f.table, 1<<bits.Len(uint(3*vertices)))
	f.corners = scratch.Resize(f.corners, 3*triangles)
	f.positions = scratch.Resize(f.positions, vertices)[:0]
	corners := f.corners
	for _, m := range meshes {
		f.number(m.Vertices)
		welded := f.welded
		indices := unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.SliceData(m.Triangles))), 3*len(m.Triangles))
		if len(f.positions) == len(m.Vertices) && m == meshes[0] { // nothing was welded
			copy(corners, indices)
		} else {
			for i, index := range indices {
				corners[i] = welded[index]
			}
		}
		corners = corners[len(indices):]
	}
}

// number fills in f.welded.
func (f *finder) number(vertices []geom.Vec) {
	f.welded = scratch.Resize(f.welded, len(vertices))
	welded, table, positions := f.welded, f.table, f.positions
	for i := range welded {
		v := &vertices[i]
		slot := hashPosition(v)
		entry := &table[slot&uint64(len(table)-1)]
		for ; *entry != none && *positions[*entry] != *v; entry = &table[slot&uint64(len(table)-1)] {
			slot++
		}
		if *entry == none {
			*entry, positions = uint32(len(positions)), append(positions, v)
		}
		welded[i] = *entry
	}
	f.positions = positions
}

// linkEdges builds the rings. It lists the half-edges by their lower vertex, and within one list matches them by their
// higher: linear even at the hub of a huge fan, and with better locality than a hash table.
func (f *finder) linkEdges() {
	f.ring, f.heads = scratch.Resize(f.ring, len(f.corners)), filled(f.heads, len(f.positions))
	f.latest, f.ends = scratch.Resize(f.latest, len(f.positions)), scratch.Resize(f.ends, len(f.corners))
	corners, ends, ring, heads, latest := f.corners, f.ends, f.ring, f.heads, f.latest
	clear(latest)
	for h := uint32(0); int(h) < len(corners); h += 3 {
		a, b, c := corners[h], corners[h+1], corners[h+2]
		ends[h], ends[h+1], ends[h+2] = a+b, b+c, c+a
		if a == b || b == c || c == a {
			ring[h], ring[h+1], ring[h+2] = none, none, none
			continue
		}
		ab, bc, ca := min(a, b), min(b, c), min(c, a)
		ring[h], heads[ab] = heads[ab], h
		ring[h+1], heads[bc] = heads[bc], h+1
		ring[h+2], heads[ca] = heads[ca], h+2
	}
	for low, h := range heads {
		stamp := uint32(low) + 1
		for h != none {
			next, seen := ring[h], &latest[ends[h]-uint32(low)]
			other := seen.halfEdge
			if seen.vertex != stamp {
				other = h
			}
			*seen = visit{stamp, h}
			ring[h] = ring[other]
			ring[other] = h
			h = next
		}
	}
}

// growPatches floods across the edges that have just two opposite half-edges.
func (f *finder) growPatches() {
	f.patchOf, f.order = filled(f.patchOf, len(f.corners)/3), scratch.Resize(f.order, len(f.corners)/3+1)
	f.patches, f.junctions, f.rims, f.points = f.patches[:0], f.junctions[:0], f.rims[:0], f.points[:0]
	corners, ring, patchOf, queue := f.corners, f.ring, f.patchOf, f.order
	for seed := range patchOf {
		if patchOf[seed] != none || ring[3*seed] == none {
			continue
		}
		id, open, length, rimFrom := uint32(len(f.patches)), false, 1, uint32(len(f.rims))
		patchOf[seed], queue[0] = id, uint32(seed)
		for i := 0; i < length; i++ {
			for h, end := 3*queue[i], 3*queue[i]+3; h < end; h++ {
				switch twin := ring[h]; {
				case twin == h:
					open, f.rims = true, append(f.rims, h)
				case ring[twin] != h || corners[twin] == corners[h]:
					f.junctions, f.rims = append(f.junctions, h), append(f.rims, h)
				default:
					// A neighbour is either new or in this patch. Written so, the unpredictable test needs no branch.
					t := twin / 3
					queue[length] = t
					length += int(patchOf[t] >> 31)
					patchOf[t] = id
				}
			}
		}
		f.patches = append(f.patches, patch{triangles: queue[:length], rimFrom: rimFrom, rimTo: uint32(len(f.rims)), open: open})
		queue = queue[length:]
	}
}

// root returns the patch that speaks for all those that are joined to one.
func (f *finder) root(p uint32) uint32 { return uint32(f.joined.Root(int32(p))) }
