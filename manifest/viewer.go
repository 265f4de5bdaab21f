package manifest

import "navwatch/internal/config/keymap"

// Viewer holds the settings of the browser viewer.
type Viewer struct {
	// Keys gives the keys and buttons of each action that is rebound. It is nil if none is.
	Keys map[string][]string
}

func readViewer(viewer *table) (v Viewer) {
	t, owners := viewer.child("keys", "[viewer.keys]"), map[string]string{}
	for _, action := range keymap.Defaults() {
		value, given := t.get(action.Name)
		if !given {
			continue
		}
		items, isList := value.([]any)
		if !isList {
			items = []any{value}
		}
		keys := []string{}
		for _, item := range items {
			text, isText := item.(string)
			key, exists := keymap.Canonical(text)
			switch owner := owners[key]; {
			case !isText:
				t.wrongType(action.Name, item, `a key in quotes or a list of them, as in ["k", "shift+up"]`)
			case !exists:
				t.reject(action.Name,
					`%q is no key or button; write a character, or a name such as "space", "shift+up" or "right_click"`, text)
			case !keymap.Suits(action.Name, key):
				t.reject(action.Name, "%s cannot be done with %q; use one like %q", action.Name, text, action.Keys[0])
			case owner != "":
				t.reject(action.Name, "%q is already bound to %s; give each key once", text, owner)
			default:
				keys, owners[key] = append(keys, key), action.Name
			}
		}
		if v.Keys == nil {
			v.Keys = map[string][]string{}
		}
		v.Keys[action.Name] = keys
	}
	return v
}
