package voxelize

import (
	"math"

	"navwatch/internal/bake/surface"
	"navwatch/internal/base/geom"
	"navwatch/voxelize/internal/kernel"
)

// passages finds the ground that the lattice misses: a strip with room for the agent that is thinner than a voxel.
//
// Such a strip must still cross links. Where it crosses one with no room at either node, that link has an opening. A
// lattice square is so much smaller than the agent that it can walk straight between any two places on the square's
// sides where it fits. So a square with an opening, or with free nodes at opposite corners, joins all the ground on its sides.
//
// No node moves and every point of a contour stays on a link, so an opening on the tile's border is a portal like any other.
// Whether a link has one depends only on the nodes next to it and their obstacles, so two tiles agree.
type passages struct {
	*floorGraph
	eroder *eroder
	// searched is set if the agent has a size for which passages are looked for.
	searched bool
	openings []latticeLink
	// segments has the segment of each opening, once the regions have given it one.
	segments map[latticeLink]int32
	// squares lists the joining squares by their low corners, and joining is their set.
	squares []int32
	joining nodeSet
	// corners has all the corners of those squares.
	corners nodeSet
}

// latticeLink is the link from a node towards PlusX or PlusZ.
type latticeLink struct {
	low  int32
	axis geom.Side
}

// linkFrom names the link on one side of a node.
func (l *floorGraph) linkFrom(n int32, side geom.Side) latticeLink {
	if side&2 != 0 {
		n = l.link(n, side)
	}
	return latticeLink{n, side & 1}
}

// find marks the cramped nodes of an eroded graph, and lists the openings between them.
func (p *passages) find(l *floorGraph, e *eroder) {
	p.floorGraph, p.eroder, p.openings, p.squares = l, e, p.openings[:0], p.squares[:0]
	if p.segments == nil {
		p.segments = map[latticeLink]int32{}
	}
	clear(p.segments)
	p.joining.reset(l.end)
	p.corners.reset(l.end)
	l.cramped.setBelow(l.floors.Room, l.needed, l.end)
	if p.searched = surface.PassesBetweenNodes(&l.Settings); !p.searched {
		return
	}
	nearMisses := &l.scratch // one end of an opening lacks half a voxel at most
	nearMisses.setBelow(l.floors.Room, roomFor(l.clearance-halfVoxel), l.end)
	nearMisses.combine(l.cramped, func(far, cramped uint64) uint64 { return cramped &^ far })
	rooms := l.floors.Room
	for axis := range geom.Side(2) {
		forth, back := l.floors.Links[axis], l.floors.Links[axis+2]
		for n := range nearMisses.all {
			// The end with more room asks, and the low end if they have the same.
			own, after, before := rooms[n], rooms[forth[n]], rooms[back[n]]
			if max(after, before) >= own+mostRegained {
				continue
			}
			if after <= own && p.mayOpen(n, axis) {
				p.tryOpening(latticeLink{n, axis})
			}
			if before < own && p.mayOpen(n, axis+2) {
				p.tryOpening(latticeLink{back[n], axis})
			}
		}
	}
}

// linkLength is a voxel in the unit of room.
const linkLength = geom.Voxel / kernel.RoomUnit

// mostRegained is how much more room the node behind can have, if the room is to be any greater within a link ahead.
const mostRegained = 2 * linkLength * linkLength

// mayOpen tells from the nodes' rooms alone whether a link can have an opening that leads somewhere on both sides. It
// spares nearly all the links along plain walls from being measured.
func (p *passages) mayOpen(n int32, side geom.Side) bool {
	other := p.link(n, side)
	own, far := p.distance(n), p.distance(other)
	// The distance to obstacles changes no faster than the position, so the two ends of a link need this much between them.
	least := 2*p.clearance - geom.Voxel
	if own+far < least {
		return false
	}
	for _, across := range [2]geom.Side{side + 1, side + 3} {
		beside, diagonal := p.link(n, across), p.link(other, across)
		if a, b := p.distance(beside), p.distance(diagonal); max(own+a, far+b, a+b) < least || diagonal == 0 || p.link(beside, side) != diagonal {
			return false
		}
	}
	return p.leastBlocked(n, side)+p.leastBlocked(other, side.Opposite()) <= linkLength
}

// distance returns how far a node is from the nearest obstacle, as far as that matters.
func (l *floorGraph) distance(n int32) int32 {
	return int32(math.Sqrt(float64(l.floors.Room[n] * (kernel.RoomUnit * kernel.RoomUnit))))
}

// leastBlocked returns how far along a link, in the unit of room, a node's nearest obstacle is sure to leave too little. That
// obstacle is no nearer to the node behind than that node's own, which says how far ahead it must lie.
func (p *passages) leastBlocked(n int32, side geom.Side) float64 {
	own, behind := p.floors.Room[n], p.floors.Room[p.link(n, side.Opposite())]
	ahead := float64(float64(behind-own-linkLength*linkLength) / (2 * linkLength))
	return ahead + math.Sqrt(float64(ahead*ahead)+float64(p.needed-1-own))
}

func (p *passages) tryOpening(link latticeLink) {
	if !p.inBounds(link.low) || !p.inBounds(p.link(link.low, link.axis)) || p.freeSpan(link, p.clearance) == 0 {
		return
	}
	p.openings = append(p.openings, link)
	p.join(link.low)
	p.join(p.link(link.low, geom.MinusZ-link.axis))
}

// inBounds reports whether a node is in the tile and its bounds.
func (l *floorGraph) inBounds(n int32) bool {
	firstX, lastX := l.cellsWithin(l.bounds.Min.X, l.bounds.Max.X)
	firstRow, lastRow := l.cellsWithin(l.bounds.Min.Z, l.bounds.Max.Z)
	x, z := int32(l.places[n].x), int32(l.places[n].z)
	return x >= firstX && x <= lastX && z >= firstRow && z <= lastRow && l.y(n) >= l.bounds.Min.Y && l.y(n) <= l.bounds.Max.Y
}

// join makes a joining square of the one with this low corner.
func (p *passages) join(low int32) {
	if p.joining.has(low) {
		return
	}
	p.joining.add(low)
	p.squares = append(p.squares, low)
	east := p.link(low, geom.PlusX)
	for _, corner := range [4]int32{low, east, p.link(low, geom.PlusZ), p.link(east, geom.PlusZ)} {
		p.corners.add(corner)
	}
}

// joinDiagonal joins the square behind a segment's end, on the given side, if only its opposite corner is free too.
func (p *passages) joinDiagonal(n int32, side geom.Side) {
	behind := p.link(n, geom.MinusZ)
	if p.free(behind) {
		return
	}
	if diagonal := p.link(behind, side); p.free(diagonal) && p.link(p.link(n, side), geom.MinusZ) == diagonal && p.searched {
		p.join(p.linkFrom(behind, side).low)
	}
}

// joins reports whether the square between two sides of a node is a joining one.
func (p *passages) joins(n int32, side, other geom.Side) bool {
	return p.joining.has(p.linkFrom(p.linkFrom(n, side).low, other).low)
}

// segmentOn returns the segment of a free node, or else of the opening on one side of it, or [kernel.NoSegment].
func (p *passages) segmentOn(n int32, side geom.Side) int32 {
	if !p.free(n) && p.corners.has(n) {
		if segment, open := p.segments[p.linkFrom(n, side)]; open {
			return segment
		}
	}
	return p.floors.Segment[n]
}
