package shell

import (
	"cmp"
	"math"
	"slices"

	"navwatch/internal/base/geom"
)

// coincident is half the angle within which two faces count as lying on each other: about 0.1 degrees in all, which
// covers the rounding in a text file.
const coincident = 1e-3

// fin is a face at a junction.
type fin struct {
	// angle grows from 0 to 4 around the edge.
	angle float64
	// enters says that passing the face in that direction leads from its outside to its inside.
	enters bool
	patch  uint32
}

// joinPatches joins patches into shells at the junctions, and marks the root of each shell that has a loose edge.
func (f *finder) joinPatches() {
	f.joined.Reset(len(f.patches))
	var fins []fin
	var loose []uint32
	for _, h := range f.junctions {
		if f.ring[h] != none {
			fins = f.takeFins(fins[:0], h)
			slices.SortFunc(fins, f.compareFins)
			loose = f.pair(fins, loose)
		}
	}
	for _, p := range loose {
		f.patches[f.root(p)].open = true
	}
}

// hashPatch is worked out when it is first needed, which for most patches is never.
func (f *finder) hashPatch(id uint32) uint64 {
	p := &f.patches[id]
	if !p.hashed {
		for _, t := range p.triangles {
			p.hash += f.hashTriangle(t)
		}
		p.hashed = true
	}
	return p.hash
}

func (f *finder) hashTriangle(t uint32) uint64 {
	hash := func(k uint32) uint64 { return hashPosition(f.positions[f.corners[3*t+k]]) }
	a, b, c := hash(0), hash(1), hash(2)
	return mix(a, b) + mix(b, c) + mix(c, a)
}

// takeFins empties the ring of a half-edge. Patches with a free edge can close nothing, and are left out.
func (f *finder) takeFins(fins []fin, h uint32) []fin {
	from, to := f.corners[h], f.end(h)
	if slices.Compare(f.positions[to][:], f.positions[from][:]) < 0 {
		from, to = to, from
	}
	origin := *f.positions[from]
	u, v := axesAround(f.positions[to].Sub(origin))
	for f.ring[h] != none {
		if p := f.patchOf[h/3]; !f.patches[p].open {
			tip := f.positions[f.corners[h-h%3+(h+2)%3]].Sub(origin)
			// Of two faces that lie on each other, the one that leaves a solid comes first: solids touch, and have
			// no parts of zero thickness.
			angle, enters := diamondAngle(tip.Dot(u), tip.Dot(v))-coincident, f.corners[h] != from
			if enters {
				angle += 2 * coincident
			}
			fins = append(fins, fin{math.Mod(angle+4, 4), enters, p})
		}
		h, f.ring[h] = f.ring[h], none
	}
	return fins
}

// axesAround returns two perpendicular axes of equal length that make a right-handed frame with the edge.
func axesAround(edge geom.Vec) (u, v geom.Vec) {
	edge = edge.Scale(1 / edge.Length())
	across := geom.Vec{1, 0, 0}
	if math.Abs(edge[0]) > 0.6 {
		across = geom.Vec{0, 1, 0}
	}
	u = edge.Cross(across)
	return u, edge.Cross(u)
}

// diamondAngle orders directions as their angles do, from 0 to 4, without trigonometry.
func diamondAngle(x, y float64) float64 {
	cosine := x / (math.Abs(x) + math.Abs(y))
	switch {
	case math.IsNaN(cosine):
		return 0
	case y < 0:
		return 3 + cosine
	}
	return 1 - cosine
}

// compareFins breaks ties so that of several faces in one place, the same is innermost at each of its edges. Only
// identical patches are told apart by their number.
func (f *finder) compareFins(a, b fin) int {
	if a.angle != b.angle {
		return cmp.Compare(a.angle, b.angle)
	}
	order := cmp.Or(cmp.Compare(f.hashPatch(a.patch), f.hashPatch(b.patch)), cmp.Compare(a.patch, b.patch))
	switch {
	case a.enters && b.enters:
		return -order
	case a.enters:
		return 1
	case b.enters:
		return -1
	}
	return order
}

// pair matches the sorted fins like brackets around a circle, and appends to loose the patches of those left over.
func (f *finder) pair(fins []fin, loose []uint32) []uint32 {
	var entered, left []uint32
	for _, next := range fins {
		switch last := len(entered) - 1; {
		case next.enters:
			entered = append(entered, next.patch)
		case last >= 0:
			f.joined.Join(int32(entered[last]), int32(next.patch))
			entered = entered[:last]
		default:
			left = append(left, next.patch)
		}
	}
	for ; len(entered) > 0 && len(left) > 0; entered, left = entered[:len(entered)-1], left[1:] {
		f.joined.Join(int32(entered[len(entered)-1]), int32(left[0]))
	}
	return append(append(loose, entered...), left...)
}
