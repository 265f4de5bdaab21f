package kernel

import (
	"math"

	"navwatch/internal/bake/surface"
	"navwatch/internal/base/scratch"
)

// OpenSky is the ceiling of a floor with nothing above it.
const OpenSky = math.MaxInt32

// Floors has a plane for each fact about a floor. The lowest floor of a cell has the cell's own number, and others follow
// the cells. Floor 0 stands for none: it has no height, no links and no room.
type Floors struct {
	// Height is [NoHeight] where there is no floor.
	Height, Tilt, Ceiling []int32
	// Links has the floor that lies along +X, +Z, -X and -Z, or 0.
	Links [4][]int32
	// Room is the squared distance in XZ to the nearest obstacle, in [RoomUnit], as far as it matters.
	Room []int32
	// Segment is the [Run] that a floor is in, or [NoSegment].
	Segment []int32

	cells, stride, headroom, step int32
}

// NoSegment is the segment of a floor that is in no run.
const NoSegment = -1

// FirstUpper returns the first floor that is not the lowest of its cell. It leaves an empty row.
func (f *Floors) FirstUpper() int32 { return f.cells + f.stride }

// HasFloor reports whether the span's highest walkable point is within a step of its top.
func (s *Span) HasFloor(headroom, step int32) bool {
	return s.Near.Height() != NoHeight && s.Ground+headroom+step >= s.Top
}

// Floor returns the surface on which the agent stands. It is doubtful if no walkable face covers the center at that height.
func (s *Span) Floor(step int32) (floor Surface, doubtful bool) {
	x, z := int32(s.Over)>>16, int32(int16(s.Over)) // any call would keep this from being inlined
	if int32(s.Over>>32)+step+(max(x, -x)+max(z, -z)+1)>>1 < int32(s.Near>>32) {
		return s.Near, true
	}
	return s.Over, false
}

// Find merges each cell's spans if they meet, and otherwise takes a bare span above for its ceiling. It sets the cell's height
// and tilt from its [Span.Floor], and its bit if that is doubtful. It leaves room for some upper floors, which
// [Floors.Link] completes.
//
// The floors take over the planes of the spans, which keeps a tile within a core's cache.
func (f *Floors) Find(s *Spans, step, uppers int32, doubtful []uint64) {
	f.cells, f.stride, f.headroom, f.step = int32(len(s.low))-Lanes, s.Stride, s.Headroom, step
	doubtful = doubtful[:(f.cells+WordCells-1)/WordCells]
	if useAVX2 {
		findFloorsAVX2(f, s, &doubtful[0])
	} else {
		s.findFloors(step, doubtful)
	}
	length := int(f.FirstUpper() + uppers + WordCells)
	taken := func(plane *[]int32) []int32 {
		whole := scratch.Extend(*plane, length)
		*plane = whole[:len(*plane)]
		return whole
	}
	f.Height, f.Tilt, f.Room = taken(&s.over), taken(&s.overTilt), taken(&s.nearTilt)
	f.Links = [4][]int32{taken(&s.low), taken(&s.top), taken(&s.spare), taken(&s.near)}
	f.Ceiling, f.Segment = taken(&s.bareLow), taken(&s.bareTop)
	Fill(f.Height[f.cells:f.FirstUpper()+Lanes], NoHeight)
	Fill(f.Ceiling[f.cells:f.FirstUpper()+Lanes], OpenSky)
}

// findFloors leaves the floors in the planes of the surfaces over the centers, and their ceilings in the plane of the bare lows.
func (s *Spans) findFloors(step int32, doubtful []uint64) {
	clear(doubtful)
	overs := s.over[:len(s.over)-Lanes]
	tops, nears := s.top[:len(overs)], s.near[:len(overs)]
	bareLows, bareTops := s.bareLow[:len(overs)], s.bareTop[:len(overs)]
	for cell, over := range overs {
		if bareLows[cell] < tops[cell] {
			bareLows[cell] = OpenSky
			if bareTops[cell] > tops[cell]+step {
				overs[cell] = NoHeight
				continue
			}
		}
		if over+step >= nears[cell] { // the usual case, and that of an empty cell
			continue
		}
		span := Span{Over: surfaceOf(over, s.overTilt[cell]), Near: surfaceOf(nears[cell], s.nearTilt[cell])}
		floor, doubt := span.Floor(step)
		overs[cell], s.overTilt[cell] = floor.Height(), floor.Tilt()
		if doubt {
			doubtful[cell/WordCells] |= 1 << (cell % WordCells)
		}
	}
}

// Rise returns how far a floor climbs over one cell along X, which is axis 0, or along Z.
func (f *Floors) Rise(floor int32, axis uint8) int32 { return f.Tilt[floor] << (axis & 1 * 16) >> 16 }

// LinkAbove joins the floors of each of some cells with those of the next cell along an axis, where they are not both the
// lowest. above has the next floor of the same cell, or 0.
func (f *Floors) LinkAbove(cells, above []int32, axis uint8) {
	heights := f.Height[:len(above)]
	tilts, ceilings, forth, back := f.Tilt[:len(above)], f.Ceiling[:len(above)], f.Links[axis&1][:len(above)], f.Links[axis&1|2][:len(above)]
	onward, shift := [2]int32{1, f.stride}[axis&1], axis&1*16
	for _, a := range cells {
		b := a + onward
		if forth[a] == b {
			a, b = above[a], above[b]
		} else if min(heights[a], heights[b]) == NoHeight {
			continue
		}
		for a != 0 && b != 0 {
			from, to := heights[a], heights[b]
			switch {
			case min(ceilings[a], ceilings[b])-f.headroom >= max(from, to) && f.isStep(to-from, tilts[a]<<shift>>16, tilts[b]<<shift>>16):
				forth[a], back[b] = b, a
				a, b = above[a], above[b]
			case ceilings[a] < ceilings[b]:
				a = above[a]
			default:
				b = above[b]
			}
		}
	}
}

// isStep reports whether the agent can climb from a floor to one in the next cell, given how far each rises that way.
func (f *Floors) isStep(climb, riseA, riseB int32) bool {
	jump := surface.Jump(climb, riseA, riseB)
	return jump <= f.step || jump <= surface.Crease(riseA, riseB)
}

// Link sets the links of every cell, to the lowest floors beside it that it meets. It gives the upper floors before an
// end no links, and every floor ample room.
func (f *Floors) Link(end, ample int32) {
	Fill(f.Height[end:end+WordCells], NoHeight)
	end += WordCells
	for _, links := range f.Links {
		clear(links[f.cells:end])
	}
	Fill(f.Segment[:end], NoSegment)
	Fill(f.Room[:end], ample)
	f.Room[0] = 0
	for axis, onward := range [2]int32{1, f.stride} {
		forth, back := f.Links[axis], f.Links[axis+2]
		clear(back[:onward])
		if useAVX2 {
			linkAVX2(f, &forth[0], &back[0], int(onward), 16*axis)
		} else {
			f.link(forth[:f.cells], back[onward:], onward, uint8(axis))
		}
	}
}

func (f *Floors) link(forth, back []int32, onward int32, axis uint8) {
	heights, tilts, ceilings := f.Height[:len(forth)], f.Tilt[:len(forth)], f.Ceiling[:len(forth)]
	nextHeights, nextTilts, nextCeilings := f.Height[onward:][:len(forth)], f.Tilt[onward:][:len(forth)], f.Ceiling[onward:][:len(forth)]
	back, shift := back[:len(forth)], axis&1*16
	for a, from := range heights {
		to := nextHeights[a]
		if min(from, to) != NoHeight && min(ceilings[a], nextCeilings[a])-f.headroom >= max(from, to) &&
			f.isStep(to-from, tilts[a]<<shift>>16, nextTilts[a]<<shift>>16) {
			forth[a], back[a] = int32(a)+onward, int32(a)
		} else {
			forth[a], back[a] = 0, 0
		}
	}
}
