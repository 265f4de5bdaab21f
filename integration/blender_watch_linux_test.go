//go:build integration

package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// versions saves a level of 100 objects, with one crate in another place each time, as 0.saved, 1.saved and so on.
const versions = `
box("Floor", (0, 0, -1), (30, 30, 1))
crates = [box("Crate", (i %% 10 * 5 - 23, i // 10 * 5 - 23, 1), (1, 1, 1)) for i in range(99)]
for version in range(%d):
    crates[0].scale.z = 2 + version
    save("%%d.saved" %% version)
`

func isVersion(version int) func(studioBuild) bool {
	return func(b studioBuild) bool { return b.Event == "built" && b.Bounds[1][2] == 3+float64(version) }
}

func (s studio) saveVersion(version int) {
	s.write("level.blend@", string(ok(os.ReadFile(filepath.Join(s.dir, fmt.Sprint(version, ".saved"))))))
	s.rename("level.blend@", "level.blend")
}

func childrenOf(pid int) (children []int) {
	for _, list := range ok(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))) {
		text, _ := os.ReadFile(list) // the thread may have ended
		for word := range strings.FieldsSeq(string(text)) {
			children = append(children, ok(strconv.Atoi(word)))
		}
	}
	return children
}

func isRunning(pid int) bool {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	return err == nil && !strings.Contains(string(status), "zombie")
}

func (s studio) eventually(what string, holds func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatal("it never happened that " + what)
		}
	}
}

func (s studio) onlyChildOf(pid int) int {
	s.t.Helper()
	var children []int
	s.eventually("the watch has one Blender", func() bool { children = childrenOf(pid); return len(children) == 1 })
	return children[0]
}

func TestWatchKeepsOneBlenderAndReplacesIt(t *testing.T) {
	s := newStudio(t)
	s.blender(fmt.Sprintf(versions, 4))
	s.saveVersion(0)
	const manifest = "[[source]]\npath = 'level.blend'"
	s.build(manifest)
	watch, await := s.startWatch(manifest)
	await(isVersion(0))
	blender := s.onlyChildOf(watch.Pid)                                                  // although nothing needed converting
	for version, signal := range []syscall.Signal{0, syscall.SIGSEGV, syscall.SIGSTOP} { // none, a crash and a hang
		if err := syscall.Kill(blender, signal); err != nil {
			t.Fatal(err)
		}
		s.saveVersion(version + 1)
		got := await(isVersion(version + 1))
		fresh := studio{t, t.TempDir()}.build("[[source]]\npath = '" + filepath.Join(s.dir, "level.blend") + "'")
		before := blender
		if blender = s.onlyChildOf(watch.Pid); got.Digest != fresh.Digest || (blender == before) != (signal == 0) {
			t.Errorf("after signal %d, Blender %d gives %+v, after %d; a fresh one gives %+v", signal, blender, got, before, fresh)
		}
	}
}

func TestBlenderEndsWithTheWatch(t *testing.T) {
	s := newStudio(t)
	s.blender(`
box("Floor", (0, 0, -1), (5, 5, 1)); save("level.blend")
cache = bpy.context.object.modifiers.new("", "MESH_CACHE")
cache.filepath = "//pipe"
save("hanging.saved")
os.mkfifo("pipe")`)
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		watch, await := s.startWatch("[[source]]\npath = 'level.blend'")
		await(func(b studioBuild) bool { return b.Event == "built" })
		blender := s.onlyChildOf(watch.Pid)
		arguments := strings.Split(string(ok(os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", blender)))), "\x00")
		folder := arguments[len(arguments)-2]
		if signal == syscall.SIGKILL { // while Blender is stuck in reading
			s.rename("hanging.saved", "level.blend")
			s.eventually("Blender opens the pipe", func() bool {
				pipe, err := os.OpenFile(filepath.Join(s.dir, "pipe"), os.O_WRONLY|syscall.O_NONBLOCK, 0)
				t.Cleanup(func() { pipe.Close() })
				return err == nil
			})
		}
		if err := watch.Signal(signal); err != nil {
			t.Fatal(err)
		}
		s.eventually("Blender ends and leaves no folder", func() bool {
			_, err := os.Stat(folder)
			return !isRunning(blender) && err != nil
		})
	}
}

// BenchmarkBlendSave reports the median time of a first build of 100 objects, and from a save to the watch's event.
func BenchmarkBlendSave(b *testing.B) {
	const count = 9 // more than the cache keeps, so that each save is converted
	s := studio{b, b.TempDir()}
	s.blender(fmt.Sprintf(versions, count))
	s.saveVersion(0)
	_, await := s.startWatch("[[source]]\npath = 'level.blend'")
	await(isVersion(0))
	var firsts, saves []float64
	for version := 1; b.Loop(); version = (version + 1) % count {
		start := time.Now()
		studio{b, b.TempDir()}.build("[[source]]\npath = '" + filepath.Join(s.dir, "level.blend") + "'")
		firsts, start = append(firsts, time.Since(start).Seconds()), time.Now()
		s.saveVersion(version)
		await(isVersion(version))
		saves = append(saves, time.Since(start).Seconds())
	}
	slices.Sort(firsts)
	slices.Sort(saves)
	first, save := firsts[len(firsts)/2], saves[len(saves)/2]
	b.ReportMetric(1000*first, "first-ms")
	b.ReportMetric(1000*save, "save-ms")
	b.ReportMetric(save/first, "save/first")
	b.ReportMetric(0, "ns/op")
}
