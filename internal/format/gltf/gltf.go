// Package gltf reads the geometry of glTF 2.0 files, as JSON or as GLB.
//
// A read has two steps. The first walks the scene and plans a shape for each distinct geometry that it meets. It checks
// every reference and count but decodes nothing, so that an absurd file is refused before memory is spent on it. The
// second decodes the shapes in parallel. What the scene's triangles do not need is neither read nor checked.
package gltf

import (
	"errors"
	"fmt"

	"navwatch/internal/base/diag"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
)

// Read returns an instance for each use of a mesh in the file's default scene, and an empty for each named node with no
// mesh. It tells GLB from JSON by content.
func Read(file *scan.File) (*mesh.Document, error) {
	t, nodes, instances, err := readScene(file)
	if err != nil {
		return nil, err
	}
	return &mesh.Document{Instances: instances, Empties: t.empties(nodes, len(instances)), Origins: t.doc.Extensions.Origins}, nil
}

// readScene returns all nodes, those of the default scene, and their instances.
func readScene(file *scan.File) (*tree, []integer, []mesh.Instance, error) {
	text, chunk, err := open(file)
	if err != nil {
		return nil, nil, nil, err
	}
	doc, err := parse(text, chunk == nil)
	if err != nil {
		return nil, nil, nil, err
	}
	doc.showLooseMeshes()
	r := &reader{
		doc: doc, file: file, chunk: chunk, stored: file.Size,
		files: map[string][]byte{}, buffers: map[integer][]byte{}, skins: map[integer]*skin{},
		views: make(map[integer]*view, len(doc.BufferViews)), accessors: make(map[integer]*accessor, len(doc.Accessors)),
		models: make(map[pose]*model, len(doc.Meshes)), shapes: make(map[string]*shape, len(doc.Meshes)),
	}
	if r.tree, err = newTree(doc); err != nil {
		return nil, nil, nil, err
	}
	nodes, err := r.tree.scene()
	if err != nil {
		return nil, nil, nil, err
	}
	if !file.AllHidden {
		nodes = r.tree.withoutHiddenArt(nodes)
	}
	uses, err := r.plan(nodes)
	if err != nil {
		return nil, nil, nil, err
	}
	decode := func(i int) error { return r.planned[i].within(r.planned[i].decode(file.Pool)) }
	if err := file.Pool.Each(len(r.planned), decode); err != nil {
		return nil, nil, nil, err
	}
	instances, err := r.instances(uses)
	return r.tree, nodes, instances, err
}

// reader holds what has been planned so far, so that whatever the file shares is shared in memory too.
type reader struct {
	doc   *document
	tree  *tree
	file  *scan.File
	chunk *binaryChunk

	files     map[string][]byte
	buffers   map[integer][]byte
	views     map[integer]*view
	accessors map[integer]*accessor
	skins     map[integer]*skin
	models    map[pose]*model
	shapes    map[string]*shape
	planned   []*shape
	// stored is the size of the files that are open, and spent the memory that the plan will take.
	stored, spent int64
}

// Sharing and compression let a few bytes stand for any amount of geometry. The densest honest data is about a byte for
// each triangle, so the allowance is twice that, and a floor under which nobody would notice.
const (
	triangleBytes    = 64
	instanceBytes    = 256
	allowancePerByte = 2 * triangleBytes
	leastAllowance   = 256 << 20
)

// spend sets memory aside for the plan.
func (r *reader) spend(bytes int64) error {
	r.spent += bytes
	if r.spent > leastAllowance+allowancePerByte*r.stored {
		return diag.New("too_large", "%d bytes of data would unfold into over %d MB of geometry; export the level again, "+
			"with repeated objects as nodes that share a mesh", r.stored, r.spent>>20)
	}
	return nil
}

// invalid returns the error for a file that breaks the specification.
func invalid(format string, args ...any) *diag.Diagnostic {
	return diag.New("gltf_invalid", format+"; export the file again", args...)
}

// within says in which part of the file an error lies. Errors that are cached may be shared, so it makes a copy.
func within(place string, err error) error {
	if errors.Is(err, diag.Kind("source_changed")) {
		return err
	}
	return diag.Prefixed(place+": ", err)
}

// label names an element of one of the file's lists.
func label(kind string, index integer, name string) string {
	if name == "" {
		return fmt.Sprintf("%s %d", kind, index)
	}
	return fmt.Sprintf("%s %d (%q)", kind, index, name)
}

// element follows a reference into one of the file's lists.
func element[T any](list []T, kind string, index integer) (*T, error) {
	if index < 0 || index >= integer(len(list)) {
		return nil, diag.New("gltf_index", "there is no %s %d among the file's %d; export the file again", kind, index, len(list))
	}
	return &list[index], nil
}
