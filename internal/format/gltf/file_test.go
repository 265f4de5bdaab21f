package gltf

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
	"navwatch/internal/testing/testformat"
)

type (
	object = map[string]any
	list   = []any
)

// file is a glTF file in the making.
type file struct {
	doc  object
	data []byte
}

// newFile returns a file in which node 0, "Floor", shows mesh 0: a square, with positions in accessor 0 and indices in 1.
func newFile() *file {
	f := &file{doc: object{"asset": object{"version": "2.0"}, "scenes": list{object{"nodes": list{0}}}}}
	f.accessor("VEC3", float, 4, []float32{0, 0, 0, 0, 0, 1, 1, 0, 0, 1, 0, 1})
	f.accessor("SCALAR", unsignedShort, 6, []uint16{0, 1, 2, 2, 1, 3})
	f.add("meshes", object{"name": "Square", "primitives": list{square()}})
	f.add("nodes", object{"name": "Floor", "mesh": 0})
	return f
}

func square() object { return object{"attributes": object{"POSITION": 0}, "indices": 1} }

func (f *file) add(kind string, value object) int {
	all, _ := f.doc[kind].(list)
	f.doc[kind] = append(all, value)
	return len(all)
}

func (f *file) at(kind string, index int) object { return f.doc[kind].(list)[index].(object) }

func (f *file) set(kind string, index int, values object) { maps.Copy(f.at(kind, index), values) }

func (f *file) primitive() object { return f.at("meshes", 0)["primitives"].(list)[0].(object) }

func (f *file) attribute(name string, accessor int) {
	f.primitive()["attributes"].(object)[name] = accessor
}

func (f *file) view(values any) int {
	start := len(f.data)
	f.data, _ = binary.Append(f.data, binary.LittleEndian, values)
	return f.add("bufferViews", object{"buffer": 0, "byteOffset": start, "byteLength": len(f.data) - start})
}

func (f *file) accessor(kind string, componentType, count int, values any) int {
	return f.add("accessors", object{"type": kind, "componentType": componentType, "count": count, "bufferView": f.view(values)})
}

func (f *file) instancing(attributes object) {
	f.at("nodes", 0)["extensions"] = object{"EXT_mesh_gpu_instancing": object{"attributes": attributes}}
}

// text returns the JSON, with a buffer that only textures would need after the real one.
func (f *file) text(uri string) []byte {
	f.doc["buffers"] = list{object{"uri": uri, "byteLength": len(f.data)}, object{"uri": "textures.bin"}}
	text, _ := json.MarshalIndent(f.doc, "", " ")
	return text
}

func (f *file) embedded() []byte {
	return f.text("data:application/octet-stream;base64," + base64.StdEncoding.EncodeToString(f.data))
}

func (f *file) glb() []byte {
	sized := func(data []byte) []byte { return binary.LittleEndian.AppendUint32(nil, uint32(len(data))) }
	text := f.text("")
	glb := slices.Concat([]byte("glTF\x02\x00\x00\x00size"), sized(text), []byte("JSON"), text, sized(f.data), []byte("BIN\x00"), f.data)
	copy(glb[8:], sized(glb))
	return glb
}

func read(t testing.TB, data []byte, others map[string][]byte) ([]mesh.Instance, error) {
	file := scan.InMemory(parallel.NewPool(t.Context(), 2), data)
	file.Beside = func(name string) ([]byte, error) {
		if found, ok := others[name]; ok {
			return found, nil
		}
		return nil, diag.New("source_missing", "it needs %q", name)
	}
	return testformat.Instances(Read(file))
}

func mustRead(t testing.TB, data []byte) []mesh.Instance {
	t.Helper()
	instances, err := read(t, data, nil)
	if err != nil {
		t.Fatal(err)
	}
	return instances
}

type triangles = [][3]geom.Vec

func placed(instances []mesh.Instance) (all triangles) {
	for _, in := range instances {
		at := func(i uint32) geom.Vec { return in.Transform.Apply(in.Mesh.Vertices[i]) }
		for _, t := range in.Mesh.Triangles {
			all = append(all, [3]geom.Vec{at(t[0]), at(t[1]), at(t[2])})
		}
	}
	return all
}
