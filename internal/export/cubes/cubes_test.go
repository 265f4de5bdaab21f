package cubes

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/export/weld"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/tile"
)

const side = 16

// inputOf takes lengths in voxels.
func inputOf(flags tile.TriangleFlags, objects ...testscene.Object) *tile.Input {
	input := &tile.Input{Settings: tile.Settings{TileVoxels: side}, Bounds: geom.Everywhere}
	for _, o := range objects {
		for _, t := range o.Triangles {
			at := func(k int) geom.Point { return t[k].Scale(geom.Voxel).Round() }
			input.Triangles = append(input.Triangles, tile.Triangle{V: [3]geom.Point{at(0), at(1), at(2)}, Flags: flags})
		}
	}
	return input
}

func box(x0, y0, z0, x1, y1, z1 float64) testscene.Object {
	return testscene.Box("", geom.Vec{x0, y0, z0}, geom.Vec{x1, y1, z1})
}

func floor(y float64) testscene.Object {
	a, b, c, d := geom.Vec{2, y, 2}, geom.Vec{2, y, 9}, geom.Vec{9, y, 9}, geom.Vec{9, y, 2}
	return testscene.Object{Triangles: [][3]geom.Vec{{a, b, c}, {a, c, d}}}
}

func brushed(input *tile.Input, subtract bool, low, high geom.Vec) *tile.Input {
	shape := geom.Shape{Form: geom.Cuboid, Center: low.Add(high).Scale(half), Half: high.Sub(low).Scale(half)}
	input.Brushes = append(input.Brushes, tile.Brush{Shape: shape, Subtract: subtract})
	return input
}

func TestWhichVoxelsAreSolid(t *testing.T) {
	const closed, terrain = tile.Closed, tile.Terrain
	cut := inputOf(closed, box(2, 0, 2, 9, 9, 9))
	cut.Bounds = geom.GridBox{Min: geom.Point{X: 3 * geom.Voxel, Y: 400}, Max: geom.Point{X: 9000, Y: 5 * geom.Voxel, Z: 1100}}
	for name, c := range map[string]struct {
		input    *tile.Input
		min, max cell
	}{
		"centres decide":      {inputOf(closed, box(2.4, -1.4, 2.6, 8.6, 3.4, 8.4)), cell{2, -1, 3}, cell{9, 3, 8}},
		"faces on centres":    {inputOf(closed, box(2.5, 0.5, 2.5, 8.5, 3.5, 8.5)), cell{2, 0, 2}, cell{8, 3, 8}},
		"overlapping solids":  {inputOf(closed, box(2, 0, 2, 9, 5, 9), box(2, 3, 2, 9, 8, 9)), cell{2, 0, 2}, cell{9, 8, 9}},
		"a floor on the grid": {inputOf(0, floor(0)), cell{2, -1, 2}, cell{9, 0, 9}},
		"a floor off it":      {inputOf(0, floor(0.1)), cell{2, 0, 2}, cell{9, 1, 9}},
		"terrain":             {inputOf(terrain, floor(3.2)), cell{2, -5, 2}, cell{9, 3, 9}},
		"a thin wall":         {inputOf(closed, box(4.1, 0, 2, 4.2, 7, 9)), cell{4, 0, 2}, cell{5, 7, 9}},
		"a post":              {inputOf(closed, box(4.1, 0.1, 4.1, 4.2, 6.9, 4.2)), cell{4, 0, 4}, cell{5, 7, 5}},
		"a tall tower":        {inputOf(closed, box(2, 0, 2, 4, 9000, 4)), cell{2, 0, 2}, cell{4, 9000, 4}},
		"a thin brush":        {brushed(inputOf(0), false, geom.Vec{4.125, 0, 2}, geom.Vec{4.25, 7, 9}), cell{4, 0, 2}, cell{5, 7, 9}},
		"a floor under a cut": {brushed(inputOf(0, floor(0.25)), true, geom.Vec{4, 0.25, 4}, geom.Vec{7, 5, 7}), cell{2, 0, 2}, cell{9, 1, 9}},
		"a floor cut short":   {brushed(inputOf(0, floor(0)), true, geom.Vec{6, -3, 0}, geom.Vec{12, 3, 12}), cell{2, -1, 2}, cell{6, 0, 9}},
		"brushes in order": {
			brushed(brushed(inputOf(closed, box(2, 0, 2, 9, 9, 9)), true, geom.Vec{0, 3, 0}, geom.Vec{12, 12, 12}), false, geom.Vec{2, 3, 2}, geom.Vec{9, 5, 9}),
			cell{2, 0, 2}, cell{9, 5, 9},
		},
		"bounds": {cut, cell{3, 2, 2}, cell{9, 5, 4}},
	} {
		block, err := Of(c.input, 5*half, -5*geom.Voxel)
		if err != nil {
			t.Fatal(name, err)
		}
		var want Faces
		for direction := range want {
			r, axis := Rectangle{c.min, c.max}, direction/2
			r.Min[axis] = [2]int32{c.min[axis], c.max[axis]}[direction%2]
			r.Max[axis] = r.Min[axis]
			want[direction] = []Rectangle{r}
		}
		if got := block.Faces(); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestAStrayVertexIsRefused(t *testing.T) {
	for _, width := range []float64{0.1, 9} {
		if _, err := Of(inputOf(tile.Closed, box(2.1, -4e6, 2.1, 2.1+width, 4e6, 2.1+width)), 5*half, 0); !errors.Is(err, ErrTooLarge) {
			t.Errorf("width %g: got %v", width, err)
		}
	}
}

// Noise has every case of marching cubes beside nearly every other.
func TestAnyVoxelsGiveClosedMeshes(t *testing.T) {
	random, grid, origin := rand.New(rand.NewPCG(5, 6)), geom.Grid{TileVoxels: side}, []geom.Coord{{}}
	for _, density := range []float64{0.2, 0.4, 0.5, 0.6, 0.8} {
		b, count := &Block{side: side, columns: make([]column, (side+2*apron)*(side+2*apron))}, 0.0
		for n := range int32(side * side * 40) {
			if random.Float64() < density {
				at, y := b.index(n%side, n/side%side), n/side/side
				b.columns[at], count = b.columns[at].with(y, y+1), count+1
			}
		}
		for name, m := range map[string]weld.Mesh{"surface": b.Surface(), "faces": JoinFaces(grid, origin, []Faces{b.Faces()})} {
			var triangles [][3]geom.Vec
			for _, c := range m.Triangles {
				triangles = append(triangles, [3]geom.Vec{m.Vertices[c[0]].Vec(), m.Vertices[c[1]].Vec(), m.Vertices[c[2]].Vec()})
			}
			got := testscene.Inspect(triangles)
			if volume := got.Volume / (1 << 24); !got.Closed || volume <= 0 || name == "surface" && !got.Manifold || name == "faces" && int(volume+0.5) != int(count) {
				t.Errorf("density %g, %g voxels: %s has %+v", density, count, name, got)
			}
		}
	}
}
