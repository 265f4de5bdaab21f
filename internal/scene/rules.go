package scene

import (
	"cmp"
	"slices"

	"navwatch/internal/base/parallel"
	"navwatch/internal/format/mesh"
	"navwatch/internal/scene/shell"
	"navwatch/internal/tile"
	"navwatch/manifest"
)

type rule struct {
	*manifest.Rule
	object, material, class *pattern
	// groups holds whether a group or an ancestor of it has a name that matches.
	groups map[*mesh.Group]bool
}

func (r *rule) takes(instance *mesh.Instance) bool {
	return r.class.matches(instance.Class) && (r.object.matches(instance.Name) || r.takesGroup(instance.Parent))
}

func (r *rule) takesGroup(g *mesh.Group) bool {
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
	objects, materials, classes patternIndex
	// ofGroups holds the rules that the name of a group or of its ancestors may match.
	ofGroups map[*mesh.Group][]int
}

func newRuleIndex(rules []manifest.Rule) ruleIndex {
	x := ruleIndex{ofGroups: map[*mesh.Group][]int{}}
	fields := []*patternIndex{&x.objects, &x.materials, &x.classes}
	filePatterns(len(rules), fields, func(i int) []string { return []string{rules[i].Object, rules[i].Material, rules[i].Class} })
	return x
}

// candidates returns, in order, every rule that matches and perhaps some others.
func (x *ruleIndex) candidates(instance *mesh.Instance, material string) []int {
	found := slices.Concat(x.objects.find(instance.Name), x.ofGroup(instance.Parent), x.materials.find(material), x.classes.find(instance.Class))
	slices.Sort(found)
	return slices.Compact(found)
}

func (x *ruleIndex) ofGroup(g *mesh.Group) []int {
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

// ruleSet decides the part that each triangle of one file plays. The file's own word stands unless the source allows
// less, and rules override both.
type ruleSet struct {
	source    *manifest.Source
	areas     map[string]tile.AreaID
	heightmap bool
	rules     []rule
	index     ruleIndex
	matched   []bool
	// trimmed holds the meshes that have lost some of their materials, so that instances still share them.
	trimmed map[trimming]*mesh.Mesh
}

type trimming struct {
	mesh *mesh.Mesh
	// kept has a byte for each material run.
	kept string
}

func newRuleSet(source *manifest.Source, areas map[string]tile.AreaID, heightmap bool) *ruleSet {
	b := &ruleSet{
		source: source, areas: areas, heightmap: heightmap,
		matched: make([]bool, len(source.Rules)), trimmed: map[trimming]*mesh.Mesh{},
	}
	for i := range source.Rules {
		r := &source.Rules[i]
		b.rules = append(b.rules, rule{r, newPattern(r.Object), newPattern(r.Material), newPattern(r.Class), map[*mesh.Group]bool{}})
	}
	b.index = newRuleIndex(source.Rules)
	return b
}

var roles = map[manifest.Role]mesh.Role{manifest.RoleObstacle: mesh.Obstacle, manifest.RoleIgnore: mesh.Ignored}

// apply returns an object, still in the file's frame, for each instance that is not wholly ignored.
func (b *ruleSet) apply(pool *parallel.Pool, instances []mesh.Instance) ([]Object, error) {
	objects := make([]Object, 0, len(instances))
	origins := make([]*mesh.Instance, 0, len(instances))
	var hulls []*Object
	partsChanged := false
	for i := range instances {
		o, solid := b.objectOf(&instances[i])
		if o.Mesh == nil {
			partsChanged = partsChanged || instances[i].Part
			continue
		}
		objects, origins = append(objects, o), append(origins, &instances[i])
		if solid == manifest.SolidHull {
			hulls = append(hulls, &objects[len(objects)-1])
		}
	}
	if err := replaceByHulls(pool, hulls); err != nil {
		return nil, err
	}
	var parts []int
	var fresh []mesh.Instance
	for i, instance := range origins {
		m := objects[i].Mesh
		partsChanged = partsChanged || instance.Part && m != instance.Mesh
		switch {
		case m != instance.Mesh && m.Shells != nil: // a hull, which is complete
		case instance.Part:
			parts = append(parts, i)
		case m != instance.Mesh:
			fresh = append(fresh, mesh.Instance{Mesh: m})
		}
	}
	if partsChanged { // a surface that they closed together may now be open
		for _, i := range parts {
			objects[i].Mesh = &mesh.Mesh{Vertices: objects[i].Mesh.Vertices, Triangles: objects[i].Mesh.Triangles}
			fresh = append(fresh, mesh.Instance{Mesh: objects[i].Mesh, Part: true})
		}
	}
	return objects, shell.HashMeshes(pool, fresh)
}

var unnamedGround = []mesh.MaterialRun{{}}

// objectOf returns an object with no mesh if all of the instance is ignored.
func (b *ruleSet) objectOf(instance *mesh.Instance) (o Object, solid manifest.Solid) {
	o = Object{Name: instance.Name, Mesh: instance.Mesh, Transform: instance.Transform}
	runs := instance.Mesh.Materials
	if len(runs) == 0 {
		runs = unnamedGround
	}
	kept, triangles := make([]byte, len(runs)), 0
	for k, run := range runs {
		var role mesh.Role
		var surface SurfaceRun
		role, surface, solid = b.decide(instance, run)
		if role == mesh.Ignored {
			continue
		}
		if n := len(o.Surfaces); n == 0 || !o.Surfaces[n-1].like(surface) {
			surface.First = triangles
			o.Surfaces = append(o.Surfaces, surface)
		}
		kept[k], triangles = 1, triangles+len(trianglesOf(instance.Mesh, k))
	}
	o.SourceTriangles, o.Solid = triangles, solid != manifest.SolidOff
	o.Terrain = solid == manifest.SolidTerrain || solid == manifest.SolidAuto && b.heightmap
	switch triangles {
	case 0:
		o.Mesh = nil
	case len(instance.Mesh.Triangles):
	default:
		key := trimming{instance.Mesh, string(kept)}
		if b.trimmed[key] == nil {
			b.trimmed[key] = trim(instance.Mesh, kept)
		}
		o.Mesh = b.trimmed[key]
	}
	return o, solid
}

func (f SurfaceRun) like(other SurfaceRun) bool {
	f.First = other.First
	return f == other
}

func (b *ruleSet) decide(instance *mesh.Instance, run mesh.MaterialRun) (role mesh.Role, surface SurfaceRun, solid manifest.Solid) {
	role, surface.TwoSided, solid = max(run.Role, roles[b.source.Role]), run.TwoSided || b.source.TwoSided, b.source.Solid
	area, maxSlope := b.source.Area, b.source.MaxSlope
	for _, i := range b.index.candidates(instance, run.Name) {
		r := &b.rules[i]
		if !r.material.matches(run.Name) || !r.takes(instance) {
			continue
		}
		b.matched[i], solid = true, cmp.Or(r.Solid, solid)
		area, maxSlope = cmp.Or(r.Area, area), cmp.Or(r.MaxSlope, maxSlope)
		if r.Role != "" {
			role = roles[r.Role]
		}
		if r.TwoSided != nil {
			surface.TwoSided = *r.TwoSided
		}
	}
	surface.Ground = role == mesh.Ground
	if surface.Ground {
		surface.Area, surface.OwnSlope = b.areas[area], maxSlope != nil
		if surface.OwnSlope {
			surface.MaxSlope = *maxSlope
		}
	}
	return role, surface, solid
}

// trianglesOf returns the triangles of a mesh's material run.
func trianglesOf(m *mesh.Mesh, run int) [][3]uint32 {
	switch {
	case len(m.Materials) == 0:
		return m.Triangles
	case run+1 == len(m.Materials):
		return m.Triangles[m.Materials[run].First:]
	}
	return m.Triangles[m.Materials[run].First:m.Materials[run+1].First]
}

// trim returns a mesh of the kept material runs. It is a mesh of its own, since it may no longer be closed.
func trim(whole *mesh.Mesh, kept []byte) *mesh.Mesh {
	m := &mesh.Mesh{}
	for run := range kept {
		if kept[run] != 0 {
			m.Triangles = append(m.Triangles, trianglesOf(whole, run)...)
		}
	}
	for _, index := range mesh.Renumber(m.Triangles, make([]uint32, len(whole.Vertices)), 0, 0) {
		m.Vertices = append(m.Vertices, whole.Vertices[index])
	}
	return m
}
