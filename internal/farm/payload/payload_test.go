package payload

import (
	"bytes"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"navwatch/internal/bake"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/wire"
	"navwatch/internal/connect/stitch"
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
	job := tile.Input{
		Settings:  tile.Settings{Method: method, TileVoxels: 8, Height: 2304, Radius: 512, Step: 512, Rise: 256, HeightTolerance: 128, Simplify: 256},
		Bounds:    geom.Everywhere,
		Triangles: []tile.Triangle{{V: [3]geom.Point{a, b, c}, Flags: tile.Walkable}, {V: [3]geom.Point{a, c, d}, Flags: tile.Walkable}},
	}
	job.Bounds.Max.X = 1900
	job.Brushes = []tile.Brush{
		{Shape: geom.Shape{Form: geom.Cuboid, Center: geom.Vec{0, 300.5, -7}, Half: geom.Vec{200, 900.5, 100}, Yaw: 31.7}},
		{Shape: geom.Shape{Form: geom.Sphere, Center: geom.Vec{2000, 300, 2000}, Half: geom.Vec{90, 90, 90}}, Subtract: true},
	}
	job.Volumes = []tile.AreaVolume{
		{Shape: geom.Shape{Form: geom.Prism, Half: geom.Vec{0, 900, 0}, Corners: []geom.Vec{{0, 0, 0}, {1500, 0, 0}, {0, 0, 1500}}}, Area: 3},
		{Shape: geom.Shape{Form: geom.Cylinder, Center: geom.Vec{1500, 0, 0}, Half: geom.Vec{99, 900, 99}}, Area: tile.Blocked},
	}
	return &job
}

func encodeJob(job *tile.Input) (w wire.Writer) {
	AppendJob(&w, tile.Key{1, 15: 2}, job)
	return w
}

func decodeJob(data []byte, job *tile.Input) error {
	r := wire.NewReader(data)
	ReadJob(r, job)
	return r.Close()
}

func TestJobsSurviveTheirEncoding(t *testing.T) {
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
		must(t, decodeJob(encodeJob(want), &got))
		if diff := cmp.Diff(want, &got, cmpopts.EquateEmpty()); diff != "" {
			t.Fatalf("seed %d: %s", seed, diff)
		}
	}
}

func TestTheEncodingKnowsEveryField(t *testing.T) {
	for _, c := range []struct {
		value  any
		fields int
	}{{tile.Input{}, 6}, {tile.Settings{}, 8}, {tile.Triangle{}, 2}, {geom.Shape{}, 5}, {tile.Brush{}, 2}, {tile.AreaVolume{}, 2}} {
		if reflect.TypeOf(c.value).NumField() != c.fields {
			t.Errorf("%T has changed: encode it whole, and raise Format", c.value)
		}
	}
}

func TestJobsThatNoManifestLeadsToAreRefused(t *testing.T) {
	for name, spoil := range map[string]func(*tile.Input){
		"tile":     func(j *tile.Input) { j.Settings.TileVoxels = geom.MaxTileVoxels + 1 },
		"radius":   func(j *tile.Input) { j.Settings.Radius = 1 << 20 },
		"step":     func(j *tile.Input) { j.Settings.Step = j.Settings.Height + 1 },
		"negative": func(j *tile.Input) { j.Settings.Simplify = -1 },
		"window":   func(j *tile.Input) { j.Triangles[1].Flags = tile.Walkable.WithClipColumn(1) },
		"area":     func(j *tile.Input) { j.Triangles[1].Flags = tile.Walkable.WithArea(tile.Blocked + 1) },
		"height":   func(j *tile.Input) { j.Triangles[1].V[2].Y = math.MaxInt32 },
		"yaw":      func(j *tile.Input) { j.Brushes[0].Yaw = math.NaN() },
		"size":     func(j *tile.Input) { j.Brushes[1].Half[0] = 1e300 },
		"brush":    func(j *tile.Input) { j.Brushes[0].Shape = j.Volumes[0].Shape },
		"prism":    func(j *tile.Input) { j.Volumes[0].Corners = nil },
	} {
		job := furnished(tile.Voxels)
		spoil(job)
		if decodeJob(encodeJob(job), new(tile.Input)) == nil {
			t.Errorf("accepted a wrong %s", name)
		}
	}
	whole := encodeJob(furnished(tile.Voxels))
	for size := range len(whole) {
		if decodeJob(whole[:size], new(tile.Input)) == nil {
			t.Errorf("accepted the first %d bytes of %d", size, len(whole))
		}
	}
}

// FuzzInput expects whatever job is accepted to survive another round trip.
func FuzzInput(f *testing.F) {
	f.Add([]byte(encodeJob(furnished(tile.Voxels))))
	f.Fuzz(func(t *testing.T, data []byte) {
		var job, again tile.Input
		if decodeJob(data, &job) != nil {
			return
		}
		must(t, decodeJob(encodeJob(&job), &again))
		if !bytes.Equal(encodeJob(&job), encodeJob(&again)) {
			t.Error("the job does not survive")
		}
	})
}

// FuzzBuild looks for an accepted job that hangs the builder or takes all memory, from which a worker cannot recover as
// it does from a panic.
func FuzzBuild(f *testing.F) {
	f.Add([]byte(encodeJob(furnished(tile.Voxels))))
	f.Add([]byte(encodeJob(furnished(tile.BSP))))
	f.Fuzz(func(_ *testing.T, data []byte) {
		defer func() { _ = recover() }()
		if job := new(tile.Input); decodeJob(data, job) == nil {
			_, _ = new(bake.Builder).Build(job)
		}
	})
}

// FuzzResult stitches whatever tile is accepted to itself.
func FuzzResult(f *testing.F) {
	built, err := new(bake.Builder).Build(furnished(tile.Voxels))
	must(f, err)
	var content wire.Writer
	AppendTile(&content, tile.Key{1}, tile.Built{Bytes: built.Encode(), Took: time.Second})
	f.Add([]byte(content))
	f.Fuzz(func(_ *testing.T, data []byte) {
		tiles, _ := DecodeResult(data)
		grid := geom.Grid{VoxelSize: 0.2, TileVoxels: 8}
		for key := range tiles {
			if t, err := tiles.Take(key, grid.TileUnits()); err == nil {
				stitch.New(grid, 1).Update(map[geom.Coord]*tile.Tile{{}: t.Decoded, {I: 1}: t.Decoded, {J: 1}: t.Decoded})
			}
		}
	})
}
