package stitch

import (
	"cmp"
	"slices"
	"sort"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// heightSlack is how far, in grid units, two profiles of the same ground may differ: by rounding, or where the BSP
// method has simplified them from different samples. Different storeys are hundreds of units apart.
const heightSlack = 24

// seam is one tile's half of a border.
type seam struct {
	spans []tile.PortalSpan
	welds []tile.Weld
	// joins are ordered and distinct, so that equal connectivity compares equal.
	joins []join
}

// join connects a local island to a local island of the tile beyond.
type join struct{ local, beyond int32 }

// span is a portal with its stretch of the border.
type span struct {
	*tile.Portal
	tile     *tile.Tile
	index    int32
	from, to int32
}

func (s *span) point(i int) geom.Point { return s.tile.Vertices[s.Profile[i]] }

// locate returns the first of the profile's vertices that is not before along, which must be within the span.
func (s *span) locate(along int32) int {
	return sort.Search(len(s.Profile)-1, func(i int) bool { return s.Side.Along(s.point(i)) >= along })
}

func (s *span) height(along int32) int64 {
	i := max(1, s.locate(along))
	a, b := s.point(i-1), s.point(i)
	return int64(a.Y) + int64(b.Y-a.Y)*int64(along-s.Side.Along(a))/int64(s.Side.Along(b)-s.Side.Along(a))
}

// follows reports whether the span lies on other's profile wherever both are. Their very ends do not count: the BSP
// method may round them differently, onto the two sides of a step.
func (s *span) follows(other *span) bool {
	agree := func(along int32) bool { return geom.Abs(s.height(along)-other.height(along)) <= heightSlack }
	from, to := max(s.from, other.from), min(s.to, other.to)
	inset := min(geom.Voxel/4, (to-from)/2)
	from, to = from+inset, to-inset
	for i := range s.Profile {
		if along := s.Side.Along(s.point(i)); from < along && along < to && !agree(along) {
			return false
		}
	}
	return agree(from) && agree(to)
}

// event is the start or the end of a span, in a sweep along the border.
type event struct {
	along int32
	// starts is 0 for an end, which sorts first: spans that only touch share no stretch.
	starts uint8
	// half is 0 for the near tile and 1 for the far one.
	half uint8
	span int32
}

// matcher is the scratch space for matching borders.
type matcher struct {
	spans  []span
	events []event
	// open holds each tile's spans under the sweep, lowest first. A tile's floors do not cross, so the order lasts.
	open [2][]*span
	// pairs hold a near span and a far span.
	pairs [][2]*span
}

// match joins the portals of the border on one side of near. Many storeys may share a stretch of it, so each
// portal finds its partner by bisecting the open spans by height.
func (m *matcher) match(near, far *tile.Tile, side geom.Side) (nearSeam, farSeam seam) {
	m.spans, m.events, m.pairs = m.spans[:0], m.events[:0], m.pairs[:0]
	m.addSpans(near, side, 0)
	m.addSpans(far, side.Opposite(), 1)
	slices.SortFunc(m.events, func(a, b event) int {
		if a.along != b.along {
			return cmp.Compare(a.along, b.along)
		}
		return cmp.Or(cmp.Compare(a.starts, b.starts), cmp.Compare(a.span, b.span))
	})
	for _, e := range m.events {
		if e.starts == 1 {
			m.start(&m.spans[e.span], e.half)
		} else {
			m.end(&m.spans[e.span], e.half)
		}
	}
	return m.seam(0), m.seam(1)
}

func (m *matcher) addSpans(t *tile.Tile, side geom.Side, half uint8) {
	for i := range t.Portals {
		if t.Portals[i].Side != side {
			continue
		}
		s := span{Portal: &t.Portals[i], tile: t, index: int32(i)}
		s.from, s.to = side.Along(s.point(0)), side.Along(s.point(len(s.Profile)-1))
		id := int32(len(m.spans))
		m.spans = append(m.spans, s)
		m.events = append(m.events, event{s.from, 1, half, id}, event{s.to, 0, half, id})
	}
}

// firstAbove returns the place of the lowest span that reaches a height.
func firstAbove(open []*span, along int32, height int64) int {
	return sort.Search(len(open), func(i int) bool { return open[i].height(along) >= height })
}

func (m *matcher) start(s *span, half uint8) {
	height := s.height(s.from)
	facing := m.open[1-half]
	// Across a step, the partner is the nearest below or above.
	for _, other := range facing[max(0, firstAbove(facing, s.from, height-heightSlack)-1):] {
		if s.follows(other) && other.follows(s) {
			var pair [2]*span
			pair[half], pair[1-half] = s, other
			m.pairs = append(m.pairs, pair)
		}
		if other.height(s.from) > height+heightSlack {
			break
		}
	}
	m.open[half] = slices.Insert(m.open[half], firstAbove(m.open[half], s.from, height), s)
}

func (m *matcher) end(s *span, half uint8) {
	open := m.open[half]
	i := firstAbove(open, s.to, s.height(s.to))
	if i == len(open) || open[i] != s { // two floors meet at this point
		i = slices.Index(open, s)
	}
	m.open[half] = slices.Delete(open, i, i+1)
}

// seam turns the pairs into one tile's half of the border.
func (m *matcher) seam(half int) seam {
	if len(m.pairs) == 0 {
		return seam{}
	}
	slices.SortFunc(m.pairs, func(a, b [2]*span) int {
		return cmp.Or(cmp.Compare(a[half].index, b[half].index), cmp.Compare(a[1-half].from, b[1-half].from),
			cmp.Compare(a[1-half].index, b[1-half].index))
	})
	out := seam{spans: make([]tile.PortalSpan, len(m.pairs)), joins: make([]join, len(m.pairs))}
	for i, pair := range m.pairs {
		own, other := pair[half], pair[1-half]
		out.spans[i] = tile.PortalSpan{
			Portal: own.index, Polygon: other.Polygon, Edge: other.Edge,
			From: max(own.from, other.from), To: min(own.to, other.to),
		}
		out.joins[i] = join{own.tile.Polygons[own.Polygon].Island, other.tile.Polygons[other.Polygon].Island}
		out.welds = appendWelds(out.welds, own, other)
	}
	slices.SortFunc(out.joins, func(a, b join) int { return cmp.Or(cmp.Compare(a.local, b.local), cmp.Compare(a.beyond, b.beyond)) })
	out.joins = slices.Compact(out.joins)
	out.welds = slices.Compact(out.welds) // one portal beyond ends where the next starts
	return out
}

// appendWelds adds the vertices that other has along own, and own lacks.
func appendWelds(welds []tile.Weld, own, other *span) []tile.Weld {
	for i := range other.Profile {
		at := other.point(i)
		along := own.Side.Along(at)
		if along <= own.from || along >= own.to || own.Side.Along(own.point(own.locate(along))) == along {
			continue
		}
		if own.Side == geom.PlusX || own.Side == geom.MinusX {
			at.X = own.point(0).X
		} else {
			at.Z = own.point(0).Z
		}
		welds = append(welds, tile.Weld{Portal: own.index, At: at})
	}
	return welds
}
