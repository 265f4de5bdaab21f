package watch

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/filestamp"
	"navwatch/internal/base/realpath"
	"navwatch/internal/source"
	"navwatch/manifest"
)

// view is what the disk held at the last look. What it points to never changes, since a build may be reading it.
type view struct {
	// manifestPath is as the user named it, and manifestPlace absolute, so that it outlasts the working folder.
	manifestPath, manifestPlace string
	// manifest is the last good manifest, or nil.
	manifest    *manifest.Manifest
	manifestErr error
	listing     *source.Listing
	listingErr  error
	// stamps holds the stamps of the manifest, the listed files and their other inputs.
	stamps map[string]filestamp.Stamp
	scope  *scope
	// needed holds the inputs that the last build met, and partners leads from each file to those saved with it.
	needed   map[string]bool
	partners map[string]partners
	// manifestSettled tells that the manifest cannot change and keep its stamp.
	manifestSettled bool
}

// newView fails if there is no such file.
func newView(manifestPath string) (*view, error) {
	if _, kind, err := filestamp.Stat(manifestPath); err != nil || kind.IsDir() {
		if _, err := manifest.Load(manifestPath); err != nil {
			return nil, err
		}
	}
	place, err := realpath.Anchored(manifestPath)
	if err != nil {
		return nil, err
	}
	return &view{manifestPath: manifestPath, manifestPlace: place, listing: &source.Listing{}}, nil
}

func (v *view) err() error { return cmp.Or(v.manifestErr, v.listingErr) }

// racy reports whether some file could be written now and keep its stamp.
func (v *view) racy(now time.Time) bool {
	for _, version := range v.listing.Inputs {
		if version != (filestamp.Stamp{}) && !version.SettledBy(now) {
			return true
		}
	}
	return !v.manifestSettled ||
		slices.ContainsFunc(v.listing.Files, func(file source.File) bool { return !file.Stamp.SettledBy(now) })
}

// lookAtHints looks only at the files that the hints name, so that a save costs the same in a world of any size. It
// declines if anything else may have happened than that listed files have new content.
func (v *view) lookAtHints(h hints) (changes []change, ok bool) {
	if h.all {
		return nil, false
	}
	fresh := map[int]filestamp.Stamp{}
	for path, hint := range h.paths {
		if v.scope.inputs[folded(path)] {
			return nil, false
		}
		places := v.scope.files[path]
		if places == nil {
			// Windows reports a write to the folder of each file that changes.
			if hint.ops == fsnotify.Write && v.scope.folders[path] || !v.scope.matters(path) {
				continue
			}
			return nil, false
		}
		if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
			return nil, false
		}
		now, err := filestamp.Of(path)
		if err != nil {
			return nil, false
		}
		for _, i := range places {
			if file := v.listing.Files[i]; file.Stamp != now {
				fresh[i] = now
				changes = append(changes, changeOf(file.Path, file.Stamp, now, hint))
			}
		}
	}
	if len(fresh) > 0 {
		listing := *v.listing
		listing.Files = slices.Clone(listing.Files)
		for i, now := range fresh {
			listing.Files[i].Stamp, v.stamps[listing.Files[i].Path] = now, now
		}
		v.listing = &listing
	}
	return changes, true
}

// lookAtAll looks at everything.
func (v *view) lookAtAll(now time.Time, h hints) (changes []change) {
	before := *v
	v.stamps = make(map[string]filestamp.Stamp, len(before.stamps))
	version, err := filestamp.Of(v.manifestPlace)
	if err == nil {
		v.stamps[v.manifestPlace] = version
	}
	moved := v.manifest != nil && v.manifest.Dir != realpath.OrAsIs(filepath.Dir(v.manifestPlace))
	if version != before.stamps[v.manifestPlace] || !v.manifestSettled || v.manifestErr != nil || moved {
		v.loadManifest()
		v.manifestSettled = version.SettledBy(now)
	}
	if v.manifest != nil {
		v.listing = &source.Listing{Inputs: map[string]filestamp.Stamp{}} // in case of a panic
		v.listingErr = diag.Guard(v.manifestPath, "", func() (err error) {
			v.listing, err = source.List(v.manifest)
			return err
		})
		v.addNeeds()
	}
	for path, version := range v.listing.Inputs {
		if version != (filestamp.Stamp{}) {
			v.stamps[path] = version
		}
	}
	for _, file := range v.listing.Files {
		v.stamps[file.Path] = file.Stamp
	}
	v.scope = newScope(v.manifestPlace, v.listing)

	hintOf := h.byFoldedPath()
	for path, version := range v.stamps {
		if old := before.stamps[path]; old != version && (before.stamps != nil || !version.SettledBy(now) || IsBeingSaved(path, version)) {
			changes = append(changes, changeOf(path, old, version, hintOf[folded(v.scope.target(path))]))
		}
	}
	for path := range before.stamps {
		if _, ok := v.stamps[path]; !ok {
			changes = append(changes, change{path: path, kind: gone})
		}
	}
	// No stamp shows a folder that can no longer be read, or a manifest that was written twice in one tick.
	differs := v.manifest != before.manifest || fmt.Sprint(v.err()) != fmt.Sprint(before.err())
	if len(changes) == 0 && before.stamps != nil && differs {
		changes = append(changes, change{kind: written})
	}
	return changes
}

func (v *view) loadManifest() {
	var m *manifest.Manifest
	v.manifestErr = diag.Guard(v.manifestPath, "", func() (err error) {
		m, err = manifest.LoadAs(v.manifestPlace, v.manifestPath)
		return err
	})
	if v.manifestErr == nil && !reflect.DeepEqual(m, v.manifest) {
		v.manifest = m
	}
}

// changeOf takes a zero stamp for a file that was not there before.
func changeOf(path string, before, now filestamp.Stamp, h hint) change {
	c := change{path: path, kind: written, size: now.Size, added: before == filestamp.Stamp{}}
	if now.Size == 0 {
		c.kind = emptied
	} else if h.whole(before, now) {
		c.kind = replaced
	}
	return c
}

// partners are the files that are saved together with a file, such as a glTF and its buffers.
type partners struct {
	paths []string
	// part tells that the file is a part of its partners, not they of it.
	part bool
}

// follow takes the inputs that a build has met, and reports whether they are others than before and so need a look.
// New ones start from the stamp that the build saw, so that the look finds any save since.
func (v *view) follow(needs []source.Need) bool {
	before := v.needed
	v.needed, v.partners = map[string]bool{}, map[string]partners{}
	for _, need := range needs {
		path := need.Path()
		_, listed := v.listing.Inputs[path]
		if listed && !before[path] && !need.Part { // each listing finds it unaided
			continue
		}
		v.needed[path] = true
		if _, known := v.stamps[path]; !known && !listed && need.Stamp != (filestamp.Stamp{}) {
			v.stamps[path] = need.Stamp
		}
		if need.Part {
			v.partners[path] = partners{append(v.partners[path].paths, need.Of), true}
			v.partners[need.Of] = partners{append(v.partners[need.Of].paths, path), false}
		}
	}
	for path := range before {
		if !v.needed[path] && !slices.ContainsFunc(v.listing.Files, func(file source.File) bool { return file.Path == path }) {
			delete(v.stamps, path) // or it would seem to have been deleted
		}
	}
	return !maps.Equal(before, v.needed)
}

// addNeeds completes a new listing.
func (v *view) addNeeds() {
	for path := range v.needed {
		v.listing.Named = append(v.listing.Named, path)
		v.listing.Inputs[path], _ = filestamp.Of(path) // zero if there is none
	}
}
