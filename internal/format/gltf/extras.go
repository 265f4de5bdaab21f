package gltf

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"navwatch/internal/format/mesh"
)

// extras are the properties among a node's or a mesh's extras.
type extras []mesh.Property

// UnmarshalJSONFrom takes any JSON, since glTF lets extras be anything. A property that is null is not there.
func (e *extras) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if d.PeekKind() != '{' {
		return d.SkipValue()
	}
	_, _ = d.ReadToken() // the brace that has just been seen
	for {
		name, err := d.ReadToken()
		if err != nil || name.Kind() == '}' {
			return err
		}
		key := name.String()
		value, err := d.ReadValue()
		if err != nil {
			return err
		}
		if mesh.IsProperty(key) && value.Kind() != 'n' {
			*e = append(*e, mesh.Property{Key: key, Value: propertyValue(value)})
		}
	}
}

// propertyValue returns a string's text, a list of strings with commas between, the name of an object that was picked in
// Blender, and any other JSON as it is written.
func propertyValue(value jsontext.Value) string {
	switch value.Kind() {
	case '"':
		text, _ := jsontext.AppendUnquote(nil, value) // it has only invalid UTF-8 to report, which it replaces
		return string(text)
	case '[':
		var list []string
		if json.Unmarshal(value, &list, lenient) == nil {
			return strings.Join(list, ",")
		}
	case '{':
		var picked struct{ Name string }
		if json.Unmarshal(value, &picked, lenient) == nil && picked.Name != "" {
			return picked.Name
		}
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
