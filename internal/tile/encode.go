package tile

import (
	"math"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/wire"
)

// Encode returns the tile's bytes. Equal tiles have equal bytes.
func (t *Tile) Encode() []byte {
	w := make(wire.Writer, 0, 8+6*len(t.Vertices)+16*len(t.Polygons)+4*len(t.DetailTriangles)+8*len(t.Portals))
	w.Count(len(t.Vertices))
	var last geom.Point
	for _, v := range t.Vertices {
		w.Int(v.X - last.X)
		w.Int(v.Y - last.Y)
		w.Int(v.Z - last.Z)
		last = v
	}
	w.Count(len(t.DetailTriangles))
	for _, triangle := range t.DetailTriangles {
		for _, v := range triangle {
			w.Index(v)
		}
	}
	w.Index(t.Islands)
	wire.WriteList(&w, t.Polygons, func(p Polygon) {
		w.Index(p.Count)
		w.Index(int32(p.Area))
		for k := range p.Count {
			w.Index(p.Corners[k])
			w.Index(p.Neighbours[k] - Border)
		}
		w.Index(p.Island)
		w.Index(p.FirstTriangle)
		w.Index(p.TriangleCount)
	})
	wire.WriteList(&w, t.Portals, func(p Portal) {
		w.Index(int32(p.Side))
		w.Index(p.Polygon)
		w.Index(p.Edge)
		wire.WriteList(&w, p.Profile, w.Index)
	})
	for _, e := range t.Enclosures { // most tiles have none, and end here
		w.Bool(e.Sealed)
		w.Bool(e.Ledge)
		w.Int(int32(max(math.MinInt32, min(e.Backs, math.MaxInt32))))
	}
	if len(t.Enclosures) > 0 {
		wire.WriteList(&w, t.Overlooks, func(o Overlook) {
			w.Index(o.Upper)
			w.Index(o.Lower)
		})
	}
	return w
}

// Encode returns the record's bytes. Equal records have equal bytes.
func (s *Stitch) Encode() []byte {
	w := make(wire.Writer, 0, 4+6*len(s.Islands)+8*len(s.PortalSpans)+8*len(s.Welds))
	wire.WriteList(&w, s.Islands, func(island LocalIsland) {
		island.Component.encode(&w)
		w.Index(island.fate())
		w.Bool(island.Unreached)
	})
	wire.WriteList(&w, s.PortalSpans, func(span PortalSpan) {
		w.Index(span.Portal)
		w.Index(span.Polygon)
		w.Index(span.Edge)
		w.Index(span.From)
		w.Index(span.To)
	})
	wire.WriteList(&w, s.Welds, func(weld Weld) {
		w.Index(weld.Portal)
		encodePoint(&w, weld.At)
	})
	WriteLinks(&w, s.Links)
	wire.WriteList(&w, s.OneWayReach, func(reach OneWayReach) {
		w.Index(reach.Island)
		reach.To.encode(&w)
	})
	return w
}

// The numbers that say what became of a local island.
const (
	kept = iota
	dropped
	droppedInside
)

func (i LocalIsland) fate() int32 {
	switch {
	case i.Inside:
		return droppedInside
	case i.Dropped:
		return dropped
	}
	return kept
}

func (c Component) encode(w *wire.Writer) {
	w.Coord(c.Tile)
	w.Index(c.Island)
}

func encodePoint(w *wire.Writer, p geom.Point) {
	w.Index(p.X)
	w.Int(p.Y)
	w.Index(p.Z)
}
