package build

import (
	"os"
	"path/filepath"

	"navwatch/internal/base/diag"
	"navwatch/manifest"
)

// ownerSummary names the store's record of the manifest that last built it. The path is from the store's folder, so
// that a project can be moved.
const ownerSummary = "manifest"

func ownerOf(m *manifest.Manifest) []byte {
	path := filepath.Join(m.Dir, filepath.Base(m.Path))
	if relative, err := filepath.Rel(filepath.Dir(m.Store), path); err == nil {
		path = relative
	}
	return []byte(filepath.ToSlash(path))
}

// checkOwner warns if the store holds the navmesh of another manifest, as when two in a folder keep the default store.
func checkOwner(m *manifest.Manifest, owner []byte) []diag.Diagnostic {
	if len(owner) == 0 || string(owner) == string(ownerOf(m)) {
		return nil
	}
	other, err := os.Stat(filepath.Join(filepath.Dir(m.Store), filepath.FromSlash(string(owner))))
	if own, ownErr := os.Stat(m.Path); err != nil || ownErr == nil && os.SameFile(own, other) { // it was only renamed
		return nil
	}
	return []diag.Diagnostic{*diag.New("store_shared", "this build replaces the navmesh of %s in the same store; give "+
		"each manifest its own, as in store = \".navwatch/second.db\"", other.Name()).In(m.Path, 0)}
}
