package bsp

import (
	"cmp"
	"math"
	"slices"

	"navwatch/internal/bake/surface"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/scratch"
)

// Gaps are closed before any shadow is cast. Each free edge looks straight out for the nearest edges that face it, and the
// trapezoid between the two becomes a walkable face, a bridge. What that leaves open where joints meet is a small hole,
// which holes.go closes.

// bridges is the scratch for closing the gaps of one zone.
type bridges struct {
	// seen has, for each free edge, the last search that has found it.
	seen      []int32
	search    int32
	opposites []oppositeEdge
	// open lists the stretches of the edge in hand that have found no opposite edge yet.
	open, stillOpen []geom.Stretch
}

// oppositeEdge is the part of an edge that is across a gap from the edge in hand, as seen from that: X is the distance
// along it, Z the distance out from it, and Y the height.
type oppositeEdge struct {
	first, last geom.Vec
	// mutual is set if it makes the same bridge from its own side.
	mutual bool
}

// closeGaps adds the zone's bridges to its faces, which must have been filed.
func (f *floors) closeGaps() {
	b, gap := &f.bridges, float64(surface.WidestGap(&f.Settings))
	b.seen, b.search = scratch.Zeroed(b.seen, len(f.freeEdges)), 0
	for i := range f.freeEdges {
		own := &f.freeEdges[i]
		b.open = append(b.open[:0], geom.Stretch{Last: own.length})
		// Among slivers, a gap's width holds many edges, and the nearest hides the rest.
		reach := gap
		if f.edgeTree.inUse() {
			reach = gap / 16
		}
		for ; reach <= gap && len(b.open) > 0; reach *= 4 {
			f.findOpposites(own, reach)
			for k := 0; k < len(b.opposites) && len(b.open) > 0; k++ {
				f.bridgeOpenParts(own, &b.opposites[k])
			}
		}
	}
}

// findOpposites lists the edges that face an edge within some reach, the nearest first.
func (f *floors) findOpposites(own *freeEdge, reach float64) {
	// Edges at a wider angle make a corner of the floor, which the navmesh keeps its whole radius from.
	const facing = -math.Sqrt2 / 2
	b, out := &f.bridges, own.outward.Scale(reach/2)
	b.opposites, b.search = b.opposites[:0], b.search+1
	f.edgesNear(own.from.XZ().Add(out), own.to.XZ().Add(out), float64(reach/2)+1, func(listed []int32) {
		for _, i := range listed {
			if b.seen[i] == b.search {
				continue
			}
			b.seen[i] = b.search
			if other := &f.freeEdges[i]; other.outward.Dot(own.outward) < facing {
				f.addOpposite(own, other, reach)
			}
		}
	})
	slices.SortFunc(b.opposites, func(p, q oppositeEdge) int {
		if order := cmp.Compare(p.first[2]+p.last[2], q.first[2]+q.last[2]); order != 0 {
			return order
		}
		return cmp.Or(slices.Compare(q.first[:], p.first[:]), slices.Compare(q.last[:], p.last[:]))
	})
}

func (f *floors) addOpposite(own, other *freeEdge, gap float64) {
	seen := func(v geom.Vec) geom.Vec {
		offset := v.XZ().Sub(own.from.XZ())
		return geom.Vec{offset.Dot(own.along), v[1], offset.Dot(own.outward)}
	}
	p, q, part := seen(other.to), seen(other.from), geom.Stretch{Last: 1}
	if min(p[2], q[2]) > gap || max(p[2], q[2]) < -onLine {
		return
	}
	rise := func(v geom.Vec) float64 { return v[1] - own.from[1] - float64(v[0]*(own.to[1]-own.from[1]))/own.length }
	step := f.riseOver(min(max(p[2], q[2]), gap))
	part.Keep(p[0], q[0])
	part.Keep(own.length-p[0], own.length-q[0])
	part.Keep(p[2]+onLine, q[2]+onLine)
	part.Keep(gap-p[2], gap-q[2])
	part.Keep(step-rise(p), step-rise(q))
	part.Keep(step+rise(p), step+rise(q))
	if first, last := p.Lerp(q, part.First), p.Lerp(q, part.Last); part.First < part.Last && last[0]-first[0] > onLine {
		parallel := math.Abs(own.outward.Cross(other.outward))*max(first[2], last[2]) < grazing
		leads := cmp.Or(cmp.Compare(other.outward.X, own.outward.X), cmp.Compare(other.outward.Z, own.outward.Z)) > 0
		f.bridges.opposites = append(f.bridges.opposites, oppositeEdge{first, last, parallel && leads})
	}
}

// bridgeOpenParts bridges the stretches of an edge that are still open and that lie across from another.
func (f *floors) bridgeOpenParts(own *freeEdge, other *oppositeEdge) {
	b := &f.bridges
	b.stillOpen = b.stillOpen[:0]
	for _, open := range b.open {
		first, last := max(open.First, other.first[0]), min(open.Last, other.last[0])
		if last-first <= onLine {
			b.stillOpen = append(b.stillOpen, open)
			continue
		}
		if !other.mutual {
			f.addBridge(own, other, first, last)
		}
		for _, rest := range [2]geom.Stretch{{First: open.First, Last: first}, {First: last, Last: open.Last}} {
			if rest.Last-rest.First > grazing {
				b.stillOpen = append(b.stillOpen, rest)
			}
		}
	}
	b.open, b.stillOpen = b.stillOpen, b.open
}

// addBridge adds the faces between a stretch of an edge and the opposite edge.
func (f *floors) addBridge(own *freeEdge, other *oppositeEdge, first, last float64) {
	var near, far [2]geom.Vec
	widest, highest := 0.0, math.Inf(-1)
	for k, along := range [2]float64{first, last} {
		seen := other.first.Lerp(other.last, (along-other.first[0])/(other.last[0]-other.first[0]))
		width := max(seen[2], 0)
		near[k] = own.at(along)
		out := near[k].XZ().Add(own.outward.Scale(width))
		widest, highest = max(widest, width), max(highest, near[k][1], seen[1])
		top := min(near[k][1], seen[1]) + float64(width*f.steepestSlope())
		near[k][1], far[k] = min(near[k][1], top), geom.Vec{out.X, min(seen[1], top), out.Z}
	}
	// A floor just under the bridge leaves no gap to speak of, and the leaves on a path would need bridges by the thousand.
	shallow := float64(surface.HighestStep(&f.Settings) / 4)
	if widest <= roundingDistance || f.hasFloorUnder([]geom.Vec{near[0], far[0], far[1], near[1]}, highest-shallow, highest+shallow) {
		return
	}
	for _, ring := range [2][3]geom.Vec{{near[0], far[0], far[1]}, {near[0], far[1], near[1]}} {
		u, v := ring[1].Sub(ring[0]), ring[2].Sub(ring[0])
		if turn := u.XZ().Cross(v.XZ()); turn > (last-first)*onLine {
			own := face{walkable: true, mayBeFloor: true, facePlane: f.planeOf(ring[:], turn), box: boxOf(ring[:])}
			f.appendFace(own, ring[:])
		}
	}
}

// hasFloorUnder reports whether one walkable face lies under or over a whole ring, between two heights.
func (f *floors) hasFloorUnder(ring []geom.Vec, low, high float64) (found bool) {
	box := boxOf(ring)
	f.facesNear([]geom.XZ{ring[0].XZ()}, 0, func(listed []int32) {
		for _, i := range listed {
			other := &f.faces[i]
			if found || other.high < low {
				return
			}
			found = other.walkable && other.low <= high && other.box.holds(box) && !slices.ContainsFunc(ring, func(v geom.Vec) bool {
				y := other.height.at(v.XZ())
				return y < low || y > high || !ringHolds(f.solids[other.first:other.end], v.XZ())
			})
		}
	})
	return found
}

func ringHolds(ring []geom.Vec, at geom.XZ) bool {
	for k, p := range ring {
		if ring[(k+1)%len(ring)].XZ().Sub(p.XZ()).Cross(at.Sub(p.XZ())) < 0 {
			return false
		}
	}
	return true
}
