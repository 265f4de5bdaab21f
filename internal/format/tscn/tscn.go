// Package tscn reads a scene of Godot 4, with all the scenes, resources and models that it needs. It runs no script.
//
// Static colliders are the level, and a scene with none uses its visible meshes. A read has two steps. The first builds
// the tree of nodes, in which the instances of a scene share whatever they do not override, so that a scene that unfolds
// without bound is refused cheaply. The second walks the tree, and loads a resource only when a node needs it.
//
// A node that cannot be read becomes a [mesh.Fault], since a rule may yet leave it out.
package tscn

import (
	"errors"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
)

// Read returns what a project's scene holds, and a memo that spares the next read from doing again whatever is the same.
// The memo of the read before may be nil.
func Read(file *scan.File, project *Project, before *Memo) (*mesh.Document, *Memo, error) {
	r := newReader(file.Pool, project, before)
	root, err := r.level(file)
	if err != nil {
		return nil, nil, err
	}
	w := &walker{reader: r, allHidden: file.AllHidden, own: map[variant]*mesh.Mesh{}}
	w.Empties, w.Instances = make([]mesh.Empty, 0, root.count()), make([]mesh.Instance, 0, root.count()/2)
	w.visit(root, &placed{world: mesh.Identity(), usesMeshes: !r.hasCollider(root)})
	w.addBoundaries()
	if err := r.failure(); err != nil {
		return nil, nil, err
	}
	return &w.Document, r.memo, nil
}

// reader loads each file and makes each mesh once.
type reader struct {
	pool    *parallel.Pool
	project *Project
	// before is only read. Known holds the outcomes that last for this read alone, errors among them.
	before, memo *Memo
	known        map[any]outcome
	// stale holds the keys whose values in the memo before are out of date.
	stale map[any]bool
	// open holds the scenes that are being built, each inside the one before.
	open []string
	// copies counts the nodes that have been copied for overrides.
	copies int64
	// fatal is the first error that no rule could make harmless.
	fatal error
}

type outcome struct {
	value any
	err   error
}

func newReader(pool *parallel.Pool, project *Project, before *Memo) *reader {
	if before == nil {
		before = &Memo{}
	}
	return &reader{pool: pool, project: project, before: before, memo: &Memo{values: map[any]any{}}, known: map[any]outcome{}, stale: map[any]bool{}}
}

func (r *reader) fail(err error) {
	if r.fatal == nil {
		r.fatal = err
	}
}

func (r *reader) failure() error {
	if r.fatal != nil {
		return r.fatal
	}
	return r.pool.Err()
}

// Memo holds parsed files by the hash of their bytes, and the meshes that were made of them.
type Memo struct {
	values map[any]any
	// Bytes is about how much memory the files take.
	Bytes int64
	// Parsed counts the files that the read could not take from the memo before.
	Parsed int
	// LacksUID tells that the scene refers to a UID that no file has, so a new file anywhere may change it.
	LacksUID bool
}

// once returns the same outcome for a key throughout a read.
func once[T any](r *reader, key any, find func() (T, error)) (T, error) {
	o, known := r.known[key]
	if !known {
		o.value, o.err = find()
		r.known[key] = o
		if errors.Is(o.err, diag.Kind("source_changed")) {
			r.fail(o.err)
		}
	}
	value, _ := o.value.(T)
	return value, o.err
}

// memoized is [once] for a value that follows from its key alone, and so may come from the read before.
func memoized[T any](r *reader, key any, find func() (T, error)) (T, error) {
	return once(r, key, func() (value T, err error) {
		value, known := r.before.values[key].(T)
		if !known || r.stale[key] {
			value, err = find()
		}
		if err == nil {
			r.memo.values[key] = value
		}
		return value, err
	})
}

func unsupported(format string, args ...any) *diag.Diagnostic {
	return diag.New("godot_unsupported", format, args...)
}

func invalid(format string, args ...any) *diag.Diagnostic {
	return diag.New("godot_invalid", format+"; correct it in Godot", args...)
}
