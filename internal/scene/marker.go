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
	return slices.DeleteFunc(slices.Clone(entry.Markers), func(text string) bool {
		p := newPattern(text)
		return slices.ContainsFunc(markers, func(m Marker) bool { return p.matches(m.Name) })
	})
}

// placeMarkers places the empties that a source asks for. Those outside the bounds stay, to be reported as off the navmesh.
func placeMarkers(c *source.Content, entry *manifest.Source, toWorld mesh.Transform) (markers []Marker, err error) {
	var patterns []*pattern
	for _, text := range entry.Markers {
		patterns = append(patterns, newPattern(text))
	}
	for _, empty := range c.Empties {
		if !slices.ContainsFunc(patterns, func(p *pattern) bool { return p.matches(empty.Name) }) {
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
