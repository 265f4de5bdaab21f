package cut

import (
	"cmp"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// Tile is a stored tile after some shapes have cut it. It is immutable.
//
// A polygon that is not cut keeps its number, and so does one piece of each other. A polygon of which nothing is left
// is put on a dropped island. The pieces stay on their stored islands, which therefore need not be connected.
type Tile struct {
	Stored tile.Placed
	Shapes []*Shape
	// ground is the stored tile itself if the shapes have missed it. The lists are then empty.
	ground *tile.Tile
	// sources holds the stored polygon that each polygon is a piece of.
	sources []int32
	pieces  []bool
	labels  [][]int32
	// The portals from firstPortals[n] up to firstPortals[n+1] are what is left of stored portal n.
	firstPortals []int32
	changedSides [4]bool
}

// Intact reports whether the shapes have missed all of the tile's ground.
func (t *Tile) Intact() bool { return t.ground == t.Stored.Tile }

// Changes reports whether any portal on a side has been divided, shortened or removed. A nil tile is as stored.
func (t *Tile) Changes(side geom.Side) bool { return t != nil && t.changedSides[side] }

// AppendUnchanged adds, for each polygon, whether it is the stored one and its portals are divided as the stored ones are.
func (t *Tile) AppendUnchanged(unchanged []bool, beyond [4]*Tile) []bool {
	first := len(unchanged)
	for polygon := range int32(len(t.ground.Polygons)) {
		unchanged = append(unchanged, t.whole(polygon))
	}
	if slices.ContainsFunc(beyond[:], func(t *Tile) bool { return t != nil && t.changedSides != [4]bool{} }) {
		for _, span := range t.Stored.Stitch.PortalSpans {
			portal := &t.Stored.Tile.Portals[span.Portal]
			if other := beyond[portal.Side]; other.Changes(portal.Side.Opposite()) && !other.whole(span.Polygon) {
				unchanged[first+int(portal.Polygon)] = false
			}
		}
	}
	return unchanged
}

// whole reports whether a polygon is a stored one that no shape has touched.
func (t *Tile) whole(polygon int32) bool {
	return int(polygon) < len(t.Stored.Tile.Polygons) && !t.Piece(polygon) && t.ground.Polygons[polygon].Island < t.Stored.Tile.Islands
}

// Labels returns the labels of the shapes that [Mark] found a polygon in. A nil tile has none.
func (t *Tile) Labels(polygon int32) []int32 {
	if t == nil || t.labels == nil {
		return nil
	}
	return t.labels[polygon]
}

// Stitched returns the tile with a stitch record that suits the tiles beyond its sides, each of which is nil if it is as
// stored. The record lacks the links that start on removed ground, and all welds. The ends of the other links still name
// stored polygons, which [Tile.Locate] translates.
func (t *Tile) Stitched(beyond [4]*Tile) tile.Placed {
	if t.Intact() && beyond == [4]*Tile{} {
		return t.Stored
	}
	s := *t.Stored.Stitch
	s.PortalSpans, s.Welds = make([]tile.PortalSpan, 0, len(s.PortalSpans)+4), nil
	for _, span := range t.Stored.Stitch.PortalSpans {
		first, end := t.portalsOf(span.Portal)
		for span.Portal = first; span.Portal < end; span.Portal++ {
			portal := &t.ground.Portals[span.Portal]
			if part, ok := t.within(span, portal); ok {
				s.PortalSpans = beyond[portal.Side].appendSpans(s.PortalSpans, part)
			}
		}
	}
	slices.SortStableFunc(s.PortalSpans, func(a, b tile.PortalSpan) int { return cmp.Compare(a.Portal, b.Portal) })
	if !t.Intact() {
		s.Islands, s.Links = append(slices.Clip(s.Islands), tile.LocalIsland{Dropped: true}), t.links()
	}
	return tile.Placed{Coord: t.Stored.Coord, Tile: t.ground, Stitch: &s}
}

func (t *Tile) portalsOf(stored int32) (first, end int32) {
	if t.Intact() {
		return stored, stored + 1
	}
	return t.firstPortals[stored], t.firstPortals[stored+1]
}

// within returns the part of a span of a stored portal that is along one of that portal's parts, and whether there is any.
func (t *Tile) within(span tile.PortalSpan, portal *tile.Portal) (tile.PortalSpan, bool) {
	if !t.changedSides[portal.Side] {
		return span, true
	}
	span.From = max(span.From, portal.Side.Along(t.ground.Vertices[portal.Profile[0]]))
	span.To = min(span.To, portal.Side.Along(t.ground.Vertices[portal.Profile[len(portal.Profile)-1]]))
	return span, span.From < span.To
}

// appendSpans adds what is left of a span that leads to a stored polygon of this tile.
func (t *Tile) appendSpans(spans []tile.PortalSpan, span tile.PortalSpan) []tile.PortalSpan {
	if t == nil || t.Intact() || t.whole(span.Polygon) {
		return append(spans, span)
	}
	for i := range t.Stored.Tile.Portals {
		if stored := &t.Stored.Tile.Portals[i]; stored.Polygon != span.Polygon || stored.Edge != span.Edge {
			continue
		}
		for k := t.firstPortals[i]; k < t.firstPortals[i+1]; k++ {
			portal := &t.ground.Portals[k]
			if part, ok := t.within(span, portal); ok {
				part.Polygon, part.Edge = portal.Polygon, portal.Edge
				spans = append(spans, part)
			}
		}
	}
	return spans
}

func (t *Tile) links() (links []tile.OffMeshLink) {
	for _, link := range t.Stored.Stitch.Links {
		var found bool
		if link.From, found = t.Locate(link.From); found {
			links = append(links, link)
		}
	}
	slices.SortStableFunc(links, func(a, b tile.OffMeshLink) int { return cmp.Compare(a.From.Polygon, b.From.Polygon) })
	return links
}

// nudges are the ways in which the end of a link may move, the shortest first. Ends often lie on a wall, which a cut
// may bend.
var nudges = [...][2]int32{{0, 0}, {1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 1}, {-1, 1}, {-1, -1}, {1, -1}, {2, 0}, {0, 2}, {-2, 0}, {0, -2}}

// Locate moves the end of a link from a stored polygon to the piece that holds it. It fails if that ground is removed.
func (t *Tile) Locate(end tile.LinkEnd) (tile.LinkEnd, bool) {
	count := int32(len(t.Stored.Tile.Polygons))
	if t.Intact() || end.Polygon >= count {
		return end, end.Polygon < count
	}
	if t.ground.Polygons[end.Polygon].Island == t.Stored.Tile.Islands {
		return end, false
	}
	for _, nudge := range nudges {
		at := geom.Point{X: end.At.X + nudge[0], Y: end.At.Y, Z: end.At.Z + nudge[1]}
		for polygon := end.Polygon; int(polygon) < len(t.sources); polygon = max(polygon+1, count) {
			if t.sources[polygon] == end.Polygon && t.holds(&t.ground.Polygons[polygon], at) {
				return tile.LinkEnd{Tile: end.Tile, Polygon: polygon, At: at}, true
			}
		}
	}
	return end, false
}

func (t *Tile) holds(p *tile.Polygon, at geom.Point) bool {
	for k := range p.Count {
		if geom.Turn(t.ground.Vertices[p.Corners[k]], t.ground.Vertices[p.Corners[(k+1)%p.Count]], at) < 0 {
			return false
		}
	}
	return true
}
