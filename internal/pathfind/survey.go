package pathfind

import (
	"math"
	"math/bits"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// tileSummary is what an estimate needs of a tile. It holds for any costs.
type tileSummary struct {
	areas AreaSet
	// links counts those that start in the tile.
	links int32
	// areaBoxes bound the ground of each area, relative to the tile. They are nil if there is only one area.
	areaBoxes []areaBox
}

type areaBox struct {
	area tile.AreaID
	box  geom.GridBox
}

func (p *tileMesh) summarize() {
	p.summary = tileSummary{links: int32(len(p.Stitch.Links))}
	for i, c := range p.polys {
		if c.first < c.end {
			p.summary.areas |= 1 << p.area(int32(i))
		}
	}
	count := bits.OnesCount64(uint64(p.summary.areas))
	if count < 2 {
		return
	}
	boxes := slices.Repeat([]areaBox{{box: geom.Nowhere}}, count)
	for i, c := range p.polys {
		if area := p.area(int32(i)); c.first < c.end {
			b := &boxes[bits.OnesCount64(uint64(p.summary.areas&(1<<area-1)))]
			b.area, b.box = area, b.box.With(p.polyBoxes[i].Min).With(p.polyBoxes[i].Max)
		}
	}
	p.summary.areaBoxes = boxes
}

// eachArea calls visit with each of the tile's areas, and the corners of a box around its ground.
func (p *tileMesh) eachArea(visit func(area tile.AreaID, low, high geom.XZ)) {
	if p.summary.areaBoxes == nil {
		low, high := p.inXZ(&p.box)
		visit(tile.AreaID(bits.TrailingZeros64(uint64(p.summary.areas))), low, high)
	}
	for i := range p.summary.areaBoxes {
		low, high := p.inXZ(&p.summary.areaBoxes[i].box)
		visit(p.summary.areaBoxes[i].area, low, high)
	}
}

// inXZ returns the corners of one of the tile's boxes, relative to the origin.
func (p *tileMesh) inXZ(box *geom.GridBox) (low, high geom.XZ) {
	return point{p.origin.x + box.Min.X, p.origin.z + box.Min.Z}.float(), point{p.origin.x + box.Max.X, p.origin.z + box.Max.Z}.float()
}

// survey is the reusable state of a look at all tiles in a rectangle.
type survey struct {
	// linked holds the slots of the tiles in which links start, in the order of their coordinates.
	linked []int32
}

// scanShare is how many tiles can be passed over in the time that it takes to look one up by its coordinate.
const scanShare = 8

// run calls visit, if set, with each tile whose ground's box meets a rectangle, in no fixed order. It loads those tiles.
func (s *survey) run(m *Mesh, low, high geom.XZ, visit func(*tileMesh)) {
	const limit = geom.MaxCoordinate
	low, high = geom.XZ{X: max(low.X, -limit), Z: max(low.Z, -limit)}, geom.XZ{X: min(high.X, limit), Z: min(high.Z, limit)}
	center, reach := low.Add(high).Scale(0.5), high.Sub(low).Scale(0.5)
	region := Region{geom.Vec{center.X, 0, center.Z}, geom.Vec{reach.X + 1, math.Inf(1), reach.Z + 1}, math.Inf(1)}
	for m.partial != nil && m.partial.source.LoadNearest(region, math.MaxInt) {
		continue // the first step may load only the index
	}
	s.linked = s.linked[:0]
	consider := func(slot int32) {
		p := m.tile(slot)
		if p.summary.areas == 0 || visit == nil && p.summary.links == 0 {
			return
		}
		if from, to := p.inXZ(&p.box); to.X < low.X || to.Z < low.Z || from.X > high.X || from.Z > high.Z {
			return
		}
		if p.summary.links > 0 {
			s.linked = append(s.linked, slot)
		}
		if visit != nil {
			visit(p)
		}
	}
	if side := float64(m.grid.TileUnits()); scanShare*(2*reach.X/side+1)*(2*reach.Z/side+1) > float64(m.tiles.Len()) {
		for slot := range m.tiles.Len() {
			consider(slot)
		}
	} else {
		for coord := range m.grid.TilesUnder(geom.Box{Min: geom.Vec{low.X, 0, low.Z}, Max: geom.Vec{high.X, 0, high.Z}}) {
			if slot, held := m.slots[coord]; held {
				consider(slot)
			}
		}
	}
	slices.SortFunc(s.linked, func(a, b int32) int { return m.tile(a).Coord.Compare(m.tile(b).Coord) })
}

// links yields the links that start in the tiles of the last run.
func (s *survey) links(m *Mesh) func(yield func(ref) bool) {
	return func(yield func(ref) bool) {
		for _, slot := range s.linked {
			for i := range int32(len(m.tile(slot).Stitch.Links)) {
				if !yield(ref{slot, i}) {
					return
				}
			}
		}
	}
}
