package tiledb

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/gofrs/flock"
	bolt "go.etcd.io/bbolt"

	"navwatch/internal/diag"
)

// WriteAhead stores tiles that no generation uses yet, so that a build that is cut short need not build them again.
// It leaves alone a key that is taken, since the current generation may depend on those very bytes.
func (w *Writer) WriteAhead(ctx context.Context, tiles map[Key]Built) error {
	var b batch
	fresh := make(map[Key]Built, len(tiles))
	for key, built := range tiles {
		if _, taken := w.tiles[key]; !taken {
			fresh[key] = built
			b.put(tileBucket, key[:], built.encode())
		}
	}
	if len(b) == 0 {
		return nil
	}
	if err := w.commit(ctx, b); err != nil {
		return err
	}
	maps.Copy(w.tiles, fresh)
	return nil
}

// Publish makes next the current generation in one transaction, and gives it its number. Each of its rows must name
// a tile that is stored or in tiles. Only records that differ are written, and tiles that next does not use are
// dropped. If nothing differs, nothing is written and the number stays.
func (w *Writer) Publish(ctx context.Context, next *Generation, tiles map[Key]Built) error {
	var b batch
	used := make(map[Key]Built, len(w.tiles))
	for _, mesh := range next.Meshes {
		b.diffRows(w.current.Mesh(mesh.Agent.Name), mesh)
		for _, row := range mesh.Rows {
			if _, seen := used[row.Key]; !seen {
				used[row.Key] = b.diffTile(row.Key, w.tiles, tiles)
			}
		}
	}
	for _, old := range w.current.Meshes {
		b.dropRows(old, next.Mesh(old.Agent.Name))
	}
	next.Number = w.current.Number
	if len(b) == 0 && bytes.Equal(next.encodeHead(), w.current.encodeHead()) {
		return nil
	}
	next.Number++
	b.put(metaBucket, headKey, next.encodeHead())
	for key := range w.tiles {
		if _, ok := used[key]; !ok {
			b.delete(tileBucket, key[:])
		}
	}
	if err := w.commit(ctx, b); err != nil {
		return err
	}
	w.current, w.tiles = next, used
	return nil
}

// commit applies a batch, with the gate shut against new readers.
func (w *Writer) commit(ctx context.Context, b batch) error {
	gate := flock.New(w.path+gateSuffix, flock.SetPermissions(fileMode))
	defer gate.Close()
	return retry(ctx, w.path, func() (bool, error) {
		if shut, err := gate.TryLock(); err != nil {
			return false, unusable(w.path, err)
		} else if !shut {
			return false, nil
		}
		// A panic within a read-write Open would leave the file locked, so look at it read-only first.
		if done, err := transact(w.path, false, w.checkUnchanged); !done || err != nil {
			return false, err
		}
		return transact(w.path, true, func(s *session) error {
			if err := b.apply(s.tx); err != nil {
				return unusable(w.path, err)
			}
			return nil
		})
	})
}

// checkUnchanged notices a file that was cut short or replaced since the writer loaded it.
func (w *Writer) checkUnchanged(s *session) error {
	if err := s.checkSize(); err != nil {
		return err
	}
	if err := s.checkFormat(); err != nil {
		return err
	}
	if !bytes.Equal(s.tx.Bucket(metaBucket).Get(headKey), seal(headKey, w.current.encodeHead())) {
		return diag.New("store_replaced", "another program replaced the store during the build; build again").In(w.path, 0)
	}
	return nil
}

// pageFill is how full pages are left. Most records come in one large batch, which bbolt's default of a half would
// spread over twice the pages.
const pageFill = 0.9

// batch is the changes of one transaction. It is made beforehand, to keep the file's lock short.
type batch []change

// change deletes its key if the value is nil.
type change struct{ bucket, key, value []byte }

func (b *batch) put(bucket, key, value []byte) {
	*b = append(*b, change{bucket, key, seal(key, value)})
}

func (b *batch) delete(bucket, key []byte) { *b = append(*b, change{bucket, key, nil}) }

// diffRows puts the rows that are new or changed.
func (b *batch) diffRows(old, next Mesh) {
	for coord, row := range next.Rows {
		if before, ok := old.Rows[coord]; !ok || !before.equal(row) {
			b.put(tableBucket, rowKey(next.Agent.Name, coord), row.encode())
		}
	}
}

// dropRows deletes the rows that are gone.
func (b *batch) dropRows(old, next Mesh) {
	for coord := range old.Rows {
		if _, ok := next.Rows[coord]; !ok {
			b.delete(tableBucket, rowKey(old.Agent.Name, coord))
		}
	}
}

// diffTile puts a fresh tile unless its bytes are stored already, and returns what the key then holds.
func (b *batch) diffTile(key Key, stored, fresh map[Key]Built) Built {
	built, ok := fresh[key]
	if !ok || bytes.Equal(built.Bytes, stored[key].Bytes) {
		return stored[key]
	}
	b.put(tileBucket, key[:], built.encode())
	return built
}

// apply goes in key order: bbolt splits a page only at the commit, so random inserts would take quadratic time.
func (b batch) apply(tx *bolt.Tx) error {
	slices.SortFunc(b, func(x, y change) int { return cmp.Or(bytes.Compare(x.bucket, y.bucket), bytes.Compare(x.key, y.key)) })
	for _, c := range b {
		bucket := tx.Bucket(c.bucket)
		bucket.FillPercent = pageFill
		var err error
		if c.value == nil {
			err = bucket.Delete(c.key)
		} else {
			err = bucket.Put(c.key, c.value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
