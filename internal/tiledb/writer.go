package tiledb

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	bolt "go.etcd.io/bbolt"

	"navwatch/internal/diag"
	"navwatch/internal/wire"
)

// Writer is the sole right to change a store, with a copy of what the store holds. It is not safe for concurrent use.
type Writer struct {
	path    string
	lock    *flock.Flock
	current *Generation
	tiles   map[Key]Built
}

// Lock returns the writer of the store at path, whose folder it makes if need be. If another writer is at work, it
// calls waiting once, and waits for its turn.
func Lock(ctx context.Context, path string, waiting func()) (*Writer, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target // every name of one store must lead to one lock
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, unusable(path, err)
	}
	lock := flock.New(path+lockSuffix, flock.SetPermissions(fileMode))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		waiting()
		_, err = lock.TryLockContext(ctx, 10*time.Millisecond)
	}
	if err != nil {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, unusable(path, err)
	}
	return &Writer{path: path, lock: lock}, nil
}

// Close lets the next writer in.
func (w *Writer) Close() { _ = w.lock.Close() } // the file is empty, and the lock ends with the process at the latest

// Current returns the published generation, which must not be changed.
func (w *Writer) Current() *Generation { return w.current }

// Tile returns the tile that is stored under a key.
func (w *Writer) Tile(key Key) (Built, bool) {
	built, ok := w.tiles[key]
	return built, ok
}

// Load reads and checks the whole store, and must precede the writer's other work. It creates a store that is
// missing. It replaces a damaged one by one that holds the tiles that were sound, and returns a warning.
func (w *Writer) Load(ctx context.Context) ([]diag.Diagnostic, error) {
	w.current, w.tiles = &Generation{}, map[Key]Built{}
	err := view(ctx, w.path, w.read)
	switch {
	case hasCode(err, codeMissing), hasCode(err, codeOlder):
		return nil, w.create()
	case hasCode(err, codeDamaged):
		// A file that is too damaged to read may not have been ours, so it is kept.
		aside := w.path + ".damaged"
		if err := os.Rename(w.path, aside); err != nil {
			return nil, unusable(w.path, err)
		}
		warning := diag.New("store_repaired", "the store was damaged and has been made anew; the old file is %s, which can be deleted", filepath.Base(aside))
		return []diag.Diagnostic{*warning.In(w.path, 0)}, w.create()
	}
	return nil, err
}

// read fills the writer. After damage, it holds the sound tiles and perhaps the generation's number, but no mesh.
func (w *Writer) read(s *session) error {
	sound := true
	cursor := s.tx.Bucket(tileBucket).Cursor()
	for key, value := cursor.First(); key != nil; key, value = cursor.Next() {
		if built, err := decodeBuilt(unseal(key, value)); err == nil && len(key) == len(Key{}) {
			w.tiles[Key(key)] = built
		} else {
			sound = false
		}
	}
	g, rowCounts, err := s.head()
	if err != nil {
		return err
	}
	w.current.Number = g.Number
	for i := range g.Meshes {
		mesh := &g.Meshes[i]
		if mesh.Rows, err = s.rows(mesh.Agent.Name, rowCounts[i]); err != nil {
			return err
		}
		for _, row := range mesh.Rows {
			_, stored := w.tiles[row.Key]
			sound = sound && stored
		}
	}
	if !sound {
		return damaged(w.path, "a tile is missing or fails its checksum")
	}
	w.current = g
	return nil
}

// create writes a store that holds the writer's tiles and no mesh. It appears whole, by a rename.
func (w *Writer) create() error {
	draft := w.path + ".new"
	if err := os.Remove(draft); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return unusable(w.path, err)
	}
	db, err := bolt.Open(draft, fileMode, &bolt.Options{PageSize: pageSize, Timeout: lockPatience, NoStatistics: true})
	if err == nil {
		err = errors.Join(db.Update(w.fill), db.Close())
	}
	if err == nil {
		err = os.Rename(draft, w.path)
	}
	if err != nil {
		_ = os.Remove(draft) // the next attempt removes it otherwise
		return unusable(w.path, err)
	}
	return nil
}

func (w *Writer) fill(tx *bolt.Tx) error {
	for _, name := range [][]byte{metaBucket, tableBucket, tileBucket} {
		if _, err := tx.CreateBucket(name); err != nil {
			return err
		}
	}
	var version wire.Writer
	version.Uint(formatVersion)
	var b batch
	b.put(metaBucket, formatKey, version)
	b.put(metaBucket, headKey, w.current.encodeHead())
	for key, built := range w.tiles {
		b.put(tileBucket, key[:], built.encode())
	}
	return b.apply(tx)
}
