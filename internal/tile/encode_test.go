package tile

import (
	"bytes"
	"testing"

	"github.com/google/go-cmp/cmp"

	"navwatch/internal/base/geom"
)

// sample returns a square that is cut along its diagonal, far below the origin, with a portal on one side.
func sample() (*Tile, *Stitch) {
	const y = -geom.MaxCoordinate
	t := &Tile{
		Vertices: []geom.Point{{X: 0, Y: y, Z: 0}, {X: 0, Y: y, Z: 900}, {X: 900, Y: -y, Z: 900}, {X: 900, Y: y, Z: 0}, {X: 0, Y: y + 7, Z: 400}},
		Polygons: []Polygon{
			{Count: 3, Corners: [6]int32{0, 1, 2}, Neighbours: [6]int32{Border, Wall, 1}, TriangleCount: 2},
			{Count: 3, Area: 62, Corners: [6]int32{0, 2, 3}, Neighbours: [6]int32{0, Wall, Wall}, FirstTriangle: 2, TriangleCount: 1},
		},
		DetailTriangles: [][3]int32{{0, 4, 2}, {4, 1, 2}, {0, 2, 3}},
		Portals:         []Portal{{Side: geom.MinusX, Profile: []int32{0, 4, 1}}},
		Islands:         1,
	}
	return t, &Stitch{
		Islands: []LocalIsland{{Component{geom.Coord{I: -70000, J: 3}, 2}, true, true, false}},
		Links: []OffMeshLink{
			{Kind: Climb, TwoWay: true, Back: true, From: LinkEnd{Polygon: 1, At: geom.Point{X: 5, Y: y}}, To: LinkEnd{geom.Coord{I: -9}, 70, geom.Point{Z: 8}}},
			{From: LinkEnd{Polygon: 1}, LinkProperties: LinkProperties{"Lift", "lift", 2.5, true}},
		},
		OneWayReach: []OneWayReach{{0, Component{Island: 4}}},
		PortalSpans: []PortalSpan{{Polygon: 5, Edge: 1, From: 0, To: 200}, {Polygon: 6, Edge: 5, From: 200, To: 900}},
		Welds:       []Weld{{At: geom.Point{Y: y + 3, Z: 200}}},
	}
}

func TestRoundTrip(t *testing.T) {
	square, record := sample()
	for _, want := range []Placed{{Tile: square, Stitch: record}, {Tile: &Tile{}, Stitch: &Stitch{}}} {
		var got Placed
		var err error
		if got.Tile, err = Decode(want.Tile.Encode()); err != nil {
			t.Fatal(err)
		}
		if got.Stitch, err = DecodeStitch(want.Stitch.Encode(), got.Tile); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestWrongLengthIsRefused(t *testing.T) {
	square, record := sample()
	for name, c := range map[string]struct {
		data   []byte
		decode func([]byte) error
	}{
		"tile":   {square.Encode(), func(data []byte) error { _, err := Decode(data); return err }},
		"stitch": {record.Encode(), func(data []byte) error { _, err := DecodeStitch(data, square); return err }},
	} {
		for n := range c.data {
			if c.decode(c.data[:n]) == nil {
				t.Errorf("%s: accepted %d of %d bytes", name, n, len(c.data))
			}
		}
		if c.decode(append(c.data, 0)) == nil {
			t.Errorf("%s: accepted a byte too many", name)
		}
	}
}

func TestValuesOutOfRangeAreRefused(t *testing.T) {
	for name, spoil := range map[string]func(*Tile, *Stitch){
		"vertex":          func(t *Tile, _ *Stitch) { t.Vertices[3].X = -1 },
		"triangle":        func(t *Tile, _ *Stitch) { t.DetailTriangles[2][1] = 5 },
		"corner":          func(t *Tile, _ *Stitch) { t.Polygons[1].Corners[2] = 5 },
		"corner count":    func(t *Tile, _ *Stitch) { t.Polygons[1].Count = 2 },
		"neighbour":       func(t *Tile, _ *Stitch) { t.Polygons[1].Neighbours[0] = 2 },
		"piece":           func(t *Tile, _ *Stitch) { t.Polygons[1].Island = 1 },
		"triangle range":  func(t *Tile, _ *Stitch) { t.Polygons[1].TriangleCount = 2 },
		"portal's edge":   func(t *Tile, _ *Stitch) { t.Portals[0].Edge = 1 },
		"profile's order": func(t *Tile, _ *Stitch) { t.Portals[0].Profile = []int32{0, 1, 4} },
		"short profile":   func(t *Tile, _ *Stitch) { t.Portals[0].Profile = []int32{0} },
		"pieces":          func(_ *Tile, s *Stitch) { s.Islands = nil },
		"link's portal":   func(_ *Tile, s *Stitch) { s.PortalSpans[1].Portal = 1 },
		"link's stretch":  func(_ *Tile, s *Stitch) { s.PortalSpans[1].To = 200 },
		"weld's portal":   func(_ *Tile, s *Stitch) { s.Welds[0].Portal = 1 },
	} {
		square, record := sample()
		spoil(square, record)
		decoded, err := Decode(square.Encode())
		if err == nil {
			_, err = DecodeStitch(record.Encode(), decoded)
		}
		if err == nil {
			t.Errorf("accepted a wrong %s", name)
		}
	}
}

func TestCheckLinks(t *testing.T) {
	square, record := sample()
	world := World{Tiles: []Placed{{Tile: square, Stitch: record}}}
	if world.CheckLinks() == nil {
		t.Error("accepted a link into no tile")
	}
	world.Tiles = append(world.Tiles, Placed{geom.Coord{I: -1}, square, &Stitch{}})
	if world.CheckLinks() == nil {
		t.Error("accepted a link into no polygon")
	}
	record.PortalSpans = []PortalSpan{{To: 900}}
	if world.CheckLinks() == nil {
		t.Error("accepted a connection into no tile")
	}
	record.Links[0].To = LinkEnd{Tile: geom.Coord{I: -1}, Polygon: 1}
	if err := world.CheckLinks(); err != nil {
		t.Error(err)
	}
}

// FuzzDecode follows every index of whatever is accepted, and expects it to survive another round trip.
func FuzzDecode(f *testing.F) {
	square, record := sample()
	f.Add(square.Encode(), record.Encode())
	f.Fuzz(func(t *testing.T, tileBytes, stitchBytes []byte) {
		decoded, err := Decode(tileBytes)
		if err != nil {
			return
		}
		followIndices(decoded)
		if again, err := Decode(decoded.Encode()); err != nil || !bytes.Equal(again.Encode(), decoded.Encode()) {
			t.Fatalf("the tile does not survive: %v", err)
		}
		record, err := DecodeStitch(stitchBytes, decoded)
		if err != nil {
			return
		}
		for _, link := range record.PortalSpans {
			_ = record.Islands[decoded.Polygons[decoded.Portals[link.Portal].Polygon].Island]
		}
		for _, weld := range record.Welds {
			_ = decoded.Portals[weld.Portal]
		}
		if again, err := DecodeStitch(record.Encode(), decoded); err != nil || !bytes.Equal(again.Encode(), record.Encode()) {
			t.Fatalf("the record does not survive: %v", err)
		}
	})
}

func followIndices(t *Tile) {
	for _, p := range t.Polygons {
		for k := range p.Count {
			_ = t.Vertices[p.Corners[k]]
			if n := p.Neighbours[k]; n != Wall && n != Border {
				_ = t.Polygons[n]
			}
		}
		for _, triangle := range t.DetailTriangles[p.FirstTriangle : p.FirstTriangle+p.TriangleCount] {
			_, _, _ = t.Vertices[triangle[0]], t.Vertices[triangle[1]], t.Vertices[triangle[2]]
		}
	}
	for _, portal := range t.Portals {
		_ = t.Polygons[portal.Polygon].Corners[portal.Edge]
		for _, v := range portal.Profile {
			_ = t.Vertices[v]
		}
	}
}
