package scene

import (
	"cmp"
	"slices"

	"navwatch/internal/base/parallel"
	"navwatch/internal/format/mesh"
	"navwatch/internal/scene/shell"
	"navwatch/manifest"
)

// piece is the triangles of an instance that have one use.
type piece struct {
	Object
	use
	hull bool
	// kept has a byte for each material run, which is 1 if the piece has it.
	kept []byte
}

// apply returns an object, still in the file's frame, and its use, for each piece of each instance.
func (b *ruleSet) apply(pool *parallel.Pool, instances []mesh.Instance) (objects []Object, uses []use, err error) {
	objects, uses = make([]Object, 0, len(instances)), make([]use, 0, len(instances))
	origins := make([]*mesh.Instance, 0, len(instances))
	var hulls []int
	var pieces []piece
	partsChanged := false
	for i := range instances {
		instance := &instances[i]
		pieces = b.appendPieces(pieces[:0], instance)
		partsChanged = partsChanged || instance.Part && (len(pieces) != 1 || pieces[0].role != mesh.Ground)
		for k := range pieces {
			if pieces[k].hull {
				hulls = append(hulls, len(objects))
			}
			objects, uses, origins = append(objects, pieces[k].Object), append(uses, pieces[k].use), append(origins, instance)
		}
	}
	if err := replaceByHulls(pool, objects, hulls); err != nil {
		return nil, nil, err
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
			fresh = append(fresh, mesh.Instance{Mesh: objects[i].Mesh, Part: uses[i].role == mesh.Ground})
		}
	}
	return objects, uses, shell.HashMeshes(pool, fresh)
}

var unnamedGround = []mesh.MaterialRun{{}}

// appendPieces appends a piece for each use that an instance's materials have. Most have one.
func (b *ruleSet) appendPieces(pieces []piece, instance *mesh.Instance) []piece {
	defaults, counts := b.defaultsOf(&instance.Node)
	if !counts {
		return pieces
	}
	runs := instance.Mesh.Materials
	if len(runs) == 0 {
		runs = unnamedGround
	}
	for k, run := range runs {
		u, surface, solid := b.decide(&instance.Node, defaults, run)
		triangles := len(trianglesOf(instance.Mesh, k))
		if u.role == mesh.Ignored || triangles == 0 {
			continue
		}
		at := slices.IndexFunc(pieces, func(p piece) bool { return p.use == u })
		if at < 0 {
			at, pieces = len(pieces), append(pieces, b.newPiece(instance, u, solid, len(runs)))
		}
		p := &pieces[at]
		if n := len(p.Surfaces); n == 0 || !p.Surfaces[n-1].like(surface) {
			surface.First = p.SourceTriangles
			p.Surfaces = append(p.Surfaces, surface)
		}
		p.kept[k], p.SourceTriangles = 1, p.SourceTriangles+triangles
	}
	for i := range pieces {
		if p := &pieces[i]; p.SourceTriangles < len(instance.Mesh.Triangles) {
			key := trimming{instance.Mesh, string(p.kept)}
			if b.trimmed[key] == nil {
				b.trimmed[key] = trim(instance.Mesh, p.kept)
			}
			p.Mesh = b.trimmed[key]
		}
	}
	return pieces
}

func (b *ruleSet) newPiece(instance *mesh.Instance, u use, solid manifest.Solid, runs int) piece {
	o := Object{Name: cmp.Or(instance.Path, instance.Name), Line: instance.Line, Mesh: instance.Mesh, Transform: instance.Transform, Solid: solid != manifest.SolidOff}
	if u.role == mesh.Ground {
		o.Terrain = solid == manifest.SolidTerrain || solid == manifest.SolidAuto && b.heightmap
	} else {
		o.Name = nameOf(cmp.Or(b.conventions.targets[&instance.Node], &instance.Node))
	}
	return piece{o, u, solid == manifest.SolidHull, make([]byte, runs)}
}

func (f SurfaceRun) like(other SurfaceRun) bool {
	f.First = other.First
	return f == other
}

// trimming is a mesh with only some of its material runs.
type trimming struct {
	mesh *mesh.Mesh
	// kept has a byte for each run.
	kept string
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
