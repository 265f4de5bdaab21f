package boltfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

const (
	// lockSuffix names the file that a writer locks for a whole build, and holderSuffix the file in which it says who it
	// is: Windows lets nobody read a locked file.
	lockSuffix   = ".lock"
	holderSuffix = ".holder"
	// gateSuffix names the file that a writer locks for one transaction. bbolt's lock has no queue, so overlapping
	// readers could hold it for ever; they wait at the gate instead.
	gateSuffix = ".gate"
	// lockTimeout is far longer than any transaction of ours, so it runs out only if a holder is stuck.
	lockTimeout = 30 * time.Second
	// A waiting writer shuts the gate only for the first gateShutFor of each gateCycle. That is enough for readers at
	// work to finish, and a reader that has been stopped must not have all the others wait with the writer.
	gateShutFor, gateCycle = 250 * time.Millisecond, time.Second
	// gatePatience is how long a reader waits at the gate. Only a writer that is writing, which locks the file itself,
	// or one that has been stopped keeps the gate shut for so long.
	gatePatience = 2 * gateShutFor
)

var errLocked = errors.New("the store is locked")

// retry repeats an attempt while it returns errLocked. bbolt would poll its lock only every 50 ms.
func retry(ctx context.Context, path string, attempt func(waited time.Duration) error) error {
	for start := time.Now(); time.Since(start) < lockTimeout; time.Sleep(pauseAfter(time.Since(start))) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := attempt(time.Since(start)); !errors.Is(err, errLocked) {
			return err
		}
	}
	return busy(path)
}

// pauseAfter returns the time between attempts, which grows once the holder is clearly no transaction of ours.
func pauseAfter(waited time.Duration) time.Duration {
	return min(max(waited/100, time.Millisecond), gateShutFor/5)
}

// gateOpen reports false while a writer wants the file. A reader creates nothing, and needs no gate to be there.
func gateOpen(path string) bool {
	gate := flock.New(path+gateSuffix, flock.SetFlag(os.O_RDONLY))
	open, err := gate.TryRLock()
	_ = gate.Close() // nothing was written
	return open || err != nil
}

// BehindGate changes the file, and shuts the gate against new readers so that it gets its turn.
func BehindGate(ctx context.Context, path string, change func() error) error {
	gate := flock.New(path+gateSuffix, flock.SetPermissions(fileMode))
	defer gate.Close()
	return retry(ctx, path, func(waited time.Duration) error {
		if waited%gateCycle >= gateShutFor {
			if err := gate.Unlock(); err != nil {
				return Unusable(path, err)
			}
		} else if shut, err := gate.TryLock(); !shut {
			return cmp.Or(Unusable(path, err), errLocked)
		}
		return change()
	})
}

// Lock takes the writers' lock of a store, whose folder it makes if need be. If another writer holds the lock, it calls
// waiting once with a description of that writer, which may be empty, and waits for its turn.
func Lock(ctx context.Context, path string, waiting func(holder string)) (*flock.Flock, error) {
	if err := makeFolder(filepath.Dir(path)); err != nil {
		return nil, Unusable(path, err)
	}
	lock := flock.New(path+lockSuffix, flock.SetPermissions(fileMode))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		waiting(holder(path))
		_, err = lock.TryLockContext(ctx, 2*time.Millisecond)
	}
	if err != nil {
		return lock, cmp.Or(ctx.Err(), Unusable(path, err))
	}
	if holder(path) != identity() {
		_ = os.WriteFile(path+holderSuffix, []byte(identity()), fileMode) // only a message depends on it
	}
	return lock, nil
}

// LockFile returns the lock file that a writer has left beside a store, or "" if no build has written there.
func LockFile(path string) string {
	target, _ := filepath.EvalSymlinks(path) // a deleted store may still have its lock file
	for _, name := range []string{path, cmp.Or(target, path)} {
		if _, err := os.Stat(name + lockSuffix); err == nil {
			return name + lockSuffix
		}
	}
	return ""
}

func holder(path string) string {
	text, _ := os.ReadFile(path + holderSuffix) // see Lock
	return string(text[:min(len(text), 200)])
}

var identity = sync.OnceValue(func() string {
	host, _ := os.Hostname() // the rest is enough on one machine
	return fmt.Sprintf("%s, process %d on %s", filepath.Base(os.Args[0]), os.Getpid(), host)
})

// makeFolder keeps a folder that it makes out of Git. A folder that exists may hold the user's own files.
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
