package build

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"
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

// benchManifest builds by the method that NAVWATCH_BENCH_METHOD names, if any.
func benchManifest(b *testing.B, source string) *manifest.Manifest {
	path := filepath.Join(b.TempDir(), "manifest.toml")
	if err := os.WriteFile(path, fmt.Appendf(nil, "[[source]]\npath = %q\n", filepath.ToSlash(source)), 0o666); err != nil {
		b.Fatal(err)
	}
	m, err := manifest.Load(path)
	if err != nil {
		b.Fatal(err)
	}
	return m.WithMethod(manifest.Method(os.Getenv("NAVWATCH_BENCH_METHOD")))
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
	reportSeconds(b, sum)
}

func reportSeconds(b *testing.B, sum Seconds) {
	for name, seconds := range map[string]float64{"load": sum.Load, "tiles": sum.Tiles, "commit": sum.Commit} {
		b.ReportMetric(1000*seconds/float64(b.N), name+"-ms")
	}
}

// BenchmarkSaveInPlace times a watch from the end of a save until its navmesh is stored, the wait for quiet included.
// Each save rewrites the whole file with a new object at its top, which shifts every later index.
func BenchmarkSaveInPlace(b *testing.B) {
	original, err := os.ReadFile(benchLevel(b))
	if err != nil {
		b.Fatal(err)
	}
	level := filepath.Join(b.TempDir(), "level.obj")
	save := func(objects int) {
		var text []byte
		for i := objects; i > 0; i-- {
			x := float64(i)
			text = fmt.Appendf(text, "o shelf%d\nv %g 40 0\nv %g 40 3\nv %g 40 0\nf -3 -2 -1\n", i, x, x, x+3)
		}
		if err := os.WriteFile(level, appendShifted(text, original, 3*objects), 0o666); err != nil {
			b.Fatal(err)
		}
	}
	save(0)
	m := benchManifest(b, level)
	events := make(chan Event, 16)
	ctx, stop := context.WithCancel(b.Context())
	var watching sync.WaitGroup
	defer watching.Wait()
	defer stop()
	watching.Go(func() { _ = Watch(ctx, m.Path, WatchOptions{}, func(e Event) { events <- e }) })
	next := func() *Report {
		e := <-events
		if e.Report == nil {
			b.Fatal(e.Err, e.Warning)
		}
		return e.Report
	}
	next()
	saves, built := 0, 0
	for b.Loop() {
		b.StopTimer()
		saves++
		save(saves)
		b.StartTimer()
		built += next().Built
	}
	b.ReportMetric(float64(built)/float64(saves), "tiles/op")
}

// appendShifted appends an OBJ file with a number added to each absolute vertex number of its faces.
func appendShifted(text, obj []byte, by int) []byte {
	for line := range bytes.Lines(obj) {
		corners, isFace := bytes.CutPrefix(line, []byte("f "))
		if !isFace {
			text = append(text, line...)
			continue
		}
		text = append(text, 'f')
		for corner := range bytes.FieldsSeq(corners) {
			vertex, _, _ := bytes.Cut(corner, []byte("/"))
			number, _ := strconv.Atoi(string(vertex))
			if number > 0 {
				number += by
			}
			text = strconv.AppendInt(append(text, ' '), int64(number), 10)
		}
		text = append(text, '\n')
	}
	return text
}
