package scene

import (
	"cmp"
	"slices"

	"navwatch/internal/format/mesh"
	"navwatch/internal/source"
	"navwatch/manifest"
)

// collides reports whether a node is on one of the source's collision layers, or needs to be on none.
func (b *ruleSet) collides(n *mesh.Node) bool {
	return n.Layers == 0 || b.source.CollisionLayers == nil ||
		slices.ContainsFunc(b.source.CollisionLayers, func(layer int) bool { return n.Layers>>(layer-1)&1 != 0 })
}

// firstFault returns the problem of the first object that could not be read and would take part.
func (b *ruleSet) firstFault(c *source.Content) error {
	for i := range c.Faults {
		n := &c.Faults[i].Node
		defaults, counts := b.defaultsOf(n)
		role := cmp.Or(b.ruled(n, "").over(defaults).role, b.source.Role)
		if counts && role != manifest.RoleIgnore && (!n.Intangible || role == manifest.RoleVolume || defaults.area != "") {
			return new(c.Faults[i].Problem).In(c.Name, n.Line)
		}
	}
	return nil
}
