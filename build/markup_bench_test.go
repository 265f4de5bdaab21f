package build

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
)

// BenchmarkSaveWithMarkup times a watch's build after a save that moves one crate, in a level 512 m across with 5,000
// props. The level has no markup, or 5,000 volumes and 5,000 links, in the file that is saved or in another. The volumes
// each have a mesh of their own, except that as prefabs in the saved file they share one.
func BenchmarkSaveWithMarkup(b *testing.B) {
	const size, count = 512, 5000
	rng := rand.New(rand.NewPCG(1, 0))
	level := testscene.Scene{testscene.Box("Crate", geom.Vec{0, -1, 0}, geom.Vec{1, 2, 1}), testscene.Hills(rng, size)}
	var markup testscene.Scene
	prefabs := testscene.Scene{volumeOf(testscene.Box("Pond", geom.Vec{-1, -2, -1}, geom.Vec{1, 2, 1}), "water")}
	for i := range count {
		at := geom.Vec{(rng.Float64() - 0.5) * (size - 20), 0, (rng.Float64() - 0.5) * (size - 20)}
		level = append(level, testscene.Prop(rng, size))
		pond := volumeOf(testscene.Box(fmt.Sprint("Pond", i), at.Sub(geom.Vec{1, 2, 1}), at.Add(geom.Vec{1, 2, 1})), "water")
		ladder := testscene.Object{Name: fmt.Sprint("Ladder", i), At: at, Properties: map[string]any{"nav_link": fmt.Sprint("Top", i)}}
		top := testscene.Object{Name: fmt.Sprint("Top", i), At: at.Add(geom.Vec{5, 0, 0})}
		markup = append(markup, pond, ladder, top)
		prefabs = append(prefabs, volumeOf(testscene.Object{Name: pond.Name, At: at, Copy: true}, "water"), ladder, top)
	}
	for _, place := range []string{"none", "prefabs", "same-file", "other-file"} {
		b.Run(place, func(b *testing.B) {
			p, s, saved := newMarkedProject(b, ""), newSession(Options{}), level[:len(level):len(level)]
			switch place {
			case "prefabs":
				saved = append(saved, prefabs...)
			case "same-file":
				saved = append(saved, markup...)
			case "other-file":
				p.save("markup.glb", markup.GLB())
			}
			build := func() *Report {
				report, err := s.build(b.Context(), p.manifest, nil, nil)
				if err != nil {
					b.Fatal(err)
				}
				return report
			}
			p.save("level.glb", saved.GLB())
			report := build()
			for b.Loop() {
				b.StopTimer()
				saved[0] = saved[0].Moved(geom.Vec{0.01, 0, 0})
				p.save("level.glb", saved.GLB())
				b.StartTimer()
				report = build()
			}
			b.ReportMetric(float64(report.Built), "tiles")
			b.ReportMetric(float64(report.Links), "links")
		})
	}
}
