package voxelize

import (
	"navwatch/internal/base/geom"
	"navwatch/internal/base/scratch"
	"navwatch/voxelize/internal/kernel"
)

// widestDisc is the greatest reach at which stamping whole discs is quicker than a [ringStamp].
const widestDisc = 26

// ringStamp lowers the room around the obstacles of a large agent, at a cost for each that grows with the radius and not with its square.
//
// Exact room matters only within a voxel of the contour, which is a thin ring about an obstacle. The nodes inside the ring
// just lose all their room, and a row of them is marked by its two ends. For that the nodes are laid out in lines, each a chain of
// links along X, so that the node any number of links away is found at once.
type ringStamp struct {
	*floorGraph
	obstacles []stampedObstacle
	// lines has the nodes, line after line, and inLine says where each node is.
	lines  []int32
	inLine []linePlace
	// insideUntil has, for a place in lines, the end of the longest row inside a ring that starts there.
	insideUntil []int32
	// inner[|dz|] is the least |dx| at which a node may be outside a ring's hole.
	inner []int32
}

// stampedObstacle has the fields of a [kernel.Stamp], and its mask.
type stampedObstacle struct {
	own    int32
	beside [4]int32
	mask   mask
}

// linePlace is a node's index in the lines, and those of the ends of its line.
type linePlace struct{ at, first, last int32 }

// stampRow is a part of a line on one side of an obstacle. It starts at an index of the lines and goes away from the obstacle.
type stampRow struct {
	at, direction int32
	// near and far are the |dx| of its ends.
	near, far, dz int32
}

func (r stampRow) index(dx int32) int32 { return r.at + r.direction*(dx-r.near) }

// apply stamps the obstacles, and forgets them.
func (s *ringStamp) apply(l *floorGraph, disc *kernel.Stamp) {
	if len(s.obstacles) == 0 {
		return
	}
	s.floorGraph = l
	s.findLines()
	s.findInner()
	for i := range s.obstacles {
		s.eachRow(&s.obstacles[i], disc, s.markInside)
	}
	rooms, until := l.floors.Room, int32(0)
	for at, n := range s.lines {
		if until = max(until, s.insideUntil[at]); int32(at) < until {
			rooms[n] = 0
		}
	}
	for i := range s.obstacles { // by now most of each ring is inside others
		obstacle := &s.obstacles[i]
		s.eachRow(obstacle, disc, func(r stampRow) {
			for dx := max(r.near, s.inner[geom.Abs(r.dz)]); dx <= r.far; dx++ {
				if n := s.lines[r.index(dx)]; rooms[n] != 0 {
					rooms[n] = min(rooms[n], disc.RoomAt(uint64(obstacle.mask), r.direction*dx, r.dz))
				}
			}
		})
	}
	s.obstacles = s.obstacles[:0]
}

func (s *ringStamp) findLines() {
	s.lines, s.inLine = s.lines[:0], scratch.Extend(s.inLine[:0], s.end)
	starts := &s.scratch
	starts.setBelow(s.floors.Links[geom.MinusX], 1, s.end)
	starts.subtract(s.absent)
	for start := range starts.all {
		first := int32(len(s.lines))
		for n := start; n != 0; n = s.link(n, geom.PlusX) {
			s.lines = append(s.lines, n)
		}
		for i, n := range s.lines[first:] {
			s.inLine[n] = linePlace{first + int32(i), first, int32(len(s.lines)) - 1}
		}
	}
	s.insideUntil = scratch.Zeroed(s.insideUntil, len(s.lines))
}

// findInner makes the hole of the nodes that are more than a voxel short of the clearance, wherever in its cell the obstacle is.
func (s *ringStamp) findInner() {
	farthest := func(cells int32) int32 { return roomFor(cells*geom.Voxel + outermost) }
	s.inner = scratch.Zeroed(s.inner, s.reach+1)
	for dz := range s.reach + 1 {
		for farthest(s.inner[dz])+farthest(dz) < roomFor(s.clearance-geom.Voxel) {
			s.inner[dz]++
		}
	}
}

func (s *ringStamp) markInside(r stampRow) {
	if far := min(r.far, s.inner[geom.Abs(r.dz)]-1); far >= r.near {
		from, to := min(r.at, r.index(far)), max(r.at, r.index(far))
		s.insideUntil[from] = max(s.insideUntil[from], to+1)
	}
}

// eachRow visits the rows that links lead to from an obstacle, a quadrant at a time.
func (s *ringStamp) eachRow(o *stampedObstacle, disc *kernel.Stamp, visit func(stampRow)) {
	for _, alongX := range [2]geom.Side{geom.PlusX, geom.MinusX} {
		for _, alongZ := range [2]geom.Side{geom.PlusZ, geom.MinusZ} {
			q := quadrant{s, disc, alongX, alongZ, visit}
			if o.own != 0 {
				q.follow(o.own, 0, 0, s.reach)
				continue
			}
			q.follow(o.beside[alongZ], 0, 1, s.reach)
			last := s.reach
			if diagonal := s.link(o.beside[alongX], alongZ); diagonal != 0 && diagonal == s.link(o.beside[alongZ], alongX) {
				last = 0 // the rows beyond have been visited
			}
			q.follow(o.beside[alongX], 1, 0, last)
		}
	}
}

// quadrant is the walk away from an obstacle towards two sides.
type quadrant struct {
	*ringStamp
	disc           *kernel.Stamp
	alongX, alongZ geom.Side
	visit          func(stampRow)
}

// follow visits a row from a node that is |dx| and |dz| cells from the obstacle, and the rows after it up to a last |dz|. It keeps as
// near to the obstacle's column as links allow. A node that it misses has another obstacle in between, which is nearer.
func (q *quadrant) follow(n, dx, dz, last int32) {
	directionX, _ := q.alongX.Step()
	_, directionZ := q.alongZ.Step()
	for ; n != 0 && dz <= last; n, dz = q.link(n, q.alongZ), dz+1 {
		place, extent := q.inLine[n], q.disc.Extent(dz)
		ahead := max(directionX*(place.last-place.at), directionX*(place.first-place.at))
		q.visit(stampRow{place.at, directionX, dx, min(dx+ahead, extent), directionZ * dz})
		for ; n != 0 && q.link(n, q.alongZ) == 0; dx++ {
			if n = q.link(n, q.alongX); dx >= extent {
				return
			}
		}
	}
}
