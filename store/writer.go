package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	bolt "go.etcd.io/bbolt"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/filestamp"
	"navwatch/internal/tile"
	"navwatch/store/internal/boltfile"
)

// Writer changes a store. It keeps its copy of the contents from one lock to the next, so that a build need not read
// what it wrote itself. It is not safe for concurrent use.
type Writer struct {
	Contents
	// name is the path as given, and path is the name with links followed.
	name, path string
	lock       *flock.Flock
	// seen is the file as the writer last left it. It has no stamp if another program has touched the file since it
	// was loaded.
	seen version
	// absent is set while there is no file. The first commit makes it, from the draft that started returns.
	absent  bool
	started func() (*bolt.DB, error)
}

// version tells whether a file has changed. The stamp alone could miss a commit within the clock's last tick.
type version struct {
	stamp       filestamp.Stamp
	transaction int
}

func versionOf(path string, transaction int) version {
	s, _ := filestamp.Of(path) // the zero stamp matches no file
	return version{s, transaction}
}

// NewWriter returns a writer of the store at path. All its work is between [Writer.Lock] and [Writer.Unlock], and
// begins with [Writer.Load] if it is stale.
func NewWriter(path string) *Writer { return &Writer{name: path} }

// Lock takes the sole right to change the store, whose folder it makes if need be. If another writer is at work, it
// calls waiting once with a description of that writer, which may be empty, and waits for its turn.
func (w *Writer) Lock(ctx context.Context, waiting func(holder string)) (err error) {
	w.path = w.name
	if target, err := filepath.EvalSymlinks(w.name); err == nil {
		w.path = target // every name of one store must lead to one lock
	}
	w.lock, err = boltfile.Lock(ctx, w.path, waiting)
	return err
}

// Unlock lets the next writer in.
func (w *Writer) Unlock() {
	if w.started != nil {
		w.dropDraft()
	}
	_ = w.lock.Close() // the file is empty, and the lock ends with the process at the latest
}

// Stale reports whether the file may differ from the writer's contents.
func (w *Writer) Stale() bool {
	if w.absent {
		return !errors.Is(boltfile.CheckRegular(w.path), ErrMissing)
	}
	if w.seen.stamp == (filestamp.Stamp{}) || versionOf(w.path, w.seen.transaction) != w.seen {
		return true
	}
	var transaction int
	_ = boltfile.TryView(w.path, func(tx *boltfile.Tx) error { // any failure leaves no number
		transaction = tx.ID()
		return nil
	})
	return transaction != w.seen.transaction
}

// Load reads and checks the store. A missing store is empty. It replaces a damaged store by a new file of the
// tiles that were sound, and returns a warning.
func (w *Writer) Load(ctx context.Context) ([]diag.Diagnostic, error) {
	w.Contents, w.seen, w.absent = noContents(), version{}, false
	w.dropDraft()
	err := view(ctx, w.path, true, func(r *Reader) error {
		if err := w.read(r); err != nil {
			return err
		}
		w.seen = versionOf(w.path, r.tx.ID())
		return nil
	})
	switch {
	case errors.Is(err, ErrMissing):
		w.absent = true
		w.startDraft()
		return nil, nil
	case errors.Is(err, boltfile.ErrOlder):
		return nil, w.rewrite(ctx, w.records(), "")
	case errors.Is(err, ErrDamaged):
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

const damagedSuffix = ".damaged"

// Fetch reads stored tiles, so that [Contents.Tile] has them. It forgets an unused tile that is damaged.
func (w *Writer) Fetch(ctx context.Context, keys []tile.Key) error {
	var wanted []tile.Key
	for _, key := range keys {
		if _, atHand := w.Tile(key); w.Has(key) && !atHand {
			wanted = append(wanted, key)
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	return boltfile.View(ctx, w.path, func(tx *boltfile.Tx) error {
		if err := w.checkUnchanged(tx, w.current.encodeHead()); err != nil {
			return err
		}
		for _, key := range wanted {
			if built, err := decodeBuilt(unseal(key[:], tx.Get(tileBucket, key[:]))); err == nil {
				w.tiles.put(key, built)
			} else if w.Has(key) {
				w.tiles.remove(key) // building it again overwrites the record
			}
		}
		return nil
	})
}

// Compact drops the unused tiles and any damaged file that was kept, shrinks the file, and returns how many tiles went.
// It reads the store itself, and repairs nothing.
func (w *Writer) Compact(ctx context.Context) (dropped int, err error) {
	w.Contents = noContents()
	if err := view(ctx, w.path, true, w.read); err != nil {
		return 0, err
	}
	before := len(w.tiles.entries)
	w.tiles.settle(new(batch), w.current.Number, 0)
	if err := w.rewrite(ctx, w.records(), ""); err != nil {
		return 0, err
	}
	if err := os.Remove(w.path + damagedSuffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, boltfile.Unusable(w.path, err)
	}
	return before - len(w.tiles.entries), nil
}
