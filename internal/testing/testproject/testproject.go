// Package testproject builds small, model-written projects through the command line, and checks the answers that follow
// from their geometry.
//
// A project is a folder with an expect.json. It has a manifest.toml, or else only a level, which is built with the
// settings in expect.json.
package testproject

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/manifest"
)

// Navwatch runs the program with some standard input.
type Navwatch func(t *testing.T, stdin string, args ...string) (stdout, stderr string, exitCode int)

// expectations are an expect.json.
type expectations struct {
	About string
	// Source is the level, if that is not scene.obj.
	Source       string
	Agent, Build map[string]float64
	// Methods are both, if none is given.
	Methods []string
	Checks  []check
	// Markers holds the positions of all markers, by name, if it is given.
	Markers map[string][3]float64
}

// check asks for navmesh within Dy of On, for none within Dy of Off, for a route, or for a command's outcome.
type check struct {
	On, Off *[3]float64
	Dy      float64
	Area    string

	From, To  *[3]float64
	Reachable bool
	MinLength float64  `json:"min_length"`
	MaxLength *float64 `json:"max_length"`
	// Links has the name, or else the kind, of each link that the route takes.
	Links *[]string
	// With holds more fields of the request.
	With map[string]any

	Run  []string
	Exit int
	Says []string

	// Note is for people.
	Note string
}

// Run judges each project that matches a glob, by each of its methods. If prepare is not nil, it is first called with
// a copy of the project's folder.
func Run(t *testing.T, glob string, navwatch Navwatch, prepare func(t *testing.T, folder string)) {
	folders, err := filepath.Glob(glob)
	if err != nil || len(folders) == 0 {
		t.Fatalf("no projects in %s: %v", glob, err)
	}
	for _, method := range []string{"voxels", "bsp"} {
		t.Run(method, func(t *testing.T) {
			for _, folder := range folders {
				expected := readExpectations(t, folder)
				if len(expected.Methods) > 0 && !slices.Contains(expected.Methods, method) {
					continue
				}
				t.Run(filepath.Base(folder), func(t *testing.T) {
					t.Log(expected.About)
					copied := t.TempDir()
					must(t, os.CopyFS(copied, os.DirFS(folder)))
					if prepare != nil {
						prepare(t, copied)
					}
					p := build(t, copied, method, navwatch, &expected)
					if expected.Markers != nil {
						p.judgeMarkers(expected.Markers)
					}
					for i := range expected.Checks {
						p.judge(&expected.Checks[i])
					}
				})
			}
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readExpectations(t *testing.T, folder string) (e expectations) {
	data, err := os.ReadFile(filepath.Join(folder, "expect.json"))
	must(t, err)
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields() // or a new kind of check would pass unread
	if err := decoder.Decode(&e); err != nil {
		t.Fatalf("%s: %v", folder, err)
	}
	return e
}

// manifestText is for a project that has only a scene.
func (e *expectations) manifestText() []byte {
	settings := func(values map[string]float64) (text string) {
		for _, key := range slices.Sorted(maps.Keys(values)) {
			text += fmt.Sprintln(key, "=", values[key])
		}
		return text
	}
	return fmt.Appendf(nil, "[build]\nmin_island_area = 0\n%s[[agent]]\n%s[[source]]\npath = %q\n", settings(e.Build), settings(e.Agent),
		cmp.Or(e.Source, "scene.obj"))
}

// project is one that has been built.
type project struct {
	*testing.T
	navwatch Navwatch
	manifest *manifest.Manifest
	mesh     exported
}

func build(t *testing.T, folder, method string, navwatch Navwatch, e *expectations) *project {
	path, obj := filepath.Join(folder, manifest.FileName), filepath.Join(t.TempDir(), "navmesh.obj")
	if _, err := os.Stat(path); err != nil {
		must(t, os.WriteFile(path, e.manifestText(), 0o666))
	}
	m, err := manifest.Load(path)
	must(t, err)
	p := &project{T: t, navwatch: navwatch, manifest: m}
	p.succeed("", "build", "--jobs", "2", "--method", method)
	p.succeed("", "export", "-o", obj)
	p.mesh = readExported(t, obj, m.Up.Frame())
	return p
}

func (p *project) judgeMarkers(want map[string][3]float64) {
	var result struct {
		Markers []struct {
			Name string
			At   [3]float64
		}
	}
	must(p.T, json.Unmarshal([]byte(p.succeed("", "check", "--json")), &result))
	got := map[string][3]float64{}
	for _, marker := range result.Markers {
		got[marker.Name] = marker.At
	}
	if !maps.EqualFunc(got, want, func(a, b [3]float64) bool { return geom.Vec(a).Sub(b).Length() < 1e-3 }) {
		p.Errorf("the markers are %v, want %v", got, want)
	}
}

func (p *project) succeed(stdin string, args ...string) string {
	p.Helper()
	stdout, stderr, code := p.navwatch(p.T, stdin, append(args, "-m", p.manifest.Path)...)
	if code != 0 {
		p.Fatalf("navwatch %s exited %d: %s", strings.Join(args, " "), code, stderr)
	}
	return stdout
}

func (p *project) judge(c *check) {
	switch {
	case c.Run != nil:
		p.judgeCommand(c)
	case c.From != nil:
		p.judgeRoute(c)
	case c.Off != nil:
		if p.mesh.covers(*c.Off, c.Dy) {
			p.Errorf("navmesh within %v of %v", c.Dy, *c.Off)
		}
	case !p.mesh.covers(*c.On, c.Dy):
		p.Errorf("no navmesh within %v of %v", c.Dy, *c.On)
	case c.Area != "":
		extents := [3]float64{0, c.Dy, 0}
		if p.manifest.Up == manifest.UpZ {
			extents = [3]float64{0, 0, c.Dy}
		}
		if answer, reply := p.ask(map[string]any{"op": "nearest", "at": c.On, "extents": extents}); answer.Area != c.Area {
			p.Errorf("%v is not %s: %s", *c.On, c.Area, reply)
		}
	}
}

func (p *project) judgeCommand(c *check) {
	stdout, stderr, code := p.navwatch(p.T, "", slices.Concat(c.Run, []string{"-m", p.manifest.Path})...)
	unsaid := func(text string) bool { return !strings.Contains(stdout+stderr, text) }
	if code != c.Exit || slices.ContainsFunc(c.Says, unsaid) {
		p.Errorf("navwatch %s should exit %d and say %q, but exited %d: %s%s", strings.Join(c.Run, " "), c.Exit, c.Says, code, stdout, stderr)
	}
}

// answer has the fields of a path and of a nearest point.
type answer struct {
	Status, Area string
	Length       float64
	Links        []struct{ Name, Kind string }
}

func (p *project) ask(request map[string]any) (a answer, reply string) {
	line, err := json.Marshal(request)
	must(p.T, err)
	reply = p.succeed(string(line)+"\n", "query", "batch")
	if err := json.Unmarshal([]byte(reply), &a); err != nil {
		p.Fatalf("%s: %v", reply, err)
	}
	return a, reply
}

func (p *project) judgeRoute(c *check) {
	for _, end := range [][3]float64{*c.From, *c.To} {
		if !p.mesh.covers(end, p.manifest.Agents[0].MaxStep+0.05) {
			p.Errorf("no navmesh at path end %v", end)
			return
		}
	}
	request := map[string]any{"op": "path", "from": c.From, "to": c.To}
	maps.Copy(request, c.With)
	got, reply := p.ask(request)
	// Both ends are on the mesh, so no_start or no_end is never the right way to say "unreachable".
	want, longest := "partial", math.Inf(1)
	if c.Reachable {
		want = "complete"
	}
	if c.MaxLength != nil {
		longest = *c.MaxLength
	}
	var taken []string
	for _, link := range got.Links {
		taken = append(taken, cmp.Or(link.Name, link.Kind))
	}
	switch {
	case got.Status != want:
		p.Errorf("%v to %v is not %s: %s", *c.From, *c.To, want, reply)
	case c.Reachable && (got.Length < c.MinLength || got.Length > longest):
		p.Errorf("%v to %v is %.2f long, not %v to %v", *c.From, *c.To, got.Length, c.MinLength, longest)
	case c.Links != nil && !slices.Equal(taken, *c.Links):
		p.Errorf("%v to %v takes the links %q, not %q", *c.From, *c.To, taken, *c.Links)
	}
}
