package testscene

import (
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// InputVoxels is the side of the tile that [Input] makes.
const InputVoxels = 24

// Input returns a tile's input for objects that are measured in voxels. The agent is 9 high, has a radius and a step
// of 2, and climbs 45°. An object of more than two triangles counts as closed.
func Input(objects ...Object) *tile.Input {
	const v = geom.Voxel
	input := &tile.Input{Bounds: geom.Everywhere, Settings: tile.Settings{
		TileVoxels: InputVoxels, Height: 9 * v, Radius: 2 * v, Step: 2 * v, Gap: v / 2, Rise: v, HeightTolerance: v / 2, Simplify: v,
	}}
	for _, object := range objects {
		for _, c := range object.Triangles {
			t := tile.Triangle{V: [3]geom.Point{c[0].Scale(v).Round(), c[1].Scale(v).Round(), c[2].Scale(v).Round()}}
			if normal := c[1].Sub(c[0]).Cross(c[2].Sub(c[0])); normal[1] >= normal.XZ().Length() {
				t.Flags |= tile.Walkable
			}
			if len(object.Triangles) > 2 {
				t.Flags |= tile.Closed
			}
			input.Triangles = append(input.Triangles, t)
		}
	}
	return input
}

// Floor returns an open rectangle between two corners, which slopes along X from the height of one to that of the other.
func Floor(from, to geom.Vec) (o Object) {
	o.addQuad(from, geom.Vec{from[0], from[1], to[2]}, to, geom.Vec{to[0], to[1], from[2]})
	return o
}

// StageInputs returns, by name, the small levels on which the stages of both methods are tested.
func StageInputs() map[string]*tile.Input {
	return map[string]*tile.Input{
		"yard": Input(
			Floor(geom.Vec{-8, 0, -8}, geom.Vec{32, 0, 21.3}), // which ends in a ledge
			Box("Block", geom.Vec{3.3, -1, 3.3}, geom.Vec{10.3, 12, 10.3}),
			Box("Kerb", geom.Vec{16.3, -1, -8}, geom.Vec{32, 1.5, 5.3}),
			Box("Beam", geom.Vec{16.3, 5, 11.3}, geom.Vec{19.3, 6, 13.3})),
		"ramp": Input(
			Floor(geom.Vec{-8, 0, -8}, geom.Vec{32, 0, 32}),
			Floor(geom.Vec{2.3, 0, 3.3}, geom.Vec{14.3, 11, 10.3}),
			Floor(geom.Vec{14.3, 11, 3.3}, geom.Vec{22.3, 11, 20.3})),
	}
}
