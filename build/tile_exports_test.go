package build

import (
	"errors"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"navwatch/build/internal/watch"
	"navwatch/internal/base/geom"
	"navwatch/internal/export"
	"navwatch/internal/testing/testscene"
	"navwatch/manifest"
	"navwatch/store"
)

const tileExports = `
[[export]]
path = "out/{i}_{j}.navmesh"
[[export]]
path = "out/t{j}-{i}.obj"
[[export]]
path = "out/{i}/{j}.glb"
[[export]]
path = "out/{i}_{j}.tres"
`

// heldFile is a file as it was at some moment, or a folder.
type heldFile struct {
	content string
	info    fs.FileInfo
}

func (p *project) exported() map[string]heldFile {
	return filesIn(p.t, filepath.Join(p.manifest.Dir, "out"))
}

func filesIn(t *testing.T, out string) map[string]heldFile {
	files := map[string]heldFile{}
	must(t, filepath.WalkDir(out, func(path string, entry fs.DirEntry, err error) error {
		var file heldFile
		if err == nil && !entry.IsDir() {
			data, readErr := os.ReadFile(path)
			info, statErr := os.Stat(path)
			file, err = heldFile{string(data), info}, errors.Join(readErr, statErr)
		}
		files[strings.TrimPrefix(path, out)] = file
		return err
	}))
	return files
}

func TestTileExportsEqualCleanOnesAndSpareTheRest(t *testing.T) {
	forSeeds(t, 3, func(t *testing.T, seed uint64) {
		const size = 16
		rng, level := rand.New(rand.NewPCG(seed, 5)), testscene.Random(seed, size)
		p, last := newProject(t, level, tileExports), level
		p.build(Options{})
		for step := range 8 {
			level = level.Edited(rng, size)
			// An island that moves makes tiles come and go.
			at := geom.Vec{float64(20 + 7*rng.IntN(3)), 0, float64(7 * rng.IntN(2))}
			saved := append(slices.Clone(level), testscene.Box("island", at, at.Add(geom.Vec{5, 1, 5})))
			files := p.exported()
			victim := filepath.Join(p.manifest.Dir, "out", []string{"0_0.navmesh", "t0-0.obj", "0/0.glb", "0_0.tres"}[rng.IntN(4)])
			switch (int(seed) + step) % 6 {
			case 0:
				must(t, os.Remove(victim))
				saved = last
			case 1: // altered, keeping size and time
				info, err := os.Stat(victim)
				must(t, err)
				must(t, errors.Join(os.WriteFile(victim, make([]byte, info.Size()), 0o666), os.Chtimes(victim, time.Time{}, info.ModTime())))
				saved = last
			case 2: // killed before the indexes and the ledger were written, and then undone
				ledger, err := os.ReadFile(p.manifest.Store + ".delivered")
				must(t, err)
				p.save(saved)
				p.build(Options{})
				must(t, os.WriteFile(p.manifest.Store+".delivered", ledger, 0o666))
				for name, file := range files {
					if strings.HasSuffix(name, ".json") {
						must(t, os.WriteFile(filepath.Join(p.manifest.Dir, "out", name), []byte(file.content), 0o666))
					}
				}
				saved = last
			case 3:
				must(t, os.WriteFile(export.Paths(p.manifest.Exports[rng.IntN(4)])[0], []byte(`{"tiles":[`), 0o666))
			case 4:
				e := &p.manifest.Exports[rng.IntN(4)]
				e.Origin[0], e.DetourRefs = e.Origin[0]+5, 96-e.DetourRefs
			}
			before := p.exported()
			p.save(saved)
			p.build(Options{})
			clean := newProject(t, saved, tileExports)
			for i, e := range p.manifest.Exports {
				clean.manifest.Exports[i].Origin, clean.manifest.Exports[i].DetourRefs = e.Origin, e.DetourRefs
			}
			clean.build(Options{})
			wantSameFiles(t, step, before, p.exported(), clean.exported())
			last = saved
		}
	})
}

func wantSameFiles(t *testing.T, step int, before, got, want map[string]heldFile) {
	t.Helper()
	if g, w := slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)); !slices.Equal(g, w) {
		t.Fatalf("step %d: the files are %q, want %q", step, g, w)
	}
	for name, file := range got {
		if file.content != want[name].content {
			t.Fatalf("step %d: %s differs from a clean export", step, name)
		}
		old := before[name]
		if old.info != nil && old.content == file.content && (!os.SameFile(old.info, file.info) || !old.info.ModTime().Equal(file.info.ModTime())) {
			t.Fatalf("step %d: %s was rewritten as it was", step, name)
		}
	}
}

func TestAnEditReadsOnlyItsTilesForAMesh(t *testing.T) {
	floor := testscene.Box("floor", geom.Vec{}, geom.Vec{levelSize, 1, levelSize})
	p := newProject(t, testscene.Scene{floor}, "")
	update := func() *export.Summary {
		p.build(Options{})
		e := manifest.Export{Path: filepath.Join(p.manifest.Dir, "{i}_{j}.glb"), PerTile: true, Layer: manifest.LayerNavmesh}
		summary, err := (&export.Exporter{Store: p.manifest.Store}).Write(t.Context(), e, nil)
		must(t, err)
		return summary
	}
	update()
	p.save(testscene.Scene{floor, testscene.Box("post", geom.Vec{15.8, 1, 15.8}, geom.Vec{16.2, 3, 16.2})})
	if s := update(); s.Tiles != 25 || s.Written != 1 || s.Decoded > 5 {
		t.Errorf("%d of %d tiles were read and %d written, want the post's tile and at most its neighbours", s.Decoded, s.Tiles, s.Written)
	}
}

func TestOnBuildHearsOfRestoredTilesAndAnOvertakenStoreIsRedone(t *testing.T) {
	d := newHookedProject(t)
	out := filepath.Join(d.m.Dir, "out")
	d.m.Exports = []manifest.Export{
		{Path: filepath.Join(out, "{i}_{j}.navmesh"), PerTile: true, Agent: "human", Layer: manifest.LayerNavmesh},
		{Path: filepath.Join(out, "all.db"), Layer: manifest.LayerNavmesh},
	}
	report := d.commit(5)
	d.commit(20)
	d.postBuild(report)
	d.postBuild(d.commit(5))
	d.postBuild(d.commit(5))
	d.wantHeard(1, 3)
	world, err := store.ReadWorld(d.m.Exports[1].Path, "ogre")
	d.check(err)
	if _, err := os.Stat(filepath.Join(out, "1_0.navmesh")); err == nil || world.Generation != 3 {
		t.Errorf("the store has generation %d, and the undone tile's file gives %v", world.Generation, err)
	}
	d.check(os.Remove(filepath.Join(out, "index.navmesh.params")))
	d.postBuild(d.commit(5))
	d.wantHeard(3)
	d.read(filepath.Join(out, "index.navmesh.params"))
}

func TestWatchRestoresATilesFile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := startWatch(t, watch.DefaultPoll, "[[export]]\npath = 'out/{i}/{j}.obj'")
		w.built()
		for range 2 {
			w.silentFor(time.Minute)
			must(t, os.Remove(filepath.Join(w.manifest.Dir, "out", "0", "0.obj")))
		}
	})
}
