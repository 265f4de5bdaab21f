package tracker

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"testing"
	"time"

	"navwatch/internal/bake"
	"navwatch/internal/base/diag"
	"navwatch/internal/base/filestamp"
	"navwatch/internal/base/geom"
	"navwatch/internal/source"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/tile"
	"navwatch/manifest"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newSources returns a level of one file on two layouts.
func newSources(t testing.TB) Sources {
	path := filepath.Join(t.TempDir(), manifest.FileName)
	must(t, os.WriteFile(path, []byte(`source = [{path = "level.obj"}]
		agent = [{name = "human"}, {name = "ogre", radius = 0.8}]`), 0o666))
	m, err := manifest.Load(path)
	must(t, err)
	return saveCrateAt(t, m, 1)
}

// saveCrateAt dates the file ahead, so that its stamp never settles, however slow the machine.
func saveCrateAt(t testing.TB, m *manifest.Manifest, x float64) Sources {
	path := filepath.Join(m.Dir, "level.obj")
	must(t, os.WriteFile(path, testscene.Scene{
		testscene.Box("Floor", geom.Vec{0, -1, 0}, geom.Vec{20, 0, 9}), testscene.Box("Crate", geom.Vec{x, 0, 2}, geom.Vec{x + 1, 1, 3}),
	}.OBJ(), 0o666))
	must(t, os.Chtimes(path, time.Time{}, time.Now().Add(time.Hour)))
	listing, err := source.List(m)
	must(t, err)
	return Sources{Manifest: m, Listing: listing}
}

func updated(t testing.TB, l *Tracker, sources Sources) *Tracker {
	t.Helper()
	must(t, l.Update(t.Context(), sources, 1))
	return l
}

func keysOf(l *Tracker) map[geom.Coord]tile.Key {
	keys := map[geom.Coord]tile.Key{}
	for c := range l.AgentGrid(0).All() {
		keys[c], _ = l.AgentGrid(0).Key(c)
	}
	return keys
}

// Two saves within one tick of the file system's clock have the very same stamp.
func TestAnUnsettledStampProvesNothing(t *testing.T) {
	first := newSources(t)
	l := updated(t, New(bake.Traits), first)
	before, restored := keysOf(l), Restore(bake.Traits, l.Unsaved())
	second := saveCrateAt(t, first.Manifest, 5)
	for _, l := range []*Tracker{l, restored} {
		l.files["level.obj"].stamp = second.Listing.Files[0].Stamp
		if got := keysOf(updated(t, l, second)); maps.Equal(got, before) || !maps.Equal(got, keysOf(updated(t, New(bake.Traits), second))) {
			t.Error("the second save was missed")
		}
	}
}

func TestTheSameBytesAreNotParsed(t *testing.T) {
	first := newSources(t)
	l := updated(t, New(bake.Traits), first)
	restored := updated(t, Restore(bake.Traits, l.Unsaved()), saveCrateAt(t, first.Manifest, 1))
	if restored.files["level.obj"].content != nil || !maps.Equal(keysOf(restored), keysOf(l)) {
		t.Error("the summaries were not enough")
	}
}

func TestAnUnchangedObjectIsNotBinned(t *testing.T) {
	first := newSources(t)
	l := updated(t, Restore(bake.Traits, updated(t, New(bake.Traits), first).Unsaved()), saveCrateAt(t, first.Manifest, 5))
	for _, o := range l.ordered[0].objects {
		if binned := o.binnings[0].whole != nil; binned != (o.name == "Crate") {
			t.Errorf("%s: binned is %v", o.name, binned)
		}
	}
}

func TestASummaryCutShortOnlyCostsWork(t *testing.T) {
	sources := newSources(t)
	l := updated(t, New(bake.Traits), sources)
	for key, value := range l.Unsaved() {
		for length := range value {
			summaries := l.Unsaved()
			summaries[key] = value[:length]
			restored := updated(t, Restore(bake.Traits, summaries), sources)
			if !maps.Equal(keysOf(restored), keysOf(l)) || string(restored.Unsaved()[key]) != string(value) {
				t.Fatalf("%q was not made anew after a cut at %d", key, length)
			}
		}
	}
}

// Whatever a summary holds, it is refused or survives a round trip, and the level can be brought up to date from it.
func FuzzRestore(f *testing.F) {
	sources := newSources(f)
	l := updated(f, New(bake.Traits), sources)
	sound := l.Unsaved()
	keys := map[bool]string{true: fileKey("level.obj"), false: l.ordered[0].key}
	f.Add(false, sound[keys[false]])
	f.Add(false, bytes.Replace(sound[keys[false]], []byte("level.obj"), []byte("other.obj"), 1))
	f.Add(true, sound[keys[true]])
	f.Add(true, (&file{settled: true, stamp: filestamp.Stamp{Size: 9, Modified: -1, Changed: 1 << 60, Identity: 7}}).encode())
	f.Fuzz(func(t *testing.T, ofFile bool, value []byte) {
		key, summaries := keys[ofFile], maps.Clone(sound)
		again := func(value []byte) []byte {
			l := Restore(bake.Traits, map[string][]byte{key: value})
			l.unsaved[key] = true
			return l.Unsaved()[key]
		}
		if once := again(value); once != nil && string(again(once)) != string(once) {
			t.Fatal("the summary changes on a round trip")
		}
		summaries[key] = value
		l := updated(t, Restore(bake.Traits, summaries), sources)
		l.Warnings(sources.Manifest)
		for agent := range sources.Manifest.Agents {
			for c := range l.AgentGrid(agent).All() {
				if len(l.AgentGrid(agent).Files(c)) == 0 {
					t.Fatalf("tile %v has no source", c)
				}
			}
		}
	})
}

// Settled is called while a file is read.
func TestAPanicInReadingNamesTheFile(t *testing.T) {
	sources := newSources(t)
	l := updated(t, New(bake.Traits), sources)
	must(t, os.WriteFile(sources.Listing.Files[0].Path, []byte("v 0 0 0\n"), 0o666))
	err := l.Update(t.Context(), Sources{Manifest: sources.Manifest, Settled: func(source.File) bool { panic("oops") }}, 2)
	if !diag.IsInternal(err) || diag.All(err)[0].File != "level.obj" {
		t.Errorf("got %v", err)
	}
}
