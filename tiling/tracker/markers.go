package tracker

import (
	"slices"

	"navwatch/internal/base/diag"
	"navwatch/internal/scene"
	"navwatch/manifest"
)

// Markup returns the markup of the manifest and the sources.
func (t *Tracker) Markup() *scene.Markup {
	markup := t.manifestMarkup
	markup.Markers = slices.Clone(markup.Markers)
	for _, p := range t.ordered {
		markup.Markers = append(markup.Markers, p.markers...)
	}
	return &markup
}

// checkMarkers warns of patterns that find nothing in any of their source's files.
func (t *Tracker) checkMarkers(m *manifest.Manifest) (warnings []diag.Diagnostic) {
	found, possible := map[*manifest.Source][]scene.Marker{}, map[*manifest.Source]bool{}
	for _, p := range t.ordered {
		if len(p.source.Markers) > 0 {
			found[p.source] = append(found[p.source], p.markers...)
			possible[p.source] = possible[p.source] || t.files[p.fileName].listed.CanHoldMarkers()
		}
	}
	for i := range m.Sources {
		source := &m.Sources[i]
		markers, tried := found[source]
		switch {
		case !tried:
		case !possible[source]:
			warnings = append(warnings, *diag.New("markers_unsupported", "the format of %s has no entities or empties to take "+
				"as markers; use glTF or .map, or write each as a [[marker]]", source.Path).In(m.Path, source.Line))
		default:
			for _, pattern := range scene.UnmatchedMarkers(source, markers) {
				warnings = append(warnings, *diag.New("markers_unmatched", "%q in markers matches no point entity's class and no "+
					"empty's name in %s; correct the pattern, in which * stands for any characters, or remove it",
					pattern, source.Path).In(m.Path, source.Line))
			}
		}
	}
	return warnings
}
