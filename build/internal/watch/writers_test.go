package watch

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/fsnotify/fsnotify"
)

func TestWhereAReadBlocksSavesNoneStartsWhileTheyArrive(t *testing.T) {
	for name, c := range map[string]struct {
		file             string
		saves, gap, want int
	}{
		"one save":          {"level", 1, 30, 0},
		"saves with pauses": {"level", 5, 600, 0},
		"quick saves":       {"level", 5, 30, 3*30 + 500},
		"endless saves":     {"level", 100, 30, 34 * 30},
		"another file":      {"store", 5, 30, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			l := &loop{notifier: &notifier{wake: make(chan struct{}, 1)}, settler: idleSettler()}
			l.view = &view{scope: &scope{files: map[string][]int{"level": {0}}}}
			go func() {
				for range c.saves {
					l.notifier.update(func(h *hints) { h.add(fsnotify.Event{Name: c.file, Op: fsnotify.Create}, true) })
					time.Sleep(time.Duration(c.gap) * time.Millisecond)
				}
			}()
			var waited time.Duration
			for range min(c.saves, 2) {
				<-l.notifier.wake
				start := time.Now()
				l.awaitPause(t.Context())
				waited += time.Since(start)
				l.notifier.take()
			}
			if int(waited.Milliseconds()) != c.want {
				t.Errorf("%s: it waited for %v, want %d ms", name, waited, c.want)
			}
			time.Sleep(time.Minute) // for the rest of the saves
		})
	}
}
