package tiling

import (
	"os"
	"testing"

	"navwatch/internal/geom"
	"navwatch/internal/scene"
	"navwatch/manifest"
)

// BenchmarkLevel times each step from a file to the jobs, on one core. NAVWATCH_BENCH_LEVEL names the file or glob.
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
	plan, err := New(b.Context(), s, human, 0)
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
			if _, err := New(b.Context(), s, human, 1); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("fill", func(b *testing.B) {
		var job geom.Job
		for b.Loop() {
			for i := range plan.Tiles {
				plan.Fill(&job, &plan.Tiles[i])
			}
		}
	})
}
