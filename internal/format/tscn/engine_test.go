package tscn

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"navwatch/internal/base/geom"
	"navwatch/internal/format/mesh"
)

// measure returns the figures of testdata/shapes.txt for a node and those under it.
func measure(d *mesh.Document, path string) []float64 {
	var area, volume float64
	var center geom.Vec
	box := geom.EmptyBox()
	for _, instance := range d.Instances {
		if instance.Path != path && !strings.HasPrefix(instance.Path, path+"/") {
			continue
		}
		box = box.Union(instance.Transform.Box(instance.Mesh.Vertices))
		for _, t := range instance.Mesh.Triangles {
			var v [3]geom.Vec
			for k := range v {
				v[k] = instance.Transform.Apply(instance.Mesh.Vertices[t[k]])
			}
			own := v[1].Sub(v[0]).Cross(v[2].Sub(v[0])).Length() / 2
			area, volume, center = area+own, volume+v[0].Dot(v[1].Cross(v[2]))/6, center.Add(geom.Mean(v[:]).Scale(own))
		}
	}
	center = center.Scale(1 / area)
	return slices.Concat([]float64{area, volume}, center[:], box.Min[:], box.Max[:])
}

func TestShapesAreAsInGodot(t *testing.T) {
	figures, err := os.ReadFile("testdata/shapes.txt")
	if err != nil {
		t.Fatal(err)
	}
	d, _, err := readIn(t, os.DirFS("testdata"), "shapes.tscn", nil)
	if err != nil || len(d.Faults) > 0 {
		t.Fatal(err, d.Faults)
	}
	for _, line := range strings.Split(strings.TrimSpace(string(figures)), "\n")[1:] {
		words := strings.Fields(line)
		got := measure(d, words[0])
		for i, word := range words[1:] {
			want, _ := strconv.ParseFloat(word, 64)
			tolerance := 0.002
			if strings.HasPrefix(words[0], "Road") { // Godot divides a curve otherwise
				tolerance = 0.02
			}
			if i < 2 {
				tolerance *= max(1, math.Abs(want)/5)
			}
			if !(math.Abs(got[i]-want) <= tolerance) {
				t.Errorf("got %s, want %s", fmt.Sprintf("%s %.3f", words[0], got), line)
				break
			}
		}
	}
}

// Godot 4.6 saved each binary file from the text beside it. All but inherited.scn are compressed.
func TestBinaryEqualsText(t *testing.T) {
	folder := files{}
	entries, _ := os.ReadDir("testdata")
	for _, entry := range entries {
		data, _ := os.ReadFile("testdata/" + entry.Name())
		folder[entry.Name()] = string(data)
	}
	folder["binary-mesh.tscn"] = strings.Replace(folder["meshes.tscn"], `uid="uid://de4m2vtprktk0" path="res://terrace.tres"`, `path="terrace.res"`, 1)
	for binary, text := range map[string]string{
		"shapes.scn": "shapes.tscn", "inherited.scn": "inherited.tscn", "meshes.scn": "meshes.tscn", "binary-mesh.tscn": "meshes.tscn",
	} {
		want, _, err := readIn(t, folder.folder(), text, nil)
		if err != nil || len(want.Instances) < 5 {
			t.Fatal(text, err)
		}
		got, _, err := readIn(t, folder.folder(), binary, nil)
		if err != nil || len(got.Instances) != len(want.Instances) {
			t.Fatal(binary, err, got)
		}
		for _, instance := range want.Instances {
			near := cmp.Comparer(func(a, b float64) bool { return math.Abs(a-b) < 1e-3 })
			if diff := cmp.Diff(measure(want, instance.Path), measure(got, instance.Path), near); diff != "" {
				t.Errorf("%s, %s: %s", binary, instance.Path, diff)
			}
		}
	}
}
