package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"

	"navwatch/bench/internal/geom"
)

// Enumerations from the glTF 2.0 specification.
const (
	glUnsignedInt        = 5125
	glFloat              = 5126
	glArrayBuffer        = 34962
	glElementArrayBuffer = 34963
)

type jsonObject = map[string]any

// glbFile is a binary glTF file under construction.
type glbFile struct {
	geometry                        []byte
	sharedMeshes                    map[*model]int
	nodes, meshes, accessors, views []jsonObject
}

func writeGLB(w *world, dir string) error {
	f := &glbFile{sharedMeshes: map[*model]int{}}
	for c := range w.cells {
		for _, o := range c.objects {
			sin, cos := math.Sincos(o.yaw / 2)
			f.nodes = append(f.nodes, jsonObject{
				"name": o.name, "mesh": f.meshIndex(o.model), "translation": fixedWidth(o.position.Point()),
				"rotation": [4]float64{0, sin, 0, cos}, "scale": [3]float64{o.scale, o.scale, o.scale},
			})
		}
	}
	head, err := f.header()
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "world.glb"), append(head, f.geometry...), 0o666)
}

// fixedWidth spells each number in 16 characters, so that moving a node shifts
// no other byte of the file.
func fixedWidth(p geom.Point) (numbers [3]json.Number) {
	for i, v := range p {
		digits := 10
		if math.Signbit(float64(v)) {
			digits--
		}
		numbers[i] = json.Number(fmt.Sprintf("%.*e", digits, v))
	}
	return numbers
}

// meshIndex returns the glTF mesh of a model, storing it on first use.
func (f *glbFile) meshIndex(m *model) int {
	if index, ok := f.sharedMeshes[m]; ok {
		return index
	}
	bounds := m.mesh.Bounds()
	positions := f.addAccessor(m.mesh.Verts, glArrayBuffer, jsonObject{
		"componentType": glFloat, "type": "VEC3", "count": len(m.mesh.Verts), "min": bounds.Min, "max": bounds.Max,
	})
	indices := f.addAccessor(m.mesh.Faces, glElementArrayBuffer, jsonObject{
		"componentType": glUnsignedInt, "type": "SCALAR", "count": 3 * len(m.mesh.Faces),
	})
	if m.shared {
		f.sharedMeshes[m] = len(f.meshes)
	}
	primitive := jsonObject{"attributes": jsonObject{"POSITION": positions}, "indices": indices}
	f.meshes = append(f.meshes, jsonObject{"name": m.name, "primitives": []jsonObject{primitive}})
	return len(f.meshes) - 1
}

func (f *glbFile) addAccessor(data any, target int, accessor jsonObject) int {
	size := binary.Size(data)
	accessor["bufferView"] = len(f.views)
	f.accessors = append(f.accessors, accessor)
	f.views = append(f.views, jsonObject{"buffer": 0, "byteOffset": len(f.geometry), "byteLength": size, "target": target})
	f.geometry, _ = binary.Append(f.geometry, binary.LittleEndian, data) // arrays of numbers cannot fail
	return len(f.accessors) - 1
}

// header returns everything in the file that comes before the geometry.
func (f *glbFile) header() ([]byte, error) {
	roots := make([]int, len(f.nodes))
	for i := range roots {
		roots[i] = i
	}
	text, err := json.Marshal(jsonObject{
		"asset": jsonObject{"version": "2.0", "generator": "worldgen"},
		"scene": 0, "scenes": []jsonObject{{"nodes": roots}},
		"nodes": f.nodes, "meshes": f.meshes, "accessors": f.accessors, "bufferViews": f.views,
		"buffers": []jsonObject{{"byteLength": len(f.geometry)}},
	})
	if err != nil {
		return nil, err
	}
	text = append(text, bytes.Repeat([]byte(" "), -len(text)&3)...)
	total := 12 + 8 + len(text) + 8 + len(f.geometry)
	if int64(total) > math.MaxUint32 {
		return nil, errors.New("the world is too large for a GLB file")
	}
	word := binary.LittleEndian.AppendUint32
	head := word(word([]byte("glTF"), 2), uint32(total))
	head = append(append(word(head, uint32(len(text))), "JSON"...), text...)
	return append(word(head, uint32(len(f.geometry))), "BIN\x00"...), nil
}
