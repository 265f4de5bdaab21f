package build

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
	"navwatch/manifest"
)

func storeys(count int) (level testscene.Scene) {
	for i := range count {
		y := 3 * float64(i)
		level = append(level, testscene.Box(fmt.Sprint("storey", i), geom.Vec{1, y - 0.2, 1}, geom.Vec{5, y, 5}))
	}
	return level
}

func TestStoreysInAnyOrderEachGetTheirFloor(t *testing.T) {
	const count = 40
	level := storeys(count)
	for i := range count { // these fill every fourth storey, and so join two spans of a stack
		if y := 3 * float64(i); i%4 == 0 {
			level = append(level, testscene.Box("fill", geom.Vec{1, y, 1}, geom.Vec{5, y + 3, 5}))
		}
	}
	want := newProject(t, level, "").build(Options{})
	if want.Polygons != count*3/4 {
		t.Errorf("%d polygons", want.Polygons)
	}
	for seed := range uint64(3) {
		if got := newProject(t, level.Shuffled(rand.New(rand.NewPCG(seed, 1))), "").build(Options{}); got.Digest != want.Digest {
			t.Errorf("seed %d gives another navmesh", seed)
		}
	}
}

// repeated fills each %[1]d of a text with 0 to count-1.
func repeated(count int, text string) string {
	var all strings.Builder
	for i := range count {
		fmt.Fprintf(&all, text, i)
	}
	return all.String()
}

// Each shape at scale 10 should cost about ten times as much as at scale 1.
func BenchmarkGrowth(b *testing.B) {
	const marker = "[[marker]]\nname = 'm%[1]d'\nposition = [2, 0, 2]\n"
	shapes := map[string]func(scale int) (level testscene.Scene, settings string){
		"storeys": func(scale int) (testscene.Scene, string) { return storeys(100 * scale), "" },
		"shuffled storeys": func(scale int) (testscene.Scene, string) {
			return storeys(100 * scale).Shuffled(rand.New(rand.NewPCG(1, 1))), ""
		},
		"rules": func(scale int) (testscene.Scene, string) {
			return storeys(400 * scale), repeated(400*scale, "[[source.rule]]\nobject = 'storey%[1]d'\nrole = 'ignore'\n")
		},
		"warnings": func(scale int) (testscene.Scene, string) {
			return slab(5), repeated(2000*scale, "[[source.rule]]\nobject = 'absent%[1]d'\nrole = 'ignore'\n")
		},
		"checks": func(scale int) (testscene.Scene, string) {
			return slab(5), repeated(1000*scale, marker+"[[check]]\nfrom = 'm%[1]d'\nto = 'm%[1]d#2'\n")
		},
		"mistyped checks": func(scale int) (testscene.Scene, string) {
			return slab(5), repeated(1000*scale, marker+"[[check]]\nfrom = 'm%[1]d'\nto = 'n%[1]d'\n")
		},
	}
	for name, shape := range shapes {
		for _, scale := range []int{1, 10} {
			b.Run(fmt.Sprint(name, "/", scale), func(b *testing.B) {
				dir := b.TempDir()
				level, settings := shape(scale)
				if err := os.WriteFile(filepath.Join(dir, "level.obj"), level.OBJ(), 0o666); err != nil {
					b.Fatal(err)
				}
				for b.Loop() {
					m, err := manifest.Parse([]byte("[[source]]\npath = 'level.obj'\n"+settings), filepath.Join(dir, manifest.FileName))
					if err == nil {
						_, err = Run(b.Context(), m, Options{Full: true})
					}
					if (err != nil) != (name == "mistyped checks") {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
