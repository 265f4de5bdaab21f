package detour

import (
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
	"navwatch/internal/tile/cut"
)

// Door lists the polygons that an engine must exclude to close the doors of one name.
type Door struct {
	Name  string     `json:"name"`
	Tiles []DoorTile `json:"tiles"`
}

// DoorTile holds the indices of a door's polygons in one tile. They include those of the generated links that pass
// through the door.
type DoorTile struct {
	Location [2]int32 `json:"detour_tile"`
	Polygons []int    `json:"polygons"`
}

// markDoors returns a world whose polygons are divided along its doors. A label is a place in the list of names.
func markDoors(world *tile.World) (_ *tile.World, marked map[geom.Coord]*cut.Tile, names []string) {
	if len(world.Doors) == 0 {
		return world, nil, nil
	}
	var shapes []*cut.Shape
	for i := range world.Doors {
		if name := world.Doors[i].Name; i == 0 || name != world.Doors[i-1].Name {
			names = append(names, name)
		}
		for _, shape := range cut.DoorShapes(&world.Doors[i], world.Agent, world.Grid) {
			shape.Label, shapes = int32(len(names)-1), append(shapes, shape)
		}
	}
	world, marked = cut.World(world, shapes, cut.Mark)
	return world, marked, names
}

// doorsAcross returns the labels of the doors that a generated link passes through.
func (s *TileSet) doorsAcross(link *tile.OffMeshLink) (labels []int32) {
	if link.Kind == tile.Manual || s.marked == nil {
		return nil
	}
	grid := s.world.Grid
	from, to := grid.Global(link.From.Tile, link.From.At), grid.Global(link.To.Tile, link.To.At)
	for coord := range grid.TilesUnder(geom.EmptyBox().With(from.Vec()).With(to.Vec())) {
		for i := 0; s.marked[coord] != nil && i < len(s.marked[coord].Shapes); i++ {
			if shape := s.marked[coord].Shapes[i]; shape.Blocks(from, to) && !slices.Contains(labels, shape.Label) {
				labels = append(labels, shape.Label)
			}
		}
	}
	return labels
}

// listDoors needs the final polygons and connections.
func (s *TileSet) listDoors(names []string) (doors []Door) {
	for _, name := range names {
		doors = append(doors, Door{name, []DoorTile{}})
	}
	for _, t := range s.tiles {
		at := s.Location(t.Coord)
		add := func(index int, labels []int32) {
			for _, label := range labels {
				tiles := &doors[label].Tiles
				if n := len(*tiles); n == 0 || (*tiles)[n-1].Location != at {
					*tiles = append(*tiles, DoorTile{Location: at})
				}
				last := &(*tiles)[len(*tiles)-1]
				last.Polygons = append(last.Polygons, index)
			}
		}
		for i, p := range t.polygons {
			add(i, p.doors)
		}
		for i, c := range t.connections {
			add(len(t.polygons)+i, c.doors)
		}
	}
	return doors
}
