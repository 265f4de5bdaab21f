package pathfind

import (
	"sort"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// connection returns the one that a ref names by its place in a patch's stitch.
func (m *Mesh) connection(r ref) *tile.OffMeshLink {
	return &m.patches[r.slot].Stitch.Links[r.index]
}

// connectionsFrom returns the range of the stitch's connections that start in a cell.
func (p *tileMesh) connectionsFrom(cell int32) (first, end int32) {
	all := p.Stitch.Links
	first = int32(sort.Search(len(all), func(i int) bool { return all[i].From.Polygon >= cell }))
	for end = first; int(end) < len(all) && all[end].From.Polygon == cell; {
		end++
	}
	return first, end
}

// ends returns a connection's ends relative to the origin.
func (m *Mesh) ends(c *tile.OffMeshLink) (entry, exit geom.Point) {
	return m.grid.Global(c.From.Tile, c.From.At), m.grid.Global(c.To.Tile, c.To.At)
}

// exitCell returns the cell in which a connection ends, and whether one can go on from there. If its tile is missing,
// that is traced, and the slot is absent.
func (m *Mesh) exitCell(c *tile.OffMeshLink) (ref, bool) {
	slot, held := m.need(c.To.Tile)
	if !held {
		return ref{absent, none}, false
	}
	p, cell := &m.patches[slot], ref{slot, c.To.Polygon}
	return cell, int(cell.index) < len(p.cells) && !p.piece(cell.index).Dropped && m.open(cell)
}
