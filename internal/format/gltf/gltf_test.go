package gltf

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
)

// quad returns the triangles of the square with its corners at these places.
func quad(a, b, c, d geom.Vec) triangles { return triangles{{a, b, c}, {c, b, d}} }

// flat returns the square as it lies at a corner, with sides along x and z.
func flat(at geom.Vec, x, z float64) triangles {
	return quad(at, at.Add(geom.Vec{0, 0, z}), at.Add(geom.Vec{x, 0, 0}), at.Add(geom.Vec{x, 0, z}))
}

var unit = flat(geom.Vec{}, 1, 1)

var readable = map[string]struct {
	edit func(*file)
	want triangles
}{
	"plain": {func(*file) {}, unit},
	"byte indices": {func(f *file) {
		f.primitive()["indices"] = f.accessor("SCALAR", unsignedByte, 6, []uint8{0, 1, 2, 2, 1, 3})
	}, unit},
	"int indices": {func(f *file) {
		f.primitive()["indices"] = f.accessor("SCALAR", unsignedInt, 6, []uint32{0, 1, 2, 2, 1, 3})
	}, unit},
	"no indices":         {func(f *file) { delete(f.primitive(), "indices") }, unit[:1]},
	"lines":              {func(f *file) { f.primitive()["mode"] = 1 }, nil},
	"scaled to zero":     {func(f *file) { f.at("nodes", 0)["scale"] = list{0, 0, 0} }, nil},
	"hidden, and broken": {func(f *file) { f.set("nodes", 0, object{"mesh": 7, "extensions": visibility(false)}) }, nil},
	"a later version that a reader of 2.0 may read": {func(f *file) { f.doc["asset"] = object{"version": "2.1", "minVersion": "2.0"} }, unit},
	"no scenes":   {func(f *file) { delete(f.doc, "scenes") }, unit},
	"only meshes": {func(f *file) { delete(f.doc, "scenes"); delete(f.doc, "nodes") }, unit},
	"strip": {
		func(f *file) { f.primitive()["mode"] = 5; delete(f.primitive(), "indices") },
		triangles{unit[0], {{0, 0, 1}, {1, 0, 1}, {1, 0, 0}}},
	},
	"fan": {func(f *file) {
		f.primitive()["mode"], f.primitive()["indices"] = 6, f.accessor("SCALAR", unsignedByte, 4, []uint8{2, 0, 1, 3})
	}, triangles{unit[0], {{0, 0, 1}, {1, 0, 1}, {1, 0, 0}}}},
	"a few of many vertices": {func(f *file) {
		positions := make([]float32, 3*200)
		positions[3*199+2], positions[3*90], positions[3] = 1, 1, float32(math.NaN())
		f.attribute("POSITION", f.accessor("VEC3", float, 200, positions))
		f.primitive()["indices"] = f.accessor("SCALAR", unsignedByte, 3, []uint8{0, 199, 90})
	}, unit[:1]},
	"the default scene": {func(f *file) {
		f.doc["scene"] = f.add("scenes", object{"nodes": list{f.add("nodes", object{"mesh": 0, "translation": list{5, 0, 0}})}})
	}, flat(geom.Vec{5, 0, 0}, 1, 1)},
	"a matrix above parts": {func(f *file) {
		f.set("nodes", 0, object{"scale": list{2, 1, 3}, "rotation": list{0, 0.707, 0, 0.707}, "translation": list{0, 1, 0}})
		above := f.add("nodes", object{"children": list{0}, "matrix": list{-1, 0, 0, 0, 0, 2, 0, 0, 0, 0, 1, 0, 10, 0, 0, 1}})
		f.at("scenes", 0)["nodes"] = list{0, above}
	}, quad(geom.Vec{10, 2, 0}, geom.Vec{7, 2, 0}, geom.Vec{10, 2, -2}, geom.Vec{7, 2, -2})},
	"interleaved and normalized": {func(f *file) {
		a := f.accessor("VEC3", signedByte, 4, []int8{9, 0, 0, 0, 9, 0, 0, -128, 9, 127, 0, 0, 9, 127, 0, -127})
		f.set("accessors", a, object{"byteOffset": 1, "normalized": true})
		f.attribute("POSITION", a)
		f.at("bufferViews", a)["byteStride"] = 4
	}, flat(geom.Vec{}, 1, -1)},
	"quantized": {func(f *file) {
		f.attribute("POSITION", f.accessor("VEC3", unsignedShort, 4, []uint16{0, 0, 0, 0, 0, 40000, 7, 0, 0, 7, 0, 40000}))
	}, flat(geom.Vec{}, 7, 40000)},
	"sparse": {func(f *file) { f.at("accessors", 0)["sparse"] = sparse(f, 3) }, quad(unit[0][0], unit[0][1], unit[0][2], geom.Vec{4, 5, 6})},
	"a sparse morph target": {func(f *file) {
		offsets := f.add("accessors", object{"type": "VEC3", "componentType": float, "count": 4, "sparse": sparse(f, 0)})
		f.primitive()["targets"] = list{object{"POSITION": 0}, object{"POSITION": offsets}}
		f.at("meshes", 0)["weights"] = list{0, 0.5}
		f.at("scenes", 0)["nodes"] = list{0, f.add("nodes", object{"mesh": 0, "weights": list{1, 0}})}
	}, append(quad(geom.Vec{2, 2.5, 3}, unit[0][1], unit[0][2], unit[1][2]), flat(geom.Vec{}, 2, 2)...)},
	"skinned": {func(f *file) { rig(f, 1) }, flat(geom.Vec{0, 4, 0}, 1.5, 1)},
	"instanced": {func(f *file) {
		turns := f.accessor("VEC4", signedShort, 2, []int16{0, 0, 0, 32767, 0, 32767, 0, 0})
		f.at("accessors", turns)["normalized"], f.at("nodes", 0)["scale"] = true, list{2, 2, 2}
		f.instancing(object{"ROTATION": turns, "TRANSLATION": f.accessor("VEC3", float, 2, []float32{1, 0, 0, 0, 3, 0})})
	}, append(flat(geom.Vec{2, 0, 0}, 2, 2), flat(geom.Vec{0, 6, 0}, -2, -2)...)},
	"meshopt": {func(f *file) { compressIndices(f, 6) }, unit},
	"overlapping views": {func(f *file) {
		f.at("bufferViews", 0)["byteLength"] = len(f.data)
	}, unit},
	"Draco with a fallback": {func(f *file) {
		f.primitive()["extensions"] = object{draco: object{"bufferView": 9}}
		f.doc["extensionsUsed"], f.doc["extensionsRequired"] = list{draco}, list{"KHR_texture_basisu", "KHR_materials_unlit"}
	}, unit},
}

func sparse(f *file, element uint8) object {
	return object{
		"count":   1,
		"indices": object{"bufferView": f.view(element), "componentType": unsignedByte},
		"values":  object{"bufferView": f.view([]float32{4, 5, 6})},
	}
}

// rig binds the square equally to joint 0, which stays, and another, which stretches it and lifts it by 8.
func rig(f *file, joint uint8) {
	f.attribute("JOINTS_0", f.accessor("VEC4", unsignedByte, 4, slices.Repeat([]uint8{0, joint, 9, 9}, 4)))
	f.attribute("WEIGHTS_0", f.accessor("VEC4", float, 4, slices.Repeat([]float32{0.5, 0.5, 0, 0}, 4)))
	f.set("nodes", 0, object{"translation": list{99, 0, 0}, "skin": f.add("skins", object{
		"joints":              list{f.add("nodes", object{"translation": list{0, 1, 0}}), f.add("nodes", object{"translation": list{0, 9, 0}, "scale": list{2, 1, 1}})},
		"inverseBindMatrices": f.accessor("MAT4", float, 2, slices.Repeat([]float32{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -1, 0, 1}, 2)),
	})})
}

func compressIndices(f *file, count int) {
	packed := f.at("bufferViews", f.view([]byte{0xd1, 0, 4, 4, 0, 2, 8, 0, 0, 0, 0}))
	packed["mode"], packed["count"], packed["byteStride"] = "INDICES", count, 2
	f.set("bufferViews", 1, object{"buffer": 1, "extensions": object{"EXT_meshopt_compression": packed}})
}

func TestGeometry(t *testing.T) {
	for name, c := range readable {
		t.Run(name, func(t *testing.T) {
			f := newFile()
			c.edit(f)
			for _, data := range [][]byte{f.glb(), f.embedded()} {
				instances := mustRead(t, data)
				checkPromises(t, instances)
				if diff := cmp.Diff(c.want, placed(instances), cmpopts.EquateApprox(0, 1e-12)); diff != "" {
					t.Error(diff)
				}
			}
		})
	}
}

func TestNamesMaterialsAndSharing(t *testing.T) {
	f := newFile()
	glass := square()
	glass["material"] = f.add("materials", object{"name": "Glass", "doubleSided": true})
	f.at("meshes", 0)["primitives"] = list{square(), square(), glass}
	repainted := f.add("meshes", object{"primitives": list{square(), square(), square()}})
	nameless := f.add("nodes", object{"children": list{0, f.add("nodes", object{"mesh": 0}), f.add("nodes", object{"mesh": repainted})}})
	house := f.add("nodes", object{"name": "House", "children": list{nameless}})
	f.at("scenes", 0)["nodes"] = list{f.add("nodes", object{"name": "Town", "children": list{house}})}

	got := mustRead(t, f.glb())
	if len(got) != 3 || got[0].Name != "Floor" || got[1].Name != "Square" {
		t.Fatalf("got %v", got)
	}
	if diff := cmp.Diff(&mesh.Node{Name: "House", ID: 5, Parent: &mesh.Node{Name: "Town", ID: 6}}, got[0].Parent); diff != "" {
		t.Error(diff)
	}
	if want := []mesh.MaterialRun{{}, {First: 4, Name: "Glass", TwoSided: true}}; !slices.Equal(got[0].Mesh.Materials, want) {
		t.Errorf("the materials are %v", got[0].Mesh.Materials)
	}
	if got[0].Mesh != got[1].Mesh || &got[0].Mesh.Vertices[0] != &got[2].Mesh.Vertices[0] || len(got[2].Mesh.Materials) != 1 {
		t.Error("nodes should share a mesh, and meshes their geometry but not their materials")
	}
}

func TestSpellingsOfAFile(t *testing.T) {
	f := newFile()
	wide := func(order binary.ByteOrder) []byte {
		data, _ := binary.Append(nil, order, utf16.Encode([]rune("\uFEFF"+string(f.embedded()))))
		return data
	}
	others := map[string][]byte{"sub/a ü.bin": f.data, "100%.bin": f.data, "a%20b.bin": f.data, "C:/a.bin": f.data}
	for i, data := range [][]byte{
		append([]byte("\uFEFF"), f.embedded()...), wide(binary.LittleEndian), wide(binary.BigEndian),
		bytes.ReplaceAll(f.embedded(), []byte("\n"), []byte("\r\n")), bytes.Replace(f.embedded(), []byte(`"count": 6`), []byte(`"count": 6.0`), 1),
		f.text("sub/a ü.bin"), f.text("./sub/a%20%C3%BC.bin"), f.text(`sub\a ü.bin`), f.text("100%.bin"), f.text("a%20b.bin"), f.text(`C:\a.bin`),
	} {
		if got, err := read(t, data, others); err != nil || !slices.Equal(placed(got), unit) {
			t.Errorf("spelling %d gives %v, %v", i, placed(got), err)
		}
	}
}

// refused holds edits by the code and the words that their errors must have.
var refused = map[string]func(*file){
	`gltf_version: glTF 1.0`: func(f *file) {
		f.doc = object{"asset": object{"version": "1.0"}, "scene": "main", "accessors": object{}}
	},
	`gltf_version: a reader of glTF 2.1`:            func(f *file) { f.doc["asset"] = object{"version": "2.1", "minVersion": "2.1"} },
	`gltf_version: no asset.version`:                func(f *file) { f.doc = object{} },
	`gltf_extension: @gltf-transform/cli`:           func(f *file) { f.doc["extensionsRequired"] = list{draco} },
	`gltf_extension: "CESIUM_RTC"`:                  func(f *file) { f.doc["extensionsRequired"] = list{"CESIUM_RTC"} },
	`gltf_index: node 0 ("Floor"): there is no mes`: func(f *file) { f.at("nodes", 0)["mesh"] = 7 },
	`gltf_index: no scene 3`:                        func(f *file) { f.doc["scene"] = 3 },
	`gltf_index: no material -1`:                    func(f *file) { f.primitive()["material"] = -1 },
	`gltf_index: accessor 1 uses vertex 3 of the 3`: func(f *file) { f.at("accessors", 0)["count"] = 3 },
	`gltf_index: accessor 0 replaces element 4`:     func(f *file) { f.at("accessors", 0)["sparse"] = sparse(f, 4) },
	`gltf_index: uses joint 2 of 2`:                 func(f *file) { rig(f, 2) },
	`gltf_invalid: count cannot be 1.5`:             func(f *file) { f.at("accessors", 0)["count"] = 1.5 },
	`gltf_invalid: accessor 0: 2000000000 elements`: func(f *file) { f.at("accessors", 0)["count"] = 2e9 },
	`gltf_invalid: holds no data`:                   func(f *file) { delete(f.at("accessors", 0), "bufferView") },
	`gltf_invalid: cannot hold 1000000000`:          func(f *file) { compressIndices(f, 1e9) },
	`gltf_invalid: buffer view 1: the compressed`:   func(f *file) { compressIndices(f, 7) },
	`gltf_invalid: its scale has 2 numbers`:         func(f *file) { f.at("nodes", 0)["scale"] = list{1, 1} },
	`gltf_truncated: at 59 of 60 bytes`:             func(f *file) { f.data = f.data[:59] },
	`gltf_not_finite: ("Floor"): its translation`:   func(f *file) { f.at("nodes", 0)["translation"] = list{0, nil, 0} },
	`gltf_not_finite: ("Square"): vertex 1 of accessor 0`: func(f *file) {
		binary.LittleEndian.PutUint32(f.data[12:], math.Float32bits(float32(math.NaN())))
	},
	`gltf_not_finite: instance 0 in accessor 2`: func(f *file) {
		f.instancing(object{"SCALE": f.accessor("VEC3", float, 1, []float32{1, float32(math.Inf(1)), 1})})
	},
	`gltf_extension: Draco`: func(f *file) {
		f.primitive()["extensions"] = object{draco: object{}}
		delete(f.at("accessors", 0), "bufferView")
	},
	`gltf_hierarchy: node 1: it is its own ancestor`: func(f *file) { f.add("nodes", object{"children": list{0, 1}}) },
	`gltf_hierarchy: both node 1 and node 2`: func(f *file) {
		f.add("nodes", object{"children": list{0}})
		f.add("nodes", object{"children": list{0}})
	},
	`too_large: nodes deep`: func(f *file) {
		for child := range mesh.MaxDepth + 1 {
			f.add("nodes", object{"children": list{child}})
		}
	},
	`too_large: 5000000 objects`: func(f *file) {
		f.instancing(object{"SCALE": f.add("accessors", object{"type": "VEC3", "componentType": float, "count": 5e6})})
	},
	`too_large: node 0 ("Floor"): mesh 0 ("Square"): `: func(f *file) {
		strip := object{"attributes": object{"POSITION": 0}, "mode": 5, "indices": f.accessor("SCALAR", unsignedByte, 1e5, make([]byte, 1e5))}
		f.at("meshes", 0)["primitives"] = slices.Repeat(list{strip}, 1000)
	},
}

func checkRefusal(t *testing.T, data []byte, want string) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := read(t, data, nil)
	runtime.ReadMemStats(&after)
	code, words, _ := strings.Cut(want, ": ")
	if problem, ok := errors.AsType[*diag.Diagnostic](err); !ok || problem.Code != code || !strings.Contains(problem.Message, words) {
		t.Errorf("got %#v, want %s", err, want)
	}
	if spent := after.TotalAlloc - before.TotalAlloc; spent > 16<<20 {
		t.Errorf("%s: the refusal took %d bytes", want, spent)
	}
}

func TestRefusals(t *testing.T) {
	for want, edit := range refused {
		f := newFile()
		edit(f)
		checkRefusal(t, f.glb(), want)
		checkRefusal(t, f.embedded(), want)
	}
	for _, uri := range []string{"https://level.invalid/a.bin", "file:///a.bin", "//level.invalid/a.bin", `\\level.invalid\a.bin`} {
		checkRefusal(t, newFile().text(uri), "gltf_uri: never fetched")
	}
	checkRefusal(t, newFile().text("lost.bin"), `source_missing: buffer 0: it needs "lost.bin"`)
	checkRefusal(t, []byte("glTF\x01\x00\x00\x00\x0c\x00\x00\x00"), "gltf_version: glTF 1.0")
	checkRefusal(t, []byte(`{"nodes": [{"scale": [NaN, 1, 1]}]}`), "gltf_not_finite: byte 23")
}

func TestAFileCutAnywhereIsRefused(t *testing.T) {
	for _, data := range [][]byte{newFile().glb(), newFile().embedded()} {
		for length := 4; length < len(data); length++ {
			if _, err := read(t, data[:length], nil); err == nil || diag.All(err)[0].Code != "gltf_truncated" {
				t.Fatalf("%q gives %v", data[:length], err)
			}
		}
	}
}

// checkPromises checks what package mesh promises of any reader's instances.
func checkPromises(t *testing.T, instances []mesh.Instance) {
	seen := map[*mesh.Mesh]bool{}
	for _, in := range instances {
		m := in.Mesh
		if seen[m] {
			continue
		}
		seen[m] = true
		used := make([]bool, len(m.Vertices))
		for _, face := range m.Triangles {
			used[face[0]], used[face[1]], used[face[2]] = true, true, true
		}
		if len(m.Triangles) == 0 || slices.Contains(used, false) || slices.ContainsFunc(m.Vertices, func(v geom.Vec) bool { return !scan.IsFinite(v[:]...) }) {
			t.Errorf("the mesh is empty, or has an unused or infinite vertex: %v", m)
		}
		if m.Materials[0].First != 0 || m.Materials[len(m.Materials)-1].First >= len(m.Triangles) {
			t.Errorf("the materials %v do not cover %d triangles", m.Materials, len(m.Triangles))
		}
	}
}

// FuzzRead takes the buffer apart from the file, so that either can change length without spoiling the other.
func FuzzRead(f *testing.F) {
	for _, c := range readable {
		seed := newFile()
		c.edit(seed)
		f.Add(bytes.Join(bytes.Fields(seed.text("a")), nil), seed.data)
	}
	f.Add(newFile().glb(), []byte{})
	f.Add(newFile().embedded(), []byte{})
	f.Fuzz(func(t *testing.T, data, buffer []byte) {
		instances, err := read(t, data, map[string][]byte{"a": buffer})
		if _, ok := errors.AsType[*diag.Diagnostic](err); err != nil && !ok {
			t.Errorf("%v is not a diagnostic", err)
		}
		checkPromises(t, instances)
	})
}
