package tiling

import (
	"os"
	"testing"

	"navwatch/internal/scene"
	"navwatch/manifest"
)

// BenchmarkLevel times each step from a file to the keys, on one core. NAVWATCH_BENCH_LEVEL names the file or glob.
func BenchmarkLevel(b *testing.B) {
	level := os.Getenv("NAVWATCH_BENCH_LEVEL")
	if level == "" {
		level = "../examples/**/*.obj"
	}
	m := &manifest.Manifest{Dir: ".", Sources: []manifest.Source{{Path: level, Scale: [3]float64{1, 1, 1}}}}
	s, err := scene.Load(b.Context(), m, 0)
	if err != nil {
		b.Fatal(err)
	}
	b.Run("load", func(b *testing.B) {
		for b.Loop() {
			if _, err := scene.Load(b.Context(), m, 1); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("bin", func(b *testing.B) {
		for b.Loop() {
			if _, err := newPlan(b.Context(), s, human, 1); err != nil {
				b.Fatal(err)
			}
		}
	})
}
