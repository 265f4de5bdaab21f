package navmesh

import (
	"math"
	"math/rand/v2"

	"navwatch/internal/base/geom"
	"navwatch/internal/pathfind"
)

// Location is a point on the navmesh.
type Location struct {
	Point [3]float64
	// Area names the kind of ground there.
	Area string
}

func (m *Mesh) location(point pathfind.PolyPoint, found bool) (Location, bool) {
	if !found {
		return Location{}, false
	}
	return Location{Point: m.point(point), Area: m.search.AreaAt(point).Name}, true
}

func (m *Mesh) point(point pathfind.PolyPoint) [3]float64 {
	return m.cache.Frame.Out(m.search.Position(point))
}

// Snap is the point of the navmesh that a query used for a point that it was given.
type Snap struct {
	Point [3]float64
	// Distance is how far that is from the given point. More than [Mesh.AgentRadius] may mean another storey or room.
	Distance float64
}

func (m *Mesh) snap(given [3]float64, used pathfind.PolyPoint) Snap {
	point := m.point(used)
	x, y, z := point[0]-given[0], point[1]-given[1], point[2]-given[2] // unlike a vector, these stay in registers
	return Snap{point, math.Sqrt(x*x + y*y + z*z)}
}

// Nearest returns the closest point of the navmesh among what lies in the box with half-sizes extents around at, and
// whether there is any. Ground straight above or below, within the agent's step height, comes first, so a point that
// stands on a slope keeps its place seen from above.
//
// Extents may be zero or infinite; none counts as less than [Mesh.Resolution], so a point that was rounded is still
// found. Nothing is found if one is negative, or if a number is NaN. Nearest does not allocate.
func (m *Mesh) Nearest(at, extents [3]float64) (Location, bool) {
	return m.location(m.nearest(at, extents))
}

func (m *Mesh) nearest(at, extents [3]float64) (pathfind.PolyPoint, bool) {
	return m.search.Nearest(m.cache.Frame.In(at), m.turnExtents(extents))
}

// Ground returns every floor straight above or below a point, lowest first. A floor that ends within
// [Mesh.Resolution] of the point along each axis counts, and is given by its nearest point seen from above.
func (m *Mesh) Ground(at [3]float64) []Location {
	points := m.search.Ground(m.cache.Frame.In(at))
	floors := make([]Location, len(points))
	for i, point := range points {
		floors[i], _ = m.location(point, true)
	}
	return floors
}

// Random returns a point that is uniform by area, seen from above, over the whole navmesh, unless that is empty. The
// seed and the navmesh decide which.
func (m *Mesh) Random(seed uint64) (Location, bool) {
	rng, total := newRandom(seed), uint64(0)
	for i := range m.cache.Blocks {
		total += m.cache.Blocks[i].Area
	}
	// The index knows each tile's ground, but not how much of it is avoided. A draw that falls on that part is repeated.
	const tries = 64
	for try := 0; try < tries && total > 0; try++ {
		coord, draw, listed := m.tileOf(rng.Uint64N(total))
		if !listed {
			return Location{}, false
		}
		if open, held := m.search.DoubleAreaOf(coord); !held || draw < open {
			return m.location(m.search.RandomIn(coord, rng))
		}
	}
	return m.randomOfAllTiles(rng)
}

// tileOf returns the tile whose share of the index's area holds a draw, and the draw's place in that share.
func (m *Mesh) tileOf(draw uint64) (coord geom.Coord, place uint64, listed bool) {
	for _, block := range m.cache.Blocks {
		if draw >= block.Area {
			draw -= block.Area
			continue
		}
		for _, e := range m.entries(block.Coord) {
			if draw < e.Area {
				return e.Coord, draw, true
			}
			draw -= e.Area
		}
		break
	}
	return geom.Coord{}, 0, false
}

// randomOfAllTiles is for a navmesh that is nearly all avoided. Each tile in turn wins with the chance that its area
// has among those so far.
func (m *Mesh) randomOfAllTiles(rng *rand.Rand) (Location, bool) {
	var winner geom.Coord
	var total uint64
	for _, block := range m.cache.Blocks {
		for _, e := range m.entries(block.Coord) {
			open, _ := m.search.DoubleAreaOf(e.Coord)
			total += open
			if open > 0 && rng.Uint64N(total) < open {
				winner = e.Coord
			}
		}
	}
	if total == 0 {
		return Location{}, false
	}
	return m.location(m.search.RandomIn(winner, rng))
}

// RandomNear returns a point within a sphere that can be reached from the sphere's nearest ground, by a way that stays
// about within the sphere and takes no link. It is uniform by area seen from above among such points. There is none
// if the sphere holds no navmesh.
func (m *Mesh) RandomNear(center [3]float64, radius float64, seed uint64) (Location, bool) {
	return m.location(m.search.RandomNear(m.cache.Frame.In(center), radius, newRandom(seed)))
}

// newRandom spreads the seed over both halves of the state, so that consecutive seeds have nothing in common.
func newRandom(seed uint64) *rand.Rand {
	const golden = 0x9e3779b97f4a7c15
	return rand.New(rand.NewPCG(seed, seed*golden))
}
