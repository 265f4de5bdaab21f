package scene

import (
	"slices"
	"strings"

	"navwatch/internal/format/mesh"
	"navwatch/manifest"
)

// Conventions counts the objects whose names follow an engine's conventions for collision.
type Conventions struct {
	// Proxies are Unreal's, and Replaced the meshes for which they stand in.
	Proxies, Replaced int
	// Colliders have one of Godot's suffixes for collision, and NotImported has "-noimp" or lies under it.
	Colliders, NotImported int
}

func (c *Conventions) add(more Conventions) {
	c.Proxies, c.Replaced = c.Proxies+more.Proxies, c.Replaced+more.Replaced
	c.Colliders, c.NotImported = c.Colliders+more.Colliders, c.NotImported+more.NotImported
}

// proxied returns what follows one of Unreal's prefixes for a convex mesh, a box, a sphere and a capsule, without a
// copy number.
func proxied(name string) (rest string, isProxy bool) {
	const length = len("UCX_")
	if len(name) <= length || !slices.Contains([]string{"UCX_", "UBX_", "USP_", "UCP_"}, name[:length]) {
		return "", false
	}
	rest, _ = splitCopyNumber(name[length:])
	return rest, true
}

// withoutPieceNumber removes the "_01" that tells apart the proxies of one mesh.
func withoutPieceNumber(name string) string {
	if bare, ok := strings.CutSuffix(strings.TrimRight(name, "0123456789"), "_"); ok {
		return bare
	}
	return name
}

// godotSuffix returns the word, such as "colonly", that Godot's importer would act on, or "". As there, its case and a
// number after it do not count, and "_" or "$" may stand for "-". But "_col" is left alone: it is as often a column.
func godotSuffix(name string) string {
	name = strings.TrimRight(name, "0123456789._ ")
	start := strings.LastIndexAny(name, "-_$")
	for _, word := range [...]string{"col", "colonly", "convcol", "convcolonly", "noimp"} {
		if start >= 0 && strings.EqualFold(name[start+1:], word) && (word != "col" || name[start] != '_') {
			return word
		}
	}
	return ""
}

// conventions is what the names in one file say. Entities have no such conventions.
type conventions struct {
	off   bool
	found Conventions
	// targets holds each proxy's mesh, and replaced those meshes.
	targets  map[*mesh.Node]*mesh.Node
	replaced map[identity]bool
	// underNoImport holds the answers of notImported for groups.
	underNoImport map[*mesh.Node]bool
}

// findProxies pairs each proxy with the nearest relative that it is named after. One that is ignored replaces nothing.
func (c *conventions) findProxies(instances []mesh.Instance, ignored func(*mesh.Node) bool) {
	var proxies []point
	names := map[string]bool{}
	for i := range instances {
		instance := &instances[i]
		if rest, isProxy := proxied(instance.Name); isProxy && c.apply(&instance.Node) && !ignored(&instance.Node) {
			proxies, names[rest], names[withoutPieceNumber(rest)] = append(proxies, middleOf(instance)), true, true
		}
	}
	if len(proxies) == 0 {
		return
	}
	var candidates []point
	for i := range instances {
		if original, _ := splitCopyNumber(instances[i].Name); names[original] || names[instances[i].Name] {
			candidates = append(candidates, middleOf(&instances[i]))
		}
	}
	meshes := newRelatives(candidates)
	c.targets, c.replaced = map[*mesh.Node]*mesh.Node{}, map[identity]bool{}
	for i := range proxies {
		rest, _ := proxied(proxies[i].Name)
		target := meshes.nearest(&proxies[i], rest)
		if target == nil {
			target = meshes.nearest(&proxies[i], withoutPieceNumber(rest))
		}
		if target != nil {
			c.targets[proxies[i].Node], c.replaced[identityOf(target.Node)] = target.Node, true
		}
	}
	c.found.Proxies, c.found.Replaced = len(proxies), len(c.replaced)
}

// middleOf places an instance by its mesh, since all the objects of an OBJ file have one origin.
func middleOf(instance *mesh.Instance) point {
	box := instance.Transform.Box(instance.Mesh.Vertices)
	return point{Node: &instance.Node, at: box.Min.Lerp(box.Max, 0.5)}
}

func (c *conventions) apply(n *mesh.Node) bool { return !c.off && n.Class == "" }

// notImported reports whether a node or an ancestor of it has "-noimp", with no nav_role on the way there.
func (c *conventions) notImported(n *mesh.Node) bool {
	if !c.apply(n) || slices.ContainsFunc(n.Properties, func(p mesh.Property) bool { return p.Key == "nav_role" }) {
		return false
	}
	if own := godotSuffix(n.Name) == "noimp"; own || n.Parent == nil {
		return own
	}
	answer, known := c.underNoImport[n.Parent]
	if !known {
		answer = c.notImported(n.Parent)
		c.underNoImport[n.Parent] = answer
	}
	return answer
}

// read returns the settings that an instance's name gives, and whether that makes it a collision mesh. It counts the instance.
func (c *conventions) read(n *mesh.Node) (s settings, collides bool) {
	if !c.apply(n) {
		return s, false
	}
	if c.notImported(n) {
		c.found.NotImported++
		return settings{role: manifest.RoleIgnore}, false
	}
	if suffix := godotSuffix(n.Name); suffix != "" && suffix != "noimp" {
		c.found.Colliders++
		if strings.HasPrefix(suffix, "conv") {
			s.solid = manifest.SolidHull
		}
		return s, true
	}
	_, isProxy := proxied(n.Name)
	return s, isProxy
}
