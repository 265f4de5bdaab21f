package watch

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"

	"navwatch/internal/base/filestamp"
)

// mostHints bounds the memory that a storm of events can take. Beyond it, one look at everything is cheaper anyway.
const mostHints = 4096

// hints are the events since the last look, merged by path.
type hints struct {
	paths map[string]hint
	// all asks for a look at everything, and lost tells that the system has dropped events.
	all, lost bool
}

type hint struct {
	ops fsnotify.Op
	// created tells that the name was last given a new file, and renamed that this is known to have been a rename.
	created, renamed bool
	// createdAt is when it was last given one, whatever has happened since.
	createdAt time.Time
}

// whole reports whether a file was put in place complete. A rename and the creation of a file that is about to be
// written arrive as the same event, so there must be more evidence than that.
func (h hint) whole(before, now filestamp.Stamp) bool {
	// A look that was told of the old file's removal may already have met the new one, so identities are compared.
	displaced := before != filestamp.Stamp{} && before.Identity != now.Identity && h.ops&(fsnotify.Remove|fsnotify.Rename) == 0
	return h.created && (h.renamed || displaced || now.Changed > now.Modified)
}

// notifier keeps the system's watches, and gathers their events.
type notifier struct {
	system *system
	// watched holds the identity that each folder had when its watch was added.
	watched map[string]uint64
	// wake has a value when there may be hints to take.
	wake chan struct{}

	mutex   sync.Mutex
	pending hints
}

func newNotifier() (n *notifier, err error) {
	n = &notifier{watched: map[string]uint64{}, wake: make(chan struct{}, 1)}
	if n.system, err = newSystem(n.update); err != nil {
		return nil, err
	}
	return n, nil
}

func (n *notifier) close() { n.system.close() }

func (n *notifier) update(edit func(*hints)) {
	n.mutex.Lock()
	edit(&n.pending)
	n.mutex.Unlock()
	select {
	case n.wake <- struct{}{}:
	default:
	}
}

// add notes an event. Renamed tells that it gave a file from elsewhere this name.
func (h *hints) add(event fsnotify.Event, renamed bool) {
	if len(h.paths) >= mostHints {
		h.all, h.paths = true, nil
	}
	if h.paths == nil {
		h.paths = map[string]hint{}
	}
	path := filepath.Clean(event.Name)
	merged := h.paths[path]
	merged.ops |= event.Op
	if event.Op != fsnotify.Chmod {
		merged.created = event.Has(fsnotify.Create)
		merged.renamed = renamed
	}
	if event.Has(fsnotify.Create) {
		merged.createdAt = time.Now()
	}
	h.paths[path] = merged
}

// byFoldedPath returns the hints under their [folded] paths.
func (h *hints) byFoldedPath() map[string]hint {
	all := make(map[string]hint, len(h.paths))
	for path, hint := range h.paths {
		all[folded(path)] = hint
	}
	return all
}

// lastCreation returns when a path that is wanted was last given a new file, by the hints that are not yet taken.
func (n *notifier) lastCreation(wanted func(path string) bool) (last time.Time) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	for path, hint := range n.pending.paths {
		if hint.createdAt.After(last) && wanted(path) {
			last = hint.createdAt
		}
	}
	return last
}

func (n *notifier) take() hints {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	taken := n.pending
	n.pending = hints{}
	return taken
}

// follow watches these folders and no others. It leaves sound watches alone, unless afresh is set. Again tells
// that a watch is new: what happened in its folder before then sent no event, so it needs another look.
func (n *notifier) follow(folders map[string]bool, afresh bool) (again bool, err error) {
	folders = watchesFor(folders)
	// The watch of a deleted folder ends without a word, and a new folder may well get the same identity.
	alive := map[string]bool{}
	for _, folder := range n.system.WatchList() {
		alive[folder] = true
	}
	// Removals come first: within a renamed folder, a watch would otherwise go on reporting the old path.
	for folder, identity := range n.watched {
		if now, err := filestamp.Of(folder); afresh || !folders[folder] || !alive[folder] || err != nil || now.Identity != identity {
			_ = n.system.Remove(folder) // the system may have ended it already
			delete(n.watched, folder)
		}
	}
	added := map[string]bool{}
	for folder := range folders {
		if _, ok := n.watched[folder]; ok {
			continue
		}
		now, err := filestamp.Of(folder)
		if err == nil {
			err = n.system.Add(folder)
		}
		switch {
		case err == nil:
			n.watched[folder], added[folder] = now.Identity, true
		case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR): // removed since it was listed
			again = true
		default:
			return false, &fs.PathError{Op: "watch", Path: folder, Err: err}
		}
	}
	// A folder that is mounted twice is watched under one name only, and the other would be new for ever.
	return again || slices.ContainsFunc(n.system.WatchList(), func(folder string) bool { return added[folder] }), nil
}
