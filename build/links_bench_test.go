package build

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
	"navwatch/manifest"
)

// BenchmarkGenerateLinks times a build whose tiles are all stored, and none of their links.
func BenchmarkGenerateLinks(b *testing.B) {
	m, s := benchManifest(b, benchLevel(b)), newSession(Options{})
	m.CacheSize = 0
	build := func(drop, jump float64) *Report {
		m.Agents[0].MaxDrop, m.Agents[0].MaxJump = drop, jump
		report, err := s.build(b.Context(), m, nil, nil)
		if err != nil {
			b.Fatal(err)
		}
		return report
	}
	tiles := build(0, 0).Seconds.Tiles
	var links int
	for b.Loop() {
		links = build(3, 1.5).Links
		b.StopTimer()
		build(0, 0)
		b.StartTimer()
	}
	b.ReportMetric(1000*tiles, "tiles-ms")
	b.ReportMetric(float64(links), "links")
}

// BenchmarkSaveAmongLinks times the build after a crate has moved in a level of 1,600 tiles. Half of its links' ends
// are against a wall, and so off the navmesh.
func BenchmarkSaveAmongLinks(b *testing.B) {
	const lots, pitch = 50, 10.0
	town := testscene.Scene{testscene.Box("Ground", geom.Vec{0, -1, 0}, geom.Vec{lots * pitch, 0, lots * pitch})}
	var ladders []manifest.Link
	for i := range lots * lots {
		corner := geom.Vec{pitch*float64(i%lots) + 2, 0, pitch*float64(i/lots) + 2}
		town = append(town, testscene.Box(fmt.Sprint("House", i), corner, corner.Add(geom.Vec{5, 3, 5})))
		for _, z := range []float64{1, 4} {
			ladders = append(ladders, manifest.Link{
				From: manifest.Place{Point: corner.Add(geom.Vec{-0.1, 0, z})}, To: manifest.Place{Point: corner.Add(geom.Vec{1, 3, z})},
				TwoWay: true, Name: fmt.Sprint("Ladder", len(ladders)), Kind: "ladder", Cost: 5, HasCost: true,
			})
		}
	}
	for _, c := range []struct {
		name  string
		links []manifest.Link
		drop  float64
	}{{"none", nil, 0}, {"placed", ladders, 0}, {"generated", nil, 4}} {
		b.Run(c.name, func(b *testing.B) {
			dir := b.TempDir()
			write := func(name string, scene testscene.Scene) {
				if err := os.WriteFile(filepath.Join(dir, name), scene.OBJ(), 0o666); err != nil {
					b.Fatal(err)
				}
			}
			write("town.obj", town)
			m, s := benchManifest(b, filepath.Join(dir, "*.obj")), newSession(Options{})
			m.Links, m.Agents[0].MaxDrop = c.links, c.drop
			var sum Seconds
			save := func(i int) *Report {
				at := geom.Vec{248 + 0.01*float64(i%100), 0, 200 + 0.13*float64(i/100)}
				write("crate.obj", testscene.Scene{testscene.Box("Crate", at, at.Add(geom.Vec{2, 1, 2}))})
				report, err := s.build(b.Context(), m, nil, nil)
				if err != nil {
					b.Fatal(err)
				}
				return report
			}
			if report := save(0); report.Links < len(c.links) {
				b.Fatalf("%d links, and the warnings %v", report.Links, report.Warnings)
			}
			for i := 1; b.Loop(); i++ {
				took := save(i).Seconds
				sum.Load, sum.Tiles, sum.Commit = sum.Load+took.Load, sum.Tiles+took.Tiles, sum.Commit+took.Commit
			}
			reportSeconds(b, sum)
		})
	}
}
