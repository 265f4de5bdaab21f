// Package store reads the file in which navwatch keeps built navmeshes.
//
// A store holds one generation: the outcome of the last complete build, with a navmesh for each agent. Reading
// needs no manifest, no level and no permission to write, and is safe while a build runs: each call opens the file,
// copies what it needs from a single generation, and closes it again.
//
// Errors name the file and the remedy. A damaged store is always an error, never a crash or a wrong mesh.
package store

import (
	"navwatch/internal/tile"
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

// World reads an agent's whole navmesh from the current generation; "" is the default agent.
//
// The result is the input of package navmesh and of the exports. Its type is internal, and free to change.
func (s *Store) World(agent string) (*tile.World, error) {
	return tiledb.ReadWorld(s.path, agent)
}
