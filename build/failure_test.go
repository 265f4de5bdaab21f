package build

import (
	"bytes"
	"errors"
	"os"
	"reflect"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"navwatch/internal/testing/testscene"
	"navwatch/internal/tile"
	"navwatch/manifest"
	"navwatch/navmesh"
	"navwatch/store"
)

// edition is a level with the outcome of its clean build.
type edition struct {
	level  testscene.Scene
	report *Report
	world  *tile.World
	answer [3]float64
}

// twoEditions returns levels that have no tile in common.
func twoEditions(t *testing.T) (editions [2]edition) {
	for i := range editions {
		level := testscene.Random(uint64(1+i), levelSize)
		p := newProject(t, level, "")
		report := p.build(Options{})
		s, err := store.Open(p.manifest.Store)
		must(t, err)
		mesh, err := navmesh.Load(s, "")
		must(t, err)
		editions[i] = edition{level, report, p.world(), nearestToOrigin(mesh)}
	}
	return editions
}

func nearestToOrigin(mesh *navmesh.Mesh) [3]float64 {
	location, _ := mesh.Nearest([3]float64{}, [3]float64{levelSize, levelSize, levelSize})
	return location.Point
}

func (e edition) is(world *tile.World) bool { return reflect.DeepEqual(world.Tiles, e.world.Tiles) }

// faultCode returns the code of a diagnostic, and "" for any other error.
func faultCode(err error) string {
	if problem, ok := errors.AsType[*manifest.Diagnostic](err); ok {
		return problem.Code
	}
	return ""
}

func (p *project) storeBytes() []byte {
	p.t.Helper()
	data, err := os.ReadFile(p.manifest.Store)
	must(p.t, err)
	return data
}

// overwriteStore changes the store in place, and its stamp too, however coarse the clock.
func (p *project) overwriteStore(data []byte) {
	p.t.Helper()
	must(p.t, os.WriteFile(p.manifest.Store, data, 0o666))
	must(p.t, os.Chtimes(p.manifest.Store, time.Time{}, time.Now().Add(-time.Hour)))
}

// spoilOneTile damages a record and leaves the pages sound, so that a repair can keep the other tiles.
func (p *project) spoilOneTile() {
	p.t.Helper()
	encoded := p.world().Tiles[0].Tile.Encode()
	p.overwriteStore(bytes.ReplaceAll(p.storeBytes(), encoded, make([]byte, len(encoded))))
}

func (p *project) readFault() string {
	s, err := store.Open(p.manifest.Store)
	if err == nil {
		_, err = store.ReadWorld(s.Path(), "")
	}
	return faultCode(err)
}

func (p *project) buildIn(s *session) *Report {
	p.t.Helper()
	report, err := s.build(p.t.Context(), p.manifest, nil, nil)
	must(p.t, err)
	return report
}

func wasRepaired(report *Report) bool {
	return slices.ContainsFunc(report.Warnings, func(w manifest.Diagnostic) bool { return w.Code == "store_repaired" })
}

func TestASessionFixsItsStoreBetweenBuilds(t *testing.T) {
	editions := twoEditions(t)
	p, s := newProject(t, editions[0].level, ""), newSession(Options{})
	p.buildIn(s)
	older := p.storeBytes()
	p.save(editions[1].level)
	p.buildIn(s)
	for _, c := range []struct {
		name, code string
		harm       func()
	}{
		{"a spoilt tile", "store_damaged", p.spoilOneTile},
		{"emptied", "store_damaged", func() { p.overwriteStore(nil) }},
		{"cut short", "store_damaged", func() { p.overwriteStore(p.storeBytes()[:10000]) }},
		{"zeroed", "store_damaged", func() { data := p.storeBytes(); clear(data[8192:]); p.overwriteStore(data) }},
		{"deleted", "store_missing", func() { must(t, os.Remove(p.manifest.Store)) }},
		{"its folder deleted", "store_missing", func() { must(t, os.RemoveAll(p.manifest.Dir+"/.navwatch")) }},
		{"an older copy", "", func() { p.overwriteStore(older) }},
	} {
		c.harm()
		if p.readFault() != c.code {
			t.Errorf("%s: readers get %q", c.name, p.readFault())
		}
		report := p.buildIn(s)
		if wasRepaired(report) != (c.code == "store_damaged") || report.Digest != editions[1].report.Digest || !editions[1].is(p.world()) {
			t.Errorf("%s: got %+v", c.name, report)
		}
		if again := p.buildIn(s); wasRepaired(again) || again.Built+again.Cached != 0 {
			t.Errorf("%s: the build after got %+v", c.name, again)
		}
	}
}

// The session's own commit gives the file a new stamp, which must not hide the harm.
func TestASessionFixsDamageDoneDuringABuild(t *testing.T) {
	editions := twoEditions(t)
	p, s := newProject(t, editions[0].level, ""), newSession(Options{})
	p.buildIn(s)
	p.manifest.Agents[0].MinIslandArea++ // a commit that writes no tile
	s.Progress = func(progress Progress) {
		if progress.Stage == Committing {
			p.spoilOneTile()
		}
	}
	p.buildIn(s)
	s.Progress = func(Progress) {}
	if report := p.buildIn(s); !wasRepaired(report) || p.readFault() != "" {
		t.Errorf("got %+v, and readers get %q", report, p.readFault())
	}
}

func TestASessionLeavesAForeignFileAlone(t *testing.T) {
	p, s := newProject(t, testscene.Random(1, levelSize), ""), newSession(Options{})
	want := p.buildIn(s)
	notes := []byte("Something that someone wants to keep.")
	p.overwriteStore(notes)
	_, buildErr := s.build(t.Context(), p.manifest, nil, nil)
	_, gcErr := GC(t.Context(), p.manifest.Store, Options{})
	if faultCode(buildErr) != "store_foreign" || faultCode(gcErr) != "store_foreign" || !bytes.Equal(p.storeBytes(), notes) {
		t.Fatalf("got %v and %v, or the file changed", buildErr, gcErr)
	}
	must(t, os.Remove(p.manifest.Store))
	if got := p.buildIn(s); got.Digest != want.Digest {
		t.Errorf("afterwards: %+v", got)
	}
}

func TestASessionBuildsOnAfterAPanic(t *testing.T) {
	editions := twoEditions(t)
	p, s := newProject(t, editions[0].level, ""), newSession(Options{Jobs: 1})
	p.buildIn(s)
	const finished = 7
	var count atomic.Int64
	s.newTiler = wrapMethod(func(*tile.Tile) {
		if count.Add(1) == finished+1 {
			panic("oops")
		}
	})
	p.save(editions[1].level)
	if _, err := s.build(t.Context(), p.manifest, nil, nil); faultCode(err) != "tile_failed" || !reflect.DeepEqual(p.world(), editions[0].world) {
		t.Fatalf("got %v, or the navmesh changed", err)
	}
	if report := p.buildIn(s); report.Cached != finished || report.Digest != editions[1].report.Digest || !editions[1].is(p.world()) {
		t.Errorf("afterwards: %+v", report)
	}
}

func TestASessionFollowsOtherWriters(t *testing.T) {
	editions := twoEditions(t)
	p, s := newProject(t, editions[0].level, ""), newSession(Options{})
	p.buildIn(s)
	p.save(editions[1].level)
	p.build(Options{})
	_, err := GC(t.Context(), p.manifest.Store, Options{})
	must(t, err)
	p.save(editions[0].level)
	if report := p.buildIn(s); report.Built != report.Tiles || report.Generation != 3 || !editions[0].is(p.world()) {
		t.Errorf("got %+v", report)
	}
}
