package pathfind

import (
	"cmp"
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile/cut"
)

// CutAsReached is [Mesh.Recut] for a [Partial] mesh that has no cuts. The view is a Partial mesh of its own, which starts
// with no tiles and cuts each when a query reaches it. So a shape that no query reaches costs next to nothing, and loads
// no tile. The shapes must be ordered by [cut.Compare]. The cache, which may be nil, lets the next view use the same cuts.
func (m *Mesh) CutAsReached(shapes []*cut.Shape, cache *cut.Cache) *Mesh {
	if len(shapes) == 0 {
		return m
	}
	source, empty := &cuttingSource{stored: m, shapes: shapes, cache: cache, tiles: map[geom.Coord]*cut.Tile{}}, *m
	empty.tileTable = &tileTable{slots: map[geom.Coord]int32{}}
	source.view.Reset(&empty, source)
	source.view.cutting = true
	return &source.view.Mesh
}

// tilesPerShape is the most tiles that a shape touches, unless it is wider than one.
const tilesPerShape = 4

// cuttingSource gives a view the tiles of another [Partial] mesh, with shapes cut out.
type cuttingSource struct {
	stored *Mesh
	view   Partial
	shapes []*cut.Shape
	cache  *cut.Cache
	// tiles holds the cut tiles, and nil where there is no shape or no ground.
	tiles map[geom.Coord]*cut.Tile
}

func (s *cuttingSource) Failed() bool { return s.stored.failed() }

func (s *cuttingSource) Load(coord geom.Coord) {
	slot, held := s.stored.need(coord)
	if !held {
		return
	}
	t := s.cutAt(coord)
	if t == nil {
		t = cut.Remove(s.stored.tile(slot).Placed, s.stored.grid, nil)
	}
	if beyond := cut.Beside(coord, s.cutAt); !s.Failed() {
		p := withEdges(t.Stitched(beyond), s.stored.grid)
		p.cut = t
		p.boundPieces(s.stored.tile(slot))
		s.view.add(p)
	}
}

func (s *cuttingSource) cutAt(coord geom.Coord) *cut.Tile {
	t, known := s.tiles[coord]
	if known {
		return t
	}
	var touching []*cut.Shape
	for _, shape := range s.shapes {
		if shape.Touches(coord, s.stored.grid) {
			touching = append(touching, shape)
		}
	}
	if len(touching) > 0 {
		if slot, held := s.stored.need(coord); held {
			t = s.cache.Remove(s.stored.tile(slot).Placed, s.stored.grid, touching, tilesPerShape*len(s.shapes))
		}
	}
	s.tiles[coord] = t
	return t
}

func (s *cuttingSource) LoadNearest(region Region, most int) bool {
	missing := s.missing(&region)
	for _, coord := range missing[:min(len(missing), most)] {
		s.Load(coord)
	}
	return (len(missing) > 0 || s.stored.partial.source.LoadNearest(region, most)) && !s.Failed()
}

// missing returns the tiles in a region that the stored mesh holds and the view lacks, nearest first.
func (s *cuttingSource) missing(region *Region) (coords []geom.Coord) {
	m := s.stored
	index := func(axis int, sign float64) int32 {
		at := region.Center[axis] + sign*(min(region.Reach[axis], region.Radius)+1)
		return int32(math.Floor(max(-geom.MaxCoordinate, min(geom.MaxCoordinate, at)) / float64(m.grid.TileUnits())))
	}
	distance := func(coord geom.Coord) (float64, bool) {
		p := m.tile(m.slots[coord])
		gap, touches := region.Distance(m.global(p, p.box))
		return gap, touches && p.box != geom.Nowhere
	}
	for coord := range geom.KeysWithin(m.slots, geom.Coord{I: index(0, -1), J: index(2, -1)}, geom.Coord{I: index(0, 1), J: index(2, 1)}) {
		if _, held := s.view.slots[coord]; !held {
			if _, touches := distance(coord); touches {
				coords = append(coords, coord)
			}
		}
	}
	slices.SortFunc(coords, func(a, b geom.Coord) int {
		toA, _ := distance(a)
		toB, _ := distance(b)
		return cmp.Or(cmp.Compare(toA, toB), a.Compare(b))
	})
	return coords
}
