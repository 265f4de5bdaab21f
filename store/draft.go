package store

import (
	"context"
	"errors"
	"os"
	"sync"

	bolt "go.etcd.io/bbolt"

	"navwatch/internal/base/diag"
	"navwatch/store/internal/boltfile"
)

// draftSuffix names a new store until it is whole.
const draftSuffix = ".new"

// startDraft opens a draft while the build goes on, since bbolt waits for the disk when it makes a file.
func (w *Writer) startDraft() {
	const ample = 16 << 20
	path := w.path + draftSuffix
	started := sync.OnceValues(func() (*bolt.DB, error) { return boltfile.Create(path, ample) })
	w.started = started
	go diag.Catch(func() { _, _ = started() }) //nolint:errcheck // its next caller gets the error, or the panic
}

// dropDraft deletes a draft that was started and not needed, or that a kill left behind.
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
	transaction, err := fillDraft(draft, w.started, records)
	w.started = nil
	if err != nil {
		return boltfile.Unusable(w.path, err)
	}
	if old, err := os.Stat(w.path); err == nil {
		_ = os.Chmod(draft, old.Mode().Perm()|0o200) // some file systems have no permissions
	}
	if aside != "" {
		if err := boltfile.BehindGate(ctx, w.path, func() error { return w.setAside(aside) }); err != nil {
			return err
		}
	}
	return boltfile.BehindGate(ctx, w.path, func() error {
		if w.absent && w.Stale() {
			return boltfile.Replaced(w.path)
		}
		if err := boltfile.Rename(w.path, draft, w.path); err != nil {
			return err
		}
		w.seen, w.absent = versionOf(w.path, transaction), false
		return nil
	})
}

// setAside gives the store a second name, so that there is no moment without a store. FAT has no links, so there it moves.
func (w *Writer) setAside(aside string) error {
	_ = os.Remove(aside) // the rename reports a file that stays
	if os.Link(w.path, aside) == nil {
		return nil
	}
	return boltfile.Rename(w.path, w.path, aside)
}

// fillDraft writes a new store of records, syncs it and closes it. If the draft has been started, open returns it.
func fillDraft(path string, open func() (*bolt.DB, error), records batch) (transaction int, err error) {
	if open == nil {
		open = func() (*bolt.DB, error) { return boltfile.Create(path, records.pageBytes()) }
	}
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
	if err != nil {
		return 0, errors.Join(err, db.Close())
	}
	return transaction, boltfile.Finish(db)
}
