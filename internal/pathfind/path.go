package pathfind

import (
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// Path is a way across a mesh, in the level's units.
type Path struct {
	// Points are its corners and both ends.
	Points []geom.Vec
	Links  []PathLink
	// Cost sums each area's cost times the length in XZ within it, and each link's own cost or else the least
	// cost times its length.
	Cost float64
	// Goal is the index of the goal that the path heads for.
	Goal int
	// Complete is false if the path ends short of the goal: at a limit, or else at the nearest point that can be reached.
	Complete bool
	// Limit is what cut the search short. A complete path may then not be the cheapest.
	Limit Limit
}

// PathLink is a link that a path takes from one of its points to the next.
type PathLink struct {
	Index int
	*tile.OffMeshLink
}

// Path returns the cheapest path from start to goal: exactly so if all areas cost the same, and otherwise nearly. With
// followGround there is also a point wherever the slope changes.
func (m *Mesh) Path(start, goal PolyPoint, followGround bool) (path Path) {
	s := BorrowSearch()
	defer s.Release()
	s.Begin(m, start, []PolyPoint{goal}, Limits{})
	s.Step(math.MaxInt)
	s.Result(&path, followGround)
	return path
}

// bend is a point of a path.
type bend struct {
	at geom.Vec
	// anchor is the grid point that stands for it, which the polygon holds.
	anchor point
	poly   ref
	// link, if set, leads to the next bend.
	link *tile.OffMeshLink
	// joint is set at the ends of links and where the cost changes. Unlike corners, those may coincide.
	joint bool
}

// appendBends adds the path that the search found.
func (s *search) appendBends(bends []bend, start, goal PolyPoint) []bend {
	m, first := s.mesh, len(bends)
	bends = append(bends, bend{at: goal.at, anchor: s.goal.at, poly: s.goal.polys[0]})
	for i := s.last; i > 0; i = s.roots[i].parent {
		if r := &s.roots[i]; r.isExit {
			entry, exit := m.endPoints(r.first)
			bends = append(bends, bend{at: exit.at, anchor: r.at, poly: exit.poly, joint: true},
				bend{entry.at, nearestPoint(entry.at.XZ()), entry.poly, m.link(r.first), true})
		} else if !r.at.between(s.roots[r.parent].at, bends[len(bends)-1].anchor) {
			at := m.edge(r.first).vec()
			bends = append(bends, bend{at: at, anchor: r.at, poly: m.polyOf(r.first)})
		}
	}
	// Ends that the grid cannot tell apart are one point. Ends on two storeys have corners between them.
	if len(bends) > first+1 || start.at.Sub(goal.at).XZ().Length() > slack {
		bends = append(bends, bend{at: start.at, anchor: s.start.at, poly: s.start.polys[0]})
	}
	slices.Reverse(bends[first:])
	return bends
}

// stretch returns the length from one bend to the next, as [Limits] measures it.
func (m *Mesh) stretch(from, to *bend) float64 {
	if from.link != nil {
		return m.linkCost(from.link) / m.least
	}
	return to.at.Sub(from.at).XZ().Length()
}

func (m *Mesh) lengthOf(bends []bend) (length float64) {
	for i := range bends[1:] {
		length += m.stretch(&bends[i], &bends[i+1])
	}
	return length
}

// cutAt ends a path after some length, or before the link in which that falls. It reports whether the path was longer.
func (m *Mesh) cutAt(bends []bend, length float64) ([]bend, bool) {
	for i := range bends[1:] {
		from, to := &bends[i], &bends[i+1]
		stretch := m.stretch(from, to)
		if stretch <= length {
			length -= stretch
			continue
		}
		// The new end is rounded to the grid, and must not pass the length by that.
		if from.link != nil || length <= 2*together {
			from.link, from.joint = nil, false
			return bends[:i+1], true
		}
		at := from.at.XZ().Add(to.at.Sub(from.at).XZ().Scale((length - together) / stretch))
		end := m.pointAlong(from, to, at)
		anchor, poly := m.gridPointNear(end)
		*to = bend{at: end.at, anchor: anchor, poly: poly}
		return bends[:i+2], true
	}
	return bends, false
}

// pointAlong returns the point of the mesh at a place on the way from one bend to the next.
func (m *Mesh) pointAlong(from, to *bend, at geom.XZ) PolyPoint {
	holder, least := from.poly, math.Inf(1)
	m.walk(from.poly, from.anchor, to.anchor, func(poly ref) {
		if gap := m.closestIn(poly, at).Sub(at).Length(); gap < least {
			holder, least = poly, gap
		}
	})
	return m.offPinch(m.pointOn(holder, m.closestIn(holder, at)))
}

// price returns the cost of a path, and whether it keeps to the cheapest areas. Along the edge between two areas it may
// count the more costly area.
func (m *Mesh) price(bends []bend) (cost float64, cheapest bool) {
	cheapest = true
	for i, to := range bends[1:] {
		from := &bends[i]
		way := to.at.Sub(from.at)
		if from.link != nil {
			cost += m.linkCost(from.link)
			continue
		}
		extra := 0.0
		if m.least != m.most {
			extra = m.surcharge(from, to.anchor)
		}
		cost, cheapest = cost+float64((m.least+extra)*way.XZ().Length()), cheapest && extra == 0
	}
	return cost, cheapest
}

// surcharge returns by how much the mean cost along a straight walk is above the least.
func (m *Mesh) surcharge(from *bend, to point) (extra float64) {
	if from.anchor == to {
		return 0
	}
	heading, gone := to.sub(from.anchor), 0.0
	m.walk(from.poly, from.anchor, to, func(poly ref) {
		p, leaves := m.tile(poly.slot), 1.0
		for i := p.polys[poly.index].first; i < p.polys[poly.index].end; i++ {
			side := m.along(ref{poly.slot, i})
			if outward := heading.cross(side); outward > 0 {
				leaves = min(leaves, float64(p.edges[i].from.sub(from.anchor).cross(side))/float64(outward))
			}
		}
		if leaves > gone {
			extra, gone = extra+float64((leaves-gone)*(m.cost(poly)-m.least)), leaves
		}
	})
	return extra
}

// together, in grid units, is how near to a joint the next bend is the same point. Each may have been rounded.
const together = 2

// mergeJoints moves each joint onto a bend beside it that is the same point. Corners and ends stay put.
func mergeJoints(bends []bend) {
	// The bends from first on are one point, which yields while all of them are joints.
	first, yields := 0, false
	for i := 1; i < len(bends); i++ {
		switch b := &bends[i]; {
		case !yields && !b.joint || bends[i-1].link != nil || b.at.Sub(bends[first].at).XZ().Length() > together:
			first, yields = i, b.joint
		case b.joint:
			b.at = bends[first].at
		default:
			for k := first; k < i; k++ {
				bends[k].at = b.at
			}
			yields = false
		}
	}
}

// fillPath turns bends, which it changes, into a path's points and links.
func (m *Mesh) fillPath(path *Path, bends []bend, followGround bool) {
	m.moveCornersOffPinches(bends)
	mergeJoints(bends)
	path.Points, path.Links = append(slices.Grow(path.Points[:0], len(bends)), bends[0].at), path.Links[:0]
	for i, to := range bends[1:] {
		switch from := &bends[i]; {
		case from.link != nil:
			path.Links = append(path.Links, PathLink{len(path.Points) - 1, from.link})
		case to.at == from.at:
			continue
		case followGround:
			path.Points = m.appendSlopes(path.Points, *from, to)
		}
		path.Points = append(path.Points, to.at)
	}
	for i := range path.Points {
		path.Points[i] = path.Points[i].Scale(m.grid.Unit())
	}
}
