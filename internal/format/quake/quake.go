// Package quake reads the .map files of TrenchBroom and other editors for Quake and its descendants.
//
// A map is a list of entities. Each has properties and any number of shapes: brushes, which are convex solids given by
// the planes of their faces, and Quake 3's curved patches. Each shape becomes one instance, Z-up, with the role that its
// game gives it. What a player walks through is returned too, with the role Ignored, so that a rule can bring it back.
// Point entities become empties, and lifts, teleporters and jump pads also become links. A teleporter also
// becomes a blocked volume.
package quake

import (
	"cmp"
	"errors"
	"slices"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/boxtree"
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

	// The rest is set by [level.buildShapes].
	owner    *entity
	contents contents
	mesh     *mesh.Mesh
	box      geom.Box
}

type face struct {
	// points lie on its plane, clockwise seen from outside.
	points  [3]geom.Vec
	texture string
	// contents and surface are Quake 2's flags, if the face has any.
	contents, surface uint32
	hasFlags          bool
	isHexen2          bool
}

// level is a map whose game is known.
type level struct {
	game
	entities []entity
	// solids holds the shapes that a player collides with.
	solids *boxtree.Tree[*shape]
	shafts *boxtree.Tree[lift]
}

// Read parses a map. Brushes that enclose no finite volume are left out, as editors leave them out.
func Read(file *scan.File) (*mesh.Document, error) {
	data, err := file.Text()
	if errors.Is(err, scan.ErrBinary) {
		return nil, diag.New("map_binary", "this is binary data, not the text of a Quake map; use the .map that the editor saves")
	} else if err != nil {
		return nil, err
	}
	text := string(data)
	entities, err := parse(file.Pool, text)
	if err != nil {
		return nil, err
	}
	l := &level{game: gameOf(text, entities), entities: entities}
	if err := l.describeEntities(); err != nil {
		return nil, err
	}
	if err := l.buildShapes(file.Pool); err != nil {
		return nil, err
	}
	l.nameDoors()
	lifts := l.findLifts()
	l.shafts = shaftsOf(lifts)
	links, volumes := l.links(lifts)
	return &mesh.Document{Instances: append(l.instances(), volumes...), Empties: l.empties(), Links: links}, file.Pool.Err()
}

// describeEntities gives each entity its node.
func (l *level) describeEntities() error {
	containers, err := findContainers(l.entities)
	if err != nil {
		return err
	}
	for i, c := range containers {
		e := &l.entities[i]
		class := e.properties["classname"]
		e.node = mesh.Node{
			Name: cmp.Or(e.properties["targetname"], c.name, class), Class: class, Parent: c.group,
			ID: e.id, Line: e.line, Properties: e.markup, AbsentFrom: l.absentFrom(e),
		}
		e.omitted = c.omitted
	}
	return nil
}

// buildShapes makes the meshes, and removes the shapes that have none.
func (l *level) buildShapes(pool *parallel.Pool) error {
	var shapes []*shape
	for i := range l.entities {
		e := &l.entities[i]
		for k := range e.shapes {
			e.shapes[k].owner, shapes = e, append(shapes, &e.shapes[k])
		}
	}
	if err := pool.Each(len(shapes), func(i int) error {
		shapes[i].build(l.game)
		return nil
	}); err != nil {
		return err
	}
	if len(shapes) > 0 && !slices.ContainsFunc(shapes, func(s *shape) bool { return s.mesh != nil }) {
		return diag.New("map_no_volume", "neither this brush nor any other encloses a volume; give each at least four "+
			"faces, with their points clockwise seen from outside").In("", shapes[0].line)
	}
	var solids []boxtree.Item[*shape]
	for i := range l.entities {
		e := &l.entities[i]
		e.shapes = slices.DeleteFunc(e.shapes, func(s shape) bool { return s.mesh == nil })
		e.box = geom.EmptyBox()
		for k := range e.shapes {
			s := &e.shapes[k]
			e.box = e.box.Union(s.box)
			if s.contents.blocks() {
				solids = append(solids, boxtree.Item[*shape]{Box: s.box, Value: s})
			}
		}
	}
	l.solids = boxtree.New(solids)
	return nil
}

func (s *shape) build(g game) {
	s.contents = g.contentsIn(s.owner, s)
	if s.controls != nil {
		s.mesh = patchMesh(s.controls, s.faces[0].texture)
	} else if s.mesh = brushMesh(s.faces); s.mesh == nil {
		return
	}
	s.box = geom.BoxOf(s.mesh.Vertices)
	for i := range s.mesh.Materials {
		s.mesh.Materials[i].Role, s.mesh.Materials[i].Area = s.role()
	}
}

// role decides for a whole shape, so that it stays closed. Only a volume has an area.
func (s *shape) role() (role mesh.Role, area string) {
	switch {
	case s.contents == empty:
		return mesh.Ignored, ""
	case s.contents == water:
		return mesh.Volume, mesh.AreaWater
	case s.contents == harmful:
		return mesh.Volume, mesh.AreaBlocked
	case s.owner.isDoor():
		return mesh.Door, ""
	case s.contents == sky:
		return mesh.Obstacle, ""
	}
	return mesh.Ground, ""
}

func (l *level) instances() (instances []mesh.Instance) {
	for i := range l.entities {
		e := &l.entities[i]
		for k := range e.shapes {
			instance := mesh.Instance{Node: e.node, Mesh: e.shapes[k].mesh, Transform: mesh.Identity(), NoOrigin: true}
			instance.Line = e.shapes[k].line
			instances = append(instances, instance)
		}
	}
	return instances
}
