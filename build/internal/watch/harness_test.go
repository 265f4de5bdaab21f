package watch

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/filestamp"
	"navwatch/internal/source"
)

const (
	// forever is a wait that no test outlasts, so a result proves that it was not waited for.
	forever  = time.Hour
	deadline = time.Minute
)

// harness is a watched folder, and a client whose result is a line of "name=content" for each source, or an error's code.
type harness struct {
	t       *testing.T
	dir     string
	loop    *loop
	results chan string
	// before, if set, may hold up or fail a build, given what it has read.
	before func(ctx context.Context, read string) error
	built  string
}

// newHarness writes a manifest with one source, and each of the files with the content "1". Only events lead to a look.
func newHarness(t *testing.T, source string, files ...string) *harness {
	t.Parallel()
	d := &harness{t: t, dir: filepath.Join(newFolder(t), "project"), results: make(chan string, 1<<12)}
	d.write("manifest.toml", sourceOf(source))
	for _, name := range files {
		d.write(name, "1")
	}
	const brief = 20 * time.Millisecond
	var err error
	d.loop, err = newLoop(d.path("manifest.toml"), 0, timing{
		quiet: brief, overdueQuiet: time.Millisecond, absence: brief, poll: brief,
		stable: forever, maxDelay: forever, recheck: forever, sweep: forever,
	}, d)
	d.must(err)
	return d
}

// inWine goes by a variable that Wine gives to its programs.
var inWine = os.Getenv("WINECONFIGDIR") != ""

// newFolder is t.TempDir, but in Wine the folder stays. After a watch has ended, Wine remembers the inodes of its
// subfolders, and would send no events for a new folder that got one of them.
func newFolder(t *testing.T) string {
	if !inWine {
		return t.TempDir()
	}
	dir, err := os.MkdirTemp("", "watch") //nolint:usetesting // see above
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func sourceOf(path string) string { return "[[source]]\npath = '" + path + "'\n" }

// start runs the watch until the test ends, and waits for its first result.
func (d *harness) start(first string) {
	d.t.Helper()
	d.loop.lookAtAll(hints{}) // so that the files do not count as just saved
	done := make(chan error)
	go func() { done <- d.loop.run(d.t.Context()) }()
	d.t.Cleanup(func() {
		if err := <-done; !errors.Is(err, context.Canceled) {
			d.t.Errorf("the watch ended with %v", err)
		}
	})
	d.next(first)
}

func (d *harness) Build(ctx context.Context, request Request) error {
	var parts []string
	for _, file := range request.Listing.Files {
		content, err := os.ReadFile(file.Path)
		if now, _ := filestamp.Of(file.Path); err != nil || now != file.Stamp {
			return source.Changed(file.Name)
		}
		parts = append(parts, file.Name+"="+string(content))
	}
	d.built = strings.Join(parts, " ")
	if d.before != nil {
		return d.before(ctx, d.built)
	}
	return nil
}

func (d *harness) Done(_ Request, err error) {
	if err != nil {
		d.results <- diag.All(err)[0].Code
	} else {
		d.results <- d.built
	}
}

func (d *harness) Needs() []source.Need { return nil }

func (d *harness) Disturbed() bool { return false }

func (d *harness) Warn(warning *diag.Diagnostic) { d.results <- warning.Code }

func (d *harness) result(awaited string) string {
	d.t.Helper()
	select {
	case result := <-d.results:
		return result
	case <-time.After(deadline):
		d.t.Fatalf("no result; want %.200q", awaited)
		return ""
	}
}

// next demands the very next result.
func (d *harness) next(want string) {
	d.t.Helper()
	if got := d.result(want); got != want {
		d.t.Fatalf("got %.200q, want %.200q", got, want)
	}
}

// await passes over other results, since a loaded machine may part the steps of an edit by any time.
func (d *harness) await(want string) {
	d.t.Helper()
	for got := d.result(want); got != want; got = d.result(want) {
		d.t.Logf("passed over %.200q", got)
	}
}

func (d *harness) must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func (d *harness) path(name string) string { return filepath.Join(d.dir, filepath.FromSlash(name)) }

// edit changes the disk. On Windows it tries again, since even the handle that stamps a file or lists a folder refuses a
// change in that instant, and these tests edit without a pause.
func (d *harness) edit(change func() error) {
	d.t.Helper()
	err := change()
	for start := time.Now(); err != nil && runtime.GOOS == "windows" && time.Since(start) < deadline/6; err = change() {
		time.Sleep(time.Millisecond)
	}
	d.must(err)
}

func (d *harness) write(name, content string) {
	d.t.Helper()
	d.edit(func() error { return os.MkdirAll(filepath.Dir(d.path(name)), 0o777) })
	d.edit(func() error { return os.WriteFile(d.path(name), []byte(content), 0o666) })
}

func (d *harness) replace(name, content string) {
	d.t.Helper()
	d.write(name+".tmp", content)
	d.rename(name+".tmp", name)
}

func (d *harness) rename(from, to string) {
	d.t.Helper()
	d.edit(func() error { return os.Rename(d.path(from), d.path(to)) })
}

func (d *harness) remove(name string) {
	d.t.Helper()
	d.edit(func() error {
		err := os.RemoveAll(d.path(name))
		if _, left := os.Lstat(d.path(name)); err == nil && !errors.Is(left, fs.ErrNotExist) {
			return fs.ErrExist // Wine deletes a file only when its last handle closes, even if it is written meanwhile
		}
		return err
	})
}

// link makes or turns a symbolic link in one step.
func (d *harness) link(name, target string) {
	d.t.Helper()
	err := os.Symlink(filepath.FromSlash(target), d.path(name+".tmp"))
	if err == nil {
		_, err = os.Readlink(d.path(name + ".tmp")) // Wine reports success, and makes no link
	}
	if err != nil {
		d.t.Skip("no symbolic links here:", err)
	}
	d.rename(name+".tmp", name)
}

// linger gives a wrong build time to happen. No test depends on it to pass.
func (d *harness) linger() { time.Sleep(4 * d.loop.settler.poll) }

// onDisk is the result that is due for the source "**/*.obj".
func (d *harness) onDisk() string {
	var parts []string
	d.must(fs.WalkDir(os.DirFS(d.dir), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".obj") {
			return err
		}
		content, err := os.ReadFile(d.path(name))
		parts = append(parts, name+"="+string(content))
		return err
	}))
	return strings.Join(parts, " ")
}
