package keymap

import (
	"slices"
	"testing"
)

func TestEachDefaultKeyIsValidAndDoesOneThing(t *testing.T) {
	owners := map[string]string{}
	for _, action := range Defaults() {
		for _, key := range action.Keys {
			if name, exists := Canonical(key); name != key || !exists || !Suits(action.Name, key) || owners[key] != "" {
				t.Errorf("%s cannot have %q, which is of %q", action.Name, key, owners[key])
			}
			owners[key] = action.Name
		}
	}
}

func TestCanonical(t *testing.T) {
	for input, want := range map[string]string{
		"K": "k", "Shift+Up": "shift+up", "é": "é", "+": "+", "shift+k": "shift+k", "right_click": "right_click",
		"": "", " ": "", "tab": "", "ctrl+k": "", "shift+": "", "shift+1": "", "shift+shift": "", "kk": "",
	} {
		if got, exists := Canonical(input); exists != (want != "") || exists && got != want {
			t.Errorf("%q: got %q, %v; want %q", input, got, exists, want)
		}
	}
}

func TestARebindingTakesItsKeysFromOtherActions(t *testing.T) {
	want := map[string][]string{"help": {"f", "k"}, "frame": {"home"}, "clear": {}, "forward": {"w"}}
	for _, action := range With(map[string][]string{"help": {"f", "k"}, "clear": {}}) {
		if keys, listed := want[action.Name]; action.Keys == nil || listed && !slices.Equal(action.Keys, keys) {
			t.Errorf("%s has %#v, want %q", action.Name, action.Keys, keys)
		}
	}
}
