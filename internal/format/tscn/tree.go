package tscn

import (
	"slices"
	"strings"

	"navwatch/internal/base/diag"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
	"navwatch/internal/format/tscn/resource"
)

// node is a node of a scene. Once its scene is built it never changes, and all instances of the scene share it.
type node struct {
	name, class string
	// layers holds the properties that each scene has given it, from the innermost.
	layers   []resource.Properties
	groups   []string
	children []*node
	// id is its [resource.Node.ID], and isInstance marks the root of an instanced scene.
	id         float64
	isInstance bool
	// line is where it stands in the level's own file, or 0.
	line int
	// unread says why the scene that it is an instance of cannot be read.
	unread error
	// lost marks a node that stands in for a parent that does not exist, so that nothing under it has a known place.
	lost bool
	// exported marks an instance of navwatch's own export, and the stand-ins for its nodes.
	exported bool
	// size counts it and all nodes under it, or is 0 until it is needed.
	size int64
}

func (n *node) fields() *fields { return fieldsOf(n.layers...) }

// copied returns a node that may be changed, but for its children.
func (n *node) copied() *node {
	c := *n
	c.layers, c.groups, c.size = slices.Clip(c.layers), slices.Clip(c.groups), 0
	return &c
}

// count returns the node's size, or some number over the limit.
func (n *node) count() int64 {
	if n.size == 0 {
		n.size = 1
		for _, child := range n.children {
			n.size = min(n.size+child.count(), mesh.MaxInstances+1)
		}
	}
	return n.size
}

func tooManyNodes() error {
	return diag.New("too_large", "the scene unfolds into more than %d nodes, which is the limit; split it into several "+
		"sources, or leave out scattered decoration", mesh.MaxInstances)
}

func tooDeep() error {
	return diag.New("too_large", "its nodes or scenes lie over %d deep, which is the limit; flatten the hierarchy", mesh.MaxDepth)
}

// level returns the root of the scene that is read.
func (r *reader) level(file *scan.File) (*node, error) {
	data, err := file.Bytes(0, file.Size)
	if err != nil {
		return nil, err
	}
	parsed, err := r.parseNative(r.project.Scene, data)
	if err != nil {
		return nil, err
	}
	root, err := r.build(r.project.Scene, parsed)
	if err == nil && root.count() > mesh.MaxInstances {
		r.fail(tooManyNodes())
	}
	if r.failure() != nil {
		return nil, r.failure()
	}
	return root, err
}

// scene returns the root of the scene or model that a value refers to.
func (r *reader) scene(value any) (*node, error) {
	external, ok := value.(*resource.External)
	if !ok {
		return nil, unsupported("it is an instance of a built-in scene; save that scene to a file of its own")
	}
	name, err := r.locate(external)
	if err != nil {
		return nil, err
	}
	if at := slices.Index(r.open, name); at >= 0 {
		r.fail(diag.New("godot_cycle", "a scene contains itself: %s; remove one of these instances",
			strings.Join(slices.Concat(r.open[at:], []string{name}), " instances ")))
	} else if len(r.open) > mesh.MaxDepth {
		r.fail(tooDeep())
	}
	if r.fatal != nil {
		return nil, r.fatal
	}
	type key string
	return once(r, key(name), func() (*node, error) {
		if r.isExport(name) {
			return exportedScene(), nil
		} else if !isNative(name) {
			return r.importedScene(name)
		}
		file, err := r.native(name)
		if err != nil {
			return nil, err
		}
		if r.isResavedExport(file) {
			return exportedScene(), nil
		}
		root, err := r.build(name, file)
		return root, within(name, err)
	})
}

func exportedScene() *node { return &node{class: "Node3D", exported: true} }

// builder applies the entries of one scene file.
type builder struct {
	*reader
	// own holds by path the nodes that no other scene shares. A node is opened once its children are among them.
	own    map[string]*node
	opened map[*node]bool
	moves
}

func (r *reader) build(name string, file *resource.File) (*node, error) {
	if len(file.Nodes) == 0 {
		return nil, invalid("this is a resource, where a scene should be")
	}
	r.open = append(r.open, name)
	defer func() { r.open = r.open[:len(r.open)-1] }()
	b := builder{r, make(map[string]*node, len(file.Nodes)), map[*node]bool{}, moves{map[string]string{}, map[float64]string{}, map[string]map[float64]string{}}}
	for i := range file.Nodes {
		entry := &file.Nodes[i]
		if (entry.Parent == "") != (i == 0) {
			return nil, invalid("the first node must be the only one without a parent").In("", entry.Line)
		}
		if i > 0 && (entry.Name == "" || entry.Name == "." || strings.Contains(entry.Name, "/")) {
			return nil, invalid("a node cannot be named %.60q", entry.Name).In("", entry.Line)
		}
		if strings.Count(entry.Parent, "/") > mesh.MaxDepth {
			r.fail(tooDeep())
		}
		if err := r.failure(); err != nil {
			return nil, err
		}
		b.apply(b.followed(*entry))
	}
	return b.own["."], nil
}

func (b *builder) apply(entry *resource.Node) {
	var n *node
	switch {
	case entry.Instance != nil:
		if root, err := b.scene(entry.Instance); err != nil {
			n = &node{class: "Node3D", unread: err}
		} else {
			n = root.copied()
		}
		b.add(n, entry)
	case entry.Class != "" || entry.Parent == "":
		n = &node{class: entry.Class}
		b.add(n, entry)
	default:
		n = b.child(entry.Parent, entry.Name)
	}
	if len(entry.Properties) > 0 {
		n.layers = append(n.layers, entry.Properties)
	}
	n.groups = append(n.groups, entry.Groups...)
	if len(b.open) == 1 {
		n.line = entry.Line
	}
}

func (b *builder) add(n *node, entry *resource.Node) {
	n.name, n.id, n.isInstance = entry.Name, entry.ID, entry.Instance != nil
	if entry.Parent != "" {
		parent := b.openAt(entry.Parent)
		at := len(parent.children)
		if entry.Index >= 0 {
			at = min(at, entry.Index)
		}
		parent.children = slices.Insert(parent.children, at, n)
	}
	b.own[entry.Path()] = n
}

// openAt returns the node at a path, ready to have its children changed.
func (b *builder) openAt(path string) *node {
	n := b.own[path]
	if n == nil {
		n = b.child(splitPath(path))
	}
	if !b.opened[n] {
		b.opened[n], n.children = true, slices.Clone(n.children)
		for i, child := range n.children {
			n.children[i] = child.copied()
			b.own[resource.ChildPath(path, child.name)] = n.children[i]
		}
		if b.copies += int64(len(n.children)); b.copies > mesh.MaxInstances {
			b.fail(tooManyNodes())
		}
	}
	return n
}

// child returns a node that should exist, or else a stand-in. Godot passes over an override of a node that is gone.
func (b *builder) child(parentPath, name string) *node {
	parent, path := b.openAt(parentPath), resource.ChildPath(parentPath, name)
	if b.own[path] == nil {
		b.own[path] = &node{name: name, class: "Node3D", lost: !parent.exported, exported: parent.exported}
		parent.children = append(parent.children, b.own[path])
	}
	return b.own[path]
}
