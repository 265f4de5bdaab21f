package build

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"strings"
	"testing"
	"time"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/filestamp"
	"navwatch/internal/base/geom"
	"navwatch/internal/source"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/tile"
	"navwatch/manifest"
	"navwatch/store"
)

func sampleDraft(seed uint64) *draft { return newDraft(rand.New(rand.NewPCG(seed, 3))) }

// withCrate returns the draft with a crate that x puts somewhere new.
func (d *draft) withCrate(x float64) *draft {
	next := d.clone()
	next.scenes["props/crate.obj"] = testscene.Scene{testscene.Box("Crate", geom.Vec{x, -2, 1}, geom.Vec{x + 2, 2, 3})}
	return next
}

// forBuilders runs a test with a new session for each build, and with one that lasts.
func forBuilders(t *testing.T, test func(t *testing.T, build func(*checkout) *Report)) {
	t.Run("run", func(t *testing.T) {
		t.Parallel()
		test(t, func(c *checkout) *Report { return c.run("db") })
	})
	t.Run("session", func(t *testing.T) {
		t.Parallel()
		s := newSession(Options{})
		test(t, func(c *checkout) *Report { return c.resume(s, "db") })
	})
}

func wantNoWork(t *testing.T, what string, got, before *Report) {
	t.Helper()
	if got.Built+got.Cached+got.Removed != 0 || got.Digest != before.Digest || got.Generation != before.Generation {
		t.Errorf("%s: got %+v after %+v", what, got, before)
	}
}

func TestSavesThatKeepTheGeometryBuildNothing(t *testing.T) {
	forBuilders(t, func(t *testing.T, build func(*checkout) *Report) {
		d := sampleDraft(1)
		c := newCheckout(t, d)
		first := build(c)
		for name, content := range c.files {
			must(t, os.Chtimes(c.path(name), time.Time{}, time.Now().Add(time.Hour)))
			wantNoWork(t, "touching "+name, build(c), first)
			if path.Ext(name) == ".glb" { // which has neither comments nor lines
				continue
			}
			c.write(name, "# a remark\n"+content)
			wantNoWork(t, "a comment in "+name, build(c), first)
			c.write(name, strings.ReplaceAll(content, "\n", "\r\n"))
			wantNoWork(t, "CRLF in "+name, build(c), first)
		}
		for name, objects := range d.scenes {
			c.write(name, string(objects.Shuffled(rand.New(rand.NewPCG(1, 1))).OBJ()))
			wantNoWork(t, "reordering "+name, build(c), first)
		}
	})
}

func TestAStoreRestoredIntoAnotherCheckoutBuildsNothing(t *testing.T) {
	forBuilders(t, func(t *testing.T, build func(*checkout) *Report) {
		d := sampleDraft(2)
		here, there := newCheckout(t, d), newCheckout(t, d)
		first := build(here)
		stored, err := os.ReadFile(here.manifest("db").Store)
		must(t, err)
		must(t, os.RemoveAll(here.dir))
		there.write("stores/db", string(stored))
		wantNoWork(t, "another checkout", build(there), first)
		there.switchTo(d.withCrate(1))
		edited := build(there)
		if edited.Built == 0 || edited.Built > 9 { // with their margins, 3 by 3 tiles touch the crate
			t.Errorf("an edit there: %+v", edited.Counts)
		}
		there.wantClean(map[string]*Report{"db": edited})
	})
}

// settle waits until the sources' stamps can be believed. No program can set a file's change time back.
func (c *checkout) settle() {
	for name := range c.files {
		s, err := filestamp.Of(c.path(name))
		must(c.t, err)
		for !s.SettledBy(time.Now()) {
			time.Sleep(50 * time.Millisecond)
		}
	}
}

// editInSecret moves the crate, and keeps its file's size, time and identity.
func (c *checkout) editInSecret(d *draft) {
	c.t.Helper()
	before, err := filestamp.Of(c.path("props/crate.obj"))
	must(c.t, err)
	c.switchTo(d)
	must(c.t, os.Chtimes(c.path("props/crate.obj"), time.Time{}, time.Unix(0, before.Modified)))
	after, err := filestamp.Of(c.path("props/crate.obj"))
	must(c.t, err)
	after.Changed = before.Changed
	if after != before {
		c.t.Fatalf("the stamp went from %+v to %+v", before, after)
	}
}

func TestStatCache(t *testing.T) {
	forBuilders(t, func(t *testing.T, build func(*checkout) *Report) {
		d := sampleDraft(3)
		d.scenes["props/far.obj"] = testscene.Scene{testscene.Box("Far", geom.Vec{50, 0, 50}, geom.Vec{53, 1, 53})}
		c := newCheckout(t, d.withCrate(1))
		build(c)
		c.editInSecret(d.withCrate(2))
		c.wantClean(map[string]*Report{"db": build(c)})
		c.settle()
		settled := build(c)

		c.editInSecret(d.withCrate(3))
		edited := build(c)
		if edited.Digest == settled.Digest {
			t.Error("an edit with the same size and time was missed")
		}
		c.wantClean(map[string]*Report{"db": edited})

		// A file that goes after it has been listed cannot be opened without an error.
		c.switchTo(d.withCrate(4))
		m := c.manifest("db")
		listing, err := source.List(m)
		must(t, err)
		must(t, os.Remove(c.path("props/far.obj")))
		report, err := newSession(Options{}).build(t.Context(), m, listing, nil)
		if err != nil || report.Built == 0 {
			t.Fatalf("an unchanged file that no dirty tile needs was opened: %+v, %v", report, err)
		}
		c.write("props/far.obj", c.files["props/far.obj"])
		c.wantClean(map[string]*Report{"db": report})
	})
}

func TestGoingBackBuildsNothing(t *testing.T) {
	forBuilders(t, func(t *testing.T, build func(*checkout) *Report) {
		steep := sampleDraft(4)
		steep.lists["agent"][0] = map[string]string{"max_slope": "60"}
		versions := []*draft{sampleDraft(4), sampleDraft(4).withCrate(1), steep, sampleDraft(5)}
		c := newCheckout(t, versions[0])
		var digests []string
		for _, d := range versions {
			c.switchTo(d)
			digests = append(digests, build(c).Digest)
		}
		for _, i := range []int{2, 0, 1, 0, 3, 1} {
			c.switchTo(versions[i])
			if got := build(c); got.Built != 0 || got.Cached == 0 || got.Digest != digests[i] {
				t.Errorf("back at version %d: %+v", i, got)
			}
		}
	})
}

func TestCacheSizeKeepsTheNewestTiles(t *testing.T) {
	forBuilders(t, func(t *testing.T, build func(*checkout) *Report) {
		const saves, limit = 30, 3000
		d := sampleDraft(6)
		d.settings["cache_size"] = fmt.Sprintf("'%dB'", limit)
		version := func(i int) *draft { return d.withCrate(1.5 + float64(i)/100) }
		c := newCheckout(t, d)
		var keys []tile.Key
		sizes := map[tile.Key]int{}
		for i := range saves {
			c.switchTo(version(i))
			build(c)
			contents, err := store.Inspect(t.Context(), c.manifest("db").Store)
			must(t, err)
			spareBytes := 0
			for _, key := range keys {
				if _, used := contents.Tile(key); !used && contents.Has(key) {
					spareBytes += sizes[key]
				}
			}
			if spareBytes > limit {
				t.Fatalf("save %d: %d bytes are cached", i, spareBytes)
			}
			for _, row := range contents.Current().Meshes[0].Records {
				built, _ := contents.Tile(row.Key)
				if sizes[row.Key] == 0 {
					keys, sizes[row.Key] = append(keys, row.Key), len(built.Bytes)
				}
			}
		}
		c.switchTo(version(saves - 2))
		if got := build(c); got.Built != 0 || got.Cached == 0 {
			t.Errorf("the newest version was not kept: %+v", got.Counts)
		}
		c.switchTo(version(0))
		if got := build(c); got.Built == 0 || got.Cached != 0 {
			t.Errorf("the oldest version was kept: %+v", got.Counts)
		}
		d.settings["cache_size"] = "0"
		c.switchTo(version(0))
		build(c)
		if collected, err := GC(t.Context(), c.manifest("db").Store, Options{}); err != nil || collected.Dropped != 0 {
			t.Errorf("with no cache, gc gives %+v, %v", collected, err)
		}
	})
}

func TestGCShrinksTheFileAndKeepsTheNavmesh(t *testing.T) {
	forBuilders(t, func(t *testing.T, build func(*checkout) *Report) {
		c := newCheckout(t, sampleDraft(0))
		var last *Report
		built := 0
		for seed := range uint64(8) {
			c.switchTo(sampleDraft(seed))
			last = build(c)
			built += last.Built
		}
		store := c.manifest("db").Store
		size := sizeOf(store)
		got, err := GC(t.Context(), store, Options{})
		must(t, err)
		if want := (Collected{built - last.Tiles, size, sizeOf(store)}); *got != want || got.BytesAfter >= size {
			t.Errorf("got %+v, want %+v and a smaller file", got, want)
		}
		wantNoWork(t, "after gc", build(c), last)
		c.switchTo(sampleDraft(0))
		back := build(c)
		if back.Cached != 0 {
			t.Errorf("dropped tiles were found: %+v", back.Counts)
		}
		c.wantClean(map[string]*Report{"db": back})
	})
}

// After each mishap the session must give a clean build, whether the edit under way is kept, undone or followed by another.
func TestASessionRecovers(t *testing.T) {
	fails := func(ctx context.Context, c *checkout, s *session, code string) {
		_, err := s.build(ctx, c.manifest("db"), nil, nil)
		if problems := diag.All(err); err == nil || !errors.Is(err, ctx.Err()) && problems[0].Code != code {
			c.t.Fatalf("got %v, want %s", err, code)
		}
	}
	at := func(stage Stage, s *session, act func()) {
		s.Progress = func(p Progress) {
			if p.Stage == stage {
				act()
			}
		}
	}
	mishaps := map[string]func(c *checkout, s *session){
		"an empty source": func(c *checkout, s *session) {
			c.write("ground.obj", "")
			fails(c.t.Context(), c, s, "source_empty")
			c.write("ground.obj", c.files["ground.obj"])
		},
		"a missing source": func(c *checkout, s *session) {
			must(c.t, os.Remove(c.path("kit.obj")))
			if _, err := s.build(c.t.Context(), c.manifest("db"), nil, nil); err == nil {
				c.t.Fatal("no error")
			}
			c.write("kit.obj", c.files["kit.obj"])
		},
		"a tile that fails": func(c *checkout, s *session) {
			s.newTiler = wrapMethod(func(*tile.Tile) { panic("oops") })
			fails(c.t.Context(), c, s, "tile_failed")
		},
		"an interruption": func(c *checkout, s *session) {
			ctx, cancel := context.WithCancel(c.t.Context())
			defer cancel()
			at(Building, s, cancel)
			fails(ctx, c, s, "an interruption")
		},
		"a store deleted during the commit": func(c *checkout, s *session) {
			at(Committing, s, func() { must(c.t, os.Remove(c.manifest("db").Store)) })
			fails(c.t.Context(), c, s, "store_missing")
		},
		"a deleted store": func(c *checkout, _ *session) { must(c.t, os.RemoveAll(c.path("stores"))) },
		"another builder": func(c *checkout, _ *session) { c.run("db") },
		"another builder on another branch": func(c *checkout, _ *session) {
			m := newCheckout(c.t, sampleDraft(9)).manifest("db")
			m.Store = c.manifest("db").Store
			must(c.t, os.Remove(m.Path)) // a store is refused while its own manifest exists
			must(c.t, os.Rename(c.path(manifest.FileName), c.path("aside")))
			_, err := Run(c.t.Context(), m, Options{})
			must(c.t, err)
			must(c.t, os.Rename(c.path("aside"), c.path(manifest.FileName)))
		},
	}
	d := sampleDraft(8)
	before, edited := d.withCrate(-20), d.withCrate(1)
	for name, mishap := range mishaps {
		for sequel, next := range map[string]*draft{"kept": edited, "undone": before, "followed": d.withCrate(20)} {
			t.Run(name+"/"+sequel, func(t *testing.T) {
				t.Parallel()
				c, s := newCheckout(t, before), newSession(Options{})
				c.resume(s, "db")
				c.switchTo(edited)
				mishap(c, s)
				s.newTiler, s.Progress = newTiler, func(Progress) {}
				c.switchTo(next)
				recovered := c.resume(s, "db")
				c.wantClean(map[string]*Report{"db": recovered})
				wantNoWork(t, "a new session", c.run("db"), recovered)
			})
		}
	}
}
