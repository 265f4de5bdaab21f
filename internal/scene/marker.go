package scene

import (
	"errors"
	"slices"

	"navwatch/internal/base/diag"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
	"navwatch/internal/source"
	"navwatch/manifest"
)

// UnmatchedMarkers returns the source's patterns that match none of some markers.
func UnmatchedMarkers(entry *manifest.Source, markers []Marker) []string {
	patterns, matched := newPatternList(entry.Markers), map[string]bool{}
	for _, marker := range markers {
		for _, i := range patterns.matching(marker.Name) {
			matched[entry.Markers[i]] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(entry.Markers), func(text string) bool { return matched[text] })
}

// placeMarkers places the empties that a source asks for. Those outside the bounds stay, to be reported as off the navmesh.
func placeMarkers(c *source.Content, entry *manifest.Source, toWorld mesh.Transform) (markers []Marker, err error) {
	patterns := newPatternList(entry.Markers)
	for _, empty := range c.Empties {
		if len(patterns.matching(empty.Name)) == 0 {
			continue
		}
		if shared, ok := errors.AsType[*diag.Diagnostic](empty.Err); ok {
			return nil, new(*shared).In(c.Name, shared.Line)
		}
		at := toWorld.Apply(empty.At)
		if !scan.IsFinite(at[:]...) {
			return nil, diag.New("too_far", "the coordinates of the marker %q overflow when it is placed; move it, or "+
				"correct the source's scale", empty.Name).In(c.Name, 0)
		}
		markers = append(markers, Marker{empty.Name, at, Origin{File: c.Name}})
	}
	return markers, nil
}
