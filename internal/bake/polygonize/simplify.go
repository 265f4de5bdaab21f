package polygonize

import (
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/scratch"
)

// maxStrictness is the strictness at which a contour keeps every bend. Each level below it halves the tolerances.
const maxStrictness = 4

// simplifier reduces the walls of one loop at a time to few corners.
//
// It starts from a close fit, then repeats whichever change alters the area least and stays within the limits:
// dropping a corner, or replacing an edge by the point where its two neighbors meet. The second turns the arc around
// an obstacle's corner into one vertex, which no choice among the contour's own points can do.
type simplifier struct {
	limits *Limits
	ground Ground
	points []ContourPoint
	// strictness has a level for each point. It rises where simplified edges turn out to cross.
	strictness []uint8
	// sources has the points that become the first knots.
	sources []int32
	knots   []knot
	alive   int
}

// knot is a corner of the loop being simplified.
type knot struct {
	at geom.Point
	// source is the contour point that it stands for; the edge to the next knot stands for the points up to that one's.
	source     int32
	prev, next int32
	pinned     bool
	// The area that each change would alter, or impossible.
	dropCost, mitreCost int64
}

const impossible = math.MaxInt64

// simplify returns the corners of a loop in order. They are valid until the next call.
func (s *simplifier) simplify(points []ContourPoint, strictness []uint8) []knot {
	s.points, s.strictness = points, strictness
	s.fitClosely()
	s.alive = len(s.knots)
	for i := range s.knots {
		s.knots[i].prev, s.knots[i].next = int32((i+s.alive-1)%s.alive), int32((i+1)%s.alive)
	}
	for i := range s.knots {
		s.price(int32(i))
	}
	for s.alive > 3 && s.tryCheapest() {
	}
	s.knots = slices.DeleteFunc(s.knots, func(k knot) bool { return k.next < 0 })
	return s.knots
}

func (s *simplifier) after(i int32) int32 {
	if int(i) == len(s.points)-1 {
		return 0
	}
	return i + 1
}

// fitClosely makes the first knots: the ends of borders and cuts, and enough others to follow the walls.
func (s *simplifier) fitClosely() {
	s.sources = s.sources[:0]
	for i := range int32(len(s.points)) {
		if s.isPinned(i) {
			s.sources = append(s.sources, i)
		}
	}
	if len(s.sources) == 0 {
		first := s.farthestFrom(s.points[0].At)
		s.sources = append(s.sources, first, s.farthestFrom(s.points[first].At))
	}
	seeds := len(s.sources)
	for i := range seeds {
		if first, last := s.sources[i], s.sources[(i+1)%seeds]; s.points[first].Edge == Wall {
			s.divide(first, last, seeds < 3)
		}
	}
	slices.Sort(s.sources)
	s.knots = scratch.Resize(s.knots, len(s.sources))
	for i, source := range s.sources {
		k := &s.knots[i]
		k.at, k.source, k.pinned = s.points[source].At, source, s.isPinned(source)
	}
}

// isPinned reports whether a point is a corner of a border or a cut.
func (s *simplifier) isPinned(i int32) bool {
	p, previous := &s.points[i], &s.points[len(s.points)-1]
	if i > 0 {
		previous = &s.points[i-1]
	}
	return (p.Edge != Wall || previous.Edge != Wall) && !p.HeightOnly
}

func (s *simplifier) farthestFrom(from geom.Point) (farthest int32) {
	best := int64(-1)
	for i := range s.points {
		if d := squaredDistance(from, s.points[i].At); d > best {
			farthest, best = int32(i), d
		}
	}
	return farthest
}

// divide adds knots between two points until the wall is followed to within the noise (Douglas and Peucker's method).
func (s *simplifier) divide(first, last int32, always bool) {
	a, b := s.points[first].At, s.points[last].At
	worst, worstTurn := int32(-1), int64(0)
	for i := s.after(first); i != last; i = s.after(i) {
		if turn := geom.Abs(geom.Turn(a, b, s.points[i].At)); turn > worstTurn {
			worst, worstTurn = i, turn
		}
	}
	if worst < 0 || !always && !geom.OnBorder(a, b, s.limits.TileSize) && s.isNoise(first, last, worstTurn) {
		return
	}
	s.divide(first, worst, false)
	s.sources = append(s.sources, worst)
	s.divide(worst, last, false)
}

// isNoise reports whether the wall between two points may be left straight, given its greatest turn from that line.
func (s *simplifier) isNoise(first, last int32, turn int64) bool {
	noise, length := min(s.limits.Noise, s.limits.Away), distance(s.points[first].At, s.points[last].At)
	if turn > int64(noise)*length {
		return false
	}
	strictest, narrow := uint8(0), false
	for i := s.after(first); i != last; i = s.after(i) {
		strictest, narrow = max(strictest, s.strictness[i]), narrow || s.points[i].Narrow
	}
	return turn <= s.tolerance(noise, strictest, narrow)*length
}

func (s *simplifier) price(i int32) {
	b := &s.knots[i]
	b.dropCost, b.mitreCost = impossible, impossible
	if b.pinned {
		return
	}
	a, c := &s.knots[b.prev], &s.knots[b.next]
	b.dropCost = geom.Abs(geom.Turn(a.at, b.at, c.at))
	if !c.pinned {
		if tip, ok := s.meeting(a.at, b.at, c.at, s.knots[c.next].at); ok {
			b.mitreCost = geom.Abs(geom.Turn(b.at, tip, c.at))
		}
	}
}

// tryCheapest attempts the cheapest change, and reports whether there was one.
func (s *simplifier) tryCheapest() bool {
	cheapest, cost := int32(-1), int64(impossible)
	for i := range s.knots {
		if c := min(s.knots[i].dropCost, s.knots[i].mitreCost); c < cost {
			cheapest, cost = int32(i), c
		}
	}
	if cheapest < 0 {
		return false
	}
	b := &s.knots[cheapest]
	if b.dropCost == cost {
		b.dropCost = impossible
		if !s.tapers(b) && s.fits(&s.knots[b.prev], &s.knots[b.next]) {
			s.remove(cheapest)
		}
	} else {
		b.mitreCost = impossible
		if tip, ok := s.mitre(b); ok {
			next := &s.knots[b.next]
			next.at, next.source = tip.at, tip.source
			s.remove(cheapest)
		}
	}
	return true
}

// tapers reports whether dropping a knot would turn the end of a strip of ground into a needle. Both walls of a narrow
// strip are within the limits of its middle, so the limits alone do not keep its width.
func (s *simplifier) tapers(b *knot) bool {
	a, c := &s.knots[b.prev], &s.knots[b.next]
	if away := int64(s.limits.Away); geom.Turn(a.at, b.at, c.at) <= 2*away*away {
		return false
	}
	return isNeedle(s.knots[a.prev].at, a.at, c.at) || isNeedle(a.at, c.at, s.knots[c.next].at)
}

// isNeedle reports whether the ground has a corner at b whose sides part by less than a quarter of their length.
func isNeedle(a, b, c geom.Point) bool {
	turn := geom.Turn(a, b, c)
	return turn >= 0 && 4*turn < dot(b, a, c)
}

func (s *simplifier) remove(i int32) {
	prev, next := s.knots[i].prev, s.knots[i].next
	s.knots[prev].next, s.knots[next].prev = next, prev
	s.knots[i] = knot{next: -1, dropCost: impossible, mitreCost: impossible}
	s.alive--
	for _, near := range [4]int32{s.knots[prev].prev, prev, next, s.knots[next].next} {
		s.price(near)
	}
}

// meeting returns where the edge from a to b, carried on, meets the one from d to c, if that is inside the tile.
func (s *simplifier) meeting(a, b, c, d geom.Point) (geom.Point, bool) {
	atA, atB := geom.Turn(c, d, a), geom.Turn(c, d, b)
	before, after := geom.Turn(a, b, c), geom.Turn(b, c, d)
	if before == 0 || after == 0 || (before > 0) != (after > 0) || (atA > 0) != (atB > 0) || geom.Abs(atA) <= geom.Abs(atB) {
		return geom.Point{}, false
	}
	t := float64(atB) / float64(atA-atB)
	x := float64(b.X) + math.Round(t*float64(b.X-a.X))
	z := float64(b.Z) + math.Round(t*float64(b.Z-a.Z))
	bounds, size := &s.limits.Bounds, s.limits.TileSize
	if x < float64(max(bounds.Min.X, 1)) || x > float64(min(bounds.Max.X, size-1)) ||
		z < float64(max(bounds.Min.Z, 1)) || z > float64(min(bounds.Max.Z, size-1)) {
		return geom.Point{}, false
	}
	return geom.Point{X: int32(x), Z: int32(z)}, true
}

// mitre returns the knot that can replace b and the next one, if the limits allow it.
func (s *simplifier) mitre(b *knot) (tip knot, ok bool) {
	a, c := &s.knots[b.prev], &s.knots[b.next]
	d := &s.knots[c.next]
	tip.at, _ = s.meeting(a.at, b.at, c.at, d.at)
	tip.source = b.source
	gap := math.Inf(1)
	for i := b.source; i != c.source; i = s.after(i) {
		from, to := s.points[i].At, s.points[s.after(i)].At
		if g := distanceToSegment(tip.at, from, to); g < gap {
			gap, tip.source = g, i
			if squaredDistance(tip.at, to) < squaredDistance(tip.at, from) {
				tip.source = s.after(i)
			}
		}
	}
	level, narrow := s.strictness[tip.source], s.points[tip.source].Narrow
	if limit := float64(s.tolerance(s.limits.Away, level, narrow)); gap > limit { // a shorter tip may still fit
		near := s.points[tip.source].At
		share := limit / math.Sqrt(float64(squaredDistance(near, tip.at)))
		tip.at.X, tip.at.Z = near.X+int32(share*float64(tip.at.X-near.X)), near.Z+int32(share*float64(tip.at.Z-near.Z))
		gap = limit
	}
	if !s.fits(a, &tip) || !s.fits(&tip, d) {
		return tip, false
	}
	// Sampling blunts the ground's own corners. Drawing one out again leaves the contour, so the ground must agree.
	outward := geom.Turn(a.at, b.at, c.at) > 0
	return tip, !outward || s.ground.Clear(s.points[tip.source].Anchor, tip.at.X, tip.at.Z, int32(gap))
}

// fits reports whether an edge between two knots stays within the limits of the points that it stands for. No wall may
// lie on the tile's border, where only portals do.
func (s *simplifier) fits(from, to *knot) bool {
	a, b := from.at, to.at
	length := distance(a, b)
	if length == 0 || geom.OnBorder(a, b, s.limits.TileSize) {
		return false
	}
	end := squaredDistance(a, b)
	// The knots' own points are left out: a mitre's lies off both of its edges, and mitre has measured how far.
	for i := from.source; i != to.source; i = s.after(i) {
		if i == from.source {
			continue
		}
		p := s.points[i].At
		side, most := geom.Turn(a, b, p), s.limits.Away
		if side > 0 {
			most = s.limits.Towards
		}
		limit := s.tolerance(most, s.strictness[i], s.points[i].Narrow)
		along := dot(a, b, p)
		if geom.Abs(side) > limit*length ||
			along < 0 && squaredDistance(a, p) > limit*limit || along > end && squaredDistance(b, p) > limit*limit {
			return false
		}
	}
	return true
}

func (s *simplifier) tolerance(limit int32, strictness uint8, narrow bool) int64 {
	if strictness >= maxStrictness {
		return 0
	}
	if narrow {
		limit = min(limit, s.limits.Narrow)
	}
	return int64(limit >> strictness)
}

// dot returns the product in XZ of the vectors from a to b and from a to p.
func dot(a, b, p geom.Point) int64 {
	return int64(b.X-a.X)*int64(p.X-a.X) + int64(b.Z-a.Z)*int64(p.Z-a.Z)
}

func squaredDistance(a, b geom.Point) int64 { return dot(a, b, b) }

// distance is rounded down.
func distance(a, b geom.Point) int64 { return int64(math.Sqrt(float64(squaredDistance(a, b)))) }

func distanceToSegment(p, a, b geom.Point) float64 {
	if along := dot(a, b, p); along <= 0 || along >= squaredDistance(a, b) {
		return math.Sqrt(float64(min(squaredDistance(a, p), squaredDistance(b, p))))
	}
	return float64(geom.Abs(geom.Turn(a, b, p))) / math.Sqrt(float64(squaredDistance(a, b)))
}
