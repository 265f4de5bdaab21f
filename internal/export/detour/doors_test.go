package detour

import (
	"math"
	"math/rand/v2"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testworld"
	"navwatch/internal/tile"
	"navwatch/internal/tile/cut"
)

func TestADoorListsThePolygonsThatClosingItRemoves(t *testing.T) {
	t.Parallel()
	for seed, name := range []string{"plain", "many neighbours", "hills", "much detail", "close storeys", "slivers"} {
		r, world := rand.New(rand.NewPCG(uint64(seed), 0)), testworld.Named(name).World(uint64(seed))
		side := world.Grid.TileUnits()
		for _, door := range []string{"a", "a", "b", "c"} { // all cross the middle tile's border, and most each other
			corners := []geom.Point{{X: r.Int32N(side), Z: side + r.Int32N(side)}, {X: side + r.Int32N(side), Z: side + r.Int32N(side)}}
			world.Doors = append(world.Doors, tile.Door{Name: door, Parts: []tile.Prism{{Corners: corners, Bottom: -9000, Top: 9000}}})
		}
		set, err := Adapt(world, Options{})
		if err != nil || len(set.Doors) != 3 {
			t.Fatalf("%s: %v, or not three doors", name, err)
		}
		for _, door := range set.Doors {
			var shapes []*cut.Shape
			for i := range world.Doors {
				if world.Doors[i].Name == door.Name {
					shapes = append(shapes, cut.DoorShapes(&world.Doors[i], world.Agent, world.Grid)...)
				}
			}
			closed, _ := cut.World(world, shapes, cut.Remove)
			listed := 0.0
			for _, part := range door.Tiles {
				for _, index := range part.Polygons {
					for _, v := range fan(set.byCoord[geom.Coord{I: part.Location[0], J: part.Location[1]}].polygons[index]) {
						listed += turn(v[0], v[1], v[2]) / 2
					}
				}
			}
			if removed := areaOf(world) - areaOf(closed); removed < 1 || math.Abs(listed-removed) > 0.01*removed {
				t.Errorf("%s: door %s lists an area of %.3f, and removes %.3f", name, door.Name, listed, removed)
			}
		}
	}
}

func areaOf(world *tile.World) (area float64) {
	for _, placed := range world.Tiles {
		for i := range placed.Tile.Polygons {
			if p := &placed.Tile.Polygons[i]; !placed.Stitch.Islands[p.Island].Dropped {
				area += float64(placed.Tile.DoubleArea(p)) / 2 * world.Grid.Unit() * world.Grid.Unit()
			}
		}
	}
	return area
}
