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
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"navwatch/internal/diag"
	"navwatch/internal/tiledb"
)

// Use [errors.Is] to find these in the errors of this package and of package navmesh.
var (
	// ErrMissing means that there is no file, or that no build into it has finished.
	ErrMissing error = diag.Kind("store_missing")
	// ErrBusy means that another program has held the file for 30 seconds. A later call may succeed.
	ErrBusy error = diag.Kind("store_busy")
	// ErrDamaged means that the file is cut short or corrupt, as it is for a moment while it is overwritten in place.
	ErrDamaged error = diag.Kind("store_damaged")
	// ErrUnknownAgent means that the store has no navmesh for an agent of that name.
	ErrUnknownAgent error = diag.Kind("unknown_agent")
)

// Store is a store's file. It holds nothing open, so it needs no closing, and is safe for concurrent use.
type Store struct{ path string }

// Open checks that path is a store in which a navmesh has been built. A later change of the working directory does not
// affect it.
func Open(path string) (*Store, error) {
	if err := store.Check(path); err != nil {
		return nil, err
	}
	full, err := absolute(path)
	if err != nil {
		return nil, diag.New("store_io", "cannot find the working directory: %v; name the store by an absolute path", err).In(path, 0)
	}
	return &Store{full}, nil
}

// absolute differs from [filepath.Abs] where that would name another file: outside Windows, ".." after a symbolic
// link is not the folder that holds the link.
func absolute(path string) (string, error) {
	if filepath.IsAbs(path) {
		return path, nil
	}
	if runtime.GOOS == "windows" {
		return filepath.Abs(path)
	}
	folder, err := os.Getwd()
	if err == nil {
		folder, err = filepath.EvalSymlinks(folder)
	}
	return strings.TrimSuffix(folder, "/") + "/" + path, err
}

// Path returns the absolute name of the store's file.
func (s *Store) Path() string { return s.path }

// Agents returns the names of those that the current generation has a navmesh for, the default one first.
func (s *Store) Agents() (names []string, err error) {
	err = store.Read(context.Background(), s.path, func(r *store.Reader) error {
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
