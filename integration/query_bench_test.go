//go:build integration

package integration

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"navwatch/navmesh"
	"navwatch/store"
)

// town builds the generated town, which is kept in the user's cache, and returns its folder and its store.
func town(b *testing.B, size int, format string) (string, *store.Store) {
	folder := filepath.Join(ok(os.UserCacheDir()), "navwatch-towns", fmt.Sprint(format, size))
	manifest := filepath.Join(folder, "manifest.toml")
	if _, err := os.Stat(manifest); err != nil {
		benchTool(b, "", "worldgen", "--size", strconv.Itoa(size), "--formats", format, "-o", folder)
		ok(0, os.WriteFile(manifest, []byte("[[source]]\npath = 'world."+format+"'\n"), 0o600))
	}
	run(b, "", navwatch, "build", "-m", manifest)
	return folder, ok(store.Open(filepath.Join(folder, ".navwatch", "tiles.db")))
}

// BenchmarkBesideDetour puts the same questions to navwatch and to Detour, each on its own navmesh of the town.
func BenchmarkBesideDetour(b *testing.B) {
	folder, s := town(b, 512, "obj")
	theirs := filepath.Join(b.TempDir(), "town.navmesh")
	benchTool(b, "", "recast-peer", "bake", filepath.Join(folder, "world.obj"), "-o", theirs, "--min-region", "0")
	mesh, r := ok(navmesh.Load(s, "")), rand.New(rand.NewPCG(1, 0))
	extents := mesh.DefaultExtents()
	for _, c := range []struct {
		name, kind string
		// spread is how far, at most, a point is from the navmesh.
		spread float64
	}{{"nearest on the ground", "nearest", 0}, {"nearest off the ground", "nearest", 2}, {"raycast", "raycast", 0}} {
		var requests strings.Builder
		ends := make([][2][3]float64, 50_000)
		for i := range ends {
			l, _ := mesh.Random(uint64(i))
			from := l.Point
			for axis := range from {
				from[axis] += c.spread * (2*r.Float64() - 1)
			}
			sin, cos := math.Sincos(7 * r.Float64())
			ends[i] = [2][3]float64{from, {from[0] + 30*cos, from[1], from[2] + 30*sin}}
			fmt.Fprint(&requests, c.kind, " ", from[0], from[1], from[2])
			if c.kind == "raycast" {
				fmt.Fprint(&requests, " ", ends[i][1][0], ends[i][1][1], ends[i][1][2])
			}
			requests.WriteByte('\n')
		}
		detour := math.Inf(1)
		for range 3 {
			detour = min(detour, detourNanoseconds(b, theirs, requests.String()))
		}
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				e := &ends[i%len(ends)]
				if c.kind == "nearest" {
					mesh.Nearest(e[0], extents)
				} else {
					mesh.Raycast(e[0], e[1], extents)
				}
			}
			b.ReportMetric(detour, "detour-ns/op")
		})
	}
}

func detourNanoseconds(b *testing.B, file, requests string) float64 {
	answers := strings.TrimSpace(benchTool(b, requests, "recast-peer", "query", file, "--time"))
	type tally struct {
		Mean float64 `json:"mean_us"`
	}
	kind, _, _ := strings.Cut(requests, " ")
	return 1000 * decode[struct{ Timing map[string]tally }](b, answers[strings.LastIndex(answers, "\n")+1:])[0].Timing[kind].Mean
}

// BenchmarkOneQueryProcess reports the median time of a whole process, on a small town and a large one in turn.
func BenchmarkOneQueryProcess(b *testing.B) {
	sizes, times := []int{256, 2048}, map[int][]float64{}
	folders := map[int]string{}
	for _, size := range sizes {
		folders[size], _ = town(b, size, "glb")
	}
	for b.Loop() {
		for _, size := range sizes {
			start := time.Now()
			run(b, "", navwatch, "query", "nearest", "--at", "60,0,60", "--extents", "5,50,5", "-m", filepath.Join(folders[size], "manifest.toml"))
			times[size] = append(times[size], float64(time.Since(start).Microseconds())/1000)
		}
	}
	for _, size := range sizes {
		slices.Sort(times[size])
		b.ReportMetric(times[size][len(times[size])/2], fmt.Sprintf("ms-at-%d", size))
	}
}

// BenchmarkCrossing walks a player from corner to corner of the large town, a metre at a time. Run it alone: it reports
// all the memory that the process has taken from the system.
func BenchmarkCrossing(b *testing.B) {
	_, s := town(b, 2048, "glb")
	stream, most, steps := ok(navmesh.NewStream(s, "")), 0, 0
	for b.Loop() {
		for along := -1000.0; along < 1000; along += 1 / math.Sqrt2 {
			at := [3]float64{along, 0, along}
			ok(0, stream.Follow(navmesh.Sphere{Center: at, Radius: 100}))
			ok(navmesh.Query(stream, func(m *navmesh.Mesh) navmesh.Path {
				return m.Path(at, [3]float64{along + 30, 0, along + 20}, [3]float64{5, 50, 5})
			}))
			most, steps = max(most, stream.Loaded()), steps+1
		}
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys)/1e6, "MB")
	b.ReportMetric(float64(most), "tiles")
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(steps), "µs/step")
}
