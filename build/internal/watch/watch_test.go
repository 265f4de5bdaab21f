package watch

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/filestamp"
)

// eachWay runs a story once on events alone and once on polling alone.
func eachWay(t *testing.T, source string, files []string, story func(*harness)) {
	t.Parallel()
	t.Run("events", func(t *testing.T) { story(newHarness(t, source, files...)) })
	t.Run("polling", func(t *testing.T) {
		d := newHarness(t, source, files...)
		d.loop.notifier.close()
		d.loop.notifier, d.loop.interval = nil, d.loop.settler.poll
		story(d)
	})
}

func TestFilesComeAndGo(t *testing.T) {
	eachWay(t, "maps/**/*.obj", []string{"maps/a.obj"}, func(d *harness) {
		d.start("maps/a.obj=1")
		d.write("maps/a.obj", "22")
		d.await("maps/a.obj=22")
		d.write("maps/x/y/z/b.obj", "1")
		d.await("maps/a.obj=22 maps/x/y/z/b.obj=1")
		d.replace("maps/x/y/z/b.obj", "2")
		d.await("maps/a.obj=22 maps/x/y/z/b.obj=2")
		d.rename("maps/a.obj", "maps/c.obj")
		d.await("maps/c.obj=22 maps/x/y/z/b.obj=2")
		d.rename("maps/c.obj", "maps/c.txt")
		d.await("maps/x/y/z/b.obj=2")
		d.remove("maps/x/y/z/b.obj")
		d.await("source_missing")
		d.rename("maps/c.txt", "maps/x/c.obj")
		d.await("maps/x/c.obj=22")
	})
}

func TestASourceThatIsNotThereYet(t *testing.T) {
	for name, source := range map[string]string{"path": "art/maps/a.obj", "glob": "art/maps/*.obj"} {
		t.Run(name, func(t *testing.T) {
			eachWay(t, source, nil, func(d *harness) {
				d.start("source_missing")
				d.write("art/maps/a.obj", "1")
				d.await("art/maps/a.obj=1")
			})
		})
	}
}

func TestAFolderIsRemovedAndMadeAgain(t *testing.T) {
	eachWay(t, "maps/**/*.obj", []string{"maps/x/a.obj"}, func(d *harness) {
		d.start("maps/x/a.obj=1")
		for round := range 4 {
			d.remove("maps")
			if round%2 == 0 {
				d.await("source_missing")
			}
			for _, content := range []string{fmt.Sprint("made", round), fmt.Sprint("edited", round)} {
				d.write("maps/x/a.obj", content)
				d.await("maps/x/a.obj=" + content)
			}
		}
	})
}

func TestAFolderIsRenamed(t *testing.T) {
	eachWay(t, "maps/**/*.obj", []string{"maps/old/deep/a.obj", "spare/new/deep/a.obj"}, func(d *harness) {
		if d.loop.notifier != nil && inWine {
			d.loop.close()
			d.t.Skip("Wine goes on reporting a renamed folder's files under their old path")
		}
		d.start("maps/old/deep/a.obj=1")
		d.rename("maps/old", "maps/new")
		d.await("maps/new/deep/a.obj=1")
		d.write("maps/new/deep/a.obj", "22")
		d.await("maps/new/deep/a.obj=22")
		d.rename("maps", "aside")
		d.rename("spare", "maps")
		d.await("maps/new/deep/a.obj=1")
		d.write("maps/new/deep/a.obj", "333")
		d.await("maps/new/deep/a.obj=333")
	})
}

func TestSymbolicLinks(t *testing.T) {
	eachWay(t, "maps/**/*.obj", []string{"maps/a.obj", "../one/b.obj", "../two/b.obj", "../props/c.obj"}, func(d *harness) {
		want := func(b, c string) {
			d.t.Helper()
			d.await("maps/a.obj=1 maps/b.obj=" + b + " maps/props/c.obj=" + c)
		}
		d.start("maps/a.obj=1")
		d.link("maps/b.obj", "../../one/b.obj")
		d.link("maps/props", "../../props")
		d.link("maps/loop", ".")
		want("1", "1")
		d.replace("../one/b.obj", "2")
		want("2", "1")
		d.write("../props/c.obj", "22")
		want("2", "22")
		d.link("maps/b.obj", "../../two/b.obj")
		want("1", "22")
		d.remove("../two/b.obj")
		d.await("source_missing")
		d.write("../two/b.obj", "3")
		want("3", "22")
	})
}

func TestAPathInAnotherLetterCaseGetsItsEvents(t *testing.T) {
	for source, name := range map[string]string{"MAPS/Yard.obj": "MAPS/Yard.obj", "MAPS/*.obj": "MAPS/yard.obj"} {
		t.Run(source, func(t *testing.T) {
			d := newHarness(t, source, "maps/yard.obj")
			if _, err := os.Stat(d.path(name)); err != nil {
				d.loop.close()
				t.Skip("this file system tells letter cases apart")
			}
			d.start(name + "=1")
			d.replace("maps/yard.obj", "2")
			d.await(name + "=2")
			d.write("maps/yard.obj", "33")
			d.await(name + "=33")
		})
	}
}

func TestAnEventInAnotherSpellingMatters(t *testing.T) {
	d := newHarness(t, "Maps/Caf\u00e9.obj", "Maps/Caf\u00e9.obj")
	defer d.loop.close()
	d.loop.lookAtAll(hints{})
	for name, want := range map[string]bool{"maps/CAF\u00c9.OBJ": true, "Maps/Cafe\u0301.obj": true, "Maps/Cafe.obj": false} {
		if got := d.loop.view.scope.matters(filepath.Join(d.loop.view.scope.root, name)); got != want {
			t.Errorf("%+q matters: %v", name, got)
		}
	}
}

func TestManifestEdits(t *testing.T) {
	eachWay(t, "a.obj", []string{"a.obj", "maps/b.obj"}, func(d *harness) {
		d.start("a.obj=1")
		d.replace("manifest.toml", sourceOf("a.obj")+"radus = 1\n")
		d.await("unknown_key")
		d.write("manifest.toml", sourceOf("maps/*.obj"))
		d.await("maps/b.obj=1")
		d.write("maps/b.obj", "22")
		d.await("maps/b.obj=22")
		d.remove("manifest.toml")
		d.await("no_manifest")
		d.write("manifest.toml", sourceOf("a.obj"))
		d.await("a.obj=1")
	})
}

func TestBlenderLeavesAnExportEmptyAndThenFillsIt(t *testing.T) {
	eachWay(t, "*.obj", []string{"a.obj", "b.obj"}, func(d *harness) {
		d.start("a.obj=1 b.obj=1")
		d.write("a.obj", "")
		d.linger()
		d.replace("b.obj", "2")
		d.linger()
		d.write("a.obj", "22")
		d.next("a.obj=22 b.obj=2")
	})
}

func TestBlenderMovesTheOldFileAside(t *testing.T) {
	eachWay(t, "*.blend*", []string{"a.blend"}, func(d *harness) {
		d.loop.settler.absence = forever
		d.start("a.blend=1")
		d.write("a.blend@", "2")
		d.rename("a.blend", "a.blend1")
		d.linger()
		d.rename("a.blend@", "a.blend")
		d.next("a.blend=2")
	})
}

// newHastyDesk builds for nothing but a file that is put in place whole.
func newHastyDesk(t *testing.T, source string, files ...string) *harness {
	d := newHarness(t, source, files...)
	d.loop.settler.quiet = forever
	return d
}

func TestOnlyARenameOverBuildsAtOnce(t *testing.T) {
	d := newHastyDesk(t, "*.obj", "a.obj")
	d.start("a.obj=1")
	d.replace("a.obj", "2")
	d.next("a.obj=2")
	d.write("a.obj", "half")
	d.linger()
	if len(d.results) > 0 {
		t.Errorf("built %q without waiting for quiet", <-d.results)
	}
}

// Any of these files, if taken for a save, would hold up the build for ever.
func TestBackupsAndOutputsAreNoSaves(t *testing.T) {
	d := newHastyDesk(t, "**/*.obj*", "a.obj")
	d.write("manifest.toml", sourceOf("**/*.obj*")+"[[export]]\npath = 'navmesh.obj'\n")
	d.start("a.obj=1")
	for _, name := range []string{
		"autosave/a.1.obj", "a.obj~", "a.obj.bak", "a.obj-Xy12Zw", ".a.obj.swp", ".git/b.obj", ".navwatch/tiles.db", "navmesh.obj", "notes.txt",
	} {
		d.write(name, "other")
	}
	d.replace("a.obj", "2")
	d.next("a.obj=2")
}

func TestACreationIsNotTakenForARename(t *testing.T) {
	old, fresh := filestamp.Stamp{Size: 9, Identity: 1}, filestamp.Stamp{Size: 4, Identity: 2}
	for name, c := range map[string]struct {
		before filestamp.Stamp
		ops    []fsnotify.Op
		want   kind
	}{
		"put over the old file":       {old, []fsnotify.Op{fsnotify.Create}, replaced},
		"new":                         {filestamp.Stamp{}, []fsnotify.Op{fsnotify.Create}, written},
		"removed and made again":      {old, []fsnotify.Op{fsnotify.Remove, fsnotify.Create}, written},
		"met before its creation":     {filestamp.Stamp{Size: 1, Identity: 2}, []fsnotify.Op{fsnotify.Create}, written},
		"put over, and then appended": {old, []fsnotify.Op{fsnotify.Create, fsnotify.Write}, written},
	} {
		var h hints
		for _, op := range c.ops {
			h.add(fsnotify.Event{Name: "a", Op: op}, false)
		}
		if got := changeOf("a", c.before, fresh, h.paths["a"]).kind; got != c.want {
			t.Errorf("%s: kind %d, want %d", name, got, c.want)
		}
	}
}

func TestABranchSwitch(t *testing.T) {
	d := newHarness(t, "maps/**/*.obj")
	perFolder := 100
	if inWine { // where a look at thousands of files takes seconds
		perFolder = 4
	}
	name := func(i int) string { return fmt.Sprintf("maps/%02d/%04d.obj", i/perFolder, i) }
	checkOut := func(from, to int, content string) string {
		var all []string
		for i := from; i < to; i++ {
			d.remove(name(i))
			d.write(name(i), content)
			all = append(all, name(i)+"="+content)
		}
		return strings.Join(all, " ")
	}
	d.start(checkOut(0, 20*perFolder, "main"))
	for folder := range 5 {
		d.remove(fmt.Sprintf("maps/%02d", folder))
	}
	branch := checkOut(5*perFolder, 25*perFolder, "branch")
	d.await(branch)
	d.write(name(25*perFolder-1), "branched")
	d.await(branch + "ed")
}

func TestTheSystemsQueueOverflows(t *testing.T) {
	text, err := os.ReadFile("/proc/sys/fs/inotify/max_queued_events")
	queue, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil || runtime.GOOS != "linux" || queue > 1<<17 {
		t.Skip("there is no inotify queue short enough to fill")
	}
	d := newHarness(t, "**/*.obj", "a.obj", "0.txt", "1.txt")
	d.start("a.obj=1")
	func() {
		d.loop.notifier.mutex.Lock() // stops the draining
		defer d.loop.notifier.mutex.Unlock()
		const readAhead = 5000
		for i := range queue + readAhead { // the system merges an event only with the one before
			d.must(os.Chmod(d.path(fmt.Sprint(i%2, ".txt")), 0o644))
		}
		d.write("a.obj", "22")
		d.write("new/b.obj", "1")
	}()
	d.await("a.obj=22 new/b.obj=1")
	d.write("new/b.obj", "22")
	d.await("a.obj=22 new/b.obj=22")
}

func TestTheSweepFindsASaveThatSentNoEvent(t *testing.T) {
	d := newHarness(t, "a.obj", "a.obj", "../elsewhere/other")
	d.must(os.Link(d.path("a.obj"), d.path("../elsewhere/a.obj")))
	d.loop.interval = d.loop.settler.poll
	d.start("a.obj=1")
	d.write("../elsewhere/a.obj", "22")
	d.next("a.obj=22")
}

func TestPollingTakesOverWhenWatchingFails(t *testing.T) {
	d := newHarness(t, "a.obj", "a.obj")
	d.loop.notifier.close() // it now refuses every folder
	d.start("watch_failed")
	d.next("a.obj=1")
	d.write("a.obj", "22")
	d.next("a.obj=22")
}

func TestAFolderUnderTwoNamesIsNotNewForEver(t *testing.T) {
	d := newHarness(t, "a.obj")
	defer d.loop.close()
	d.link("alias", ".")
	var again bool
	for range 2 {
		var err error
		again, err = d.loop.notifier.follow(map[string]bool{d.dir: true, d.path("alias"): true}, false)
		d.must(err)
	}
	if again {
		t.Error("it asks for another look")
	}
}

func TestASaveSupersedesTheRunningBuild(t *testing.T) {
	d := newHarness(t, "a.obj", "a.obj")
	d.before = func(ctx context.Context, read string) error {
		if read == "a.obj=slow" {
			d.results <- "started"
			<-ctx.Done()
		}
		return ctx.Err()
	}
	d.start("a.obj=1")
	d.replace("a.obj", "slow")
	d.next("started")
	d.replace("a.obj", "2")
	d.next("a.obj=2")
}

func TestABuildFinishesThoughEachMeetsASave(t *testing.T) {
	d := newHarness(t, "a.obj", "a.obj")
	d.loop.settler.maxDelay = 100 * time.Millisecond
	d.before = func(ctx context.Context, _ string) error {
		if err := os.WriteFile(d.path("a.obj"), []byte("1"), 0o666); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
		case <-time.After(d.loop.settler.maxDelay):
		}
		return ctx.Err()
	}
	d.start("a.obj=1")
	d.next("a.obj=1")
}

func TestAPassingErrorIsRetriedAndToldOnce(t *testing.T) {
	d := newHarness(t, "a.obj", "a.obj")
	d.loop.settler.recheck = 4 * time.Millisecond
	tries := 0
	d.before = func(context.Context, string) error {
		tries++
		if tries <= 3 {
			return diag.New("store_io", "the disk is full at try %d", tries)
		}
		return nil
	}
	d.start("store_io")
	d.next("a.obj=1")
}

// Whatever is done to the folders, and however fast, events alone bring the watch to what is on disk.
func TestRandomEditsAreNeverMissed(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			d, rng := newHarness(t, "**/*.obj", "z.obj"), rand.New(rand.NewPCG(seed, 0))
			folder := func() string {
				return []string{"p", "q", "p/p", "p/q", "q/p", "q/p/q"}[rng.IntN(6)]
			}
			d.start("z.obj=1")
			last := "z.obj=1"
			for step := range 120 {
				switch name := folder() + "/a.obj"; rng.IntN(5) {
				case 0, 1:
					d.write(name, fmt.Sprint(step))
				case 2:
					d.replace(name, fmt.Sprint(step))
				case 3:
					d.remove(folder())
				case 4:
					if !inWine { // see TestAFolderIsRenamed
						_ = os.Rename(d.path(folder()), d.path(folder())) // many pairs cannot be
					}
				}
				if rng.IntN(6) == 0 {
					if now := d.onDisk(); now != last {
						d.await(now)
						last = now
					}
				}
			}
		})
	}
}

func TestTheProjectIsReplaced(t *testing.T) {
	eachWay(t, "a.obj", []string{"a.obj"}, func(d *harness) {
		d.start("a.obj=1")
		d.must(os.CopyFS(d.dir+".new", os.DirFS(d.dir)))
		d.write("../project.new/a.obj", "22")
		d.rename(".", "../project.old")
		d.rename("../project.new", ".")
		d.await("a.obj=22")
		d.write("a.obj", "333")
		d.await("a.obj=333")
	})
}
