//go:build !windows

package watch

import (
	"errors"
	"strings"

	"github.com/fsnotify/fsnotify"
)

// system has the operating system watch folders, each without its subfolders. It gathers the events on a goroutine that
// does nothing else, so that the system's queue seldom overflows.
type system struct {
	*fsnotify.Watcher
	drained chan struct{}
}

// newSystem passes each event to update, as an edit of the hints.
func newSystem(update func(func(*hints))) (*system, error) {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	s := &system{watcher, make(chan struct{})}
	go s.drain(update)
	return s, nil
}

func (s *system) close() {
	_ = s.Close() // nothing was written
	<-s.drained
}

func (s *system) drain(update func(func(*hints))) {
	defer close(s.drained)
	for {
		select {
		case event, open := <-s.Events:
			if !open {
				return
			}
			// The library shows the old name of a renamed file only in the event's text.
			renamed := event.Has(fsnotify.Create) && strings.Contains(event.String(), `" ← "`)
			update(func(h *hints) { h.add(event, renamed) })
		case err, open := <-s.Errors:
			if !open {
				return
			}
			update(func(h *hints) { h.all, h.lost = true, h.lost || errors.Is(err, fsnotify.ErrEventOverflow) })
		}
	}
}

// watchesFor returns the folders to add, to hear of all these.
func watchesFor(folders map[string]bool) map[string]bool { return folders }
