//go:build integration

package integration

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"navwatch/internal/base/geom"
)

// exportedTriangles returns the triangles of an export layer.
func exportedTriangles(t *testing.T, manifest, layer string) (triangles [][3]geom.Vec) {
	t.Helper()
	text, err := os.ReadFile(exportAs(t, manifest, "layer.obj", "--layer", layer))
	if err != nil {
		t.Fatal(err)
	}
	var vertices []geom.Vec
	for line := range strings.Lines(string(text)) {
		var v geom.Vec
		var a, b, c int
		if n, _ := fmt.Sscanf(line, "v %g %g %g", &v[0], &v[1], &v[2]); n == 3 {
			vertices = append(vertices, v)
		} else if n, _ := fmt.Sscanf(line, "f %d %d %d", &a, &b, &c); n == 3 {
			triangles = append(triangles, [3]geom.Vec{vertices[a-1], vertices[b-1], vertices[c-1]})
		}
	}
	return triangles
}

// seesTheVoid reports whether any of some rays, spread over all directions, leaves a point and meets no triangle.
func seesTheVoid(from geom.Vec, level [][3]geom.Vec) bool {
	const rays, goldenAngle = 48, 2.399963
	for i := range rays {
		z := 1 - (2*float64(i)+1)/rays
		sin, cos := math.Sincos(goldenAngle * float64(i+1))
		ray := geom.Vec{cos * math.Sqrt(1-z*z), sin * math.Sqrt(1-z*z), z}
		if !slices.ContainsFunc(level, func(t [3]geom.Vec) bool {
			a, b, c := t[0].Sub(from), t[1].Sub(from), t[2].Sub(from)
			facing := a.Cross(b).Dot(c)
			return facing != 0 && a.Cross(b).Dot(ray)*facing >= 0 && b.Cross(c).Dot(ray)*facing >= 0 && c.Cross(a).Dot(ray)*facing >= 0
		}) {
			return true
		}
	}
	return false
}

// A Quake level is sealed: from a place inside it, every ray meets a brush.
func TestRealLevelsKeepNoUnreachableMeshOutsideASealedLevel(t *testing.T) {
	const level = `up = "z"
		source = [{path = LEVEL, markers = ["info_player_*"]}]
		build.keep = %q
		agent = [{height = 56, radius = 16, max_step = 18, max_drop = %d, max_jump = %[2]d}]`
	for _, c := range []struct {
		keep  string
		reach int
	}{{"all", 0}, {"reachable", 0}, {"reachable", 200}} {
		manifest := buildLevel(t, realFile(t, "levels/lq-solstice/lqdm1.map"), fmt.Sprintf(level, c.keep, c.reach))
		scene, mesh, outside := exportedTriangles(t, manifest, "scene"), exportedTriangles(t, manifest, "navmesh"), 0
		for _, v := range mesh {
			if seesTheVoid(v[0].Add(v[1]).Add(v[2]).Scale(1.0/3).Add(geom.Vec{0, 0, 28}), scene) {
				outside++
			}
		}
		t.Logf("%+v: %d of %d triangles are outside", c, outside, len(mesh))
		if (outside > 0) != (c.keep == "all") {
			t.Errorf("%+v: %d triangles are outside", c, outside)
		}
		if got := run(t, "", navwatch, "check", "-m", manifest); !strings.Contains(got, "9 markers and 0 routes, 0 failed") {
			t.Errorf("%+v: %s", c, got)
		}
	}
}
