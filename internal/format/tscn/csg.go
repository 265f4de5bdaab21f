package tscn

import (
	"cmp"
	"slices"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/wire"
	"navwatch/internal/format/boxtree"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/tscn/solid"
)

// piece is what is left of one CSG node's own shape, in the frame of its tree's root. A tree's solid is the union of its
// pieces. They may overlap as any solids may, so each keeps its node's name and properties, and an edit changes few.
type piece struct {
	owner *placed
	// operands intersect to give it. The first is the node's shape.
	operands []solid.Operand
	box      geom.Box
	material string
	// flipped marks a shape that is seen from inside.
	flipped bool
}

// The values of a CSG node's operation.
const operationUnion, operationIntersection, operationSubtraction = 0, 1, 2

// csgTree evaluates one tree of CSG nodes.
type csgTree struct {
	*walker
	// wanted is false if the tree takes no part, and is walked only for the other nodes in it.
	wanted bool
	// made counts the pieces, which intersections multiply.
	made int64
	err  error
}

func (w *walker) addCSG(root *placed, f *fields) {
	layers := f.collisionLayers()
	collides := layers != 0 && f.flag("use_collision", false)
	t := &csgTree{walker: w, wanted: collides || w.shows(root)}
	pieces := t.evaluate(root, f, mesh.Identity())
	if slices.ContainsFunc(pieces, func(p piece) bool { return p.flipped }) {
		pieces = t.united(root, pieces)
	}
	describe := func(p *placed) mesh.Node {
		if collides {
			return asCollider(p.described, layers)
		}
		return p.described
	}
	for _, p := range pieces {
		w.add(p.owner, describe(p.owner), variant{Mesh: t.surface(p.operands), material: p.material}, root.world, nil)
	}
	if t.wanted && t.err != nil {
		w.addFault(root, describe(root), t.err)
	}
}

// evaluate returns the pieces of a node and its CSG children, each of which acts on all that comes before it.
func (t *csgTree) evaluate(p *placed, f *fields, toRoot mesh.Transform) []piece {
	pieces := t.ownPiece(p, f, toRoot)
	type cutter struct {
		*mesh.Mesh
		// earlier counts the pieces that it acts on.
		earlier int
	}
	var cutters []boxtree.Item[cutter]
	subtract := func() {
		tree := boxtree.New(cutters)
		for i := range pieces {
			tree.Each(pieces[i].box, func(c cutter) {
				if i < c.earlier {
					pieces[i].operands = append(pieces[i].operands, solid.Operand{Mesh: c.Mesh, Outside: true})
				}
			})
		}
		cutters = nil
	}
	for _, n := range p.children {
		if !isCSG(n.class) || t.failure() != nil {
			t.visit(n, p)
			continue
		}
		own := n.fields()
		child := t.place(n, p, own)
		t.addMarkup(child, own)
		wanted := t.wanted
		t.wanted = wanted && own.flag("visible", true)
		operand := t.evaluate(child, own, own.placement().Then(toRoot))
		switch operation := own.whole("operation", operationUnion); {
		case !t.wanted || len(operand) == 0 && operation != operationIntersection:
		case operation == operationSubtraction:
			for _, c := range operand {
				cutters = append(cutters, boxtree.Item[cutter]{Box: c.box, Value: cutter{t.surface(c.operands), len(pieces)}})
			}
		case operation == operationIntersection:
			subtract()
			pieces = t.intersected(pieces, operand)
		default:
			pieces = append(pieces, operand...)
		}
		t.wanted, t.err = wanted, cmp.Or(t.err, own.err)
	}
	subtract()
	return pieces
}

func (t *csgTree) ownPiece(p *placed, f *fields, toRoot mesh.Transform) []piece {
	const farthest = 1e12 // products of coordinates must not overflow
	if !t.wanted {
		return nil
	}
	m, err := t.csgShape(p, f)
	if err == nil && m != nil {
		m = solid.Moved(m, toRoot)
		if slices.ContainsFunc(m.Vertices, func(v geom.Vec) bool { return !(v.Length() < farthest) }) {
			err = invalid("its shape is too large, or not finite")
		}
	}
	if err = cmp.Or(err, f.err); err != nil {
		t.err = cmp.Or(t.err, diag.Prefixed(p.described.Path+": ", err))
	}
	if err != nil || m == nil || len(m.Triangles) == 0 {
		return nil
	}
	t.triangles += int64(len(m.Triangles))
	t.fail(mesh.CheckCounts(t.triangles, 0))
	return []piece{{p, []solid.Operand{{Mesh: m}}, geom.BoxOf(m.Vertices), materialName(f.value("material")), f.flag("flip_faces", false)}}
}

func (t *csgTree) csgShape(p *placed, f *fields) (*mesh.Mesh, error) {
	switch p.class {
	case "CSGBox3D":
		return t.box(f.vector("size", ones))
	case "CSGCylinder3D":
		bottom := f.number("radius", 0.5)
		top := bottom
		if f.flag("cone", false) {
			top = 0
		}
		return t.cylinder(bottom, top, f.number("height", 2), f.steps("sides", 8, 3), 0)
	case "CSGSphere3D":
		radius := f.number("radius", 0.5)
		return t.turned(solid.Arc(geom.Vec{}, radius, radius, -90, 90, f.steps("rings", 6, 1)), f.steps("radial_segments", 12, 4), towardsZ)
	case "CSGTorus3D":
		return t.torus(f, f.steps("sides", 8, 3), f.steps("ring_sides", 6, 3), 0, 0)
	case "CSGPolygon3D":
		return t.csgPolygon(p, f)
	case "CSGMesh3D":
		return t.meshOf(f.value("mesh"))
	}
	return nil, nil
}

func (t *csgTree) intersected(pieces, others []piece) (common []piece) {
	const mostPieces = 100_000
	var items []boxtree.Item[*mesh.Mesh]
	for _, other := range others {
		items = append(items, boxtree.Item[*mesh.Mesh]{Box: other.box, Value: t.surface(other.operands)})
	}
	tree := boxtree.New(items)
	for _, p := range pieces {
		tree.Each(p.box, func(other *mesh.Mesh) {
			if t.made++; t.made <= mostPieces {
				both := p
				both.operands = append(slices.Clip(p.operands), solid.Operand{Mesh: other})
				common = append(common, both)
			}
		})
	}
	if t.made > mostPieces {
		t.err = diag.New("too_large", "its intersections make over %d solids; bake it to a mesh", mostPieces)
		return nil
	}
	return common
}

// united returns one piece without the faces that lie inside others. Rooms that are seen from inside need that, since
// their walls would otherwise stay where they overlap. A union is the outside of what is outside all its parts.
func (t *csgTree) united(root *placed, pieces []piece) []piece {
	var operands []solid.Operand
	for _, p := range pieces {
		operands = append(operands, solid.Operand{Mesh: t.surface(p.operands), Outside: true, Inverted: !p.flipped})
	}
	return []piece{{owner: root, operands: operands, material: pieces[0].material}}
}

// surface returns the intersection of some operands, or an empty mesh after an error.
func (t *csgTree) surface(operands []solid.Operand) *mesh.Mesh {
	if len(operands) == 1 && !operands[0].Outside {
		return operands[0].Mesh
	}
	var w wire.Writer
	for _, o := range operands {
		w.Hash(xxhash.Sum64(wire.MemoryOf(o.Mesh.Vertices)))
		w.Hash(xxhash.Sum64(wire.MemoryOf(o.Mesh.Triangles)))
		wire.WriteEach(w.Bool, o.Outside, o.Inverted)
	}
	type key uint64
	m, err := memoized(t.reader, key(xxhash.Sum64(w)), func() (*mesh.Mesh, error) { return solid.Intersect(t.pool, operands) })
	if err != nil {
		t.err = cmp.Or(t.err, err)
		return &mesh.Mesh{}
	}
	return m
}
