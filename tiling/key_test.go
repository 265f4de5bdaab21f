package tiling

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"navwatch/internal/bake"
	"navwatch/internal/base/geom"
	"navwatch/internal/scene"
	"navwatch/internal/tile"
	"navwatch/manifest"
)

func keysOf(t *testing.T, s *scene.Scene, agent manifest.Agent) map[geom.Coord]tile.Key {
	t.Helper()
	keys := map[geom.Coord]tile.Key{}
	for _, tile := range planOf(t, s, agent).Tiles {
		keys[tile.Coord] = tile.Key
	}
	return keys
}

func TestKeyIgnoresOrderGroupingAndNames(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 50 {
		faces := randomFaces(random, 40)
		want := keysOf(t, sceneOf(objectOf(faces...)), human)
		random.Shuffle(len(faces), func(i, j int) { faces[i], faces[j] = faces[j], faces[i] })
		for i, f := range faces {
			k := random.IntN(3)
			faces[i] = face{f[k], f[(k+1)%3], f[(k+2)%3]}
		}
		var objects []scene.Object
		for part := range slices.Chunk(faces, 1+random.IntN(9)) {
			object := objectOf(part...)
			object.File, object.Name = "other.obj", fmt.Sprint(len(objects))
			objects = append(objects, object)
		}
		renamed := human
		renamed.Name, renamed.MinIslandArea = "other", 5
		if !maps.Equal(keysOf(t, sceneOf(objects...), renamed), want) {
			t.Fatalf("the keys of %v changed", faces)
		}
	}
}

func TestKeyIgnoresFormatting(t *testing.T) {
	plain := loadText(t, "v 0 0 0\nv 0 0 20\nv 20 0 20\nv 20 0 0\nf 1 2 3\nf 1 3 4\n", nil)
	other := loadText(t, "# again\r\no a\r\nv 2e1 -0.0 0\r\nv 0 0 0.00001\r\nv 0 0 20.0\r\nv 20 0 20\r\nf -3 -2 -1 -4", nil)
	if !maps.Equal(keysOf(t, plain, human), keysOf(t, other, human)) {
		t.Error("the keys differ")
	}
}

// Each edit must change the keys of exactly those tiles whose input it changes.
func TestKeyFollowsTheInput(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for trial := range 300 {
		faces := randomFaces(random, 10)
		before := planOf(t, sceneOf(objectOf(faces...)), human)
		edited := objectOf(faces[0])
		switch trial % 5 {
		case 0:
			faces[0][random.IntN(3)][random.IntN(3)] += before.Grid.Unit()
			edited = objectOf(faces[0])
		case 1:
			edited = objectOf(face{faces[0][0], faces[0][2], faces[0][1]})
		case 2:
			edited.Surfaces[0].Ground, edited.Solid = false, false
		case 3:
			edited.Mesh.Shells[0]++
		case 4:
			edited = objectOf(faces[0], faces[0], faces[0])
		}
		after := planOf(t, sceneOf(objectOf(faces[1:]...), edited), human)
		oldInputs, newInputs := inputsOf(before), inputsOf(after)
		for _, tile := range after.Tiles {
			sameKey := slices.ContainsFunc(before.Tiles, func(old plannedTile) bool { return old.Key == tile.Key })
			if sameKey != maps.Equal(oldInputs[tile.Coord], newInputs[tile.Coord]) {
				t.Fatalf("trial %d, tile %v: same key is %v", trial, tile.Coord, sameKey)
			}
		}
	}
}

func TestKeyCoversEverySetting(t *testing.T) {
	base, err := NewLayout(human, &geom.Box{Max: geom.Vec{5, 5, 5}}, bake.Traits)
	if err != nil {
		t.Fatal(err)
	}
	keys := []tile.Key{
		base.Key(geom.Coord{}, PartialHash{}), base.Key(geom.Coord{I: 1}, PartialHash{}), base.Key(geom.Coord{J: 1}, PartialHash{}),
		base.Key(geom.Coord{}, PartialHash{Low: 1}), base.Key(geom.Coord{}, PartialHash{High: 1}), base.Key(geom.Coord{}, PartialHash{Count: 1}),
	}
	l := *base
	for _, group := range []any{&l.Settings, &l.bounds.Min, &l.bounds.Max} {
		for _, field := range reflect.ValueOf(group).Elem().Fields() {
			if field.CanUint() {
				field.SetUint(field.Uint() + 1)
			} else {
				field.SetInt(field.Int() + 1)
			}
			keys = append(keys, l.Key(geom.Coord{}, PartialHash{}))
		}
	}
	l.Grid.VoxelSize *= 2
	keys = append(keys, l.Key(geom.Coord{}, PartialHash{}))
	for i, key := range keys {
		if slices.Index(keys, key) != i {
			t.Errorf("change %d leaves the key %v", i, key)
		}
	}
}

func TestPartialHashesSubtract(t *testing.T) {
	a, b := objectOf(flat(3, 3, 2)), objectOf(flat(4, 4, 3), flat(6, 6, 1))
	both, onlyA, onlyB := planOf(t, sceneOf(a, b), human), planOf(t, sceneOf(a), human), planOf(t, sceneOf(b), human)
	if got := both.Key(geom.Coord{}, both.Tiles[0].Share.Sub(onlyB.Tiles[0].Share)); got != onlyA.Tiles[0].Key {
		t.Errorf("got %v, want %v", got, onlyA.Tiles[0].Key)
	}
}

// A lattice is the input most likely to show structure in a weak hash.
func TestNearbyTrianglesHashApart(t *testing.T) {
	var points []pointHash
	for i := range int32(48) {
		points = append(points, hashPoint(geom.Point{X: i&3 - 1, Y: i>>2&3 - 1, Z: i>>4 - 1}))
	}
	halves, count := map[uint64]bool{}, 0
	for i, a := range points {
		for _, b := range points[i+1:] {
			for _, c := range points[i:] {
				sum := hashTriangle(a, b, c, 0)
				halves[sum.Low], halves[sum.High], count = true, true, count+2
			}
		}
	}
	if len(halves) != count {
		t.Errorf("%d of %d half hashes are distinct", len(halves), count)
	}
}
