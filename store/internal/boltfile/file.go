// Package boltfile opens a store's bbolt file for one transaction at a time, shares it between processes, and words
// the errors about it. It knows nothing of the records.
//
// bbolt trusts its file, and may panic, fault or loop on a damaged one. So every transaction runs under a guard, and
// bbolt's own cursors and writes may be used only on pages that [Tx.CheckPages] has passed. [Tx.Get] needs no check.
package boltfile

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

const (
	// Signature starts every bucket's name, and tells a store from other bbolt files.
	Signature = "navwatch."
	fileMode  = 0o666
)

// Tx is a transaction on a file that is open for it alone.
type Tx struct {
	*bolt.Tx
	Path  string
	file  *os.File
	pages pages
	// root is the page that lists the buckets.
	root []byte
}

// View runs a read transaction, once no writer holds or wants the file.
func View(ctx context.Context, path string, read func(*Tx) error) error {
	if err := CheckRegular(path); err != nil {
		return err
	}
	err := retry(ctx, path, func(waited time.Duration) error {
		if waited < gatePatience && !gateOpen(path) {
			return errLocked
		}
		return TryView(path, read)
	})
	if errors.Is(err, ErrDamaged) && !looksLikeStore(path) {
		return Foreign(path)
	}
	return err
}

// TryView runs a read transaction without waiting, and fails if a writer holds the file.
func TryView(path string, read func(*Tx) error) error {
	return (&Tx{Path: path}).transact(bolt.Options{ReadOnly: true}, read)
}

// Update runs a write transaction that adds about so many bytes. A panic within a read-write open would leave the file
// locked, so check is first given a read transaction in which to refuse the file.
func Update(ctx context.Context, path string, bytes int, check, write func(*Tx) error) error {
	return BehindGate(ctx, path, func() error {
		if err := TryView(path, check); err != nil {
			return err
		}
		var options bolt.Options
		if info, err := os.Stat(path); err == nil {
			options.InitialMmapSize = mapSizeFor(int(info.Size()) + bytes)
		}
		return (&Tx{Path: path}).transact(options, write)
	})
}

// Create replaces path by an empty database for about so many bytes. It needs [Finish] before others see it.
func Create(path string, bytes int) (*bolt.DB, error) {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return bolt.Open(path, fileMode, &bolt.Options{
		PageSize: PageSize, Timeout: lockTimeout, NoStatistics: true, NoSync: true, NoGrowSync: true, InitialMmapSize: mapSizeFor(bytes),
	})
}

// Finish syncs and closes a database from [Create]. On Windows bbolt has grown the file to the size of its map, up to
// twice what it uses, so it is cut back.
func Finish(db *bolt.DB) error {
	path := db.Path()
	var used int64
	err := db.View(func(tx *bolt.Tx) error {
		used = tx.Size()
		return nil
	})
	if err := errors.Join(err, db.Sync(), db.Close()); err != nil {
		return err
	}
	if runtime.GOOS == "windows" {
		_ = os.Truncate(path, used) // a virus scanner may hold it, and the rest only wastes space
	}
	return nil
}

// Rename moves a file to or from the store at path, within [BehindGate]. Windows refuses while any program has either
// file open, which is then waited for like a lock.
func Rename(path, from, to string) error {
	err := os.Rename(from, to)
	if isHeldTarget(err, to) {
		return errLocked
	}
	return Unusable(path, errors.Unwrap(err))
}

// CheckRegular turns away the files that bbolt would misreport, or block on.
func CheckRegular(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Missing(path)
	case err != nil:
		return Unusable(path, err)
	case !info.Mode().IsRegular():
		return Foreign(path)
	case info.Size() == 0:
		return Damaged(path, "it is empty")
	}
	return nil
}

// mapSizeFor returns how much to map of a file that will grow to a size. Whenever bbolt outgrows its map, it copies all that
// the transaction holds. But Windows would grow the file itself to the map's size.
func mapSizeFor(size int) int {
	if runtime.GOOS == "windows" {
		return 0
	}
	return size
}

// transact opens the file, runs one transaction and closes it. It returns errLocked if another handle holds the file.
func (tx *Tx) transact(options bolt.Options, run func(*Tx) error) error {
	options.Timeout, options.NoStatistics, options.OpenFile = time.Nanosecond, true, tx.openExisting
	return tx.guard(func() error {
		db, err := bolt.Open(tx.Path, fileMode, &options)
		if err != nil {
			return openError(tx.Path, options.ReadOnly, err)
		}
		return tx.use(db, run)
	})
}

// guard turns panics and memory faults, which a file that changes during a transaction can still cause, into errors.
func (tx *Tx) guard(work func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			abandon(tx.file) // closed already, unless the panic came before the transaction began
			err = Damaged(tx.Path, "%v", cause)
			if _, unmapped := cause.(interface{ Addr() uintptr }); unmapped {
				err = shrunk(tx.Path)
			}
		}
	}()
	return work()
}

// use runs one transaction and closes the database.
func (tx *Tx) use(db *bolt.DB, run func(*Tx) error) (err error) {
	// A panic in Begin leaves bbolt's mutexes locked, and Close would wait for them for ever.
	tx.Tx, err = db.Begin(!db.IsReadOnly())
	defer db.Close()
	if err != nil {
		return Unusable(tx.Path, err)
	}
	defer tx.Rollback() //nolint:errcheck // fails only after a commit
	if err := tx.mapPages(); err != nil {
		return err
	}
	if err := run(tx); err != nil || !tx.Writable() {
		return err
	}
	return Unusable(tx.Path, tx.Commit())
}

// openExisting keeps bbolt from making a bare database where the store has been deleted.
func (tx *Tx) openExisting(name string, flag int, mode os.FileMode) (file *os.File, err error) {
	tx.file, err = os.OpenFile(name, flag&^os.O_CREATE, mode)
	return tx.file, err
}

func openError(path string, readOnly bool, err error) error {
	var errno syscall.Errno
	failed, _ := errors.AsType[*fs.PathError](err)
	switch {
	case errors.Is(err, bolterrors.ErrTimeout), isHeld(err):
		return errLocked
	case errors.Is(err, fs.ErrNotExist):
		return Missing(path)
	case readOnly && failed != nil && failed.Op == "write", isEmptyMap(err): // bbolt writes a database in a file that it finds empty
		return shrunk(path)
	case errors.As(err, &errno), strings.HasPrefix(err.Error(), "truncate: "): // bbolt keeps only the text of that error
		return Unusable(path, err)
	}
	return Damaged(path, "%v", err)
}
