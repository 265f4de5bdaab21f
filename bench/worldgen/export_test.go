package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"navwatch/bench/internal/geom"
)

// generate runs the command for a 64 m world and returns every file in dir.
func generate(t *testing.T, dir string, args ...string) map[string][]byte {
	t.Helper()
	must(t, run(append([]string{"--size", "64", "-o", dir}, args...)))
	files, root := map[string][]byte{}, os.DirFS(dir)
	must(t, fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path], err = fs.ReadFile(root, path)
		}
		return err
	}))
	return files
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func changed(a, b map[string][]byte) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(b)), func(name string) bool { return bytes.Equal(a[name], b[name]) })
}

func TestSeedDecidesEverything(t *testing.T) {
	first, dir := generate(t, t.TempDir()), t.TempDir()
	generate(t, dir, "--size", "130") // its extra chunks must not survive
	if names := changed(first, generate(t, dir)); len(names) > 0 {
		t.Errorf("%v differ between runs", names)
	}
	if names := changed(first, generate(t, dir, "--seed", "2")); len(names) != len(first) {
		t.Errorf("another seed changes only %v", names)
	}
}

func TestMoveCrateChangesOnlyTheCrate(t *testing.T) {
	before, after := generate(t, t.TempDir()), generate(t, t.TempDir(), "--move-crate", "-15.5")
	var info infoFile
	must(t, json.Unmarshal(after["info.json"], &info))
	if names := changed(before, after); !slices.Equal(names, []string{info.Crate.Chunk, "info.json", "world.glb", "world.obj"}) {
		t.Errorf("changed %v", names)
	}
	if len(before["world.glb"]) != len(after["world.glb"]) || info.Crate.Position[0] != -1.5 {
		t.Errorf("the GLB changed length, or the crate at %v is misplaced", info.Crate.Position)
	}
	for _, name := range []string{"world.obj", info.Crate.Chunk} {
		old, lines := strings.Split(string(before[name]), "\n"), strings.Split(string(after[name]), "\n")
		header := slices.Index(lines, "o "+info.Crate.Name)
		for i := range lines {
			if isCorner := i > header && i <= header+8; isCorner == (old[i] == lines[i]) {
				t.Fatalf("%s:%d went from %q to %q", name, i+1, old[i], lines[i])
			}
		}
	}
}

func TestFormatsAgree(t *testing.T) {
	files := generate(t, t.TempDir())
	fromOBJ := func(names ...string) (triangles []geom.Triangle) {
		for _, name := range names {
			m, err := geom.ReadOBJ(bytes.NewReader(files[name]))
			must(t, err)
			for i := range m.Faces {
				triangles = append(triangles, m.Triangle(i))
			}
		}
		return triangles
	}
	whole := fromOBJ("world.obj")
	if !slices.Equal(whole, fromOBJ(chunkFile(-1, -1), chunkFile(0, -1), chunkFile(-1, 0), chunkFile(0, 0))) {
		t.Error("the chunks differ from world.obj")
	}
	if !slices.EqualFunc(whole, glbTriangles(t, files["world.glb"]), func(a, b geom.Triangle) bool {
		return max(a[0].Sub(b[0]).Len(), a[1].Sub(b[1]).Len(), a[2].Sub(b[2]).Len()) < 4e-6
	}) {
		t.Error("world.glb differs from world.obj")
	}
	var info infoFile
	must(t, json.Unmarshal(files["info.json"], &info))
	if info.Triangles != len(whole) {
		t.Errorf("info.json counts %d of %d triangles", info.Triangles, len(whole))
	}
}

// glbTriangles decodes a GLB file and applies its node transforms.
func glbTriangles(t *testing.T, data []byte) (triangles []geom.Triangle) {
	var doc struct {
		Nodes []struct {
			Mesh               int
			Translation, Scale [3]float64
			Rotation           [4]float64
		}
		Meshes []struct {
			Primitives []struct {
				Attributes map[string]int
				Indices    int
			}
		}
		Accessors   []struct{ BufferView, Count int }
		BufferViews []struct{ ByteOffset int }
	}
	end := 20 + binary.LittleEndian.Uint32(data[12:])
	must(t, json.Unmarshal(data[20:end], &doc))
	if len(doc.Meshes) >= len(doc.Nodes) {
		t.Error("no mesh is shared")
	}
	read := func(accessor int, into any) {
		offset := doc.BufferViews[doc.Accessors[accessor].BufferView].ByteOffset
		_, err := binary.Decode(data[end+8:][offset:], binary.LittleEndian, into)
		must(t, err)
	}
	for _, n := range doc.Nodes {
		p := doc.Meshes[n.Mesh].Primitives[0]
		m := geom.Mesh{
			Verts: make([]geom.Point, doc.Accessors[p.Attributes["POSITION"]].Count),
			Faces: make([][3]uint32, doc.Accessors[p.Indices].Count/3),
		}
		read(p.Attributes["POSITION"], m.Verts)
		read(p.Indices, m.Faces)
		axis := geom.V(n.Rotation[0], n.Rotation[1], n.Rotation[2])
		for i := range m.Faces {
			face := m.Triangle(i)
			for k, v := range face {
				v = geom.V(v.X*n.Scale[0], v.Y*n.Scale[1], v.Z*n.Scale[2])
				v = v.Add(axis.Cross(axis.Cross(v).Add(v.Scale(n.Rotation[3]))).Scale(2))
				face[k] = v.Add(geom.V(n.Translation[0], n.Translation[1], n.Translation[2]))
			}
			triangles = append(triangles, face)
		}
	}
	return triangles
}

func TestFormatSelection(t *testing.T) {
	names := slices.Sorted(maps.Keys(generate(t, t.TempDir(), "--formats", "glb")))
	if !slices.Equal(names, []string{"info.json", "pairs.txt", "world.glb"}) {
		t.Errorf("wrote %v", names)
	}
}

func TestBadArguments(t *testing.T) {
	for _, extra := range [][]string{{"--size", "10"}, {"--size", "65"}, {"-o", ""}, {"--formats", "fbx"}, {"--move-crate", "NaN"}, {"stray"}} {
		if run(append([]string{"--size", "64", "-o", t.TempDir()}, extra...)) == nil {
			t.Errorf("%v was accepted", extra)
		}
	}
}
