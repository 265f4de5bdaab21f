package offmesh

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"navwatch/internal/base/geom"
)

// openEdge is an edge of a walkable face that no other walkable face shares. Every ledge has one. It runs as the edges of
// the mesh's polygons do.
type openEdge struct{ from, to geom.Vec }

// axes returns the level directions along an edge and away from its face.
func axes(from, to geom.Vec) (along, out geom.Vec) {
	along = flat(to.Sub(from)).Scale(1 / geom.DistanceXZ(from, to))
	return along, geom.Vec{0 - along[2], 0, along[0]}
}

func compareStarts(e openEdge, at geom.Vec) int { return slices.Compare(e.from[:], at[:]) }

// openEdges returns the open edges that pass through a box, and perhaps other edges, ordered by their starts. The list lasts
// until the next call.
func (o *obstacles) openEdges(box geom.Box) []openEdge {
	clear(o.edges)
	for _, f := range o.near(box) {
		if !f.walkable {
			continue
		}
		corners := f.corners
		if leftOf(corners[0], corners[1], corners[2]) < 0 { // of a two-sided source
			slices.Reverse(corners[:])
		}
		for k, from := range corners {
			o.edges[openEdge{from, corners[(k+1)%3]}] = true
		}
	}
	o.open = o.open[:0]
	for e := range o.edges {
		if !o.edges[openEdge{e.to, e.from}] && flat(e.from) != flat(e.to) {
			o.open = append(o.open, e)
		}
	}
	slices.SortFunc(o.open, func(a, b openEdge) int { return cmp.Or(compareStarts(a, b.from), slices.Compare(a.to[:], b.to[:])) })
	return o.open
}

// takeoff is a line on which a link may leave a ledge. Only the level decides these lines, so they are the same however
// tiles and polygons cut the ledge.
type takeoff struct {
	// ray starts a radius behind the edge, at the edge's height.
	ray
	mayDrop bool
	// ledge is the length of the edge, and aside how far the line is from its middle.
	ledge, aside float64
}

// takeoffs yields the lines that may cross the wall of the mesh from a to b.
func (s *Settings) takeoffs(edges []openEdge, a, b geom.Vec) iter.Seq[takeoff] {
	// The lines are close enough to find any opening that the mesh itself is sure to pass.
	radius, spacing := float64(s.Radius), float64(max(geom.Voxel/2, s.Radius/4))
	return func(yield func(takeoff) bool) {
		for _, e := range edges {
			along, out := axes(e.from, e.to)
			length := geom.DistanceXZ(e.from, e.to)
			// The count is odd, so that the middle of even the shortest edge has a line.
			count := float64(int(math.Ceil(length/spacing)) | 1)
			number := func(p geom.Vec) float64 { return float64(p.Sub(e.from).Dot(along)/length*count) - 0.5 }
			for i := max(0, math.Floor(number(a))); i <= min(count-1, math.Ceil(number(b))); i++ {
				share := (i + 0.5) / count
				line := ray{e.from.Lerp(e.to, share).Sub(out.Scale(radius)), out}
				if !yield(takeoff{line, true, length, float64(math.Abs(share-0.5) * length)}) {
					return
				}
			}
			if s.jump == 0 || !endsAtCorner(edges, e) {
				continue
			}
			pivot := e.to.Sub(out.Add(along).Scale(radius + geom.Voxel/2))
			for _, degrees := range [...]float64{45, 22.5, 67.5} {
				sin, cos := geom.SinCos(degrees)
				if !yield(takeoff{ray{pivot, out.Scale(cos).Add(along.Scale(sin))}, false, length, length / 2}) {
					return
				}
			}
		}
	}
}

// endsAtCorner reports whether the ground may jut out at the end of an edge: no edge goes on from there about straight, or outwards.
func endsAtCorner(edges []openEdge, e openEdge) bool {
	const slightTurn = 0.35 // the sine of 20°
	along, out := axes(e.from, e.to)
	first, _ := slices.BinarySearchFunc(edges, e.to, compareStarts)
	for _, next := range edges[first:] {
		if next.from != e.to {
			break
		}
		if onward, _ := axes(next.from, next.to); onward.Dot(out) > 0 || onward.Dot(out) > -slightTurn && onward.Dot(along) > 0 {
			return false
		}
	}
	return true
}

// leaves returns where the line leaves the mesh by the wall from a to b, and how far that is along the line.
func (t *takeoff) leaves(a, b geom.Vec) (at geom.Vec, along float64, found bool) {
	first, last := t.left(&a), t.left(&b)
	if _, out := axes(a, b); out.Dot(t.direction) <= 0 || first == last || float64(first*last) > 0 {
		return at, 0, false
	}
	at = a.Lerp(b, first/(first-last))
	return at, t.along(&at), true
}
