package model

import (
	"fmt"

	"navwatch/internal/export/weld"
	"navwatch/internal/tile"
)

// areaColors are Okabe and Ito's. The first is kept for plain ground.
var areaColors = [][3]float64{
	{0.09, 0.46, 0.81}, {0.79, 0.35, 0}, {0, 0.34, 0.17}, {0.6, 0.19, 0.39}, {0.87, 0.78, 0.05}, {0.67, 0.11, 0}, {0, 0.17, 0.45},
}

var linkColors = [...][3]float64{
	tile.Manual: {0.5, 0, 0.5}, tile.Drop: {0.7, 0.01, 0.01}, tile.Jump: {0, 0.2, 0.02}, tile.Climb: {0.6, 0.2, 0}, tile.Vault: {0.6, 0.2, 0},
}

// OfNavmesh returns the welded detail triangles. With markup, they have a material for each area, and the links.
func OfNavmesh(world *tile.World, withMarkup bool) *Model {
	welded := weld.World(world)
	m := OfGrid(fmt.Sprintf("the navmesh of agent %q", world.Agent.Name), "navmesh", world.Frame, world.Grid, welded)
	if len(m.Objects) == 0 {
		return m
	}
	o := &m.Objects[0]
	if !withMarkup {
		o.Runs[0].Material = Material{Name: "navmesh"}
		return m
	}
	o.Runs = nil
	for i, area := range welded.Areas {
		if i+1 == len(welded.Areas) || welded.Areas[i+1] != area {
			o.Runs = append(o.Runs, Run{i + 1, areaMaterial(world, area)})
		}
	}
	sorts := map[tile.OffMeshLink]int{}
	for link := range weld.Links(world) {
		sort := tile.OffMeshLink{Kind: link.Kind, TwoWay: link.TwoWay, LinkProperties: link.LinkProperties}
		at, known := sorts[sort]
		if !known {
			at, sorts[sort] = len(m.Links), len(m.Links)
			m.Links = append(m.Links, Links{Sort: sort})
		}
		m.Links[at].Ends = append(m.Links[at].Ends, weld.Position(world.Grid, link.From), weld.Position(world.Grid, link.To))
	}
	return m
}

func areaMaterial(world *tile.World, number tile.AreaID) Material {
	area, shade := weld.AreaOf(world, number), areaColors[0]
	if number > 0 {
		shade = areaColors[1+(int(number)-1)%(len(areaColors)-1)]
	}
	return Material{Name: area.Name, Color: shade, TwoSided: true, Cost: area.Cost, Area: number}
}
