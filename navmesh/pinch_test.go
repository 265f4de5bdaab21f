package navmesh_test

import (
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
	"navwatch/navmesh"
)

func TestAnAgentThatKeepsAskingNeverGetsThroughAPinch(t *testing.T) {
	floor := testscene.Box("floor", geom.Vec{0, -1, 0}, geom.Vec{21, 0, 12})
	touching := func(area string) string { return volume(area, 8.5, 2.5, 3, 7) + volume(area, 11.5, 9.5, 3, 7) }
	a, b, c, d := geom.Vec{10, 0, -1}, geom.Vec{10, 3, -1}, geom.Vec{10, 3, 13}, geom.Vec{10, 0, 13}
	sheet := testscene.Object{Name: "sheet", Triangles: [][3]geom.Vec{{a, b, c}, {a, c, d}}}
	for name, m := range map[string]*navmesh.Mesh{
		"blocked volumes": load(t, testscene.Scene{floor}, touching("blocked")),
		"avoided areas":   must(load(t, testscene.Scene{floor}, touching("mud")).With(navmesh.Filter{Avoid: []string{"mud"}})),
		"a thin wall":     load(t, testscene.Scene{floor, sheet}, "[build]\nmethod = 'bsp'\n[[agent]]\nradius = 0"),
	} {
		e := m.DefaultExtents()
		for kind, step := range map[string]func(from, to [3]float64) [3]float64{
			"path": func(from, to [3]float64) [3]float64 {
				points := m.Path(from, to, e).Points
				return points[len(points)-1]
			},
			"ray": func(from, to [3]float64) [3]float64 { return m.Raycast(from, to, e).Point },
			"move": func(from, to [3]float64) [3]float64 {
				end, _ := m.Move(from, to, e)
				return end.Point
			},
		} {
			for _, ends := range [][2][3]float64{{{8, 0, 8}, {11, 0, 5}}, {{12, 0, 4}, {9, 0, 7}}} {
				at := ends[0]
				for range 3 {
					at = printed(m, step(at, ends[1]))
				}
				if !near(at, geom.Vec{10, 0, 6}, 1.1) || m.Path(at, ends[0], e).Status != navmesh.Complete {
					t.Errorf("%s: a %s from %v to %v ends at %v", name, kind, ends[0], ends[1], at)
				}
			}
		}
	}
}
