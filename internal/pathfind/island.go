package pathfind

import (
	"math"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// Island names ground of which each point can be reached from each other.
//
// That is a stored component, unless a view parts it. Then the part with the component's first ground keeps the name, and
// each other part is named by its first polygon.
type Island struct {
	tile.Component
	// Parted is set for such a part, and Tile and Polygon then name its polygon.
	Parted  bool
	Tile    geom.Coord
	Polygon int32
}

// Island returns the island that a point is on.
func (m *Mesh) Island(s PolyPoint) Island {
	island := Island{Component: m.component(s.poly)}
	if !m.restricted() {
		return island
	}
	if first, found := m.firstGround(island); found && m.Connects(s, first) && m.Connects(first, s) {
		return island
	}
	first := m.firstOfPart(s.poly)
	return Island{island.Component, true, m.tile(first.slot).Coord, first.index}
}

// firstGround returns a point of the polygon that an island's name stands for, if the view has that.
func (m *Mesh) firstGround(island Island) (PolyPoint, bool) {
	coord := island.Component.Tile
	if island.Parted {
		coord = island.Tile
	}
	slot, held := m.need(coord)
	for index := int32(0); held && int(index) < len(m.tile(slot).polys); index++ {
		poly := ref{slot, index}
		if len(m.edgesOf(poly)) > 0 && m.open(poly) && m.component(poly) == island.Component && (!island.Parted || index == island.Polygon) {
			return m.pointOn(poly, m.edgesOf(poly)[0].from.float()), true
		}
	}
	return PolyPoint{}, false
}

// firstOfPart returns the first polygon, by tile and index, of those that can be reached from one and lead back to it.
func (m *Mesh) firstOfPart(start ref) ref {
	// sources holds, for each polygon that is reached within the component, those that lead to it.
	sources, component := map[ref][]ref{start: nil}, m.component(start)
	for pending := []ref{start}; len(pending) > 0 && !m.failed(); pending = pending[1:] {
		m.eachWayOut(pending[0], false, func(beyond ref, _ geom.XZ) {
			if m.component(beyond) != component {
				return
			}
			if _, reached := sources[beyond]; !reached {
				pending = append(pending, beyond)
			}
			sources[beyond] = append(sources[beyond], pending[0])
		})
	}
	first := start
	for pending := []ref{start}; len(pending) > 0; pending = pending[1:] {
		poly := pending[0]
		if order := m.tile(poly.slot).Coord.Compare(m.tile(first.slot).Coord); order < 0 || order == 0 && poly.index < first.index {
			first = poly
		}
		pending = append(pending, sources[poly]...)
		delete(sources, poly)
	}
	return first
}

// NearestOnIsland is [Mesh.Nearest] among the ground of one island.
func (m *Mesh) NearestOnIsland(island Island, at, extents geom.Vec) (PolyPoint, bool) {
	nearest := func(admits func(poly ref) bool) (PolyPoint, bool) {
		f := finder{mesh: m, at: m.inGridUnits(at), least: math.Inf(1)}
		f.admits = func(poly ref) bool { return m.component(poly) == island.Component && admits(poly) }
		f.findWithin(&extents)
		return f.best, f.found
	}
	if !island.Parted && !m.restricted() {
		return nearest(func(ref) bool { return true })
	}
	first, found := m.firstGround(island)
	if !found || island.Parted && m.Island(first) != island {
		return PolyPoint{}, false
	}
	// Each round tries the nearest point that is not known to be off the island, and a failure rules out all of its part. So
	// the floods, and the tiles that they load, do not depend on which tiles are held.
	out, back := newReach(m, first, at.XZ().Scale(1/m.grid.Unit())), newReach(m, first, first.at.XZ())
	defer out.release()
	defer back.release()
	trapped := map[ref]bool{}
	// leadBack, once it is known, holds all polygons that lead to the first.
	var leadBack map[ref]bool
	for !m.failed() {
		point, found := nearest(func(poly ref) bool {
			return out.mayReach(poly) && !trapped[poly] && (leadBack == nil || leadBack[poly])
		})
		if !found {
			break
		}
		if !out.reaches(point.poly) {
			continue
		}
		back.begin(m, point, first.at.XZ())
		switch {
		case back.reaches(first.poly):
			return point, true
		case back.exhausted():
			back.forward.addTo(trapped)
		default:
			leadBack = map[ref]bool{}
			back.backward.addTo(leadBack)
		}
	}
	return PolyPoint{}, false
}

// vec returns the edge's start.
func (e *edge) vec() geom.Vec { return geom.Point{X: e.from.x, Y: e.height, Z: e.from.z}.Vec() }
