package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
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

// glbFile streams cells into a binary glTF file. The JSON chunk has to come
// first but is known last, so the geometry waits in a temporary file.
type glbFile struct {
	path                            string
	spool                           *os.File
	spooled                         int
	sharedMeshes                    map[*model]int
	nodes, meshes, accessors, views []jsonObject
}

func newGLBFile(path string) (*glbFile, error) {
	spool, err := os.CreateTemp(filepath.Dir(path), ".geometry-*")
	if err != nil {
		return nil, err
	}
	return &glbFile{path: path, spool: spool, sharedMeshes: map[*model]int{}}, nil
}

func (f *glbFile) writeCell(c cell) error {
	for _, o := range c.objects {
		mesh, err := f.meshIndex(o.model)
		if err != nil {
			return err
		}
		sin, cos := math.Sincos(o.yaw / 2)
		f.nodes = append(f.nodes, jsonObject{
			"name": o.name, "mesh": mesh, "translation": fixedWidth(o.position.Point()),
			"rotation": [4]float64{0, sin, 0, cos}, "scale": [3]float64{o.scale, o.scale, o.scale},
		})
	}
	return nil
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
func (f *glbFile) meshIndex(m *model) (int, error) {
	if index, ok := f.sharedMeshes[m]; ok {
		return index, nil
	}
	bounds := m.mesh.Bounds()
	positions, err := f.addAccessor(m.mesh.Verts, glArrayBuffer, jsonObject{
		"componentType": glFloat, "type": "VEC3", "count": len(m.mesh.Verts), "min": bounds.Min, "max": bounds.Max,
	})
	if err != nil {
		return 0, err
	}
	indices, err := f.addAccessor(m.mesh.Faces, glElementArrayBuffer, jsonObject{
		"componentType": glUnsignedInt, "type": "SCALAR", "count": 3 * len(m.mesh.Faces),
	})
	if err != nil {
		return 0, err
	}
	if m.shared {
		f.sharedMeshes[m] = len(f.meshes)
	}
	primitive := jsonObject{"attributes": jsonObject{"POSITION": positions}, "indices": indices}
	f.meshes = append(f.meshes, jsonObject{"name": m.name, "primitives": []jsonObject{primitive}})
	return len(f.meshes) - 1, nil
}

func (f *glbFile) addAccessor(data any, target int, accessor jsonObject) (int, error) {
	size := binary.Size(data)
	accessor["bufferView"] = len(f.views)
	f.accessors = append(f.accessors, accessor)
	f.views = append(f.views, jsonObject{"buffer": 0, "byteOffset": f.spooled, "byteLength": size, "target": target})
	f.spooled += size
	return len(f.accessors) - 1, binary.Write(f.spool, binary.LittleEndian, data)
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
		"buffers": []jsonObject{{"byteLength": f.spooled}},
	})
	if err != nil {
		return nil, err
	}
	text = append(text, bytes.Repeat([]byte(" "), -len(text)&3)...)
	total := 12 + 8 + len(text) + 8 + f.spooled
	if int64(total) > math.MaxUint32 {
		return nil, errors.New("the world is too large for a GLB file")
	}
	word := binary.LittleEndian.AppendUint32
	head := word(word([]byte("glTF"), 2), uint32(total))
	head = append(append(word(head, uint32(len(text))), "JSON"...), text...)
	return append(word(head, uint32(f.spooled)), "BIN\x00"...), nil
}

func (f *glbFile) close() error {
	defer os.Remove(f.spool.Name())
	defer f.spool.Close()
	head, err := f.header()
	if err != nil {
		return err
	}
	out, err := os.Create(f.path)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, io.MultiReader(bytes.NewReader(head), io.NewSectionReader(f.spool, 0, int64(f.spooled))))
	return errors.Join(err, out.Close())
}
