// Package storepath decides which store belongs to which manifest, so that several manifests can share a folder.
//
// A store records its owner, the manifest that last built it. All paths given are absolute.
package storepath

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"navwatch/internal/base/realpath"
	"navwatch/store"
)

const (
	// UsualManifest is the name of the manifest whose store is .navwatch/tiles.db.
	UsualManifest = "manifest.toml"
	// OwnerSummary names the store's record of its owner.
	OwnerSummary = "manifest"
)

// Default returns the store of a manifest that names none. That is .navwatch/tiles.db for manifest.toml, and
// .navwatch/NAME.db for any other NAME, unless tiles.db was built by a manifest of another name, which then keeps it.
// The first release used tiles.db for every name.
func Default(manifest string) string {
	dir, name := filepath.Split(manifest)
	usual, named := filepath.Join(dir, ".navwatch", "tiles.db"), filepath.Join(dir, ".navwatch", name+".db")
	if exists(named) {
		return named
	}
	alone := !hasOtherTOML(dir, name)
	if name == UsualManifest && alone { // which spares nearly every command a look into the store
		return usual
	}
	owner := Owner(usual, readOwnerRecord(usual))
	if owner == "" && alone && exists(usual) {
		return usual // the manifest has been renamed, and no other can be the one that built the store
	}
	if owner == "" && name == UsualManifest || SameFile(owner, manifest) {
		return usual
	}
	return named
}

// readOwnerRecord returns nothing for a store that cannot be read. Whoever then opens it says why.
func readOwnerRecord(path string) []byte {
	record, _ := store.Get(context.Background(), path, func(r *store.Reader) ([]byte, error) {
		return append([]byte(nil), r.Summary(OwnerSummary)...), nil
	})
	return record
}

// OwnerRecord returns a manifest's path from its store's folder, so that a project can be moved.
func OwnerRecord(manifest, storePath string) []byte {
	if relative, err := filepath.Rel(filepath.Dir(storePath), manifest); err == nil {
		manifest = relative
	}
	return []byte(filepath.ToSlash(manifest))
}

// Owner returns the manifest that a store's record names, or "" if there is no such file any more.
func Owner(storePath string, record []byte) string {
	path := realpath.From(filepath.Dir(storePath), filepath.FromSlash(string(record)))
	if len(record) == 0 || !exists(path) {
		return ""
	}
	return path
}

// SameFile reports whether two paths lead to one file.
func SameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return a == b || firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func hasOtherTOML(dir, name string) bool {
	names, _ := fs.Glob(os.DirFS(dir), "*.toml") // the pattern is valid
	return slices.ContainsFunc(names, func(other string) bool { return other != name })
}
