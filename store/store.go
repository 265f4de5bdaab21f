// Package store is the file in which navwatch keeps built navmeshes. Other programs use [Open], [Store] and the four
// errors, and hand the store to package navmesh. The other exported names take internal types, and may change.
//
// A store holds one generation: the outcome of the last complete build, with a navmesh for each agent. Reading
// needs no manifest, no level and no permission to write, and is safe while a build runs: each call opens the file,
// copies what it needs from a single generation, and closes it again.
//
// Errors name the file and the remedy. Damage to what is read is always an error, never a crash or a wrong mesh.
//
// The file is a bbolt database. It holds tiles by key, and one [Generation]: for each agent a table that gives
// every position its [TileRecord], and an index of that table in blocks. [Read] serves readers, at the cost of what
// they ask for, and a [Writer] serves the one build that may run at a time. Neither holds the file between
// transactions, since bbolt's lock shuts everyone else out.
//
// Package boltfile keeps damaged pages from bbolt, and every record has a checksum. docs/internals/store.md has the format.
package store

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"navwatch/internal/base/diag"
	"navwatch/store/internal/boltfile"
)

// Use [errors.Is] to find these in the errors of this package and of package navmesh.
var (
	// ErrMissing means that there is no file, or that no build into it has finished.
	ErrMissing error = boltfile.ErrMissing
	// ErrBusy means that another program has held the file for 30 seconds. A later call may succeed.
	ErrBusy error = diag.Kind("store_busy")
	// ErrDamaged means that the file is cut short or corrupt, as it is for a moment while it is overwritten in place.
	ErrDamaged error = boltfile.ErrDamaged
	// ErrUnknownAgent means that the store has no navmesh for an agent of that name.
	ErrUnknownAgent error = diag.Kind("unknown_agent")
)

// Store is a store's file. It holds nothing open, so it needs no closing, and is safe for concurrent use.
type Store struct{ path string }

// Open checks that path is a store in which a navmesh has been built. A later change of the working directory does not
// affect it.
func Open(path string) (*Store, error) {
	if err := Check(path); err != nil {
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

// Agents returns the names of the agents that the current generation has a navmesh for, the default agent first.
func (s *Store) Agents() (names []string, err error) {
	g, err := Get(context.Background(), s.path, (*Reader).Generation)
	if err != nil {
		return nil, err
	}
	return g.Agents(), nil
}
