package gltf

import (
	"slices"
	"strings"

	"navwatch/internal/format/mesh"
)

// isHidden reports whether a node is hidden, given whether its parent is.
func (n *nodeJSON) isHidden(parent bool) bool {
	if object := n.Extensions.Object; object != nil {
		return object.Hidden
	}
	visibility := n.Extensions.Visibility
	return parent || visibility != nil && visibility.Visible != nil && !*visibility.Visible
}

// withoutHiddenArt leaves out the hidden meshes that cannot count, so that they are neither decoded nor checked.
func (t *tree) withoutHiddenArt(nodes []integer) []integer {
	// A link's far end may have a copy number, as in "top.001".
	stem := func(name string) string { return strings.TrimRight(name, "0123456789._ ()") }
	named := map[string]bool{}
	for _, index := range nodes {
		for _, property := range t.properties(index) {
			if property.Key == "nav_link" {
				named[stem(property.Value)] = true
			}
		}
	}
	return slices.DeleteFunc(nodes, func(index integer) bool {
		if !t.nodes[index].hidden || t.doc.Nodes[index].Mesh == nil {
			return false
		}
		return len(t.properties(index)) == 0 && !mesh.MayBeProxy(t.name(index)) && !named[stem(t.name(index))]
	})
}
