package voxelize

import (
	"navwatch/internal/bake/polygonize"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/scratch"
)

// A seam is a straight line of free nodes that two sides share: a stretch of the tile's border, or a cut between
// regions. Its heights are simplified from its own nodes alone and always in ascending order, so both sides get the same.

// seamRole says what a point of a seam is kept for.
type seamRole uint8

const (
	unneeded seamRole = iota
	givesHeight
	isCorner
)

type seamPoint struct {
	at   geom.Point
	role seamRole
}

// seam is the scratch for one seam.
type seam struct {
	nodes  []int32
	points []geom.Point
	roles  []seamRole
	// kept and keptAt are the points that give the height, and their indices.
	kept    []geom.Point
	keptAt  []int32
	corners []int32
}

// collect follows free nodes from the first towards PlusX or PlusZ, and adds the contour's crossing at each end that
// is not on the tile's border. A crossing has the node beside it in nodes.
// An opening has only the two crossings.
func (s *seam) collect(l *passages, first int32, side geom.Side) {
	s.nodes, s.points = s.nodes[:0], s.points[:0]
	if !l.atBorder(first, side.Opposite()) {
		s.addCrossing(l, first, side.Opposite())
	}
	last := l.link(first, side.Opposite())
	for i := first; l.free(i); i = l.link(i, side) {
		s.nodes, s.points, last = append(s.nodes, i), append(s.points, l.position(i)), i
	}
	if !l.atBorder(last, side) {
		s.addCrossing(l, last, side)
	}
}

func (s *seam) addCrossing(l *passages, n int32, side geom.Side) {
	at, _ := l.crossing(n, side)
	s.nodes, s.points = append(s.nodes, n), append(s.points, at)
}

// simplify gives each point its role.
func (s *seam) simplify(l *floorGraph, onBorder bool) {
	end := int32(len(s.points) - 1)
	s.roles = scratch.Zeroed(s.roles, end+1)
	s.keptAt = append(s.keptAt[:0], 0)
	s.keptAt = append(polygonize.AppendProfile(s.keptAt, s.points, 0, end, heightTolerance(l.Settings)), end)
	s.kept = s.kept[:0]
	for _, i := range s.keptAt {
		s.roles[i], s.kept = givesHeight, append(s.kept, s.points[i])
	}
	s.roles[0], s.roles[end] = isCorner, isCorner
	if onBorder {
		s.corners = polygonize.AppendProfile(s.corners[:0], s.kept, 0, int32(len(s.kept)-1), s.cornerTolerance(l))
		for _, k := range s.corners {
			s.roles[s.keptAt[k]] = isCorner
		}
	}
}

// cornerTolerance is how far a polygon's edge on the border may be from the ground. Detour sees only those edges, and
// links two that come within twice the step: they must stay that near their own twin, and clear of any other storey.
func (s *seam) cornerTolerance(l *floorGraph) int32 {
	step := max(l.Step, l.HeightTolerance)
	for _, i := range s.nodes {
		if l.above[l.cell(i)] != 0 {
			return step
		}
	}
	return 2*step - step/10
}
