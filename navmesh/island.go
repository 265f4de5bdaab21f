package navmesh

import (
	"fmt"
	"strconv"
	"strings"

	"navwatch/internal/base/geom"
	"navwatch/internal/pathfind"
	"navwatch/internal/tile"
)

// Island returns the name of the island at the point that [Mesh.Nearest] finds, and whether there is such a point. Two
// points are on one island if a path leads from each to the other.
//
// Without a filter the names are those of [Face], and cost no search. If a filter parts an island, one part keeps its
// name, and the others get names that hold only under that filter.
func (m *Mesh) Island(at, extents [3]float64) (string, bool) {
	point, found := m.nearest(at, extents)
	if !found {
		return "", false
	}
	return m.nameOf(m.search.Island(point)), true
}

// Connected reports whether [Mesh.Path] would be [Complete], at a small part of its cost. Over a one-way link that may hold
// between two islands.
func (m *Mesh) Connected(from, to, extents [3]float64) bool {
	start, foundStart := m.nearest(from, extents)
	goal, foundGoal := m.nearest(to, extents)
	return foundStart && foundGoal && m.search.Connects(start, goal)
}

// NearestOnIsland is [Mesh.Nearest] among the ground of one island. It finds nothing for a name that no island has.
func (m *Mesh) NearestOnIsland(island string, at, extents [3]float64) (Location, bool) {
	named, ok := m.islandNamed(island)
	if !ok {
		return Location{}, false
	}
	return m.location(m.search.NearestOnIsland(named, m.cache.Frame.In(at), m.turnExtents(extents)))
}

func (m *Mesh) nameOf(island pathfind.Island) string {
	numbered := func(coord geom.Coord, index int32) string {
		at := m.cache.Frame.TileOut(coord)
		return fmt.Sprintf("%d,%d,%d", at[0], at[1], index)
	}
	name := numbered(island.Component.Tile, island.Island)
	if island.Parted {
		name += "," + numbered(island.Tile, island.Polygon)
	}
	return name
}

func (m *Mesh) islandNamed(name string) (pathfind.Island, bool) {
	var numbers [6]int
	parts := strings.SplitN(name, ",", len(numbers))
	for i, part := range parts {
		numbers[i], _ = strconv.Atoi(part) // a bad number gives another name
	}
	frame := m.cache.Frame
	island := pathfind.Island{Component: tile.Component{Tile: frame.TileIn([2]int(numbers[:2])), Island: int32(numbers[2])}}
	if len(parts) == len(numbers) {
		island.Parted, island.Tile, island.Polygon = true, frame.TileIn([2]int(numbers[3:5])), int32(numbers[5])
	}
	return island, m.nameOf(island) == name
}
