package pathfind

import (
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
	"navwatch/internal/tile/cut"
)

// cuts describes a table from whose tiles obstacles and closed doors are cut. It is zero for any other.
type cuts struct {
	// stored is the table with no cuts, which has the same slots. A [Partial] mesh has none.
	stored *tileTable
	// cutTiles counts the tiles that shapes touch.
	cutTiles int
	spare    *spareIDs
}

func (p *tileMesh) shapes() []*cut.Shape {
	if p.cut == nil {
		return nil
	}
	return p.cut.Shapes
}

// boundPieces takes the boxes of a cut tile from the mesh of the stored tile.
func (p *tileMesh) boundPieces(stored *tileMesh) {
	t := p.cut
	p.box, p.polyBoxes, p.triangleBoxes = geom.Nowhere, make([]geom.GridBox, len(p.polys)), stored.triangleBoxes
	p.bound(func(poly int32) geom.GridBox {
		whole := stored.polyBoxes[t.Source(poly)]
		if !t.Piece(poly) {
			return whole
		}
		box, polygon := geom.Nowhere, &p.Tile.Polygons[poly]
		for _, vertex := range polygon.Corners[:polygon.Count] {
			box = box.With(p.Tile.Vertices[vertex])
		}
		box.Min.Y, box.Max.Y = whole.Min.Y, whole.Max.Y
		return box
	})
}

// WithClosedLinks returns a view of the mesh in which no path takes a link that has one of some names. It keeps the map.
func (m *Mesh) WithClosedLinks(names map[string]bool) *Mesh {
	view := *m
	view.closedLinks = names
	return &view
}

// restricted reports whether the view may lack ways that the stored components count on.
func (m *Mesh) restricted() bool {
	return m.avoids() || m.cutTiles > 0 || len(m.closedLinks) > 0 || m.partial != nil && m.partial.cutting
}

// exitOf returns the polygon in which a link ends, given its tile's slot, and whether that ground is still there.
func (m *Mesh) exitOf(link *tile.OffMeshLink, slot int32) (ref, bool) {
	p, end, found := m.tile(slot), link.To, true
	if p.cut != nil {
		end, found = p.cut.Locate(end)
	}
	return ref{slot, end.Polygon}, found && int(end.Polygon) < len(p.polys)
}

// barred reports whether a link is closed by name, or is generated and leads through a shape. A placed link may be a
// teleporter or a vent, so only its ends count.
func (m *Mesh) barred(link *tile.OffMeshLink) bool {
	if link.Kind == tile.Manual {
		return m.closedLinks[link.Name]
	}
	if m.cutTiles == 0 && (m.partial == nil || !m.partial.cutting) {
		return false
	}
	from, to := m.ends(link)
	for coord := range m.grid.TilesUnder(geom.EmptyBox().With(from.Vec()).With(to.Vec())) {
		if slot, held := m.need(coord); held && slices.ContainsFunc(m.tile(slot).shapes(), func(s *cut.Shape) bool { return s.Blocks(from, to) }) {
			return true
		}
	}
	return false
}
