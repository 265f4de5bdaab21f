package tile_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"navwatch/internal/bake"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/wire"
	"navwatch/internal/tile"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// furnished returns a floor with every kind of shape.
func furnished(method tile.Method) *tile.Input {
	a, b, c, d := geom.Point{X: -4000, Z: -4000}, geom.Point{X: -4000, Z: 4000}, geom.Point{X: 4000, Y: 500, Z: 4000}, geom.Point{X: 4000, Z: -4000}
	input := tile.Input{
		Settings:  tile.Settings{Method: method, TileVoxels: 8, Height: 2304, Radius: 512, Step: 512, Rise: 256, HeightTolerance: 128, Simplify: 256},
		Bounds:    geom.Everywhere,
		Triangles: []tile.Triangle{{V: [3]geom.Point{a, b, c}, Flags: tile.Walkable}, {V: [3]geom.Point{a, c, d}, Flags: tile.Walkable}},
	}
	input.Bounds.Max.X = 1900
	input.Brushes = []tile.Brush{
		{Shape: geom.Shape{Form: geom.Cuboid, Center: geom.Vec{0, 300.5, -7}, Half: geom.Vec{200, 900.5, 100}, Yaw: 31.7}},
		{Shape: geom.Shape{Form: geom.Sphere, Center: geom.Vec{2000, 300, 2000}, Half: geom.Vec{90, 90, 90}}, Subtract: true},
	}
	input.Volumes = []tile.AreaVolume{
		{Shape: geom.Shape{Form: geom.Prism, Half: geom.Vec{0, 900, 0}, Corners: []geom.Vec{{0, 0, 0}, {1500, 0, 0}, {0, 0, 1500}}}, Area: 3},
		{Shape: geom.Shape{Form: geom.Cylinder, Center: geom.Vec{1500, 0, 0}, Half: geom.Vec{99, 900, 99}}, Area: tile.Blocked},
	}
	input.MeshVolumes = []tile.MeshVolume{{Faces: []tile.Triangle{{V: [3]geom.Point{c, b, a}, Flags: tile.Closed}}, Area: 2}}
	return &input
}

func encodeInput(input *tile.Input) (w wire.Writer) {
	input.Encode(&w)
	return w
}

func decodeInput(data []byte, input *tile.Input) error {
	r := wire.NewReader(data)
	input.Decode(r)
	return r.Close()
}

func TestInputsSurviveTheirEncoding(t *testing.T) {
	var got tile.Input
	for seed := range uint64(50) {
		rng, want := rand.New(rand.NewPCG(seed, 0)), furnished(tile.Method(seed%2))
		points := []geom.Point{{}, {X: math.MinInt32, Y: -geom.MaxCoordinate, Z: math.MaxInt32}, {X: math.MaxInt32, Y: geom.MaxCoordinate}}
		for range rng.IntN(400) {
			points = append(points, geom.Point{X: int32(rng.Uint32()) >> rng.IntN(32), Y: rng.Int32N(9999), Z: -rng.Int32N(9999)})
		}
		for range rng.IntN(400) {
			triangle := tile.Triangle{Flags: tile.TriangleFlags(rng.IntN(16)).WithArea(tile.AreaID(rng.IntN(2)) * tile.Blocked)}
			for k := range triangle.V {
				triangle.V[k] = points[rng.IntN(len(points))]
			}
			want.Triangles = append(want.Triangles, triangle)
		}
		want.Brushes = want.Brushes[:rng.IntN(3)]
		must(t, decodeInput(encodeInput(want), &got))
		if diff := cmp.Diff(want, &got, cmpopts.EquateEmpty()); diff != "" {
			t.Fatalf("seed %d: %s", seed, diff)
		}
	}
}

func TestEverySettingSurvivesTheEncodingAndChangesIt(t *testing.T) {
	for field := range reflect.TypeFor[tile.Settings]().Fields() {
		input := furnished(tile.Voxels)
		before := input.AppendSettings(nil)
		if value := reflect.ValueOf(&input.Settings).Elem().FieldByIndex(field.Index); value.CanUint() {
			value.SetUint(value.Uint() + 1)
		} else {
			value.SetInt(value.Int() + 1)
		}
		var got tile.Input
		must(t, decodeInput(encodeInput(input), &got))
		if got.Settings != input.Settings || bytes.Equal(input.AppendSettings(nil), before) {
			t.Errorf("%s is missing from the encoding", field.Name)
		}
	}
}

func TestTheEncodingKnowsEveryField(t *testing.T) {
	for _, c := range []struct {
		value  any
		fields int
	}{{tile.Input{}, 7}, {tile.MeshVolume{}, 2}, {tile.Triangle{}, 2}, {geom.Shape{}, 5}, {tile.Brush{}, 2}, {tile.AreaVolume{}, 2}} {
		if reflect.TypeOf(c.value).NumField() != c.fields {
			t.Errorf("%T has changed: encode it whole, and raise the farm's format", c.value)
		}
	}
}

func TestInputsThatNoManifestLeadsToAreRefused(t *testing.T) {
	for name, spoil := range map[string]func(*tile.Input){
		"tile":     func(j *tile.Input) { j.Settings.TileVoxels = geom.MaxTileVoxels + 1 },
		"radius":   func(j *tile.Input) { j.Settings.Radius = 1 << 20 },
		"step":     func(j *tile.Input) { j.Settings.Step = j.Settings.Height + 1 },
		"negative": func(j *tile.Input) { j.Settings.Simplify = -1 },
		"column":   func(j *tile.Input) { j.Triangles[1].Flags = tile.Walkable.WithClipColumn(1) },
		"area":     func(j *tile.Input) { j.Triangles[1].Flags = tile.Walkable.WithArea(tile.Blocked + 1) },
		"height":   func(j *tile.Input) { j.Triangles[1].V[2].Y = math.MaxInt32 },
		"yaw":      func(j *tile.Input) { j.Brushes[0].Yaw = math.NaN() },
		"size":     func(j *tile.Input) { j.Brushes[1].Half[0] = 1e300 },
		"brush":    func(j *tile.Input) { j.Brushes[0].Shape = j.Volumes[0].Shape },
		"prism":    func(j *tile.Input) { j.Volumes[0].Corners = nil },
	} {
		input := furnished(tile.Voxels)
		spoil(input)
		if decodeInput(encodeInput(input), new(tile.Input)) == nil {
			t.Errorf("accepted a wrong %s", name)
		}
	}
	whole := encodeInput(furnished(tile.Voxels))
	for size := range len(whole) {
		if decodeInput(whole[:size], new(tile.Input)) == nil {
			t.Errorf("accepted the first %d bytes of %d", size, len(whole))
		}
	}
}

// FuzzInput expects whatever input is accepted to survive another round trip.
func FuzzInput(f *testing.F) {
	f.Add([]byte(encodeInput(furnished(tile.Voxels))))
	f.Fuzz(func(t *testing.T, data []byte) {
		var input, again tile.Input
		if decodeInput(data, &input) != nil {
			return
		}
		must(t, decodeInput(encodeInput(&input), &again))
		if !bytes.Equal(encodeInput(&input), encodeInput(&again)) {
			t.Error("the input does not survive")
		}
	})
}

// FuzzBuild looks for an accepted input that hangs the builder or takes all memory, from which a worker cannot recover as
// it does from a panic.
func FuzzBuild(f *testing.F) {
	f.Add([]byte(encodeInput(furnished(tile.Voxels))))
	f.Add([]byte(encodeInput(furnished(tile.BSP))))
	f.Fuzz(func(_ *testing.T, data []byte) {
		defer func() { _ = recover() }()
		if input := new(tile.Input); decodeInput(data, input) == nil {
			_, _ = new(bake.Builder).Build(input)
		}
	})
}
