package build

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"navwatch/manifest"
)

// The watch is started as users start it: in the project, with a relative path.
func TestAWatchOutlivesItsFolder(t *testing.T) {
	for _, replaced := range []string{"game/level", "game"} {
		for name, takeAway := range map[string]func(string) error{
			"moved": func(dir string) error { return os.Rename(dir, dir+".old") }, "deleted": os.RemoveAll,
		} {
			t.Run(replaced+" "+name, func(t *testing.T) {
				root := t.TempDir()
				dir, swapped := filepath.Join(root, "game/level"), filepath.Join(root, replaced)
				settings := "[hooks]\non_error = ['true']\n[[export]]\npath = 'out/mesh.obj'\n"
				must(t, os.CopyFS(dir, os.DirFS(newProject(t, slab(5), settings).manifest.Dir)))
				t.Chdir(dir)
				synctest.Test(t, func(t *testing.T) {
					m, err := manifest.Load(manifest.FileName)
					must(t, err)
					w := &watched{project: &project{t, m}, events: make(chan Event, 100)}
					options := WatchOptions{Options: Options{HookOutput: io.Discard}, Poll: DefaultPoll}
					done := make(chan error)
					go func() { done <- Watch(t.Context(), m.Path, options, func(e Event) { w.events <- e }) }()
					t.Cleanup(func() {
						if err := <-done; !errors.Is(err, context.Canceled) {
							t.Errorf("the watch ended with %v", err)
						}
					})
					w.built()
					w.silentFor(5 * time.Second)
					must(t, os.CopyFS(swapped+".new", os.DirFS(swapped)))
					must(t, takeAway(swapped))
					time.Sleep(10 * time.Second)
					must(t, os.Rename(swapped+".new", swapped)) // which fails if the watch has made the folder again
					time.Sleep(time.Minute)
					for len(w.events) > 0 {
						<-w.events
					}
					w.save(slab(20))
					w.wantClean(slab(20))
				})
			})
		}
	}
}
