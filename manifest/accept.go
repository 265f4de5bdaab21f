package manifest

import (
	"slices"
	"strconv"
)

// warningCodes are the codes of all warnings. A test holds them to the error index.
var warningCodes = []string{
	"area_undeclared", "areas_left_out", "bad_property", "coarse_voxels", "costs_left_out", "detour_link", "detour_precision",
	"detour_scale", "empty_layer", "empty_navmesh", "end_moved", "glb_precision", "godot_precision", "hook_failed",
	"hook_timeout", "inside_out", "level_not_drawn", "library_skipped", "link_collapsed", "link_no_marker", "link_off_mesh",
	"links_left_out", "many_tiles", "marker_off_mesh", "markers_unmatched", "markers_unsupported", "no_browser", "no_faces",
	"no_geometry", "no_ground", "over_budget", "route_off_mesh", "route_reachable", "route_too_long", "route_unknown_door",
	"route_unknown_marker", "route_unreachable", "rule_unmatched", "source_open", "store_repaired", "store_unchecked",
	"store_unreadable", "stray_vertex", "unknown_property", "volume_without_area", "watch_failed",
}

func readAccept(root *table) []string {
	codes := root.texts("accept", `["rule_unmatched"]`)
	for _, code := range codes {
		if slices.Contains(warningCodes, code) {
			continue
		}
		remedy := `"navwatch build --strict" names the codes of a build's warnings`
		if meant, _ := nearest(code, warningCodes); meant != "" {
			remedy = "did you mean " + strconv.Quote(meant) + "?"
		}
		root.reject("accept", "accept lists %.60q, which is not the code of a warning; %s", code, remedy)
	}
	return codes
}

// Unaccepted returns the codes of the warnings that the manifest does not accept, sorted and each once.
func (m *Manifest) Unaccepted(warnings []Diagnostic) (codes []string) {
	for _, warning := range warnings {
		if !slices.Contains(m.Accept, warning.Code) {
			codes = append(codes, warning.Code)
		}
	}
	slices.Sort(codes)
	return slices.Compact(codes)
}
