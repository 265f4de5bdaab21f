package check

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"

	"navwatch/internal/scene"
	"navwatch/manifest"
)

func namesOf(l *List) (names []string) {
	for _, marker := range l.Markers {
		names = append(names, marker.Name)
	}
	return names
}

func TestRepeatedNamesAreNumbered(t *testing.T) {
	placed := []scene.Marker{{Name: "a", Origin: scene.Origin{File: "f"}}, {Name: "b", Origin: scene.Origin{File: "f"}}, {Name: "a", Origin: scene.Origin{File: "f"}}, {Name: "a#3", Origin: scene.Origin{File: "f"}}}
	m := &manifest.Manifest{Markers: []manifest.Marker{{Name: "a"}}}
	list := NewList(m, append(scene.MarkupOf(m).Markers, placed...))
	if got := namesOf(list); !slices.Equal(got, []string{"a", "a#2", "b", "a#4", "a#3"}) {
		t.Errorf("got %q", got)
	}
	if got := namesOf(list.Under(&manifest.Manifest{Markers: []manifest.Marker{{Name: "b"}}})); !slices.Equal(got, []string{"b", "a", "b#2", "a#2", "a#3"}) {
		t.Errorf("under another manifest got %q", got)
	}
}

func TestJUnitKeepsNamesAsText(t *testing.T) {
	const name = `</testcase>"&]]>`
	failed := Outcome{Name: name}
	failed.end(codeOffMesh, "%s\x1b", name)
	var text strings.Builder
	if err := (&Result{Markers: []Outcome{failed, {Passed: true}}}).WriteJUnit(&text); err != nil {
		t.Fatal(err)
	}
	var got junitSuites
	if err := xml.Unmarshal([]byte(text.String()), &got); err != nil {
		t.Fatal(err)
	}
	if c := got.Suites[0].Cases[0]; got.Tests != 2 || got.Failures != 1 || c.Name != name || !strings.HasPrefix(c.Failure.Text, name) {
		t.Errorf("got %s", text.String())
	}
}
