// Package store opens the file in which navwatch keeps built navmeshes, for package navmesh to read.
//
// A store holds one generation: the outcome of the last complete build, with a navmesh for each agent. Reading
// needs no manifest, no level and no permission to write, and is safe while a build runs: each call opens the file,
// copies what it needs from a single generation, and closes it again.
//
// Errors name the file and the remedy. Damage to what is read is always an error, never a crash or a wrong mesh.
package store

import (
	"context"

	"navwatch/internal/tiledb"
)

// Store is a store's file. It holds nothing open, so it needs no closing, and is safe for concurrent use.
type Store struct{ path string }

// Open checks that path is a store in which a navmesh has been built.
func Open(path string) (*Store, error) {
	if err := tiledb.Check(path); err != nil {
		return nil, err
	}
	return &Store{path}, nil
}

// Path returns the name under which the store was opened.
func (s *Store) Path() string { return s.path }

// Agents returns the names of those that the current generation has a navmesh for, the default one first.
func (s *Store) Agents() (names []string, err error) {
	err = tiledb.Read(context.Background(), s.path, func(r *tiledb.Reader) error {
		g, err := r.Generation()
		if err != nil {
			return err
		}
		for _, mesh := range g.Meshes {
			names = append(names, mesh.Agent.Name)
		}
		return nil
	})
	return names, err
}
