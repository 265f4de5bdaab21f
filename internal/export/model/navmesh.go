package model

import (
	"fmt"
	"slices"

	"navwatch/internal/export/weld"
	"navwatch/internal/format/mesh"
	"navwatch/internal/tile"
)

// areaColours are Okabe and Ito's. The first is kept for plain ground.
var areaColours = [][3]float64{
	{0.09, 0.46, 0.81}, {0.79, 0.35, 0}, {0, 0.34, 0.17}, {0.6, 0.19, 0.39}, {0.87, 0.78, 0.05}, {0.67, 0.11, 0}, {0, 0.17, 0.45},
}

var linkColours = [...][3]float64{tile.Manual: {0.5, 0, 0.5}, tile.Drop: {0.7, 0.01, 0.01}, tile.Jump: {0, 0.2, 0.02}}

// OfNavmesh returns the welded height triangles.
func OfNavmesh(world *tile.World) *Model {
	return ofWelded(world, weld.World(world))
}

func ofWelded(world *tile.World, welded weld.Mesh) *Model {
	m := &Model{
		Title: fmt.Sprintf("the navmesh of agent %q", world.Agent.Name),
		Frame: world.Frame, VoxelSize: world.Grid.VoxelSize, decimals: decimalsFor(world.Grid.Unit()),
	}
	if len(welded.Triangles) == 0 {
		return m
	}
	o := Object{
		Name: "navmesh", Transform: mesh.Identity(),
		Vertices: positionsOf(world.Grid, welded.Vertices), Triangles: make([][3]uint32, len(welded.Triangles)),
		Runs: []Run{{len(welded.Triangles), Material{Name: "navmesh", Colour: areaColours[0], TwoSided: true}}},
	}
	for i, t := range welded.Triangles {
		o.Triangles[i] = [3]uint32{uint32(t[0]), uint32(t[1]), uint32(t[2])}
	}
	m.Objects = []Object{o}
	return m
}

// OfNavmeshInFull is [OfNavmesh] with a material for each area, and with the links.
func OfNavmeshInFull(world *tile.World) *Model {
	welded := weld.World(world)
	m := ofWelded(world, welded)
	var runs []Run
	for i, area := range welded.Areas {
		if i+1 == len(welded.Areas) || welded.Areas[i+1] != area {
			runs = append(runs, Run{i + 1, areaMaterial(world, area)})
		}
	}
	if runs != nil {
		m.Objects[0].Runs = runs
	}
	for c := range weld.Links(world) {
		at := slices.IndexFunc(m.Links, func(l Links) bool { return l.Kind == c.Kind && l.TwoWay == c.TwoWay })
		if at < 0 {
			at, m.Links = len(m.Links), append(m.Links, Links{Kind: c.Kind, TwoWay: c.TwoWay})
		}
		m.Links[at].Ends = append(m.Links[at].Ends, weld.Position(world.Grid, c.From), weld.Position(world.Grid, c.To))
	}
	return m
}

func areaMaterial(world *tile.World, number tile.AreaID) Material {
	area, colour := weld.AreaOf(world, number), areaColours[0]
	if number > 0 {
		colour = areaColours[1+(int(number)-1)%(len(areaColours)-1)]
	}
	return Material{Name: area.Name, Colour: colour, TwoSided: true, Cost: area.Cost, Area: number}
}
