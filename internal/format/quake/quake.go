// Package quake reads the .map files of TrenchBroom and other editors for Quake and its descendants.
//
// A map is a list of entities. Each has properties and any number of shapes: brushes, which are convex solids given by
// the planes of their faces, and Quake 3's curved patches. Each shape becomes one instance, Z-up. What a player walks
// through is returned too, with the role Ignored, so that a rule can bring it back.
package quake

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
)

// shape is a brush, or a patch if it has control points. A patch has one face, of which only the texture counts.
type shape struct {
	line     int
	faces    []face
	controls [][]geom.Vec
	// quake3Syntax marks a brushDef or a patch.
	quake3Syntax bool
}

type face struct {
	// points lie on its plane, clockwise seen from outside.
	points  [3]geom.Vec
	texture string
	// contents and surface are Quake 2's flags, if the face has any.
	contents, surface uint32
	hasFlags          bool
}

// Read parses a map into shapes and point entities. Brushes that enclose no finite volume are left out, as editors
// leave them out.
func Read(file *scan.File) (*mesh.Document, error) {
	text, err := file.Text()
	if errors.Is(err, scan.ErrBinary) {
		return nil, diag.New("map_binary", "this is binary data, not the text of a Quake map; use the .map that the editor saves")
	} else if err != nil {
		return nil, err
	}
	entities, err := parse(file.Pool, string(text))
	if err != nil {
		return nil, err
	}
	containers, err := findContainers(entities)
	if err != nil {
		return nil, err
	}
	g := gameOf(string(text), entities)
	var instances []mesh.Instance
	var shapes []*shape
	var roles []mesh.Role
	for i, e := range entities {
		class := e.properties["classname"]
		instance := mesh.Instance{
			Node:      mesh.Node{Name: cmp.Or(e.properties["targetname"], containers[i].name, class), Parent: containers[i].group, Class: class},
			Transform: mesh.Identity(),
		}
		for k := range e.shapes {
			role := mesh.Ground
			switch c := g.contentsIn(&e, &e.shapes[k]); {
			case containers[i].omitted, e.isDoor(), c == empty, c.isLiquid():
				role = mesh.Ignored
			case c == sky:
				role = mesh.Obstacle
			}
			instances, shapes, roles = append(instances, instance), append(shapes, &e.shapes[k]), append(roles, role)
		}
	}
	if err := file.Pool.Each(len(shapes), func(i int) error {
		instances[i].Mesh = shapes[i].mesh(roles[i])
		return nil
	}); err != nil {
		return nil, err
	}
	instances = slices.DeleteFunc(instances, func(instance mesh.Instance) bool { return instance.Mesh == nil })
	if len(instances) == 0 && len(shapes) > 0 {
		return nil, diag.New("map_no_volume", "neither this brush nor any other encloses a volume; give each at least four "+
			"faces, with their points clockwise seen from outside").In("", shapes[0].line)
	}
	return &mesh.Document{Instances: instances, Empties: emptiesOf(entities, containers)}, nil
}

func (s *shape) mesh(role mesh.Role) *mesh.Mesh {
	if s.controls != nil {
		return patchMesh(s.controls, s.faces[0].texture, role)
	}
	return brushMesh(s.faces, role)
}

// emptiesOf returns the entities that have an origin and no shapes, named by class.
func emptiesOf(entities []entity, containers []*container) (empties []mesh.Empty) {
	for i, e := range entities {
		class := e.properties["classname"]
		origin, placed := e.properties["origin"]
		if !placed || class == "" || len(e.shapes) > 0 || containers[i].omitted {
			continue
		}
		at, ok := parseOrigin(origin)
		empty := mesh.Empty{Node: mesh.Node{Name: class}, At: at}
		if !ok {
			empty.Err = diag.New("map_origin", "the origin of this %q is %.60q; write three numbers, as in \"64 -32 24\"",
				class, origin).In("", e.line)
		}
		empties = append(empties, empty)
	}
	return empties
}

func parseOrigin(text string) (at geom.Vec, ok bool) {
	words := strings.Fields(text)
	if len(words) != len(at) {
		return at, false
	}
	for axis, word := range words {
		var err error
		if at[axis], err = strconv.ParseFloat(word, 64); err != nil || !scan.IsFinite(at[axis]) {
			return at, false
		}
	}
	return at, true
}
