package examples

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"strings"

	"navwatch/internal/base/geom"
)

// obj returns the level without its markup, which OBJ cannot hold.
func (l *level) obj() string {
	var text strings.Builder
	text.WriteString("# " + about + "\n")
	first := 1
	for _, o := range l.objects {
		if o.properties != nil || o.faces == nil {
			continue
		}
		fmt.Fprintf(&text, "\no %s\n", o.name)
		for _, p := range o.vertices {
			fmt.Fprintln(&text, "v", p.x, p.y, p.z)
		}
		for _, face := range o.faces {
			words := []any{"f"}
			for _, corner := range face {
				words = append(words, first+corner)
			}
			fmt.Fprintln(&text, words...)
		}
		first += len(o.vertices)
	}
	return text.String()
}

type fields = map[string]any

// gltf returns the level with one node on each line, so that people can edit it as text.
func (l *level) gltf() string {
	const float, unsignedShort, vertexTarget, indexTarget = 5126, 5123, 34962, 34963
	var roots, nodes, meshes, accessors []any
	var positions, indices bytes.Buffer
	write := func(to *bytes.Buffer, values any) { _ = binary.Write(to, binary.LittleEndian, values) } // a buffer cannot fail
	for i, o := range l.objects {
		node := struct {
			Name        string    `json:"name"`
			Mesh        *int      `json:"mesh,omitempty"`
			Translation *geom.Vec `json:"translation,omitempty"`
			Extras      fields    `json:"extras,omitempty"`
		}{Name: o.name, Extras: o.properties}
		if p := o.vertices[0]; o.faces == nil {
			node.Translation = &geom.Vec{p.x, p.y, p.z}
			roots, nodes = append(roots, i), append(nodes, node)
			continue
		}
		node.Mesh = new(len(meshes))
		roots, nodes = append(roots, i), append(nodes, node)
		meshes = append(meshes, fields{"primitives": []fields{{"attributes": fields{"POSITION": len(accessors)}, "indices": len(accessors) + 1}}})
		box, firstPosition, firstIndex := geom.EmptyBox(), positions.Len(), indices.Len()
		for _, p := range o.vertices {
			box = box.With(geom.Vec{p.x, p.y, p.z})
			write(&positions, []float32{float32(p.x), float32(p.y), float32(p.z)})
		}
		for _, face := range o.faces {
			for k := 2; k < len(face); k++ {
				write(&indices, []uint16{uint16(face[0]), uint16(face[k-1]), uint16(face[k])})
			}
		}
		accessors = append(accessors,
			fields{
				"bufferView": 0, "byteOffset": firstPosition, "componentType": float, "type": "VEC3", "count": len(o.vertices),
				"min": box.Min, "max": box.Max,
			},
			fields{"bufferView": 1, "byteOffset": firstIndex, "componentType": unsignedShort, "type": "SCALAR", "count": (indices.Len() - firstIndex) / 2})
	}
	data := append(positions.Bytes(), indices.Bytes()...)
	text := fmt.Sprintf("{\n\"asset\": %s", compact(fields{"version": "2.0", "extras": fields{"about": about}}))
	text += ",\n\"scene\": 0" + list("scenes", fields{"nodes": roots}) + list("nodes", nodes...) + list("meshes", meshes...)
	text += list("accessors", accessors...) + list("bufferViews",
		fields{"buffer": 0, "byteLength": positions.Len(), "byteStride": 12, "target": vertexTarget},
		fields{"buffer": 0, "byteOffset": positions.Len(), "byteLength": indices.Len(), "target": indexTarget})
	text += list("buffers", fields{"byteLength": len(data), "uri": "data:application/octet-stream;base64," + base64.StdEncoding.EncodeToString(data)})
	return text + "\n}\n"
}

// list returns a member of a JSON object, after a comma, with an item on each line.
func list(key string, items ...any) string {
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = "  " + compact(item)
	}
	return fmt.Sprintf(",\n%q: [\n%s\n]", key, strings.Join(lines, ",\n"))
}

func compact(value any) string {
	text, _ := json.Marshal(value) // it holds only text and numbers
	return string(text)
}
