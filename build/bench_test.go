package build

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"navwatch/manifest"
)

// benchLevel is the OBJ file that the benchmarks build: the one that NAVWATCH_BENCH_LEVEL names, or the example.
func benchLevel(b *testing.B) string {
	path, err := filepath.Abs(cmp.Or(os.Getenv("NAVWATCH_BENCH_LEVEL"), "../examples/yard.obj"))
	if err != nil {
		b.Fatal(err)
	}
	return path
}

func benchManifest(b *testing.B, source string) *manifest.Manifest {
	path := filepath.Join(b.TempDir(), "manifest.toml")
	if err := os.WriteFile(path, fmt.Appendf(nil, "[[source]]\npath = %q\n", filepath.ToSlash(source)), 0o666); err != nil {
		b.Fatal(err)
	}
	m, err := manifest.Load(path)
	if err != nil {
		b.Fatal(err)
	}
	return m
}

func BenchmarkCleanBuild(b *testing.B) {
	var sum Seconds
	for b.Loop() {
		report, err := Run(b.Context(), benchManifest(b, benchLevel(b)), Options{})
		if err != nil {
			b.Fatal(err)
		}
		sum.Load, sum.Tiles, sum.Commit = sum.Load+report.Seconds.Load, sum.Tiles+report.Seconds.Tiles, sum.Commit+report.Seconds.Commit
	}
	for name, seconds := range map[string]float64{"load": sum.Load, "tiles": sum.Tiles, "commit": sum.Commit} {
		b.ReportMetric(1000*seconds/float64(b.N), name+"-ms")
	}
}
