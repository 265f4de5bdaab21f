package polygonize

import (
	"errors"
	"math"
	"slices"

	"navwatch/internal/bake/cdt"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/scratch"
)

// corner is a vertex of the simplified contour.
type corner struct {
	at     geom.Point
	anchor int32
	kind   EdgeKind // of the edge to the next corner
	// source indexes the region's contour, and loopStart and loopEnd bound its loop there.
	source, loopStart, loopEnd int32
	prev, next                 int32
	edge                       cdt.Edge // to the next corner
	// The contour's points from firstHeight up to endHeight give the height of that edge.
	firstHeight, endHeight int32
}

// inside labels a region's triangles until they have an area.
const inside = math.MaxUint8

var errTangled = errors.New("the contour of a floor crosses itself")

// triangulate simplifies the contour and fills it with triangles. Walls are simplified without regard to one another,
// so two may cross; the triangulation finds that, and they are done again more strictly.
func (b *Builder) triangulate(region *Region, ground Ground) error {
	b.strictness = scratch.Zeroed(b.strictness, len(region.Contour))
	for {
		b.simplify(region, ground)
		if b.triangulateCorners() {
			return nil
		}
		if !b.tighten() {
			return errTangled
		}
	}
}

func (b *Builder) simplify(region *Region, ground Ground) {
	b.corners, b.simplifier.limits, b.simplifier.ground = b.corners[:0], &b.limits, ground
	start := int32(0)
	for _, end := range region.LoopEnds {
		knots := b.simplifier.simplify(region.Contour[start:end], b.strictness[start:end])
		first, count := int32(len(b.corners)), int32(len(knots))
		for i := range count {
			source := start + knots[i].source
			point := &region.Contour[source]
			c := corner{
				at: knots[i].at, anchor: point.Anchor, kind: point.Edge,
				source: source, loopStart: start, loopEnd: end,
				prev: first + (i+count-1)%count, next: first + (i+1)%count,
			}
			for c.firstHeight, c.endHeight = source+1, source+1; c.endHeight < end && region.Contour[c.endHeight].HeightOnly; {
				c.endHeight++
			}
			if c.at != point.At {
				c.at.Y, c.anchor = ground.HeightAt(c.anchor, c.at.X, c.at.Z)
			}
			b.corners = append(b.corners, c)
		}
		start = end
	}
}

// triangulateCorners starts a new mesh with the corners and their edges, and labels what is inside. If it fails, the
// corners whose edges cross are listed in crossed.
func (b *Builder) triangulateCorners() bool {
	b.mesh.Reset(b.limits.TileSize)
	b.crossed = b.crossed[:0]
	for i := range b.corners {
		if vertex, added := b.mesh.Add(b.corners[i].at); !added {
			b.blameCorner(vertex - cdt.FrameVertices)
			b.blameCorner(int32(i))
			return false
		}
	}
	return b.addEdges() && b.fill()
}

func (b *Builder) addEdges() bool {
	for i := range int32(len(b.corners)) {
		c := &b.corners[i]
		if c.kind == inner {
			continue
		}
		var obstruction cdt.Obstruction
		if c.edge, obstruction = b.mesh.Constrain(cdt.FrameVertices+i, cdt.FrameVertices+c.next); c.edge != cdt.None {
			continue
		}
		b.crossed = append(b.crossed, i)
		switch first, second := obstruction.A-cdt.FrameVertices, obstruction.B-cdt.FrameVertices; {
		case b.corners[first].next == second:
			b.crossed = append(b.crossed, first)
		case b.corners[second].next == first:
			b.crossed = append(b.crossed, second)
		default:
			b.blameCorner(first)
		}
	}
	return len(b.crossed) == 0
}

func (b *Builder) blameCorner(i int32) { b.crossed = append(b.crossed, b.corners[i].prev, i) }

// fill marks the triangles left of the contour. It fails if that reaches any on its right, as when a hole has ended
// up outside or a loop has turned over.
func (b *Builder) fill() bool {
	m := &b.mesh
	for i := range b.corners {
		if c := &b.corners[i]; c.kind != inner && m.Label(c.edge) != inside {
			m.Fill(c.edge, inside)
		}
	}
	const onFrame cdt.Edge = 0
	leaks := func(c corner) bool { return c.kind != inner && m.Label(c.edge.Twin()) == inside }
	return m.Label(onFrame) != inside && !slices.ContainsFunc(b.corners, leaks)
}

// tighten raises the strictness along the walls that cross or, if it is at its highest there, everywhere. It reports
// whether it could.
func (b *Builder) tighten() bool {
	before := slices.Clone(b.strictness)
	raise := func(point int32) { b.strictness[point] = min(b.strictness[point]+1, maxStrictness) }
	for _, i := range b.crossed {
		c := &b.corners[i]
		for point := c.source; c.kind == Wall; point = c.loopStart + (point+1-c.loopStart)%(c.loopEnd-c.loopStart) {
			raise(point)
			if point == b.corners[c.next].source {
				break
			}
		}
	}
	if slices.Equal(before, b.strictness) {
		for point := range int32(len(b.strictness)) {
			raise(point)
		}
	}
	return !slices.Equal(before, b.strictness)
}
