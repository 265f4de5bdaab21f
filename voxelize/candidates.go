package voxelize

import (
	"navwatch/internal/bake/infill"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/scratch"
	"navwatch/internal/tile"
	"navwatch/voxelize/internal/kernel"
)

// obstacleCell is a cell that may hold an obstacle, as seen from floor at one height.
type obstacleCell struct {
	x, z int16
	cell int32
	// foot holds the heights within a step of the floor, if that went on through the cell, and body those above them
	// that the agent needs free.
	foot, body interval
	// own is the node in the cell, if the candidate is that node's own. beside holds the nodes on each side that see it.
	own    int32
	beside [4]int32
	// unlinked is set if one of those has no link to the cell.
	unlinked bool
	// lowCeiling is 1 if something starts less than a step above the body.
	lowCeiling uint8
	// walkable is the part of supported that is ground.
	blocked, supported, walkable mask
	// obstacle is what erosion made of all that.
	obstacle mask
}

// obstacleCells collects candidates, and finds them by their cells.
type obstacleCells struct {
	*paddedTile
	candidates []obstacleCell
	// index numbers them from 1.
	index kernel.Candidates
	// underfoot is set if all candidates are nodes' own cells, which nothing blocks.
	underfoot bool
	// farthestBend is the most that bend returns.
	farthestBend int32
}

func (s *obstacleCells) reset(a *paddedTile, underfoot bool) {
	s.paddedTile, s.underfoot, s.candidates = a, underfoot, scratch.Extend(s.candidates[:0], a.Cells()/2)[:0]
	s.index.Reset(&a.Grid)
	s.farthestBend = 0
	if a.bendsMatter() {
		s.farthestBend = 3 * (4*a.Rise + 3*geom.Voxel)
	}
}

// at returns the candidate of a cell for floor that has a tilt, which it adds if it is new. The floor is rounded, so
// that nodes on one plane nearly always share a candidate.
func (s *obstacleCells) at(x, z, floor, tilt int32) *obstacleCell {
	const rounding = 8
	floor = (floor + rounding/2) &^ (rounding - 1)
	riseX, riseZ := kernel.Rises(tilt)
	spread := (geom.Abs(riseX)+geom.Abs(riseZ))/2 + rounding/2
	foot := interval{floor - s.Step - spread, floor + s.Step + spread}
	cell := s.CellAt(x, z)
	for i := s.index.Heads[cell]; i != 0; i = s.index.Next(i) {
		if found := &s.candidates[i-1]; found.foot == foot {
			return found
		}
	}
	s.candidates = append(s.candidates, obstacleCell{})
	added := &s.candidates[len(s.candidates)-1]
	added.x, added.z, added.foot, added.body = int16(x), int16(z), foot, interval{foot.high + 1, floor + s.Height - spread}
	added.cell = cell
	s.index.Add(x, z, kernel.Heights{Low: foot.low - s.farthestBend, High: foot.high + s.farthestBend},
		kernel.Heights{Low: min(added.body.low, added.body.high+1), High: added.body.high + s.Step})
	return added
}

// addOwn returns the candidate in a node's own cell, which it adds if it is new.
func (s *obstacleCells) addOwn(l *floorGraph, n int32) *obstacleCell {
	c := s.at(int32(l.places[n].x), int32(l.places[n].z), l.y(n), l.floors.Tilt[n])
	c.own = n
	for side := range geom.Side(4) {
		if link := l.link(n, side); link != 0 {
			c.beside[side] = link
		}
	}
	return c
}

// of returns the candidate in a node's own cell, which must exist.
func (s *obstacleCells) of(l *floorGraph, n int32) *obstacleCell {
	k := s.index.Heads[l.cell(n)]
	for s.candidates[k-1].own != n {
		k = s.index.Next(k)
	}
	return &s.candidates[k-1]
}

// wideHole returns the sub-cells that are in more than a pinhole: those with no support within half of one, or of the agent's gap.
func (s *obstacleCell) wideHole(gap int32) mask {
	near := s.supported
	for range min(gap, infill.Pinhole) / 2 / subCell {
		near = near.grown()
	}
	return ^near
}

// bendsMatter reports whether the step is too small to cover every change of slope.
func (a *paddedTile) bendsMatter() bool { return a.Step < 7*a.Rise/4 }

// bend returns how much more than a step walkable ground can be from a candidate's floor by a change of slope alone. The
// floor is carried on from a node up to a voxel and a half away.
func (s *obstacleCells) bend(candidate *obstacleCell, t *tile.Triangle) int32 {
	x, y, z := geom.Normal(&t.V[0], &t.V[1], &t.V[2])
	rise := min(float64(geom.Abs(x)+geom.Abs(z))*geom.Voxel/max(float64(geom.Abs(y)), 1), float64(2*s.Rise))
	floorRise := candidate.foot.high - candidate.foot.low - 2*s.Step
	return max(3*(int32(rise)+floorRise)/2-s.Step, 0)
}

// within reports whether an obstacle on the storey at height y is nearer to a point than the radius.
func (s *obstacleCells) within(x, y, z, radius int32) bool {
	if len(s.candidates) == 0 {
		return false
	}
	columns, rows := s.Between(x-radius, x+radius), s.Between(z-radius, z+radius)
	storey := s.Step + (radius/geom.Voxel+2)*max(s.Rise, s.Step/2) // as far as a slope or stairs can climb
	for row := rows.First; row <= rows.Last; row++ {
		for _, k := range s.index.Heads[s.CellAt(columns.First, row) : s.CellAt(columns.Last, row)+1] {
			for ; k != 0; k = s.index.Next(k) {
				c := &s.candidates[k-1]
				if geom.Abs(c.foot.low/2+c.foot.high/2-y) <= storey && c.obstacle&discMask(x-s.center(c.x), z-s.center(c.z), radius) != 0 {
					return true
				}
			}
		}
	}
	return false
}
