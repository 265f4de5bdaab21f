package watch

import (
	"maps"
	"slices"

	"navwatch/internal/base/filestamp"
	"navwatch/internal/source"
)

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
