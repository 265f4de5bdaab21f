package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// sceneCase is the expect.json of a small, model-written scene whose right answers follow from its geometry.
type sceneCase struct {
	About        string
	Agent, Build map[string]float64
	Methods      []string
	Checks       []caseCheck
}

// caseCheck asks for navmesh within Dy of On, for none within Dy of Off, or for a route.
type caseCheck struct {
	On, Off, From, To *[3]float64
	Dy                float64
	Reachable         bool
	MinLength         float64  `json:"min_length"`
	MaxLength         *float64 `json:"max_length"`
}

// TestCases judges the scenes in testdata/cases by what the command line gives, with geometry of its own.
func TestCases(t *testing.T) {
	for _, method := range []string{"voxels", "bsp"} {
		t.Run(method, func(t *testing.T) { judgeCases(t, method) })
	}
}

func judgeCases(t *testing.T, method string) {
	folders, err := filepath.Glob(filepath.Join("testdata", "cases", "*"))
	if err != nil || len(folders) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, folder := range folders {
		c := readCase(t, folder)
		if !slices.Contains(c.Methods, method) {
			continue
		}
		t.Run(filepath.Base(folder), func(t *testing.T) {
			t.Log(c.About)
			manifestPath := c.writeManifest(t, folder, method)
			objPath := filepath.Join(filepath.Dir(manifestPath), "navmesh.obj")
			runInProcess(t, "", "build", "--jobs", "2", "-m", manifestPath)
			runInProcess(t, "", "export", "-o", objPath, "-m", manifestPath)
			mesh := readCaseMesh(t, objPath)
			for _, check := range c.Checks {
				switch {
				case check.From != nil:
					check.route(t, manifestPath, mesh, c.Agent["max_step"])
				case check.On != nil && !mesh.covers(*check.On, check.Dy):
					t.Errorf("no navmesh within %v of %v", check.Dy, *check.On)
				case check.Off != nil && mesh.covers(*check.Off, check.Dy):
					t.Errorf("navmesh within %v of %v", check.Dy, *check.Off)
				}
			}
		})
	}
}

func readCase(t *testing.T, folder string) (c sceneCase) {
	data, err := os.ReadFile(filepath.Join(folder, "expect.json"))
	if err != nil {
		t.Fatal(err)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields() // or a new kind of check would pass unread
	if err := decoder.Decode(&c); err != nil {
		t.Fatalf("%s: %v", folder, err)
	}
	return c
}

func (c sceneCase) writeManifest(t *testing.T, folder, method string) string {
	scene, err := filepath.Abs(filepath.Join(folder, "scene.obj"))
	if err != nil {
		t.Fatal(err)
	}
	settings := func(values map[string]float64) (text string) {
		for _, key := range slices.Sorted(maps.Keys(values)) {
			text += fmt.Sprintln(key, "=", values[key])
		}
		return text
	}
	text := fmt.Sprintf("[build]\nmethod = %q\nmin_island_area = 0\n%s[[agent]]\n%s[[source]]\npath = %q\n",
		method, settings(c.Build), settings(c.Agent), filepath.ToSlash(scene))
	path := filepath.Join(t.TempDir(), "manifest.toml")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// runInProcess runs a command that must succeed, and returns its standard output.
func runInProcess(t *testing.T, stdin string, args ...string) []byte {
	t.Helper()
	var stdout, stderr bytes.Buffer
	a := &app{stdin: strings.NewReader(stdin), stdout: &stdout, stderr: &stderr}
	if code := a.run(t.Context(), args); code != exitDone {
		t.Fatalf("navwatch %s exited %d: %s", strings.Join(args, " "), code, &stderr)
	}
	return stdout.Bytes()
}

func (c caseCheck) route(t *testing.T, manifestPath string, mesh caseMesh, maxStep float64) {
	for _, end := range [][3]float64{*c.From, *c.To} {
		if !mesh.covers(end, maxStep+0.05) {
			t.Errorf("no navmesh at path end %v", end)
			return
		}
	}
	request, err := json.Marshal(map[string]any{"op": "path", "from": c.From, "to": c.To})
	if err != nil {
		t.Fatal(err)
	}
	var answer struct {
		Status string
		Length float64
	}
	reply := runInProcess(t, string(request)+"\n", "query", "batch", "-m", manifestPath)
	if err := json.Unmarshal(reply, &answer); err != nil {
		t.Fatalf("%s: %v", reply, err)
	}
	// Both ends are on the mesh, so no_start or no_end is never the right way to say "unreachable".
	want, longest := "partial", math.Inf(1)
	if c.Reachable {
		want = "complete"
	}
	if c.MaxLength != nil {
		longest = *c.MaxLength
	}
	if answer.Status != want {
		t.Errorf("%v to %v is not %s: %s", *c.From, *c.To, want, reply)
	} else if c.Reachable && (answer.Length < c.MinLength || answer.Length > longest) {
		t.Errorf("%v to %v is %.2f long, not %v to %v", *c.From, *c.To, answer.Length, c.MinLength, longest)
	}
}

// caseMesh is the triangles of an exported navmesh.
type caseMesh [][3][3]float64

func readCaseMesh(t *testing.T, path string) (mesh caseMesh) {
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
			vertices = append(vertices, n)
		} else {
			mesh = append(mesh, [3][3]float64{vertices[int(n[0])-1], vertices[int(n[1])-1], vertices[int(n[2])-1]})
		}
	}
	return mesh
}

// covers reports whether the mesh passes within dy above or below p.
func (mesh caseMesh) covers(p [3]float64, dy float64) bool {
	const slack = 1e-4 // for a point on an edge, and for the rounding of the exported text
	cross := func(o, a, b [3]float64) float64 { return (a[0]-o[0])*(b[2]-o[2]) - (a[2]-o[2])*(b[0]-o[0]) }
	for _, triangle := range mesh {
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
