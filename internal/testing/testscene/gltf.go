package testscene

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
)

// GLTF returns a scene that is not empty as a .gltf and its buffer, which has that URI, or none if it is "".
func (s Scene) GLTF(uri string) (text, buffer []byte) {
	var roots, nodes, meshes, accessors []string
	for i, o := range s {
		roots = append(roots, fmt.Sprint(i))
		nodes = append(nodes, o.node(len(meshes)))
		if len(o.Triangles) == 0 {
			continue
		}
		meshes = append(meshes, fmt.Sprintf(`{"primitives":[{"attributes":{"POSITION":%d}}]}`, len(accessors)))
		accessors = append(accessors, fmt.Sprintf(`{"bufferView":0,"byteOffset":%d,"componentType":5126,"type":"VEC3","count":%d}`,
			len(buffer), 3*len(o.Triangles)))
		for _, triangle := range o.Triangles {
			for _, v := range slices.Concat(triangle[0][:], triangle[1][:], triangle[2][:]) {
				buffer = binary.LittleEndian.AppendUint32(buffer, math.Float32bits(float32(v)))
			}
		}
	}
	if uri != "" {
		uri = fmt.Sprintf(`,"uri":%q`, uri)
	}
	return fmt.Appendf(nil, `{"asset":{"version":"2.0"},"scenes":[{"nodes":[%s]}],"nodes":[%s],"meshes":[%s],"accessors":[%s],`+
		`"bufferViews":[{"buffer":0,"byteLength":%d}],"buffers":[{"byteLength":%[5]d%s}]}`, strings.Join(roots, ","),
		strings.Join(nodes, ","), strings.Join(meshes, ","), strings.Join(accessors, ","), len(buffer), uri), buffer
}

func (o Object) node(mesh int) string {
	node := map[string]any{"name": o.Name, "mesh": mesh}
	if len(o.Triangles) == 0 {
		node = map[string]any{"name": o.Name, "translation": o.At}
	}
	if o.Copy {
		node["mesh"] = mesh - 1
	}
	if o.Properties != nil {
		node["extras"] = o.Properties
	}
	text, _ := json.Marshal(node) // it holds only text and numbers
	return string(text)
}

// GLB returns a scene that is not empty as a binary glTF.
func (s Scene) GLB() []byte {
	text, buffer := s.GLTF("")
	text = append(text, "   "[:-len(text)&3]...)
	word := func(n int) []byte { return binary.LittleEndian.AppendUint32(nil, uint32(n)) }
	return slices.Concat([]byte("glTF"), word(2), word(28+len(text)+len(buffer)),
		word(len(text)), []byte("JSON"), text, word(len(buffer)), []byte("BIN\x00"), buffer)
}
