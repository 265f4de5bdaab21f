package bsp

import (
	"cmp"
	"math"
	"slices"

	"navwatch/internal/bake/surface"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// section is the level, cut by an upright plane through a point. Distances are along the plane, from that point.
type section struct {
	*paddedTile
	// traces are the lines in which the plane meets faces.
	traces []trace
	// surface is what an agent with no width would pass over, ascending. It leaves out gaps, and ends at ledges and walls.
	surface []trace
	// leeway is how far the surface is followed up or down.
	leeway float64
	// waiting has the traces that following has yet to reach, the nearest last, and active those that it is on.
	waiting, active []*trace
}

// trace is a line in a section. Its ends are ascending.
type trace struct {
	from, to     station
	walkable     bool
	ownSlopeRule bool
}

type station struct{ distance, height float64 }

func (t *trace) at(distance float64) station {
	share := (distance - t.from.distance) / (t.to.distance - t.from.distance)
	return station{distance, t.from.height + float64(min(max(share, 0), 1)*(t.to.height-t.from.height))}
}

// mirror turns traces to the opposite direction.
func mirror(traces []trace) {
	slices.Reverse(traces)
	for i := range traces {
		t := &traces[i]
		t.from, t.to = station{-t.to.distance, t.to.height}, station{-t.from.distance, t.from.height}
	}
}

// cut makes the section through a point of a surface, which is relative to a corner, for some distance either way.
func (s *section) cut(p *probe, corner geom.Point, at geom.Vec, way geom.XZ, reach float64) {
	s.traces, s.surface = s.traces[:0], s.surface[:0]
	from, to := at.XZ().Sub(way.Scale(reach)), at.XZ().Add(way.Scale(reach))
	// The footholds of a step start within two steps of any point of it, and may slope from there.
	s.leeway = float64(2*surface.HighestStep(&s.Settings)) + float64(s.footholdReach()*s.steepestSlope())
	p.eachAlong(from.Add(corner.XZ()), to.Add(corner.XZ()), 0, at[1]-s.leeway, at[1]+s.leeway+float64(s.Height), func(t *tile.Triangle) {
		own, found := traceOf(t, corner, at.XZ(), way)
		part := geom.Stretch{Last: 1}
		if found && t.Flags.ClipColumn() != 0 {
			for _, side := range shownPart(p.input, t, rect{from, from}.with(to).grown(1), corner).sides() {
				part.Keep(side.at(at.XZ().Add(way.Scale(own.from.distance))), side.at(at.XZ().Add(way.Scale(own.to.distance))))
			}
			own.from, own.to = own.from.towards(own.to, part.First), own.from.towards(own.to, part.Last)
		}
		if found && part.First < part.Last && own.to.distance >= -reach && own.from.distance <= reach {
			s.traces = append(s.traces, own)
		}
	})
	mirror(s.traces)
	s.follow(at[1], reach)
	mirror(s.traces)
	mirror(s.surface)
	s.follow(at[1], reach)
}

func (a station) towards(b station, share float64) station {
	return station{a.distance + float64(share*(b.distance-a.distance)), a.height + float64(share*(b.height-a.height))}
}

// traceOf cuts a triangle. Each edge is cut from the same side, so two triangles' traces meet exactly.
func traceOf(t *tile.Triangle, corner geom.Point, at, way geom.XZ) (own trace, found bool) {
	offsets := [3]geom.XZ{relative(t.V[0], corner).XZ().Sub(at), relative(t.V[1], corner).XZ().Sub(at), relative(t.V[2], corner).XZ().Sub(at)}
	aside := [3]float64{way.Cross(offsets[0]), way.Cross(offsets[1]), way.Cross(offsets[2])}
	if (aside[0] < 0) == (aside[1] < 0) && (aside[0] < 0) == (aside[2] < 0) {
		return own, false
	}
	stationOf := func(k int) station { return station{way.Dot(offsets[k]), float64(t.V[k].Y)} }
	for k := range 3 {
		left, right := k, (k+1)%3
		if (aside[left] < 0) == (aside[right] < 0) {
			continue
		} else if aside[left] < 0 {
			left, right = right, left
		}
		own.from, own.to = own.to, stationOf(left).towards(stationOf(right), aside[left]/(aside[left]-aside[right]))
	}
	if own.from.distance > own.to.distance || own.from.distance == own.to.distance && own.from.height > own.to.height {
		own.from, own.to = own.to, own.from
	}
	own.walkable, own.ownSlopeRule = t.Flags&tile.Walkable != 0, t.Flags&tile.Steep != 0
	return own, true
}

// hair is the least length of a part of a section's surface.
const hair = 1.0 / 4

// follow appends the surface from the section's point onwards.
func (s *section) follow(height, reach float64) {
	s.waiting, s.active = s.waiting[:0], s.active[:0]
	for i := range s.traces {
		if t := &s.traces[i]; t.to.distance >= -hair {
			s.waiting = append(s.waiting, t)
		}
	}
	slices.SortFunc(s.waiting, func(a, b *trace) int { return cmp.Compare(b.from.distance, a.from.distance) })
	gap := float64(surface.WidestGap(&s.Settings))
	for last, distance := (station{0, height}), 0.0; distance < reach && distance <= last.distance+gap && math.Abs(last.height-height) < s.leeway; {
		next := s.advance(distance)
		top, blocked := s.topAfter(station{distance, last.height}, distance-last.distance)
		if blocked {
			return
		}
		next = min(next, reach)
		if top != nil {
			next = s.firstCrossing(top, distance+hair, min(next, top.to.distance))
			last = top.at(next)
			s.surface = append(s.surface, trace{top.at(distance), last, top.walkable, top.ownSlopeRule})
		}
		distance = next
	}
}

// advance makes active the traces that reach a distance, and returns where the next one starts.
func (s *section) advance(distance float64) float64 {
	s.active = slices.DeleteFunc(s.active, func(t *trace) bool { return t.to.distance < distance-hair })
	for ; len(s.waiting) > 0; s.waiting = s.waiting[:len(s.waiting)-1] {
		t := s.waiting[len(s.waiting)-1]
		if t.from.distance > distance+hair {
			return t.from.distance
		}
		s.active = append(s.active, t)
	}
	return math.Inf(1)
}

// topAfter returns the highest trace that goes on from a station within a step, or nil. The station is some way over a
// gap, across which the surface may have climbed.
func (s *section) topAfter(at station, overGap float64) (top *trace, blocked bool) {
	step := s.riseOver(overGap)
	head, ahead, highest := at.height+float64(s.Height-surface.Slack), at.distance+hair, at.height-step
	for _, t := range s.active {
		if t.to.distance <= ahead {
			isWall := t.from.distance >= at.distance-hair && max(t.from.height, t.to.height) > at.height+step && min(t.from.height, t.to.height) < head
			blocked = blocked || isWall
			continue
		}
		switch y := t.at(ahead).height; {
		case y > at.height+step:
			blocked = blocked || y < head
		case y > highest || y == highest && (top == nil || outranks(t, top)):
			top, highest = t, y
		}
	}
	return top, blocked
}

// outranks chooses between two traces that are level at a point, whatever their order.
func outranks(a, b *trace) bool {
	if a.walkable != b.walkable {
		return a.walkable
	}
	if a.to != b.to {
		return a.to.distance > b.to.distance || a.to.distance == b.to.distance && a.to.height > b.to.height
	}
	return a.ownSlopeRule
}

// firstCrossing returns where another trace first rises through one between two distances, or else the second.
func (s *section) firstCrossing(top *trace, from, to float64) float64 {
	first := to
	for _, t := range s.active {
		if t == top || t.to.distance <= from {
			continue
		}
		end := min(to, t.to.distance)
		if under, over := top.at(from).height-t.at(from).height, t.at(end).height-top.at(end).height; under >= 0 && over > surface.Flush {
			first = min(first, from+float64((end-from)*under)/(under+over))
		}
	}
	return first
}

// treadWidth returns the distance between the nearest jumps in height on either side of the section's point.
func (s *section) treadWidth() float64 {
	behind := math.Inf(-1)
	for i := 1; i < len(s.surface); i++ {
		start := s.surface[i].from
		if math.Abs(start.height-s.surface[i-1].to.height) <= surface.Flush {
			continue
		}
		if start.distance > 0 {
			return start.distance - behind
		}
		behind = start.distance
	}
	return math.Inf(1)
}

// relief returns the least and the greatest height of the surface between two distances, and of one height more.
func (s *section) relief(from, to, height float64) (lowest, highest float64) {
	lowest, highest = height, height
	for i := range s.surface {
		if t := &s.surface[i]; t.to.distance > from && t.from.distance < to {
			a, b := t.at(from).height, t.at(to).height
			lowest, highest = min(lowest, a, b), max(highest, a, b)
		}
	}
	return lowest, highest
}
