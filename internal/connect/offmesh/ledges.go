package offmesh

import (
	"iter"
	"math"
	"slices"

	"navwatch/internal/base/geom"
)

// edge is an edge of a walkable face, which runs as the edges of the mesh's polygons do. It is open if no other walkable face
// shares it. Every ledge has an open edge.
type edge struct {
	from, to geom.Vec
	shared   bool
	// blocked is set if the face has the area Blocked.
	blocked bool
	// search numbers the last search that found the edge.
	search int
	// The rest is set when the edge is first found open. Along and out are level, and out leads away from the face.
	along, out geom.Vec
	length     float64
	// lines counts the lines that cross it squarely.
	lines int
}

// probeKey names a group of an edge's lines.
type probeKey struct {
	edge  *edge
	group int
}

// linesInProbe is how many lines share the test for a ledge. They span a radius, and the agent leaves by no narrower place.
const linesInProbe = 4

func compareStarts(e *edge, at geom.Vec) int { return slices.Compare(e.from[:], at[:]) }

// openEdges returns the open edges that pass through a box, and perhaps other edges, ordered by their starts. The list lasts
// until the next call.
func (o *obstacles) openEdges(box geom.Box) []*edge {
	faces := o.near(box, walkableFace)
	for _, f := range faces {
		if f.edges[0] == nil {
			o.addEdges(f)
		}
	}
	o.open = o.open[:0]
	for _, f := range faces {
		for _, e := range f.edges {
			if e != nil && !e.shared && e.search != o.searches && flat(e.from) != flat(e.to) {
				e.search = o.searches
				e.measure(o.settings)
				o.open = append(o.open, e)
			}
		}
	}
	slices.SortFunc(o.open, func(a, b *edge) int {
		if order := compareStarts(a, b.from); order != 0 {
			return order
		}
		return slices.Compare(a.to[:], b.to[:])
	})
	return o.open
}

func (o *obstacles) addEdges(f *face) {
	corners := f.corners
	if leftOf(corners[0], corners[1], corners[2]) < 0 { // of a two-sided source
		slices.Reverse(corners[:])
	}
	for k, from := range corners {
		to := corners[(k+1)%3]
		key := [2]geom.Point{from.Round(), to.Round()}
		if f.edges[k] = o.edges[key]; f.edges[k] != nil { // the face is in several tiles
			continue
		}
		f.edges[k] = &edge{from: from, to: to, blocked: f.blocked}
		o.edges[key] = f.edges[k]
		if twin := o.edges[[2]geom.Point{key[1], key[0]}]; twin != nil {
			twin.shared, f.edges[k].shared = true, true
		}
	}
}

func (e *edge) measure(s *Settings) {
	if e.lines > 0 {
		return
	}
	e.length = geom.DistanceXZ(e.from, e.to)
	e.along = flat(e.to.Sub(e.from)).Scale(1 / e.length)
	e.out = geom.Vec{0 - e.along[2], 0, e.along[0]}
	// The lines are close enough to find any opening that the mesh itself is sure to pass. Their count is odd, so that the
	// middle of even the shortest edge has one.
	e.lines = int(math.Ceil(e.length/float64(max(geom.Voxel/2, s.Radius/4)))) | 1
}

// reversed returns a measured edge as it is met from outside its face.
func (e *edge) reversed() *edge {
	return &edge{from: e.to, to: e.from, along: e.along.Scale(-1), out: e.out.Scale(-1), length: e.length, lines: e.lines}
}

// point returns where a line crosses the edge.
func (e *edge) point(line float64) geom.Vec { return e.from.Lerp(e.to, (line+0.5)/float64(e.lines)) }

// lineAt returns the number of the line through a point, which need not be whole.
func (e *edge) lineAt(p geom.Vec) float64 {
	return float64(p.Sub(e.from).Dot(e.along)/e.length*float64(e.lines)) - 0.5
}

// mayBeLedge reports whether an agent might leave an edge by one of its lines.
func (g *Generator) mayBeLedge(e *edge, line int) bool {
	key := probeKey{e, line / linesInProbe}
	isLedge, known := g.obstacles.probes[key]
	if !known {
		first, end := key.group*linesInProbe, min((key.group+1)*linesInProbe, e.lines)
		isLedge = g.isLedge(ray{e.point(float64(first+end-1) / 2), e.out})
		g.obstacles.probes[key] = isLedge
	}
	return isLedge
}

// isLedge reports whether the floor ends soon along a ray from an edge, with no wall on that edge. Most open edges are only
// seams, steps or the feet of walls.
func (g *Generator) isLedge(r ray) bool {
	s, y := g.settings, r.origin[1]
	g.obstacles.section(&g.profile, r, s.setback()+s.widestGap(), y, y)
	if g.profile.floorAround(0, y, y).to > s.setback() {
		return false
	}
	chest, half := geom.Vec{0, float64((s.foot() + float64(s.Height)) / 2), 0}, float64(s.Radius/2)
	return !g.obstacles.crosses(r.at(-half).Add(chest), r.at(half).Add(chest), 0)
}

// takeoff is a line on which a link may leave a ledge. Only the level decides these lines, so they are the same however
// tiles and polygons cut the ledge.
type takeoff struct {
	// ray starts a radius behind the edge, at the edge's height.
	ray
	edge *edge
	// line is the nearest of the lines that cross the edge squarely, and atCorner is set if it is not that line itself.
	line     int
	atCorner bool
}

// aside returns how far the line is from the middle of its edge.
func (t *takeoff) aside() float64 {
	return float64(math.Abs((float64(t.line)+0.5)/float64(t.edge.lines)-0.5) * t.edge.length)
}

// takeoffs yields the lines that may cross the wall of the mesh from a to b.
func (s *Settings) takeoffs(edges []*edge, a, b geom.Vec, fromCorners bool) iter.Seq[takeoff] {
	radius, setback := float64(s.Radius), s.setback()
	return func(yield func(takeoff) bool) {
		for _, e := range edges {
			beyondA, beyondB := a.Sub(e.from).Dot(e.out), b.Sub(e.from).Dot(e.out)
			if min(beyondA, beyondB) > geom.Voxel || max(beyondA, beyondB) < -setback-radius {
				continue
			}
			for i := max(0, int(math.Floor(e.lineAt(a)))); i <= min(e.lines-1, int(math.Ceil(e.lineAt(b)))); i++ {
				if !yield(takeoff{ray{e.point(float64(i)).Sub(e.out.Scale(radius)), e.out}, e, i, false}) {
					return
				}
			}
			if !fromCorners || !endsAtCorner(edges, e) {
				continue
			}
			pivot := e.to.Sub(e.out.Add(e.along).Scale(radius + geom.Voxel/2))
			for _, turn := range cornerTurns {
				if !yield(takeoff{ray{pivot, e.out.Scale(turn.cos).Add(e.along.Scale(turn.sin))}, e, e.lines - 1, true}) {
					return
				}
			}
		}
	}
}

// cornerTurns are the directions of jumps from a corner: 45°, 22.5° and 67.5° from square to its first edge.
var cornerTurns = [...]struct{ sin, cos float64 }{
	{math.Sqrt2 / 2, math.Sqrt2 / 2}, {0.3826834323650898, 0.9238795325112867}, {0.9238795325112867, 0.3826834323650898},
}

// endsAtCorner reports whether the ground may jut out at the end of an edge: no edge goes on from there about straight, or outwards.
func endsAtCorner(edges []*edge, e *edge) bool {
	const slightTurn = 0.35 // the sine of 20°
	first, _ := slices.BinarySearchFunc(edges, e.to, compareStarts)
	for _, next := range edges[first:] {
		if next.from != e.to {
			break
		}
		if outwards := next.along.Dot(e.out); outwards > 0 || outwards > -slightTurn && next.along.Dot(e.along) > 0 {
			return false
		}
	}
	return true
}

// leaves returns where the line leaves the mesh by the wall from a to b, and how far that is along the line.
func (t *takeoff) leaves(a, b geom.Vec) (at geom.Vec, along float64, found bool) {
	first, last := t.left(&a), t.left(&b)
	if first == last || float64(first*last) > 0 || leftOf(a, b, a.Add(t.direction)) >= 0 {
		return at, 0, false
	}
	at = a.Lerp(b, first/(first-last))
	return at, t.along(&at), true
}
