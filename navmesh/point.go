package navmesh

import (
	"math/rand/v2"

	"navwatch/internal/search"
)

// Location is a point on the navmesh.
type Location struct {
	Point [3]float64
	// Area names the kind of ground there.
	Area string
}

func (m *Mesh) location(spot search.Spot, found bool) (Location, bool) {
	if !found {
		return Location{}, false
	}
	return Location{Point: m.point(spot), Area: "ground"}, true
}

func (m *Mesh) point(spot search.Spot) [3]float64 { return m.set.Frame.Out(m.search.Position(spot)) }

// Nearest returns the closest point of the navmesh among what lies in the box with half-sizes extents around at, and
// whether there is any. Ground straight above or below, within the agent's step height, comes first, so a point that
// stands on a slope keeps its place in plan.
//
// Extents may be zero or infinite. Nothing is found if one is negative, or if a number is NaN. Nearest does not
// allocate.
func (m *Mesh) Nearest(at, extents [3]float64) (Location, bool) {
	return m.location(m.nearest(at, extents))
}

func (m *Mesh) nearest(at, extents [3]float64) (search.Spot, bool) {
	return m.search.Nearest(m.set.Frame.In(at), m.turnExtents(extents))
}

// Ground returns every floor straight above or below a point, lowest first.
func (m *Mesh) Ground(at [3]float64) []Location {
	spots := m.search.Ground(m.set.Frame.In(at))
	floors := make([]Location, len(spots))
	for i, spot := range spots {
		floors[i], _ = m.location(spot, true)
	}
	return floors
}

// Random returns a point that is uniform by area in plan over the whole navmesh, unless that is empty. The seed and
// the navmesh decide which.
func (m *Mesh) Random(seed uint64) (Location, bool) {
	rng, total := newRandom(seed), uint64(0)
	for i := range m.set.Blocks {
		total += m.set.Blocks[i].Area
	}
	if total == 0 {
		return Location{}, false
	}
	ticket := rng.Uint64N(total)
	for _, block := range m.set.Blocks {
		if ticket >= block.Area {
			ticket -= block.Area
			continue
		}
		for _, e := range m.entries(block.Coord) {
			if ticket < e.Area {
				return m.location(m.search.RandomIn(e.Coord, rng))
			}
			ticket -= e.Area
		}
		break
	}
	return Location{}, false
}

// RandomNear returns a point within a sphere that can be reached from the sphere's nearest ground, by a way that stays
// about within the sphere. It is uniform by area in plan among those. There is none if the sphere holds no navmesh.
func (m *Mesh) RandomNear(centre [3]float64, radius float64, seed uint64) (Location, bool) {
	return m.location(m.search.RandomNear(m.set.Frame.In(centre), radius, newRandom(seed)))
}

// newRandom spreads the seed over both halves of the state, so that consecutive seeds have nothing in common.
func newRandom(seed uint64) *rand.Rand {
	const golden = 0x9e3779b97f4a7c15
	return rand.New(rand.NewPCG(seed, seed*golden))
}
