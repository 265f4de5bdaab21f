package navmesh

import (
	"maps"
	"slices"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/english"
	"navwatch/internal/pathfind"
	"navwatch/internal/tile"
)

// Filter changes how queries treat areas, which it names as the manifest does.
type Filter struct {
	// Costs replace the manifest's. Each is from 0.001 to 1000000.
	Costs map[string]float64
	// Avoid lists areas whose ground is absent: no query finds it, and its edge is a wall.
	Avoid []string
}

// The limits of a cost are the manifest's.
const leastCost, mostCost = 1e-3, 1e6

// With returns a view of the mesh under a filter, in place of any that m has. The view shares all tiles, so it is cheap
// enough to make for one query, also within a stream's [Query]. [Mesh.Tile] and the lists of tiles are not filtered.
//
// It fails if an area is unknown or a cost is out of range.
func (m *Mesh) With(f Filter) (*Mesh, error) {
	areas := slices.Clone(m.cache.Search.Areas())
	for _, name := range slices.Sorted(maps.Keys(f.Costs)) {
		number, err := numberOf(name, areas)
		if err != nil {
			return nil, err
		}
		cost := f.Costs[name]
		if !(cost >= leastCost && cost <= mostCost) {
			return nil, diag.New("bad_cost", "the area %q cannot cost %v; give a number from 0.001 to 1000000, or avoid the area", name, cost)
		}
		areas[number].Cost = cost
	}
	var avoided pathfind.AreaSet
	for _, name := range f.Avoid {
		number, err := numberOf(name, areas)
		if err != nil {
			return nil, err
		}
		avoided |= 1 << number
	}
	kept := &Filter{maps.Clone(f.Costs), slices.Clone(f.Avoid)}
	return &Mesh{cache: m.cache, search: m.search.Filtered(areas, avoided), partial: m.partial, filter: kept}, nil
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
