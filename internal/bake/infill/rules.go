package infill

import (
	"math"

	"navwatch/internal/bake/surface"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// widestSlot is the width from which any hole has the center of a cell in it.
const widestSlot = 3 * geom.Voxel / 2

// Pinhole is the width of what closing may leave open where several gaps meet at odd angles. It is up to the caller to ignore it.
const Pinhole = geom.Voxel / 4

func (f *Filler) step() float64 { return float64(f.settings.Step + surface.Flush) }

// lookAround applies every rule to an open edge.
func (f *Filler) lookAround(e *frame) {
	gap, stride := float64(surface.WidestGap(f.settings)), float64(surface.WidestStep(f.settings))
	ledge := float64(surface.NarrowestFoothold(f.settings))
	behind, inFront := max(ledge, geom.Voxel), max(gap, stride, widestSlot)
	f.facing, f.overhangs = f.facing[:0], f.overhangs[:0]
	var s strip
	for _, number := range f.index.Meeting(e.around(behind, inFront, f.step())) {
		other := &f.edges[number]
		switch agreement := e.agreement(other); {
		case agreement < 0 && e.stripTo(&s, other, -behind, inFront):
			if rise := s.middle().rise; s.farthest() < 0 && s.nearest() >= -behind && rise > surface.Flush && rise <= f.step() {
				f.overhangs = append(f.overhangs, s)
			}
			s.repeated = e.yieldsTo(other)
			f.addFacing(s, inFront)
		case agreement > 0 && max(other.from.Y, other.to.Y) > min(e.from.Y, e.to.Y) && e.stripTo(&s, other, -behind, -surface.Crack) && s.alongside:
			f.lookBehind(e, s, ledge)
		}
	}
	sortByStart(f.overhangs)
	for s := range f.visible {
		f.closeGap(e, s, gap)
		if s.farthest() <= gap {
			continue
		}
		if slot, found := s.within(0, widestSlot, f.step()); found && slot.farthest() > gap {
			f.Slots = append(f.Slots, e.middleLine(slot))
		}
		if step, found := s.within(0, stride, f.step()); found && step.farthest() > gap && f.needsFloor(e, &step) && !s.isHiddenBy(f.overhangs) {
			e.eachPiece(step, f.wanted, func(piece strip) { f.coverStep(e, piece) })
		}
	}
}

// closeJunction closes the gaps in front of the end of a closed gap.
func (f *Filler) closeJunction(e *frame) {
	const rounding = 2 // of the corners that the last round added
	gap := float64(surface.WidestGap(f.settings) + rounding)
	f.facing = f.facing[:0]
	var s strip
	for _, number := range f.index.Meeting(e.around(0, gap, f.step())) {
		if other := &f.edges[number]; e.agreement(other) < 0 && e.stripTo(&s, other, -surface.Crack, gap) {
			f.addFacing(s, gap)
		}
	}
	for s := range f.visible {
		f.closeGap(e, s, gap)
	}
}

func (f *Filler) addFacing(s strip, inFront float64) {
	if part, found := s.within(-surface.Crack, inFront, f.step()); found {
		f.facing = append(f.facing, part)
	}
}

// visible yields the facing strips that are wider than a crack, and that no others hide or repeat.
func (f *Filler) visible(yield func(*strip) bool) {
	sortByStart(f.facing)
	for i := range f.facing {
		s := &f.facing[i]
		hidden := s.repeated || s.farthest() <= surface.Crack || s.isHiddenBy(f.facing)
		if !hidden && !yield(s) {
			return
		}
	}
}

// closeGap adds floor over the part of a strip that is a gap, and its ends to the open edges.
func (f *Filler) closeGap(e *frame, s *strip, widest float64) {
	gap, found := s.within(-surface.Crack, widest, f.step())
	if !found || gap.farthest() <= surface.Crack {
		return
	}
	corners := f.addFloor(e, gap)
	if !gap.alongside || gap.length() < min(gap.farthest(), geom.Voxel/2) { // it is no joint, but a hole or clutter
		return
	}
	if gap.first.out > Pinhole/2 {
		f.edges = append(f.edges, edge{corners[0], corners[1], e.flags})
	}
	if gap.last.out > Pinhole/2 {
		f.edges = append(f.edges, edge{corners[2], corners[3], e.flags})
	}
}

// addFloor covers a strip in front of an edge. The floor joins the two edges where the slope limit allows, and is otherwise level
// with the lower. It returns the corners, counter-clockwise from the start of the edge.
func (f *Filler) addFloor(e *frame, s strip) [4]geom.Point {
	across := func(far offset) (geom.Point, geom.Point) {
		near := far.onEdge()
		if math.Abs(far.rise) > float64(float64(far.out*float64(f.settings.Rise))/geom.Voxel)+1 {
			near.rise, far.rise = min(far.rise, 0), min(far.rise, 0)
		}
		return e.position(near), e.position(far)
	}
	var corners [4]geom.Point
	corners[0], corners[1] = across(s.first)
	corners[3], corners[2] = across(s.last)
	f.addQuad(corners, e.flags)
	return corners
}

// needsFloor reports whether a step may be so wide that a cell has no ground, or may be a joint whose bevels have a gap between
// them. Other steps, such as the facets of rough ground, support the agent as they are.
// Edges that spread widely bound a step only if it is small every way, as a stone is and a triangle of a hillside is not.
func (f *Filler) needsFloor(e *frame, step *strip) bool {
	if step.alongside {
		return max(step.farthest(), step.length()) > geom.Voxel
	}
	return step.farthest() > geom.Voxel && e.length <= float64(surface.WidestStep(f.settings))
}

// coverStep adds floor over a piece of a strip, if all of it is within one step.
func (f *Filler) coverStep(e *frame, piece strip) {
	middle := piece.middle()
	if middle.out <= surface.Crack || piece.isHiddenBy(f.facing) || piece.isHiddenBy(f.overhangs) {
		return
	}
	if f.section.isOneStep(e.position(middle.onEdge()), e.outward, middle.out) {
		f.addFloor(e, piece)
	}
}

// lookBehind looks at the ground between an edge and one behind it, such as the next nosing of a stair.
func (f *Filler) lookBehind(e *frame, s strip, ledge float64) {
	if narrow, found := s.within(-ledge, surface.Crack, f.step()); found && narrow.middle().rise > surface.Flush {
		f.Ledges = append(f.Ledges, e.middleLine(narrow))
	}
	tread, found := s.within(-geom.Voxel, -float64(max(surface.NarrowestFoothold(f.settings), surface.Crack)), f.step())
	if found && min(tread.first.rise, tread.last.rise) > surface.Flush {
		e.eachPiece(tread, f.wanted, func(piece strip) { f.coverTread(e, piece) })
	}
}

// coverTread lays a ramp over a piece of a tread and the riser below it, if the risers within one voxel add up to more than a step.
func (f *Filler) coverTread(e *frame, piece strip) {
	middle, toe := piece.middle(), float64(max(surface.NarrowestFoothold(f.settings), Pinhole))
	nosing := e.position(middle.onEdge())
	f.section.take(nosing, e.outward, middle.out, toe)
	if !f.section.isWalked(middle.out-float64(toe/2), toe/2) || math.Abs(f.section.heightAt(middle.out/2)-float64(nosing.Y)) > middle.rise/2 {
		return
	}
	riser := float64(nosing.Y) - f.section.heightAt(toe/2)
	if riser+float64(middle.rise*math.Floor(geom.Voxel/-middle.out)) <= float64(f.settings.Step) {
		return
	}
	at := e.position
	first, last := at(piece.first.onEdge()), at(piece.last.onEdge())
	f.addQuad([4]geom.Point{at(piece.first), first, last, at(piece.last)}, e.flags|tile.Steep)
	f.addQuad([4]geom.Point{first, at(offset{piece.first.along, toe, -riser}), at(offset{piece.last.along, toe, -riser}), last}, e.flags|tile.Steep)
}
