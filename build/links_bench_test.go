package build

import "testing"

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
