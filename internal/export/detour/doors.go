package detour

import (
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

// doorsAcross returns the labels of the doors that a generated link passes through.
func (s *TileSet) doorsAcross(link *tile.OffMeshLink) []int32 {
	if link.Kind == tile.Manual || s.doors == nil {
		return nil
	}
	grid := s.world.Grid
	return s.doors.Across(grid.Global(link.From.Tile, link.From.At), grid.Global(link.To.Tile, link.To.At))
}

// markDoors returns a world whose polygons are divided along its doors, and the tiles that those touch.
func markDoors(world *tile.World, doors *cut.Doors) (*tile.World, map[geom.Coord]*cut.Tile) {
	if len(doors.Shapes) == 0 {
		return world, nil
	}
	return cut.World(world, doors.Shapes, cut.Mark)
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
