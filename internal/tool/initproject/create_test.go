package initproject

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"navwatch/manifest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func createAndLoad(t *testing.T, levels ...string) *manifest.Manifest {
	t.Helper()
	_, err := Create(t.Context(), manifest.FileName, levels)
	must(t, err)
	m, err := manifest.Load(manifest.FileName)
	must(t, err)
	return m
}

func TestAnyNameSurvivesTOML(t *testing.T) {
	t.Chdir(t.TempDir())
	names := []string{"a.obj", "[a].obj", "{a,b}.obj", "a}.obj", "a].obj", "it's #1.obj", "城 😀.obj", "{{.}}.obj"}
	if runtime.GOOS != "windows" {
		names = append(names, `say "a".obj`, "*.obj", "?.obj")
	}
	for _, name := range names {
		must(t, os.WriteFile(name, nil, 0o666))
	}
	m := createAndLoad(t, names...)
	for i, name := range names {
		if m.Sources[i].Path != name {
			t.Errorf("%q was read back as %q", name, m.Sources[i].Path)
		}
	}
}

func TestNamesThatAManifestCannotHoldAreRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{`a\b.obj`, "a\nb.obj"} {
		if os.WriteFile(name, nil, 0o666) != nil {
			continue // nor can this system
		}
		if _, err := Create(t.Context(), "manifest.toml", []string{name}); err == nil {
			t.Errorf("%q was accepted", name)
		}
	}
}

func TestParentOfALinkedWorkingFolder(t *testing.T) {
	root := t.TempDir()
	must(t, os.MkdirAll(filepath.Join(root, "game", "nav"), 0o777))
	must(t, os.WriteFile(filepath.Join(root, "game", "a.obj"), nil, 0o666))
	if err := os.Symlink(filepath.Join(root, "game", "nav"), filepath.Join(root, "link")); err != nil {
		t.Skip(err)
	}
	t.Chdir(filepath.Join(root, "link"))
	m := createAndLoad(t, "../a.obj")
	if m.Sources[0].Path != "../a.obj" {
		t.Errorf("the path is %q", m.Sources[0].Path)
	}
	_, err := os.Stat(filepath.Join(m.Dir, m.Sources[0].Path))
	must(t, err)
}

func TestCommentedSettingsAreTheDefaults(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("yard.obj", []byte(yardOBJ), 0o666))
	want := createAndLoad(t, "yard.obj")
	text, err := os.ReadFile("manifest.toml")
	must(t, err)
	text = regexp.MustCompile(`(?m)^# (\w+ = |\[)`).ReplaceAll(text, []byte("$1"))
	must(t, os.WriteFile("manifest.toml", text, 0o666))
	got, err := manifest.Load("manifest.toml")
	must(t, err)
	if got.Bounds == nil || got.CacheSize < 0 || len(got.Exports) != 1 || len(got.Sources[0].Rules) != 2 ||
		got.Hooks.OnBuild.Command == nil || got.Hooks.OnError.Command == nil ||
		len(got.Areas)+len(got.Volumes)+len(got.Brushes)+len(got.Links)+len(got.Markers)+len(got.Checks) != 7 {
		t.Errorf("an example was not read: %+v", got)
	}
	shown := cmpopts.IgnoreFields(manifest.Manifest{}, "Bounds", "CacheSize", "Exports", "Hooks.OnBuild", "Hooks.OnError",
		"Areas", "Volumes", "Brushes", "Links", "Markers", "Checks")
	if diff := cmp.Diff(want, got, shown, cmpopts.IgnoreUnexported(manifest.Manifest{}), cmpopts.IgnoreFields(manifest.Source{}, "Rules")); diff != "" {
		t.Error(diff)
	}
}
