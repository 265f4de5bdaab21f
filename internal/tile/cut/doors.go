package cut

import (
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// Doors holds the shapes of all of a world's doors.
type Doors struct {
	// Names has each door's name once, in order.
	Names []string
	// Shapes are ordered by label, which is a place in Names.
	Shapes []*Shape
	grid   geom.Grid
	// touching lists the shapes that touch each of the world's tiles.
	touching map[geom.Coord][]*Shape
}

// NewDoors returns a world's doors as they are for its agent.
func NewDoors(world *tile.World) *Doors {
	d := &Doors{grid: world.Grid, touching: map[geom.Coord][]*Shape{}}
	for _, placed := range world.Tiles {
		d.touching[placed.Coord] = nil
	}
	for i := range world.Doors {
		if name := world.Doors[i].Name; i == 0 || name != world.Doors[i-1].Name {
			d.Names = append(d.Names, name)
		}
		for _, shape := range DoorShapes(&world.Doors[i], world.Agent, world.Grid) {
			shape.Label, d.Shapes = int32(len(d.Names)-1), append(d.Shapes, shape)
			for coord := range Touched(shape, world.Grid, d.touching) {
				d.touching[coord] = append(d.touching[coord], shape)
			}
		}
	}
	return d
}

// Across returns the labels of the doors that [Shape.Blocks] finds between two points.
func (d *Doors) Across(from, to geom.Point) (labels []int32) {
	for coord := range d.grid.TilesUnder(geom.EmptyBox().With(from.Vec()).With(to.Vec())) {
		for _, shape := range d.touching[coord] {
			if shape.Blocks(from, to) && !slices.Contains(labels, shape.Label) {
				labels = append(labels, shape.Label)
			}
		}
	}
	return labels
}
