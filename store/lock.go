package store

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// Lock takes the sole right to change the store, whose folder it makes if need be. If another writer is at work, it
// calls waiting once with a description of it, which may be empty, and waits for its turn.
func (w *Writer) Lock(ctx context.Context, waiting func(holder string)) error {
	w.path = w.name
	if target, err := filepath.EvalSymlinks(w.name); err == nil {
		w.path = target // every name of one store must lead to one lock
	}
	if err := makeFolder(filepath.Dir(w.path)); err != nil {
		return unusable(w.path, err)
	}
	w.lock = flock.New(w.path+lockSuffix, flock.SetPermissions(fileMode))
	locked, err := w.lock.TryLock()
	if err == nil && !locked {
		waiting(w.holder())
		_, err = w.lock.TryLockContext(ctx, 2*time.Millisecond)
	}
	if err != nil {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return unusable(w.path, err)
	}
	if w.holder() != identity() {
		_ = os.WriteFile(w.path+holderSuffix, []byte(identity()), fileMode) // only a message depends on it
	}
	return nil
}

// Unlock lets the next writer in.
func (w *Writer) Unlock() {
	if w.started != nil {
		w.dropDraft()
	}
	_ = w.lock.Close() // the file is empty, and the lock ends with the process at the latest
}

func (w *Writer) holder() string {
	text, _ := os.ReadFile(w.path + holderSuffix) // see Lock
	return string(text[:min(len(text), 200)])
}

var identity = sync.OnceValue(func() string {
	host, _ := os.Hostname() // the rest is enough on one machine
	return fmt.Sprintf("%s, process %d on %s", filepath.Base(os.Args[0]), os.Getpid(), host)
})

// makeFolder keeps a folder that it makes out of Git. One that exists may hold the user's own files.
func makeFolder(path string) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	if err := os.MkdirAll(path, 0o777); err != nil {
		return err
	}
	ignore := filepath.Join(path, ".gitignore")
	err := os.WriteFile(ignore, []byte("*\n"), fileMode)
	if err != nil { // or the next build would take the folder for the user's
		_, _ = os.Remove(ignore), os.Remove(path)
	}
	return err
}
