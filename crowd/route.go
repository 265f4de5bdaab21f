package crowd

import (
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/pathfind"
	"navwatch/internal/tile"
)

// route is the corners that lie ahead of an agent, from the end back to the next, so that walking and repairs change only
// the list's tail. It is never empty. It names no polygons, so it outlasts a change of the mesh elsewhere.
type route []corner

type corner struct {
	at geom.Vec
	// link, if set, leads to the corner after this one.
	link *tile.OffMeshLink
	// outward is the unit vector away from the inside of the turn, and turn is positive for a turn to the left. Both are
	// zero at the route's end and at a link's entry, which the agent must reach.
	outward geom.XZ
	turn    float64
	// rest is the length from here to the route's end, and onFoot that to the end or to a link's entry.
	rest, onFoot float64
}

func (r route) next() *corner      { return &r[len(r)-1] }
func (r route) afterNext() *corner { return &r[len(r)-2] }
func (r *route) pop()              { *r = (*r)[:len(*r)-1] }

// mustReachNext reports whether the next corner is the route's end or a link's entry.
func (r route) mustReachNext() bool { return len(r) == 1 || r.next().link != nil }

func (r *route) endAt(at geom.Vec) { *r = append((*r)[:0], corner{at: at}) }

// prepend adds the corners of a path that ends at the next corner.
func (r *route) prepend(path *pathfind.Path) {
	first, links := len(*r)-1, path.Links
	for i, at := range slices.Backward(path.Points[:len(path.Points)-1]) {
		if n := len(links) - 1; n >= 0 && links[n].Index == i {
			*r, links = append(*r, corner{at: at, link: links[n].OffMeshLink}), links[:n]
		} else if i > 0 {
			*r = append(*r, corner{at: at})
		}
	}
	r.measure(first, path.Points[0])
}

// measure works out the turns and lengths from an index on, for a walk that begins at start.
func (r route) measure(first int, start geom.Vec) {
	for i := max(first, 1); i < len(r); i++ {
		c, after, before := &r[i], &r[i-1], start
		if i+1 < len(r) {
			before = r[i+1].at
		}
		length := geom.DistanceXZ(c.at, after.at)
		*c = corner{at: c.at, link: c.link, rest: after.rest + length}
		if c.link == nil {
			in, out := direction(c.at.Sub(before).XZ()), direction(after.at.Sub(c.at).XZ())
			c.outward, c.turn, c.onFoot = direction(in.Sub(out)), in.Cross(out), after.onFoot+length
		}
	}
}

// course returns the direction of the route, for a walk from a place, once a length of it has been walked.
func (r route) course(from geom.XZ, length float64) geom.XZ {
	for i := len(r) - 1; ; i-- {
		leg := r[i].at.XZ().Sub(from)
		if length -= leg.Length(); length <= 0 || i == 0 || r[i].link != nil {
			return direction(leg)
		}
		from = r[i].at.XZ()
	}
}
