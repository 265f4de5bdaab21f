package tile

import (
	"math"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/wire"
)

// maxSide is the largest X or Z within any tile.
const maxSide = geom.MaxTileVoxels * geom.Voxel

// Decode reads what [Tile.Encode] wrote. Whatever the bytes, every count and index of a returned tile is in range.
// The tile does not point into data.
func Decode(data []byte) (*Tile, error) {
	r := wire.NewReader(data)
	t := &Tile{Vertices: wire.List[geom.Point](r)}
	var at geom.Point
	for i := range t.Vertices {
		at = geom.Point{X: at.X + r.Int(), Y: at.Y + r.Int(), Z: at.Z + r.Int()}
		r.Require(inColumn(at))
		t.Vertices[i] = at
	}
	t.DetailTriangles = wire.List[[3]int32](r)
	for i := range t.DetailTriangles {
		for k := range 3 {
			t.DetailTriangles[i][k] = r.Index(len(t.Vertices))
		}
	}
	t.Islands = int32(r.Count())
	t.Polygons = wire.List[Polygon](r)
	r.Require(int(t.Islands) <= len(t.Polygons))
	for i := range t.Polygons {
		t.Polygons[i] = t.decodePolygon(r)
	}
	t.Portals = wire.List[Portal](r)
	for i := range t.Portals {
		t.Portals[i] = t.decodePortal(r)
		r.Require(i == 0 || t.Portals[i-1].Side <= t.Portals[i].Side)
	}
	if !r.Empty() && r.Require(true) {
		t.Enclosures = make([]Enclosure, t.Islands)
		for i := range t.Enclosures {
			t.Enclosures[i] = Enclosure{r.Bool(), r.Bool(), int64(r.Int())}
		}
		t.Overlooks = wire.ReadList(r, func() Overlook { return Overlook{r.Index(int(t.Islands)), r.Index(int(t.Islands))} })
	}
	if err := r.Close(); err != nil {
		return nil, err
	}
	return t, nil
}

// inColumn allows any height whose difference from another fits an int32.
func inColumn(p geom.Point) bool {
	return 0 <= p.X && p.X <= maxSide && 0 <= p.Z && p.Z <= maxSide && -1<<30 < p.Y && p.Y < 1<<30
}

func (t *Tile) decodePolygon(r *wire.Reader) Polygon {
	p := Polygon{Count: r.Index(MaxCorners + 1), Area: AreaID(r.Index(int(Blocked)))}
	for k := range p.Count {
		p.Corners[k] = r.Index(len(t.Vertices))
		p.Neighbours[k] = r.Index(len(t.Polygons)-int(Border)) + Border
	}
	p.Island = r.Index(int(t.Islands))
	p.FirstTriangle = r.Index(len(t.DetailTriangles))
	p.TriangleCount = r.Index(len(t.DetailTriangles) - int(p.FirstTriangle) + 1)
	r.Require(p.Count >= 3 && p.TriangleCount > 0)
	return p
}

func (t *Tile) decodePortal(r *wire.Reader) Portal {
	p := Portal{Side: geom.Side(r.Index(4)), Polygon: r.Index(len(t.Polygons)), Edge: r.Index(MaxCorners)}
	p.Profile = wire.ReadList(r, func() int32 { return r.Index(len(t.Vertices)) })
	if !r.Require(len(p.Profile) >= 2) {
		return p
	}
	r.Require(t.hasBorderEdge(p.Polygon, p.Edge))
	for i, v := range p.Profile[1:] {
		r.Require(p.Side.Along(t.Vertices[p.Profile[i]]) < p.Side.Along(t.Vertices[v]))
	}
	return p
}

// hasBorderEdge takes numbers that are not negative.
func (t *Tile) hasBorderEdge(polygon, edge int32) bool {
	return int(polygon) < len(t.Polygons) && edge < t.Polygons[polygon].Count && t.Polygons[polygon].Neighbours[edge] == Border
}

// DecodeStitch reads what [Stitch.Encode] wrote for the tile t. Whatever the bytes, every index into t is in range;
// [World.CheckLinks] checks those into other tiles.
func DecodeStitch(data []byte, t *Tile) (*Stitch, error) {
	r := wire.NewReader(data)
	s := &Stitch{}
	s.Islands = wire.ReadList(r, func() LocalIsland {
		component, fate := decodeComponent(r), r.Index(droppedInside+1)
		return LocalIsland{Component: component, Dropped: fate != kept, Unreached: r.Bool(), Inside: fate == droppedInside}
	})
	r.Require(len(s.Islands) == int(t.Islands))
	s.PortalSpans = wire.List[PortalSpan](r)
	for i := range s.PortalSpans {
		span := PortalSpan{r.Index(len(t.Portals)), r.Index(math.MaxInt32), r.Index(MaxCorners), r.Index(maxSide), r.Index(maxSide + 1)}
		r.Require(span.From < span.To && (i == 0 || s.PortalSpans[i-1].Portal <= span.Portal))
		s.PortalSpans[i] = span
	}
	s.Welds = wire.List[Weld](r)
	for i := range s.Welds {
		weld := Weld{r.Index(len(t.Portals)), decodePoint(r)}
		r.Require(i == 0 || s.Welds[i-1].Portal <= weld.Portal)
		s.Welds[i] = weld
	}
	s.Links = ReadLinks(r)
	for i, link := range s.Links {
		r.Require(int(link.From.Polygon) < len(t.Polygons) && (i == 0 || s.Links[i-1].From.Polygon <= link.From.Polygon))
	}
	s.OneWayReach = wire.ReadList(r, func() OneWayReach { return OneWayReach{r.Index(len(s.Islands)), decodeComponent(r)} })
	if err := r.Close(); err != nil {
		return nil, err
	}
	return s, nil
}

func decodeComponent(r *wire.Reader) Component {
	return Component{r.Coord(), r.Index(math.MaxInt32)}
}

func decodePoint(r *wire.Reader) geom.Point {
	p := geom.Point{X: r.Index(maxSide + 1), Y: r.Int(), Z: r.Index(maxSide + 1)}
	r.Require(inColumn(p))
	return p
}

// CheckLinks returns an error unless every portal span leads to a border edge of a tile in the world, and every
// off-mesh link to a polygon.
func (w *World) CheckLinks() error {
	tiles := make(map[geom.Coord]*Tile, len(w.Tiles))
	for _, placed := range w.Tiles {
		tiles[placed.Coord] = placed.Tile
	}
	for _, placed := range w.Tiles {
		for _, span := range placed.Stitch.PortalSpans {
			beyond := tiles[placed.Coord.Beyond(placed.Tile.Portals[span.Portal].Side)]
			if beyond == nil || !beyond.hasBorderEdge(span.Polygon, span.Edge) {
				return wire.ErrMalformed
			}
		}
		for _, link := range placed.Stitch.Links {
			if beyond := tiles[link.To.Tile]; beyond == nil || int(link.To.Polygon) >= len(beyond.Polygons) {
				return wire.ErrMalformed
			}
		}
	}
	return nil
}
