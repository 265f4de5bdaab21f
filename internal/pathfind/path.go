package pathfind

import (
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// Path is a way across a mesh, in the level's units.
type Path struct {
	// Points are its corners and both ends.
	Points []geom.Vec
	Hops   []PathLink
	// Cost sums each area's cost times the length in plan within it, and the least cost times each connection's length.
	Cost float64
	// Complete is false for a path to the nearest point that can be reached, in place of the goal.
	Complete bool
}

// PathLink is a connection that a path takes from one of its points to the next.
type PathLink struct {
	Index int
	Kind  tile.LinkKind
}

// Path returns the cheapest path from start to goal: exactly so if all areas cost the same, and otherwise nearly. With
// followGround there is also a point wherever the slope changes.
func (m *Mesh) Path(start, goal PolyPoint, followGround bool) Path {
	goal, complete := m.destination(start, goal)
	s := takeSearch()
	defer s.release()
	if !s.run(m, start, goal, false) { // tiles are missing, or the links contradict the components
		goal, complete = start, false
	}
	s.found = s.appendBends(s.found[:0], start, goal)
	cost, cheapest := m.price(s.found)
	if !cheapest && !s.short {
		w, _ := weighings.Get().(*weightedSearch)
		defer w.release()
		if bends, less := w.cheapen(m, s, start, goal); less < cost*(1-worthwhile) {
			s.found, cost = append(s.found[:0], bends...), less
		}
	}
	path := m.trail(s.found, followGround)
	path.Cost, path.Complete = cost*m.grid.Unit(), complete
	return path
}

// bend is a point of a path.
type bend struct {
	at geom.Vec
	// anchor is the grid point that stands for it, which the cell holds.
	anchor point
	cell   ref
	// hops is set if a connection of this kind leads to the next bend.
	hops bool
	kind tile.LinkKind
	// joint is set at the ends of connections and where the cost changes. Unlike corners, those may coincide.
	joint bool
}

// appendBends adds the path that the search found.
func (s *search) appendBends(bends []bend, start, goal PolyPoint) []bend {
	m, first := s.mesh, len(bends)
	bends = append(bends, bend{at: goal.at, anchor: s.goal.at, cell: s.goal.cells[0]})
	for i := s.last; i > 0; i = s.roots[i].parent {
		if r := &s.roots[i]; r.isExit {
			c := m.connection(r.first)
			entry, exit := m.ends(c)
			cell, _ := m.exitCell(c)
			bends = append(bends, bend{at: vec(exit), anchor: r.at, cell: cell, joint: true},
				bend{vec(entry), planPoint(entry), ref{r.first.slot, c.From.Polygon}, true, c.Kind, true})
		} else if !r.at.between(s.roots[r.parent].at, bends[len(bends)-1].anchor) {
			at := vec(geom.Point{X: r.at.x, Y: m.edge(r.first).height, Z: r.at.z})
			bends = append(bends, bend{at: at, anchor: r.at, cell: m.cellOf(r.first)})
		}
	}
	// Ends that the grid cannot tell apart are one point. Those on two storeys have corners between them.
	if len(bends) > first+1 || plan(start.at.Sub(goal.at)).length() > slack {
		bends = append(bends, bend{at: start.at, anchor: s.start.at, cell: s.start.cells[0]})
	}
	slices.Reverse(bends[first:])
	return bends
}

// price returns the cost of a path, and whether it keeps to the cheapest areas. Along the edge between two areas it may
// count the dearer one.
func (m *Mesh) price(bends []bend) (cost float64, cheapest bool) {
	cheapest = true
	for i, to := range bends[1:] {
		from := &bends[i]
		way := to.at.Sub(from.at)
		if from.hops {
			cost += m.least * way.Length()
			continue
		}
		extra := 0.0
		if m.least != m.most {
			extra = m.surcharge(from, to.anchor)
		}
		cost, cheapest = cost+(m.least+extra)*plan(way).length(), cheapest && extra == 0
	}
	return cost, cheapest
}

// surcharge returns by how much the mean cost along a straight walk is above the least.
func (m *Mesh) surcharge(from *bend, to point) (extra float64) {
	if from.anchor == to {
		return 0
	}
	heading, gone := to.sub(from.anchor), 0.0
	m.walk(from.cell, from.anchor, to, func(cell ref) {
		p, leaves := &m.patches[cell.slot], 1.0
		for i := p.cells[cell.index].first; i < p.cells[cell.index].end; i++ {
			side := m.along(ref{cell.slot, i})
			if outward := heading.cross(side); outward > 0 {
				leaves = min(leaves, float64(p.edges[i].from.sub(from.anchor).cross(side))/float64(outward))
			}
		}
		if leaves > gone {
			extra, gone = extra+(leaves-gone)*(m.cost(cell)-m.least), leaves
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
		case !yields && !b.joint || bends[i-1].hops || plan(b.at.Sub(bends[first].at)).length() > together:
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

// trail turns bends into points.
func (m *Mesh) trail(bends []bend, followGround bool) Path {
	mergeJoints(bends)
	path := Path{Points: append(make([]geom.Vec, 0, len(bends)), bends[0].at)}
	for i, to := range bends[1:] {
		switch from := &bends[i]; {
		case from.hops:
			path.Hops = append(path.Hops, PathLink{len(path.Points) - 1, from.kind})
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
	return path
}
