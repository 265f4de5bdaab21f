package scene

import (
	"cmp"
	"slices"

	"navwatch/internal/format/mesh"
	"navwatch/internal/source"
	"navwatch/internal/tile"
	"navwatch/manifest"
)

type rule struct {
	*manifest.Rule
	object, material, class, group *pattern
	// groups holds whether a group or an ancestor of it has a name that matches.
	groups map[*mesh.Node]bool
}

func (r *rule) takes(n *mesh.Node) bool {
	isMember := r.group == nil || slices.ContainsFunc(n.Groups, r.group.matches)
	return isMember && r.class.matches(n.Class) && (r.object.matches(n.Name) || r.takesGroup(n.Parent))
}

func (r *rule) takesGroup(g *mesh.Node) bool {
	if g == nil {
		return false
	}
	answer, known := r.groups[g]
	if !known {
		answer = r.object.matches(g.Name) || r.takesGroup(g.Parent)
		r.groups[g] = answer
	}
	return answer
}

// ruleIndex finds the few rules that may match, so that the others cost nothing. Each rule is filed under one piece of
// the text of its patterns.
type ruleIndex struct {
	objects, materials, classes, memberships patternIndex
	// ofGroups holds the rules that the name of a group or of its ancestors may match.
	ofGroups map[*mesh.Node][]int
}

func newRuleIndex(rules []manifest.Rule) ruleIndex {
	x := ruleIndex{ofGroups: map[*mesh.Node][]int{}}
	fields := []*patternIndex{&x.objects, &x.materials, &x.classes, &x.memberships}
	filePatterns(len(rules), fields, func(i int) []string {
		return []string{rules[i].Object, rules[i].Material, rules[i].Class, rules[i].Group}
	})
	return x
}

// candidates returns, in order, every rule that matches and perhaps some others.
func (x *ruleIndex) candidates(n *mesh.Node, material string) []int {
	found := slices.Concat(x.objects.find(n.Name), x.ofGroup(n.Parent), x.materials.find(material), x.classes.find(n.Class))
	for _, group := range n.Groups {
		found = append(found, x.memberships.find(group)...)
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func (x *ruleIndex) ofGroup(g *mesh.Node) []int {
	if g == nil || len(x.objects.lengths) == 0 {
		return nil
	}
	found, known := x.ofGroups[g]
	if !known {
		found = slices.Concat(x.objects.find(g.Name), x.ofGroup(g.Parent))
		slices.Sort(found)
		found = slices.Compact(found)
		x.ofGroups[g] = found
	}
	return found
}

// ruleSet decides the part that each triangle of one file plays. The format's conventions stand unless the source allows
// less. Properties override both, and rules override all.
type ruleSet struct {
	source      *manifest.Source
	areas       map[string]tile.AreaID
	heightmap   bool
	rules       []rule
	index       ruleIndex
	matched     []bool
	properties  propertyReader
	conventions conventions
	warnings    *warningList
	// trimmed holds the meshes that have lost some of their materials, so that instances still share them.
	trimmed map[trimming]*mesh.Mesh
}

func newRuleSet(c *source.Content, entry *manifest.Source, world WorldSettings) *ruleSet {
	b := &ruleSet{
		source: entry, areas: world.Areas, heightmap: c.Heightmap, warnings: &warningList{file: c.Name, given: map[string]bool{}},
		matched: make([]bool, len(entry.Rules)), trimmed: map[trimming]*mesh.Mesh{},
	}
	b.properties = propertyReader{world: world, warnings: b.warnings, ofGroups: map[*mesh.Node]settings{}, unknownAreas: map[string]bool{}}
	for i := range entry.Rules {
		r := &entry.Rules[i]
		b.rules = append(b.rules, rule{r, newPattern(r.Object), newPattern(r.Material), newPattern(r.Class), newPattern(r.Group), map[*mesh.Node]bool{}})
	}
	b.index = newRuleIndex(entry.Rules)
	b.conventions = conventions{off: entry.NoConventions, underNoImport: map[*mesh.Node]bool{}}
	b.conventions.findProxies(c.Instances, func(n *mesh.Node) bool {
		return b.ruled(n, "").over(b.properties.settingsOf(n)).role == manifest.RoleIgnore || b.conventions.notImported(n)
	})
	return b
}

// ruled returns what the rules say of a node's material.
func (b *ruleSet) ruled(n *mesh.Node, material string) (s settings) {
	for _, i := range b.index.candidates(n, material) {
		if r := &b.rules[i]; r.material.matches(material) && r.takes(n) {
			b.matched[i], s = true, settings{r.Role, r.Solid, r.Area, r.TwoSided, r.MaxSlope}.over(s)
		}
	}
	return s
}

var roles = map[manifest.Role]mesh.Role{
	manifest.RoleObstacle: mesh.Obstacle, manifest.RoleDoor: mesh.Door, manifest.RoleVolume: mesh.Volume, manifest.RoleIgnore: mesh.Ignored,
}

// use says what an object is: geometry, which has the role Ground even where it is an obstacle, a door, or a volume.
type use struct {
	role mesh.Role
	// area is a volume's.
	area tile.AreaID
}

// defaultsOf returns what an instance's properties and name say of it, for its own rules to override. A proxy takes
// what is said of its mesh, too. It returns false if the instance takes no part whatever its materials.
func (b *ruleSet) defaultsOf(n *mesh.Node) (s settings, counts bool) {
	if !b.collides(n) {
		return s, false
	}
	named, collides := b.conventions.read(n)
	ownRole := b.properties.read(n).settings.role
	s = b.properties.settingsOf(n)
	if named.role != "" { // the name is nearer than any property that gives a role
		s.role = ""
	}
	var ruled settings
	if target := b.conventions.targets[n]; target != nil {
		ruled = b.ruled(target, "").forProxy()
		s = b.properties.read(n).settings.over(b.properties.settingsOf(target).forProxy()).over(s)
	}
	if b.source.Role == manifest.RoleIgnore { // only a rule brings back what the source ignores
		s.role = ""
	}
	if b.conventions.replaced[identityOf(n)] && cmp.Or(b.ruled(n, "").role, ownRole) != manifest.RoleGround {
		return s, false
	}
	return ruled.over(s).over(named), !n.Hidden || b.source.Hidden || collides || ownRole != ""
}

// forProxy returns a mesh's settings as its proxies take them. Whoever ignores the mesh still wants its proxies.
func (s settings) forProxy() settings {
	if s.role == manifest.RoleIgnore {
		s.role = ""
	}
	return s
}

// decide returns the part that a material run of a node plays.
func (b *ruleSet) decide(n *mesh.Node, defaults settings, run mesh.MaterialRun) (u use, surface SurfaceRun, solid manifest.Solid) {
	chosen := b.ruled(n, run.Name).over(defaults)
	if b.source.NoConventions && run.Role >= mesh.Door {
		run.Role, run.Area = mesh.Ignored, ""
	}
	u.role = max(run.Role, roles[b.source.Role])
	if chosen.role != "" {
		u.role = roles[chosen.role]
	}
	if n.Intangible && u.role != mesh.Volume {
		u.role = mesh.Ignored
	}
	if u.role == mesh.Volume && run.Area != "" {
		chosen.area, b.properties.usesNames = cmp.Or(chosen.area, run.Area), true
	}
	chosen = chosen.over(settings{solid: b.source.Solid, area: b.source.Area, maxSlope: b.source.MaxSlope})
	area, hasArea := b.areas[chosen.area]
	switch u.role {
	case mesh.Volume:
		u.area = area
		if !hasArea {
			b.warnings.add(n, "volume_without_area", "it is a volume with no area that the manifest knows, and has no effect; "+
				"give it a nav_area, or its rule an area, such as \"blocked\"")
			u.role = mesh.Ignored
		}
	case mesh.Ground, mesh.Obstacle:
		surface = SurfaceRun{Ground: u.role == mesh.Ground, TwoSided: run.TwoSided || b.source.TwoSided}
		if chosen.twoSided != nil {
			surface.TwoSided = *chosen.twoSided
		}
		if surface.Ground {
			surface.Area, surface.OwnSlope = area, chosen.maxSlope != nil
		}
		if surface.OwnSlope {
			surface.MaxSlope = *chosen.maxSlope
		}
		u.role = mesh.Ground
	}
	return u, surface, chosen.solid
}
