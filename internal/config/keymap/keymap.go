// Package keymap is the viewer's one table from keys and buttons to named actions.
package keymap

import (
	"maps"
	"slices"
	"strings"
	"unicode"
)

// Action is something that the viewer does, with the inputs that ask for it.
type Action struct {
	Name string   `json:"name"`
	Keys []string `json:"keys"`
	Does string   `json:"does"`
}

// Defaults returns the table as it is without a manifest.
func Defaults() []Action {
	action := func(name, keys, does string) Action { return Action{name, strings.Fields(keys), does} }
	return []Action{
		action("turn", "left_drag", "Turn the camera; from the top, pan"),
		action("pan", "right_drag middle_drag shift+left_drag", "Pan"),
		action("zoom_in", "wheel_up + =", "Move closer"),
		action("zoom_out", "wheel_down -", "Move away"),
		action("forward", "w", "Move forward"),
		action("back", "s", "Move back"),
		action("left", "a", "Move left"),
		action("right", "d", "Move right"),
		action("up", "e", "Move up"),
		action("down", "q", "Move down"),
		action("faster", "shift", "Move faster while held"),
		action("turn_left", "left", "Turn left"),
		action("turn_right", "right", "Turn right"),
		action("turn_up", "up", "Look up"),
		action("turn_down", "down", "Look down"),
		action("next_camera", "c", "Orbit, fly or top-down"),
		action("frame", "f home", "Go back to the first view"),
		action("center", "middle_click g", "Centre on the pointer, or by key on the selection"),
		action("select", "left_click enter", "Use the tool at the pointer, or by key at the centre"),
		action("path_point", "right_click shift+left_click shift+enter", "Set an end of the path"),
		action("next_tool", "p", "Inspect, path or crowd"),
		action("clear", "escape", "Clear the selection and the path"),
		action("next_colouring", "m", "Colour by area, island, tile or build time"),
		action("next_agent", "n", "Show the next agent"),
		action("slice_down", "[ pagedown", "Lower the height slice"),
		action("slice_up", "] pageup", "Raise the height slice"),
		action("toggle_level", "1", "Level geometry"),
		action("toggle_navmesh", "2", "Navmesh"),
		action("toggle_outlines", "3", "Outlines"),
		action("toggle_grid", "4", "Tile grid"),
		action("toggle_links", "5", "Links"),
		action("toggle_markers", "6", "Markers"),
		action("toggle_volumes", "7", "Volumes and brushes"),
		action("toggle_voxels", "8", "Voxels"),
		action("toggle_xray", "9 x", "X-ray: see the navmesh through the level"),
		action("toggle_culling", "0", "Culling"),
		action("toggle_panels", "h", "Hide or show the panels"),
		action("help", "?", "Show this table"),
	}
}

// named are the inputs that are no character. Tab is not among them, since it moves the focus.
var named = strings.Fields(`left right up down space enter escape backspace delete insert home end pageup pagedown shift
	left_click middle_click right_click left_drag middle_drag right_drag wheel_up wheel_down`)

// Canonical returns an input's name as the viewer spells it, and whether there is such an input.
func Canonical(input string) (string, bool) {
	input = strings.ToLower(input)
	key, shifted := strings.CutPrefix(input, "shift+")
	if letters := []rune(key); len(letters) == 1 {
		// Shift turns other characters into different ones, which have their own names.
		visible := unicode.IsGraphic(letters[0]) && !unicode.IsSpace(letters[0])
		return input, unicode.IsLetter(letters[0]) || visible && !shifted
	}
	return input, slices.Contains(named, key) && input != "shift+shift"
}

// Suits reports whether an input can drive an action. Only a drag has the direction that turning and panning need, and
// only a key can be held.
func Suits(action, input string) bool {
	if action == "faster" && (strings.HasSuffix(input, "_click") || strings.Contains(input, "wheel_")) {
		return false
	}
	return strings.HasSuffix(input, "_drag") == (action == "turn" || action == "pan")
}

// With returns the table with some actions rebound. Their inputs are taken from the actions that had them.
func With(rebound map[string][]string) []Action {
	taken := slices.Concat(slices.Collect(maps.Values(rebound))...)
	table := Defaults()
	for i := range table {
		if keys, ok := rebound[table[i].Name]; ok {
			table[i].Keys = append([]string{}, keys...)
		} else {
			table[i].Keys = slices.DeleteFunc(table[i].Keys, func(key string) bool { return slices.Contains(taken, key) })
		}
	}
	return table
}
