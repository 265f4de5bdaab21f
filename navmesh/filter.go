package navmesh

import (
	"maps"
	"slices"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/english"
	"navwatch/internal/pathfind"
	"navwatch/internal/tile"
)

// Filter changes how queries treat areas, which it names as the manifest does, and what is in their way.
type Filter struct {
	// Costs replace the manifest's. Each is from 0.001 to 1000000.
	Costs map[string]float64
	// Avoid lists areas whose ground is absent: no query finds it, and its edge is a wall.
	Avoid []string
	// Closed names doors and links. All others are open.
	Closed    []string
	Obstacles []Obstacle
}

// The limits of a cost are the manifest's.
const leastCost, mostCost = 1e-3, 1e6

// With returns a view of the mesh under a filter, in place of any that m has. It keeps any [Barriers]. The view shares
// all tiles but those that a closed door or an obstacle touches, and cuts only those in which it differs from m. So it is
// cheap enough to make for one query, also within a stream's [Query]. [Mesh.Tile] and the lists of tiles are not filtered.
//
// It fails if a name is unknown, a cost is out of range or an obstacle is malformed.
func (m *Mesh) With(f Filter) (*Mesh, error) {
	requested, err := newBlockage(f.Closed, f.Obstacles, m.requested)
	if err != nil {
		return nil, err
	}
	return m.viewed(&Filter{Costs: maps.Clone(f.Costs), Avoid: slices.Clone(f.Avoid)}, requested, m.match)
}

// viewed returns another view of the same tiles. The filter may be nil.
func (m *Mesh) viewed(f *Filter, requested, match *blockage) (*Mesh, error) {
	areas, avoided, err := f.resolve(m.cache.Search.Areas())
	if err != nil {
		return nil, err
	}
	search, err := m.blocked(requested, match)
	if err != nil {
		return nil, err
	}
	return &Mesh{cache: m.cache, search: search.Filtered(areas, avoided), partial: m.partial, filter: f, requested: requested, match: match}, nil
}

// resolve returns the areas with the filter's costs, and those that it avoids.
func (f *Filter) resolve(areas []tile.Area) (_ []tile.Area, avoided pathfind.AreaSet, _ error) {
	if f == nil {
		return areas, 0, nil
	}
	areas = slices.Clone(areas)
	for _, name := range slices.Sorted(maps.Keys(f.Costs)) {
		number, err := numberOf(name, areas)
		if err != nil {
			return nil, 0, err
		}
		cost := f.Costs[name]
		if !(cost >= leastCost && cost <= mostCost) {
			return nil, 0, diag.New("bad_cost", "the area %q cannot cost %v; give a number from 0.001 to 1000000, or avoid the area", name, cost)
		}
		areas[number].Cost = cost
	}
	for _, name := range f.Avoid {
		number, err := numberOf(name, areas)
		if err != nil {
			return nil, 0, err
		}
		avoided |= 1 << number
	}
	return areas, avoided, nil
}

func numberOf(name string, areas []tile.Area) (int, error) {
	if number := slices.IndexFunc(areas, func(a tile.Area) bool { return a.Name == name }); number >= 0 {
		return number, nil
	}
	var names []string
	for _, area := range areas {
		names = append(names, area.Name)
	}
	return 0, diag.New("unknown_area", "the navmesh has no area %.60q; choose from %s, or add it to the manifest and build", name, english.Quoted(names))
}
