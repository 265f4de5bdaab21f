package testproject

import (
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"navwatch/internal/base/geom"
)

// exported is the triangles of a navmesh's OBJ file, which are judged with geometry of their own.
type exported struct {
	frame     geom.Frame
	triangles [][3][3]float64
}

func readExported(t *testing.T, path string, frame geom.Frame) exported {
	mesh := exported{frame: frame}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var vertices [][3]float64
	for line := range strings.Lines(string(data)) {
		kind, rest, _ := strings.Cut(line, " ")
		if kind != "v" && kind != "f" {
			continue
		}
		fields := strings.Fields(rest)
		if len(fields) != 3 {
			t.Fatalf("%s: %q does not have three numbers", path, line)
		}
		var n [3]float64
		for i, field := range fields {
			if n[i], err = strconv.ParseFloat(field, 64); err != nil {
				t.Fatal(err)
			}
		}
		if kind == "v" {
			vertices = append(vertices, frame.In(n))
		} else {
			mesh.triangles = append(mesh.triangles, [3][3]float64{vertices[int(n[0])-1], vertices[int(n[1])-1], vertices[int(n[2])-1]})
		}
	}
	return mesh
}

// covers reports whether the mesh passes within dy above or below p.
func (mesh exported) covers(p [3]float64, dy float64) bool {
	const slack = 1e-4 // for a point on an edge, and for the rounding of the exported text
	p = mesh.frame.In(p)
	cross := func(o, a, b [3]float64) float64 { return (a[0]-o[0])*(b[2]-o[2]) - (a[2]-o[2])*(b[0]-o[0]) }
	for _, triangle := range mesh.triangles {
		a, b, c := triangle[0], triangle[1], triangle[2]
		area := cross(a, b, c)
		if math.Abs(area) < 1e-10 {
			continue
		}
		u, v := cross(a, p, c)/area, cross(a, b, p)/area
		height := a[1] + u*(b[1]-a[1]) + v*(c[1]-a[1])
		if min(u, v, 1-u-v) > -slack && math.Abs(height-p[1]) <= dy+slack {
			return true
		}
	}
	return false
}
