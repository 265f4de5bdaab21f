package server

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"os"
	"strings"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/testing/teststore"
)

func TestViewerRoutes(t *testing.T) {
	project := teststore.New(t, "viewer.keys.help = 'K'\nmarker = [{name = 'lost', position = [5, 30, 5]}]\n")
	s, _ := start(t, Options{Manifest: project.Manifest.Path}, project.Build(floorAt(0)).Path())
	for _, c := range []struct {
		status      int
		want, route string
	}{
		{200, "<canvas", "GET /"},
		{200, "<canvas", "GET /viewer"},
		{200, "import", "GET /viewer/app/main.js"},
		{404, "", "GET /viewer/app/missing.js"},
		{404, "", "GET /viewer/app/"},
		{200, `{"name":"help","keys":["k"]`, "GET /viewer/world"},
		{200, `"sources":true,"problems":[{"kind":"check","code":"marker_off_mesh"`, "GET /viewer/world?agent=elf"},
		{200, `"area":"ground"`, "GET /viewer/navmesh/1/1"},
		{200, `"polygons":[]`, "GET /viewer/navmesh/70/1"},
		{200, "", "GET /viewer/voxels/70/1"},
		{200, `"polygons":[]`, "GET /viewer/navmesh/4294967297/1"},
		{200, "", "GET /viewer/voxels/4294967297/-4294967297"},
		{400, "whole numbers", "GET /viewer/level/1.5/1"},
		{400, "no agent", "GET /viewer/level/1/1?agent=elf"},
		{200, `"cause":"ledge"`, "GET /viewer/explain?at=1.1,0,5"},
		{200, `"connected":true`, "GET /viewer/explain?at=5,0,5&to=30,0,30"},
		{200, `{"message":`, "GET /viewer/explain?at=5,0,5&agent=elf"},
		{400, "points", "GET /viewer/explain?at=5,0,5&to=nan,0,0"},
	} {
		expect(t, s, c.status, c.want, c.route, "")
	}
	policy := expect(t, s, 200, "", "GET /viewer/", "").Get("Content-Security-Policy")
	if !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("the policy is %q", policy)
	}

	project.Save(floorAt(1))
	expect(t, s, 200, "built from other sources or settings", "GET /viewer/world", "")
	project.Build(floorAt(1))
	must(t, os.WriteFile(project.Manifest.Path, []byte("[[source]"), 0o666))
	expect(t, s, 200, `{"kind":"warning","code":"manifest_syntax"`, "GET /viewer/world", "")
	expect(t, s, 200, `"sources":true`, "GET /viewer/world", "")
}

func TestTheViewerHasAWorldWithoutSourcesOrABuild(t *testing.T) {
	waiting, _ := start(t, Options{Watched: true}, "")
	expect(t, waiting, 200, `"agent":"","agents":[]`, "GET /viewer/world", "")
	expect(t, waiting, 503, "", "GET /viewer/navmesh/0/0", "")

	bare, _ := start(t, Options{}, teststore.Build(t, floorAt(0), "").Path())
	expect(t, bare, 200, `"sources":false,"problems":[]`, "GET /viewer/world", "")
	expect(t, bare, 200, `"areas":["ground"]`, "GET /viewer/world", "")
	expect(t, bare, 200, "not at hand", "GET /viewer/explain?at=5,0,5", "")
}

func TestOnlyTheViewersOwnFilesNeedNoToken(t *testing.T) {
	path := teststore.Build(t, floorAt(0), "").Path()
	open, _ := start(t, Options{}, path)
	locked, _ := start(t, Options{Token: "sesame"}, path)
	page := []string{"", "app/main.js"}
	data := []string{"world", "explain?at=0,0,0", "crowd?from=5,0,5&to=5,0,5&count=1", "navmesh/1/1", "level/1/1", "voxels/1/1", "app/../world", "app/..%2fworld"}
	for i, name := range append(page, data...) {
		route := "GET /viewer/" + name
		expect(t, open, 403, "Host", route, "", "Host", "rebound.example")
		expect(t, open, 403, "origin", route, "", "Origin", "http://other.example")
		if i < len(page) {
			expect(t, locked, 200, "", route, "")
		} else {
			expect(t, locked, 401, "token", route, "")
		}
	}
	expect(t, locked, 200, "<canvas", "GET /", "")
	expect(t, locked, 200, `"tiles"`, "GET /viewer/world?token=sesame", "")
}

func fetchFloats(t *testing.T, s *Server, route string) []float32 {
	t.Helper()
	response, err := send(s, route, "")
	must(t, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	must(t, err)
	floats := make([]float32, len(data)/4)
	must(t, binary.Read(bytes.NewReader(data), binary.LittleEndian, floats))
	return floats
}

// The middle tile has the floor's top and bottom, cut to 12.8 square, and a whole crate.
func TestATilesGeometryIsCutToItsSquare(t *testing.T) {
	project := teststore.New(t, "")
	level := append(floorAt(0), testscene.Box("crate", geom.Vec{20, 0, 20}, geom.Vec{22, 1, 21}))
	s, _ := start(t, Options{Manifest: project.Manifest.Path}, project.Build(level).Path())
	expect(t, s, 200, "", "GET /viewer/world", "")

	areaByKind := map[float32]float64{}
	for v := fetchFloats(t, s, "GET /viewer/level/1/1"); len(v) > 0; v = v[12:] {
		corner := func(at int) geom.Vec { return geom.Vec{float64(v[at]), float64(v[at+1]), float64(v[at+2])} }
		areaByKind[v[3]] += corner(4).Sub(corner(0)).Cross(corner(8).Sub(corner(0))).Length() / 2
	}
	const square = 12.8 * 12.8
	if plain, walkable := areaByKind[0], areaByKind[1]; math.Abs(plain-square-8)+math.Abs(walkable-square-2) > 0.01 {
		t.Errorf("the areas by kind are %v", areaByKind)
	}

	directions := 0
	for v := fetchFloats(t, s, "GET /viewer/voxels/1/1"); len(v) > 0; v = v[1+6*int(v[0]):] {
		if axis := directions / 2; v[0] == 0 || v[1+axis] != v[4+axis] {
			t.Errorf("direction %d starts with %v", directions, v[:7])
		}
		directions++
	}
	if directions != 6 {
		t.Errorf("the voxels have %d directions", directions)
	}
}
