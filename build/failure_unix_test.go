//go:build unix

package build

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"navwatch/internal/tile"
)

// withRoom runs work on a disk that is full beyond so many bytes of any file. The limit holds for the whole process.
func withRoom(t *testing.T, bytes uint64, work func() error) error {
	var limit unix.Rlimit
	must(t, unix.Getrlimit(unix.RLIMIT_FSIZE, &limit))
	must(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: limit.Max}))
	defer func() { must(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &limit)) }()
	return work()
}

// fillDisk gives work more room each time until it succeeds. It prepares before each try, and checks after a failure.
func fillDisk(t *testing.T, p *project, prepare func(), work func() error, check func()) {
	for room := uint64(0); ; room += 3001 + room/3 { // most limits cut a page in two
		prepare()
		err := withRoom(t, room, work)
		if err == nil && room == 0 {
			t.Fatal("nothing was written")
		} else if err == nil {
			return
		}
		if faultCode(err) != "store_io" || !strings.Contains(err.Error(), "free space") || !strings.Contains(err.Error(), "tiles.db") {
			t.Fatalf("with room for %d bytes: %v", room, err)
		}
		if _, err := os.Stat(p.manifest.Store + ".new"); err == nil {
			t.Fatalf("with room for %d bytes a draft is left over", room)
		}
		check()
	}
}

func TestFullDisk(t *testing.T) {
	if !isChild(t, new(bool)) {
		if output, state := runChild(t, true); !state.Success() {
			t.Fatal(output)
		}
		return
	}
	editions := twoEditions(t)
	old, next := editions[0], editions[1]
	for name, test := range map[string]func(t *testing.T, p *project, s *session, build func() error){
		"creation": func(t *testing.T, p *project, s *session, build func() error) {
			folder := filepath.Dir(p.manifest.Store)
			fillDisk(t, p, func() { must(t, os.RemoveAll(folder)) }, build, func() {
				if code := p.readFault(); code != "store_missing" {
					t.Errorf("readers get %q", code)
				}
				p.wantBuild(s, old)
				if ignore, _ := os.ReadFile(filepath.Join(folder, ".gitignore")); len(ignore) == 0 {
					t.Error("Git would see the store")
				}
			})
		},
		"commit": func(t *testing.T, p *project, s *session, build func() error) {
			var before *tile.World
			fillDisk(t, p, func() { p.wantBuild(s, old); before = p.world(); p.save(next.level) }, build, func() {
				p.wantWorld(before)
				p.wantBuild(s, next)
			})
		},
		"ahead": func(t *testing.T, p *project, s *session, build func() error) {
			before := p.world()
			p.save(next.level)
			s.newTiler = wrapMethod(func(*tile.Tile) { time.Sleep(saveEvery / 4) })
			s.Progress = func(progress Progress) {
				if progress.Stage == Committing {
					t.Error("the build went on")
				}
			}
			if err := withRoom(t, 10000, build); faultCode(err) != "store_io" {
				t.Errorf("got %v", err)
			}
			p.wantWorld(before)
			s.newTiler, s.Progress = newTiler, func(Progress) {}
			p.wantBuild(s, next)
		},
		"repair": func(t *testing.T, p *project, s *session, build func() error) {
			fillDisk(t, p, p.spoilOneTile, build, func() {
				if report := p.wantBuild(s, old); report.Built != 1 || !wasRepaired(report) {
					t.Errorf("the sound tiles or the warning were lost: %+v", report)
				}
			})
		},
		"gc": func(t *testing.T, p *project, s *session, _ func() error) {
			before := p.world()
			gc := func() error { _, err := GC(t.Context(), p.manifest.Store, Options{}); return err }
			fillDisk(t, p, func() {}, gc, func() { p.wantWorld(before) })
			p.wantBuild(s, next)
		},
	} {
		t.Run(name, func(t *testing.T) {
			p, s := newProject(t, old.level, ""), newSession(Options{Jobs: 1})
			p.manifest.CacheSize = 0
			p.buildIn(s)
			test(t, p, s, func() error { _, err := s.build(t.Context(), p.manifest, nil, nil); return err })
		})
	}
}

// wantBuild saves an edition and demands that the session builds it.
func (p *project) wantBuild(s *session, e edition) *Report {
	p.t.Helper()
	p.save(e.level)
	report := p.buildIn(s)
	if report.Digest != e.report.Digest || !e.is(p.world()) {
		p.t.Fatalf("got %+v, want %+v", report, e.report)
	}
	return report
}

func (p *project) wantWorld(want *tile.World) {
	p.t.Helper()
	if !reflect.DeepEqual(p.world(), want) {
		p.t.Fatal("the generation changed")
	}
}

// openFiles returns what this process has open.
func openFiles(t testing.TB) (files []unix.Stat_t) {
	entries, err := os.ReadDir("/dev/fd")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		var descriptor int
		var file unix.Stat_t
		if _, err := fmt.Sscan(entry.Name(), &descriptor); err == nil && unix.Fstat(descriptor, &file) == nil {
			files = append(files, file)
		}
	}
	return files
}

func TestNothingStaysOpenBetweenBuilds(t *testing.T) {
	editions := twoEditions(t)
	p, s := newProject(t, editions[0].level, ""), newSession(Options{})
	source := filepath.Join(p.manifest.Dir, "level.obj")
	held := func() (names []string) {
		open := openFiles(t)
		for _, name := range []string{p.manifest.Path, source, p.manifest.Store, p.manifest.Store + ".lock", p.manifest.Store + ".gate"} {
			var file unix.Stat_t
			must(t, unix.Stat(name, &file))
			for _, other := range open {
				if other.Dev == file.Dev && other.Ino == file.Ino {
					names = append(names, name)
				}
			}
		}
		return names
	}
	var during []string
	look := sync.OnceFunc(func() { during = held() })
	p.buildIn(s)
	s.newTiler = wrapMethod(func(*tile.Tile) { look() })
	p.wantBuild(s, editions[1])
	if len(during) == 0 || during[0] == source {
		t.Errorf("while tiles were built these were open, and not just the store's: %v", during)
	}
	if names := held(); names != nil {
		t.Errorf("open after a build: %v", names)
	}
	must(t, os.WriteFile(source, []byte("f 1 2 3\n"), 0o666))
	if _, err := s.build(t.Context(), p.manifest, nil, nil); err == nil || held() != nil {
		t.Errorf("open after the error %v: %v", err, held())
	}
}
