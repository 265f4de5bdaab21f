package csg

import (
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// islandsUnder returns the tile's islands that lie under some ledges, in order.
func (p prober) islandsUnder(ledges []ray) (islands []int32) {
	for _, ledge := range ledges {
		if island, found := p.islandUnder(ledge); found && !slices.Contains(islands, island) {
			islands = append(islands, island)
		}
	}
	slices.Sort(islands)
	return islands
}

// islandUnder looks at the foot of a ledge, and then farther out, since the navmesh keeps the radius from a wall there.
func (p prober) islandUnder(ledge ray) (int32, bool) {
	outwards := ledge.heading.Scale(float64(p.reach))
	foot := ledge.body.Add(outwards)
	foot[1] = p.columnAt(foot).floor
	if island, found := p.islandAt(foot); found {
		return island, true
	}
	island, found := p.islandAt(foot.Add(outwards))
	if !found {
		return 0, false
	}
	toFront, toBack := p.nearestFaces(p.raised(foot), p.raised(foot.Add(outwards)))
	return island, math.IsInf(min(toFront, toBack), 1)
}

// islandAt returns the tile's island that is within a step of a point.
func (p prober) islandAt(point geom.Vec) (int32, bool) {
	v, at := p.tile.Vertices, point.Round()
	for i := range p.tile.Polygons {
		polygon := &p.tile.Polygons[i]
		for _, corners := range p.tile.TrianglesOf(polygon) {
			ground := tile.Triangle{V: [3]geom.Point{v[corners[0]], v[corners[1]], v[corners[2]]}}
			if sign, height := Crossing(&ground, at); sign != 0 && math.Abs(height-point[1]) <= float64(max(p.Step, p.HeightTolerance)) {
				return polygon.Island, true
			}
		}
	}
	return 0, false
}
