package tscn

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
)

// files is a project, whose level is level.tscn and whose export is navmesh.tscn.
type files map[string]string

func (f files) folder() fs.FS {
	folder := fstest.MapFS{}
	for name, text := range f {
		folder[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return folder
}

func readIn(t testing.TB, folder fs.FS, scene string, before *Memo) (*mesh.Document, *Memo, error) {
	t.Helper()
	project := &Project{
		Scene: scene, Folder: folder, ExportMark: "Exported by navwatch",
		IsExport: func(name string) bool { return name == "navmesh.tscn" },
		Convert:  func(string) ([]byte, geom.Frame, error) { return nil, geom.YUp, nil },
		Read: func(name string) ([]byte, error) {
			if name == "navmesh.tscn" {
				t.Error("the export was opened")
			}
			data, err := fs.ReadFile(folder, name)
			if err != nil {
				return nil, diag.New("source_missing", "it needs %s; restore it", name)
			}
			return data, nil
		},
	}
	data, err := fs.ReadFile(folder, scene)
	if err != nil {
		t.Fatal(err)
	}
	return Read(scan.InMemory(parallel.NewPool(t.Context(), 1), data), project, before)
}

// read returns the level, which must have no fault.
func (f files) read(t testing.TB) *mesh.Document {
	t.Helper()
	d, _, err := readIn(t, f.folder(), "level.tscn", nil)
	if err != nil || len(d.Faults) > 0 {
		t.Fatalf("error %v, document %+v", err, d)
	}
	return d
}

// boxes lists each instance's path and extent.
func boxes(d *mesh.Document) (lines []string) {
	for _, instance := range d.Instances {
		box := instance.Transform.Box(instance.Mesh.Vertices)
		lines = append(lines, strings.ReplaceAll(fmt.Sprintf("%s %.1f %.1f", instance.Path, box.Min, box.Max), "-0.0", "0.0"))
	}
	return lines
}

const (
	header   = "[gd_scene format=3]\n"
	unitCube = header + `[sub_resource type="BoxShape3D" id="cube"]` + "\n"
	rootNode = `[node name="Level" type="Node3D"]` + "\n"
)

// body returns a body with one shape, the resource "cube", and some lines of properties.
func body(name, class, parent, properties string) string {
	path := strings.TrimPrefix(parent+"/"+name, "./")
	return fmt.Sprintf("[node name=%q type=%q parent=%q]\n%s\n[node name=\"Shape\" type=\"CollisionShape3D\" parent=%q]\nshape = SubResource(\"cube\")\n",
		name, class, parent, properties, path)
}

// instancing returns a level with one instance, named Thing, of a file.
func instancing(path, more string) string {
	return fmt.Sprintf("%s[ext_resource path=\"res://%s\" id=\"1\"]\n[sub_resource type=\"BoxShape3D\" id=\"cube\"]\n%s"+
		"[node name=\"Thing\" parent=\".\" instance=ExtResource(\"1\")]\n%s", header, path, rootNode, more)
}
