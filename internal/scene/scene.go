// Package scene turns a manifest's sources into objects placed in the internal Y-up frame.
//
// [Load] expands each source's glob, reads every file once however often it is placed, and finds the closed shells of
// its meshes. An [Object] is a shared mesh with a transform: placed vertices are worked out when they are needed, and
// never stored. Nothing here depends on an agent, and nothing changes once loaded, so any goroutine may read a scene.
package scene

import (
	"context"
	"errors"

	"navwatch/internal/diag"
	"navwatch/internal/geom"
	"navwatch/internal/scene/mesh"
	"navwatch/internal/scene/work"
	"navwatch/manifest"
)

// Scene is the geometry that takes part in a build.
type Scene struct {
	// Frame is the manifest's frame. Everything else here is in the internal one.
	Frame geom.Frame
	// Bounds is the manifest's volume, or nil for everything.
	Bounds *geom.Box
	// Objects are in the order of their sources and files, without those that are ignored or miss the bounds.
	Objects []Object
	// Triangles counts those of all objects, degenerate ones included.
	Triangles int
	// Box holds all objects. It is empty if there are none.
	Box      geom.Box
	Warnings []diag.Diagnostic
}

// Load reads and places a manifest's sources on at most jobs goroutines (0: one for each core). The error joins a
// diagnostic for each source or file at fault, or is the context's.
func Load(ctx context.Context, m *manifest.Manifest, jobs int) (*Scene, error) {
	s := &Scene{Frame: frameOf(m.Up), Box: geom.EmptyBox()}
	if m.Bounds != nil {
		bounds := s.Frame.BoxIn(geom.Box{Min: m.Bounds.Min, Max: m.Bounds.Max})
		s.Bounds = &bounds
	}
	pool := work.NewPool(ctx, jobs)
	files, uses, err := listFiles(m)
	faults := append(make([]error, len(files), len(files)+1), err)
	if err := pool.Each(len(files), func(i int) error {
		files[i].instances, faults[i] = read(pool, files[i].File)
		return pool.Err()
	}); err != nil {
		return nil, err
	}
	if err := errors.Join(faults...); err != nil {
		return nil, err
	}
	for _, file := range files {
		if len(file.instances) == 0 {
			warning := diag.New("no_faces", "the file has no faces; export it again with its meshes selected")
			s.Warnings = append(s.Warnings, *warning.In(file.Name, 0))
		}
	}
	if err := s.add(pool, uses); err != nil {
		return nil, err
	}
	return s, nil
}

// content is a file and what was read from it.
type content struct {
	File
	instances []mesh.Instance
}

// use is one placing of a file.
type use struct {
	source *manifest.Source
	file   *content
}

// listFiles returns each file once, and each of its uses.
func listFiles(m *manifest.Manifest) (files []*content, uses []use, err error) {
	var faults []error
	byPath := map[string]*content{}
	for i := range m.Sources {
		source := &m.Sources[i]
		matches, err := Expand(m, source)
		faults = append(faults, err)
		if source.Role == manifest.RoleIgnore {
			continue
		}
		for _, file := range matches {
			if byPath[file.Path] == nil {
				byPath[file.Path] = &content{File: file}
				files = append(files, byPath[file.Path])
			}
			uses = append(uses, use{source, byPath[file.Path]})
		}
	}
	return files, uses, errors.Join(faults...)
}

// add places the files, and keeps the objects that meet the bounds.
func (s *Scene) add(pool *work.Pool, uses []use) error {
	var objects []Object
	for _, u := range uses {
		objects = appendPlaced(objects, u.file, u.source, s.Frame)
	}
	if err := pool.Each(len(objects), func(i int) error { return objects[i].measure() }); err != nil {
		return err
	}
	s.Objects = objects[:0]
	for _, object := range objects {
		if s.Bounds == nil || s.Bounds.Meets(object.Box) {
			s.Objects = append(s.Objects, object)
			s.Triangles += len(object.Mesh.Triangles)
			s.Box = s.Box.Union(object.Box)
		}
	}
	clear(objects[len(s.Objects):])
	return nil
}
