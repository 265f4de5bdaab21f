package tiledb

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	bolt "go.etcd.io/bbolt"

	"navwatch/internal/atomicfile"
	"navwatch/internal/diag"
	"navwatch/internal/stamp"
)

// Writer changes a store. It keeps its copy of the contents from one lock to the next, so that a build need not read
// what it wrote itself. It is not safe for concurrent use.
type Writer struct {
	Contents
	// name is the path as given, and path that with links followed.
	name, path string
	lock       *flock.Flock
	// seen is the file as the writer last left it. It has no stamp if another program has touched the file since it
	// was loaded.
	seen version
	// absent is set while there is no file. The first commit makes it, and so waits for the disk only once.
	absent bool
}

// version tells whether a file has changed. The stamp alone could miss a commit within the clock's last tick.
type version struct {
	stamp       stamp.Stamp
	transaction int
}

func versionOf(path string, transaction int) version {
	s, _ := stamp.Of(path) // the zero stamp matches no file
	return version{s, transaction}
}

// NewWriter returns a writer of the store at path. All its work is between [Writer.Lock] and [Writer.Unlock], and
// begins with [Writer.Load] if it is stale.
func NewWriter(path string) *Writer { return &Writer{name: path} }

// Stale reports whether the file may differ from the writer's contents.
func (w *Writer) Stale() bool {
	if w.absent {
		return !hasCode(checkRegular(w.path), codeMissing)
	}
	if w.seen.stamp == (stamp.Stamp{}) || versionOf(w.path, w.seen.transaction) != w.seen {
		return true
	}
	var transaction int
	_, _ = transact(w.path, false, func(s *session) error { // any failure leaves no number
		transaction = s.tx.ID()
		return nil
	})
	return transaction != w.seen.transaction
}

// Load reads and checks the store. One that is missing is empty. It replaces a damaged one by one that holds the
// tiles that were sound, and returns a warning.
func (w *Writer) Load(ctx context.Context) ([]diag.Diagnostic, error) {
	w.Contents, w.seen, w.absent = noContents(), version{}, false
	_ = os.Remove(w.path + draftSuffix) // one that a kill left behind only wastes space
	err := view(ctx, w.path, func(s *session) error {
		if err := w.read(s); err != nil {
			return err
		}
		w.seen = versionOf(w.path, s.tx.ID())
		return nil
	})
	switch {
	case hasCode(err, codeMissing):
		w.absent = true
		return nil, nil
	case hasCode(err, codeOlder):
		return nil, w.rewrite(ctx, w.records(), "")
	case hasCode(err, codeDamaged):
		// A file that is too damaged to read may not have been ours, so it is kept.
		aside := w.path + damagedSuffix
		if err := w.rewrite(ctx, w.records(), aside); err != nil {
			return nil, err
		}
		warning := diag.New("store_repaired", `the store was damaged and has been made anew; the old file is %s, which "navwatch gc" deletes`, filepath.Base(aside))
		return []diag.Diagnostic{*warning.In(w.path, 0)}, nil
	}
	return nil, err
}

const (
	damagedSuffix = ".damaged"
	draftSuffix   = ".new"
)

// Fetch reads stored tiles, so that [Contents.Tile] has them. It forgets a spare that is damaged.
func (w *Writer) Fetch(ctx context.Context, keys []Key) error {
	var wanted []Key
	for _, key := range keys {
		if _, atHand := w.Tile(key); w.Has(key) && !atHand {
			wanted = append(wanted, key)
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	return retry(ctx, w.path, func() (bool, error) {
		return transact(w.path, false, func(s *session) error {
			if err := w.checkUnchanged(s, w.current.encodeHead()); err != nil {
				return err
			}
			for _, key := range wanted {
				if built, err := decodeBuilt(unseal(key[:], s.tx.Bucket(tileBucket).Get(key[:]))); err == nil {
					w.tiles.put(key, built, w.current.Number)
				} else if w.Has(key) {
					w.tiles.forget(key)
				}
			}
			return nil
		})
	})
}

// Compact drops the spare tiles and any damaged file that was kept, shrinks the file, and returns how many tiles went.
// It reads the store itself, and repairs nothing.
func (w *Writer) Compact(ctx context.Context) (dropped int, err error) {
	w.Contents = noContents()
	if err := view(ctx, w.path, w.read); err != nil {
		return 0, err
	}
	before := len(w.tiles.entries)
	w.tiles.settle(new(batch), w.current.Number, 0)
	if err := w.rewrite(ctx, w.records(), ""); err != nil {
		return 0, err
	}
	if err := os.Remove(w.path + damagedSuffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, unusable(w.path, err)
	}
	return before - len(w.tiles.entries), nil
}

// rewrite makes a new file of records. It appears whole, by a rename. The old file is kept as aside,
// if that is set, but not before the new one is written: a full disk or a kill would lose its sound tiles.
func (w *Writer) rewrite(ctx context.Context, records batch, aside string) error {
	w.seen = version{}
	draft := w.path + draftSuffix
	defer os.Remove(draft) // gone already, unless there is a greater error
	transaction, err := writeFile(draft, records)
	if err != nil {
		return unusable(w.path, err)
	}
	if old, err := os.Stat(w.path); err == nil {
		_ = os.Chmod(draft, old.Mode().Perm()|0o200) // some file systems have no permissions
	}
	// Windows refuses while a reader has the old file open.
	return w.behindGate(ctx, func() (bool, error) {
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
func writeFile(path string, records batch) (transaction int, err error) {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, err
	}
	// Nobody sees the file until it is whole, so the order in which it reaches the disk is of no account.
	db, err := bolt.Open(path, fileMode, &bolt.Options{
		PageSize: pageSize, Timeout: lockPatience, NoStatistics: true, NoSync: true, NoGrowSync: true, InitialMmapSize: mapSizeFor(records.pageBytes()),
	})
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
