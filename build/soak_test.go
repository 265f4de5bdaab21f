//go:build unix

package build

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
	"navwatch/manifest"
)

// BenchmarkSoak shows whether a watch grows. Each save gives one of the level's files props that it has never had,
// under new names, so nothing can be served from a cache and everything that is remembered must be forgotten again.
func BenchmarkSoak(b *testing.B) {
	const saves, reportEvery, size, files, props = 2000, 500, 250, 20, 10
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	for b.Loop() {
		folder, rng := b.TempDir(), rand.New(rand.NewPCG(1, 0))
		save := func(name string, content []byte) {
			check(os.WriteFile(filepath.Join(folder, "save.tmp"), content, 0o666))
			check(os.Rename(filepath.Join(folder, "save.tmp"), filepath.Join(folder, name)))
		}
		saveProps := func(round int) {
			var scene testscene.Scene
			for i := range props {
				prop := testscene.Prop(rng, size).Moved(geom.Vec{rng.Float64(), 0, 0})
				prop.Name = fmt.Sprint("Prop", round, ".", i)
				scene = append(scene, prop)
			}
			save(fmt.Sprint("props", round%files, ".obj"), scene.OBJ())
		}
		save("manifest.toml", []byte("[[source]]\npath = '*.obj'\n"))
		save("ground.obj", testscene.Scene{testscene.Hills(rng, size)}.OBJ())
		for round := range files {
			saveProps(round)
		}
		m, err := manifest.Load(filepath.Join(folder, "manifest.toml"))
		check(err)

		next, stop := startSoakWatch(b, m.Path)
		report := next()
		for done := 1; done <= saves; done++ {
			saveProps(files + done)
			for before := report.Generation; report.Generation == before; {
				report = next()
			}
			if done%reportEvery == 0 {
				var memory runtime.MemStats
				runtime.GC()
				runtime.GC() // the first only ages what is in pools
				runtime.ReadMemStats(&memory)
				b.Logf("%d saves, %d tiles: heap %.1f MB, %d open files, %d goroutines, store %.1f MB", done, report.Tiles,
					float64(memory.HeapAlloc)/1e6, len(openFiles(b)), runtime.NumGoroutine(), float64(sizeOf(m.Store))/1e6)
			}
		}
		stop()
		m.Store += ".clean"
		clean, err := Run(b.Context(), m, Options{})
		check(err)
		if clean.Digest != report.Digest {
			b.Fatalf("the watch ended with %+v, a clean build with %+v", report, clean)
		}
	}
}

// startSoakWatch returns a function that waits for the next build, and one that ends the watch.
func startSoakWatch(b *testing.B, manifestPath string) (next func() *Report, stop func()) {
	ctx, cancel := context.WithCancel(b.Context())
	events, ended := make(chan Event), make(chan error, 1)
	go func() {
		ended <- Watch(ctx, manifestPath, WatchOptions{}, func(e Event) {
			select {
			case events <- e:
			case <-ctx.Done():
			}
		})
	}()
	next = func() *Report {
		select {
		case e := <-events:
			if e.Report == nil {
				b.Fatalf("got %+v", e)
			}
			return e.Report
		case err := <-ended:
			b.Fatal(err)
			return nil
		}
	}
	return next, func() {
		cancel()
		if err := <-ended; !errors.Is(err, context.Canceled) {
			b.Error(err)
		}
	}
}
