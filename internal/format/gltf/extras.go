package gltf

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"navwatch/internal/format/mesh"
)

// extras are the properties among a node's or a mesh's extras, in the order of their keys.
type extras []mesh.Property

// UnmarshalJSON takes any JSON, since glTF lets extras be anything.
func (e *extras) UnmarshalJSON(text []byte) error {
	var values map[string]json.RawMessage
	if !bytes.HasPrefix(text, []byte("{")) {
		return nil
	}
	if err := json.Unmarshal(text, &values); err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if mesh.IsProperty(key) {
			*e = append(*e, mesh.Property{Key: key, Value: propertyValue(values[key])})
		}
	}
	return nil
}

// propertyValue returns a string's text, a list of strings with commas between, and any other JSON as it is written.
func propertyValue(value json.RawMessage) string {
	if value[0] == '"' && !bytes.ContainsRune(value, '\\') { // nearly all, and a level may have thousands
		return string(value[1 : len(value)-1])
	}
	var text string
	if json.Unmarshal(value, &text) == nil {
		return text
	}
	var list []string
	if json.Unmarshal(value, &list) == nil {
		return strings.Join(list, ",")
	}
	return string(value)
}

// properties returns those of a node's mesh, and then its own.
func (t *tree) properties(index integer) []mesh.Property {
	node := &t.doc.Nodes[index]
	if node.Mesh != nil {
		if m, err := element(t.doc.Meshes, "mesh", *node.Mesh); err == nil && len(m.Extras) > 0 {
			return slices.Concat(m.Extras, node.Extras)
		}
	}
	return node.Extras
}
