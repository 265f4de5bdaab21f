package check

import (
	"slices"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/scene"
)

// PlaceLinks returns some links with the positions of the markers that they name. It leaves out, with a warning, a link
// that names a marker which is not there.
func (l *List) PlaceLinks(links []scene.Link, frame geom.Frame) (placed []scene.Link, warnings []diag.Diagnostic) {
	if !slices.ContainsFunc(links, func(link scene.Link) bool { return link.FromMarker != "" || link.ToMarker != "" }) {
		return links, nil
	}
	markers := map[string]geom.Vec{}
	for _, marker := range l.Markers {
		markers[marker.Name] = frame.In(marker.At)
	}
	find := func(link *scene.Link, name string, at *geom.Vec) (found bool) {
		if name == "" {
			return true
		}
		if *at, found = markers[name]; !found {
			warnings = append(warnings, *diag.New("link_no_marker", `%s names a marker that is not there, %q, so it is left out; `+
				`"navwatch check" lists the markers`, link.Label(), name).In(link.File, link.Line))
		}
		return found
	}
	placed = make([]scene.Link, 0, len(links))
	for _, link := range links {
		if find(&link, link.FromMarker, &link.From) && find(&link, link.ToMarker, &link.To) {
			placed = append(placed, link)
		}
	}
	return placed, warnings
}
