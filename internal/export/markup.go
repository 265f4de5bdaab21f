package export

import (
	"fmt"
	"slices"
	"strings"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/english"
	"navwatch/internal/config/exportformat"
	"navwatch/internal/tile"
)

// CostsLeftOutCode is the code of the warning that lists the costs which a game must give to Detour.
const CostsLeftOutCode = "costs_left_out"

// markup counts what some tiles have besides their ground's shape, which not every format can hold.
type markup struct {
	Links int `json:"links,omitempty"`
	// LinkCosts counts the links that have a cost of their own.
	LinkCosts int `json:"link_costs,omitempty"`
	// AreaPolygons counts the polygons of other areas than plain ground.
	AreaPolygons int `json:"area_polygons,omitempty"`
}

func markupOf(placed tile.Placed) (m markup) {
	for _, link := range placed.Stitch.Links {
		if link.Back {
			continue
		}
		m.Links++
		if link.HasCost {
			m.LinkCosts++
		}
	}
	for _, polygon := range placed.Tile.Polygons {
		if polygon.Area != 0 && !placed.Stitch.Islands[polygon.Island].Dropped {
			m.AreaPolygons++
		}
	}
	return m
}

func (m *markup) add(other markup) {
	m.Links += other.Links
	m.LinkCosts += other.LinkCosts
	m.AreaPolygons += other.AreaPolygons
}

// isPlainMesh reports whether a format has neither links nor areas.
func isPlainMesh(format exportformat.Format) bool {
	return format == exportformat.OBJ || format == exportformat.Godot
}

// warnOfLeftOut says what the format cannot hold of a whole navmesh's markup.
func (s *Summary) warnOfLeftOut(world *tile.World, all markup) {
	if isPlainMesh(s.format) && all.Links > 0 {
		s.warn(diag.New("links_left_out", "a .%s file cannot hold off-mesh links, so it lacks the navmesh's %s; "+
			"a .glb, .navmesh or .tscn export has every link", s.Format, english.Count(all.Links, "link")))
	}
	if isPlainMesh(s.format) && all.AreaPolygons > 0 {
		s.warn(diag.New("areas_left_out", "a .%s file cannot hold areas, so all its ground is alike; "+
			"a .glb, .navmesh or .tscn export has every area", s.Format))
	}
	if s.format == exportformat.Detour && all.LinkCosts > 0 {
		s.warn(diag.New(CostsLeftOutCode, "a .navmesh file cannot hold the costs of %s, so Detour goes by length; set them in "+
			"dtQueryFilter::getCost by each connection's userId, the FNV-1a hash of its name", english.Count(all.LinkCosts, "link")))
	}
	costsDiffer := slices.ContainsFunc(world.Areas, func(a tile.Area) bool { return a.Cost != world.Areas[0].Cost })
	if s.format == exportformat.Detour && all.AreaPolygons > 0 && costsDiffer {
		var costs []string
		for id, area := range world.Areas {
			costs = append(costs, fmt.Sprintf("%g for %d (%s)", area.Cost, id, area.Name))
		}
		s.warn(diag.New(CostsLeftOutCode, "a .navmesh file cannot hold the areas' costs; set them with dtQueryFilter::setAreaCost: %s",
			strings.Join(costs, ", ")))
	}
}
