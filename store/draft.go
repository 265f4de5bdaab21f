package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"sync"

	bolt "go.etcd.io/bbolt"

	"navwatch/internal/base/atomicfile"
)

// draftSuffix names a new store until it is whole.
const draftSuffix = ".new"

// startDraft opens one while the build goes on, since bbolt waits for the disk when it makes a file.
func (w *Writer) startDraft() {
	const ample = 16 << 20
	path := w.path + draftSuffix
	started := sync.OnceValues(func() (*bolt.DB, error) { return openDraft(path, ample) })
	w.started = started
	go started() //nolint:errcheck // its next caller gets the error
}

// dropDraft deletes one that was started and not needed, or that a kill left behind.
func (w *Writer) dropDraft() {
	if w.started != nil {
		if db, err := w.started(); err == nil {
			_ = db.Close() // it holds nothing
		}
	}
	w.started = nil
	_ = os.Remove(w.path + draftSuffix) // it only wastes space
}

// rewrite makes a new file of records. It appears whole, by a rename. The old file is kept as aside,
// if that is set, but not before the new one is written: a full disk or a kill would lose its sound tiles.
func (w *Writer) rewrite(ctx context.Context, records batch, aside string) error {
	w.seen = version{}
	draft := w.path + draftSuffix
	defer w.dropDraft() // gone already, unless there is a greater error
	open := w.started
	w.started = nil
	if open == nil {
		open = func() (*bolt.DB, error) { return openDraft(draft, records.pageBytes()) }
	}
	transaction, err := fillDraft(open, records)
	if err != nil {
		return unusable(w.path, err)
	}
	if old, err := os.Stat(w.path); err == nil {
		_ = os.Chmod(draft, old.Mode().Perm()|0o200) // some file systems have no permissions
	}
	// Windows refuses while a reader has the old file open.
	return w.behindGate(ctx, func() (bool, error) {
		if w.absent && w.Stale() {
			return true, replaced(w.path)
		}
		if aside != "" {
			if err := setAside(w.path, aside); err != nil {
				return true, unusable(w.path, err)
			}
		}
		if err := atomicfile.Rename(draft, w.path); err != nil {
			return true, unusable(w.path, err)
		}
		w.seen, w.absent = versionOf(w.path, transaction), false
		return true, nil
	})
}

// setAside gives a file a second name, so that there is no moment without a store. FAT has no links, so there it moves.
func setAside(path, aside string) error {
	_ = os.Remove(aside) // the rename reports one that stays
	if os.Link(path, aside) == nil {
		return nil
	}
	return atomicfile.Rename(path, aside)
}

// writeFile makes a new store of records.
func writeFile(path string, records batch) error {
	_, err := fillDraft(func() (*bolt.DB, error) { return openDraft(path, records.pageBytes()) }, records)
	return err
}

// openDraft makes an empty database for about so many bytes. Nobody sees it until it is whole, so the order in which it
// reaches the disk is of no account.
func openDraft(path string, bytes int) (*bolt.DB, error) {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return bolt.Open(path, fileMode, &bolt.Options{
		PageSize: pageSize, Timeout: lockPatience, NoStatistics: true, NoSync: true, NoGrowSync: true, InitialMmapSize: mapSizeFor(bytes),
	})
}

// fillDraft also syncs and closes it.
func fillDraft(open func() (*bolt.DB, error), records batch) (transaction int, err error) {
	db, err := open()
	if err != nil {
		return 0, err
	}
	err = db.Update(func(tx *bolt.Tx) error {
		transaction = tx.ID()
		for _, name := range buckets {
			if _, err := tx.CreateBucket(name); err != nil {
				return err
			}
		}
		return records.apply(tx)
	})
	if err == nil {
		err = db.Sync()
	}
	return transaction, errors.Join(err, db.Close())
}
