package store

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

const (
	// lockSuffix names the file that a writer locks for a whole build, and holderSuffix the one in which it says who it
	// is: Windows lets nobody read a locked file.
	lockSuffix   = ".lock"
	holderSuffix = ".holder"
	// gateSuffix names the file that a writer locks for one transaction. bbolt's lock has no queue, so overlapping
	// readers could hold it for ever; they wait at the gate instead.
	gateSuffix = ".gate"
	// lockPatience is far longer than any transaction of ours, so it runs out only if a holder is stuck.
	lockPatience = 30 * time.Second
	fileMode     = 0o666
)

// session is the store's file, open for one transaction.
type session struct {
	path string
	file *os.File
	tx   *bolt.Tx
	// checked is set once bbolt may walk the pages. Until then records are found through trees, by bucket.
	checked bool
	trees   map[string]*tree
	readErr error
	// mapSize is how much of the file to map at least.
	mapSize int
}

// retry calls attempt until it is done or fails. bbolt would poll its lock only every 50 ms.
func retry(ctx context.Context, path string, attempt func() (done bool, err error)) error {
	for deadline := time.Now().Add(lockPatience); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if done, err := attempt(); done || err != nil {
			return err
		}
	}
	return busy(path)
}

// gateOpen reports false while a writer wants the file. A reader creates nothing, and needs no gate to be there.
func gateOpen(path string) bool {
	gate := flock.New(path+gateSuffix, flock.SetFlag(os.O_RDONLY))
	open, err := gate.TryRLock()
	_ = gate.Close() // nothing was written
	return open || err != nil
}

// view runs a read transaction on a file whose pages are sound and whose format is ours.
func view(ctx context.Context, path string, read func(*session) error) error {
	return viewAfter(ctx, path, (*session).checkAll, read)
}

func (s *session) checkAll() error {
	if err := s.checkPages(); err != nil {
		return err
	}
	return s.checkFormat()
}

// checkQuickly leaves the pages unchecked if the format's number is right. If not, the full check says what is wrong.
func (s *session) checkQuickly() error {
	if err := s.checkSize(); err != nil {
		return err
	}
	if bytes.Equal(s.get(metaBucket, formatKey), seal(formatKey, []byte{formatVersion})) {
		return nil
	}
	return s.checkAll()
}

func viewAfter(ctx context.Context, path string, check, read func(*session) error) error {
	if err := checkRegular(path); err != nil {
		return err
	}
	err := retry(ctx, path, func() (bool, error) {
		if !gateOpen(path) {
			return false, nil
		}
		return transact(path, false, func(s *session) error {
			if err := check(s); err != nil {
				return err
			}
			err := read(s)
			if s.readErr != nil {
				return unusable(path, s.readErr)
			}
			return err
		})
	})
	if hasCode(err, codeDamaged) && !looksLikeStore(path) {
		return foreign(path)
	}
	return err
}

// checkRegular turns away what bbolt would misreport, or block on.
func checkRegular(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return missing(path)
	case err != nil:
		return unusable(path, err)
	case !info.Mode().IsRegular():
		return foreign(path)
	case info.Size() == 0:
		return damaged(path, "it is empty")
	}
	return nil
}

// transact opens the file, runs one transaction and closes it. It is not done if someone else holds the file.
func transact(path string, write bool, run func(*session) error) (done bool, err error) {
	return (&session{path: path}).transact(write, run)
}

// transactGrowing is for a write that adds about so many bytes.
func transactGrowing(path string, bytes int, run func(*session) error) (done bool, err error) {
	s := &session{path: path}
	if info, err := os.Stat(path); err == nil {
		s.mapSize = mapSizeFor(int(info.Size()) + bytes)
	}
	return s.transact(true, run)
}

// mapSizeFor returns how much to map of a file that will grow to a size. Whenever bbolt outgrows its map, it copies all that
// the transaction holds. But Windows would grow the file itself to the map's size.
func mapSizeFor(size int) int {
	if runtime.GOOS == "windows" {
		return 0
	}
	return size
}

func (s *session) transact(write bool, run func(*session) error) (done bool, err error) {
	s.trees = map[string]*tree{}
	return s.guard(func() (bool, error) {
		db, err := s.open(write)
		if err != nil {
			return false, openError(s.path, err)
		}
		return true, s.use(db, write, run)
	})
}

// guard turns panics and memory faults, which a file that changes underfoot can still cause, into errors.
func (s *session) guard(work func() (bool, error)) (done bool, err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if fault := recover(); fault != nil {
			abandon(s.file) // closed already, unless the panic came before the transaction began
			if _, unmapped := fault.(interface{ Addr() uintptr }); unmapped {
				fault = "a part of it vanished while it was read"
			}
			done, err = true, damaged(s.path, "%v", fault)
		}
	}()
	return work()
}

func (s *session) open(write bool) (*bolt.DB, error) {
	return bolt.Open(s.path, fileMode, &bolt.Options{
		ReadOnly: !write, Timeout: time.Nanosecond, NoStatistics: true, OpenFile: s.openExisting, InitialMmapSize: s.mapSize,
	})
}

// use runs one transaction and closes the database.
func (s *session) use(db *bolt.DB, write bool, run func(*session) error) (err error) {
	// A panic in Begin leaves bbolt's mutexes locked, and Close would wait for them for ever.
	s.tx, err = db.Begin(write)
	defer db.Close()
	if err != nil {
		return unusable(s.path, err)
	}
	defer s.tx.Rollback() //nolint:errcheck // fails only after a commit
	if err := run(s); err != nil || !write {
		return err
	}
	if err := s.tx.Commit(); err != nil {
		return unusable(s.path, err)
	}
	return nil
}

// openExisting keeps bbolt from making a bare database where the store has been deleted.
func (s *session) openExisting(name string, flag int, mode os.FileMode) (file *os.File, err error) {
	s.file, err = os.OpenFile(name, flag&^os.O_CREATE, mode)
	return s.file, err
}

// openError returns nil if the file is only locked.
func openError(path string, err error) error {
	var errno syscall.Errno
	switch {
	case errors.Is(err, bolterrors.ErrTimeout):
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return missing(path)
	case errors.Is(err, syscall.EBADF): // bbolt found the file empty, and tried to write a database in it
		return shrunk(path)
	case errors.As(err, &errno):
		return unusable(path, err)
	}
	return damaged(path, "%v", err)
}

func (s *session) checkFormat() error {
	ours := false
	names := s.tx.Cursor()
	for name, _ := names.First(); name != nil; name, _ = names.Next() {
		ours = ours || bytes.HasPrefix(name, []byte(signature))
	}
	if !ours {
		return foreign(s.path)
	}
	if s.tx.Bucket(metaBucket) == nil {
		return damaged(s.path, "a bucket is missing")
	}
	r := unseal(formatKey, s.tx.Bucket(metaBucket).Get(formatKey))
	switch version := r.Uint(); {
	case r.Close() != nil:
		return damaged(s.path, "its format number is unreadable")
	case version != formatVersion:
		return otherVersion(s.path, version)
	case slices.ContainsFunc(buckets, func(name []byte) bool { return s.tx.Bucket(name) == nil }):
		return damaged(s.path, "a bucket is missing")
	}
	return nil
}
