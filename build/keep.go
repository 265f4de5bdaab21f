package build

import (
	"navwatch/internal/base/diag"
	"navwatch/internal/base/english"
	"navwatch/internal/check"
	"navwatch/manifest"
)

// keptFrom returns the markers from which keep = "reachable" starts, and the patterns of keep_from that match none.
func (l *level) keptFrom() (starts []check.Marker, unmatched []string) {
	if patterns := l.manifest.KeepFrom; patterns != nil {
		return l.checks.Match(patterns).Any(patterns)
	}
	return l.checks.Markers, nil
}

// requireStarts refuses to replace the navmesh with one that keeps nothing.
func (l *level) requireStarts() error {
	m := l.manifest
	if starts, _ := l.keptFrom(); m.Keep != manifest.KeepReachable || len(starts) > 0 {
		return nil
	}
	if len(l.checks.Markers) > 0 {
		return diag.New("bad_value", `keep_from matches no marker, so no ground would be kept; correct its patterns: the first marker is %q`,
			l.checks.Markers[0].Name).In(m.Path, m.KeepLine)
	}
	return diag.New("bad_value", `keep = "reachable" needs a marker to start from; add a [[marker]], or give a source markers = ["spawn*"]`).
		In(m.Path, m.KeepLine)
}

func (l *level) keepWarnings() (warnings []diag.Diagnostic) {
	_, unmatched := l.keptFrom()
	for _, pattern := range unmatched {
		warning := diag.New("markers_unmatched", `the pattern %q in keep_from matches no marker; "navwatch check" lists them`, pattern)
		warnings = append(warnings, *warning.In(l.manifest.Path, l.manifest.KeepLine))
	}
	return warnings
}

// keepText is the setting as status shows it.
func keepText(m *manifest.Manifest) string {
	if m.Keep != manifest.KeepReachable || m.KeepFrom == nil {
		return string(m.Keep)
	}
	return string(m.Keep) + " from " + english.Quoted(m.KeepFrom)
}
