package quake

import (
	"navwatch/internal/base/geom"
	"navwatch/internal/format/mesh"
)

// patchSteps is how many straight segments stand for one curve. A quarter circle is then off by under 1% of its radius.
const patchSteps = 8

// patchMesh tessellates a grid of quadratic Bézier patches. It is two-sided, as a patch is a surface with no inside.
func patchMesh(controls [][]geom.Vec, texture string) *mesh.Mesh {
	m := &mesh.Mesh{Materials: []mesh.MaterialRun{{Name: texture, TwoSided: true}}}
	rows := make([][]geom.Vec, len(controls))
	for i, row := range controls {
		rows[i] = appendCurve(nil, row)
	}
	column := make([]geom.Vec, len(rows))
	for j := range rows[0] {
		for i, row := range rows {
			column[i] = row[j]
		}
		m.Vertices = appendCurve(m.Vertices, column)
	}
	height := uint32(len(m.Vertices) / len(rows[0]))
	for v := height; int(v) < len(m.Vertices); v++ {
		if v%height > 0 {
			m.Triangles = append(m.Triangles, [3]uint32{v, v - 1, v - height - 1}, [3]uint32{v, v - height - 1, v - height})
		}
	}
	return m
}

// appendCurve appends points along the curves of an odd number of control points.
func appendCurve(points, controls []geom.Vec) []geom.Vec {
	for ; len(controls) > 1; controls = controls[2:] {
		for step := range patchSteps {
			t := float64(float64(step) / patchSteps)
			points = append(points, controls[0].Lerp(controls[1], t).Lerp(controls[1].Lerp(controls[2], t), t))
		}
	}
	return append(points, controls[0])
}
