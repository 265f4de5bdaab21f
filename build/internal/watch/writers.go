package watch

import (
	"context"
	"maps"
	"slices"
	"time"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/filestamp"
)

// KeptOpenAfter is how long a file that is open for writing must stay unchanged to count as saved. Some programs never
// close their files.
const KeptOpenAfter = 30 * time.Second

// quickSuccession is the longest time between a program's saves. No person saves so quickly, and a build has read its
// files by then even on a busy machine.
const quickSuccession = 500 * time.Millisecond

// SourceOpen is the warning that a build waits for a save that has stalled.
func SourceOpen(file string) *diag.Diagnostic {
	return diag.New("source_open", "another program has changed the file and still has it open for writing, so the build "+
		"waits until it is closed or has not changed for %v; let the save finish, or close that program", KeptOpenAfter).In(file, 0)
}

// IsBeingSaved reports whether a file with this stamp has changed lately, and a program has it open for writing.
func IsBeingSaved(path string, stamp filestamp.Stamp) bool {
	return time.Since(time.Unix(0, stamp.Changed)) < KeptOpenAfter && filestamp.HasWriter(path)
}

// waitsForWriter holds the next build while a program has one of the changed files open for writing, unless that program
// has turned out to keep it open.
func (l *loop) waitsForWriter(now time.Time) bool {
	for _, path := range slices.Sorted(maps.Keys(l.settler.unbuilt)) {
		if l.keptOpen[path] || !filestamp.HasWriter(path) {
			continue
		}
		if now.Sub(l.settler.unbuilt[path].at) >= KeptOpenAfter {
			l.keptOpen[path] = true
			continue
		}
		if l.settler.hold(now, path) && l.stalled != path {
			l.stalled = path
			l.client.Warn(SourceOpen(path))
		}
		return true
	}
	return false
}

// forgetClosed has the watch wait again for the writers of files that are no longer kept open.
func (l *loop) forgetClosed() {
	maps.DeleteFunc(l.keptOpen, func(path string, _ bool) bool { return !filestamp.HasWriter(path) })
}

// awaitPause leaves the files alone while saves by rename arrive in quick succession, since on Windows even a look at a
// stamp can fail the next. If there is no pause for too long, it returns just after a save, when the next is furthest off.
func (l *loop) awaitPause(ctx context.Context) {
	start, before := time.Now(), l.lastReplaced
	if !l.noteReplaced() || l.lastReplaced.Sub(before) >= quickSuccession {
		return
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Until(l.lastReplaced.Add(quickSuccession))):
			if !l.noteReplaced() {
				return
			}
		case <-l.notifier.wake:
			if l.noteReplaced() && time.Since(start) >= l.settler.maxDelay {
				return
			}
		}
	}
}

// noteReplaced reports whether the events tell of a later save by rename than the last one noted.
func (l *loop) noteReplaced() bool {
	at := l.notifier.lastCreation(l.view.scope.isRead)
	if !at.After(l.lastReplaced) {
		return false
	}
	l.lastReplaced = at
	return true
}
