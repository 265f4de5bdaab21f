package store

import (
	"bytes"
	"context"
	"slices"

	"navwatch/internal/base/filestamp"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
	"navwatch/store/internal/boltfile"
)

// Change leads from one generation to the next.
type Change struct {
	Frame geom.Frame
	Areas []tile.Area
	// Meshes lists all of the next generation's meshes, the default agent's first.
	Meshes []MeshChange
	// Tiles holds the tiles that the records name and the store lacks, and any that are to be replaced.
	Tiles map[tile.Key]tile.Built
	// Summaries are the builder's own records, by name. Nil deletes a summary.
	Summaries map[string][]byte
	// Report, if set, is given the next generation's number, and returns the summary named [ReportSummary].
	Report func(generation uint64) []byte
	// CacheBytes limits the tiles that are kept though no record names them. Below zero it follows the used tiles' size.
	CacheBytes int64
}

// MeshChange is one agent's part of a [Change].
type MeshChange struct {
	Settings
	// Records replace the agent's tile records at their coordinates. Nil deletes a record.
	Records map[geom.Coord]*TileRecord
	// Directory is the encoded [tile.Directory].
	Directory []byte
}

// WriteAhead stores tiles that no generation uses yet, so that a build that is cut short need not build them again.
// It leaves alone a key that is taken, since the current generation may depend on those very bytes.
func (w *Writer) WriteAhead(ctx context.Context, tiles map[tile.Key]tile.Built) error {
	var b batch
	fresh := make([]tile.Key, 0, len(tiles))
	for key, built := range tiles {
		if !w.Has(key) {
			fresh = append(fresh, key)
			b.put(tileBucket, key[:], encodeBuilt(built))
		}
	}
	if len(b) == 0 {
		return nil
	}
	if err := w.commit(ctx, b, w.current.encodeHead()); err != nil {
		return err
	}
	for _, key := range fresh {
		w.tiles.put(key, tiles[key])
	}
	return nil
}

// Publish applies a change in one transaction. Only records that differ are written, and the generation keeps its
// number unless more than summaries do. After an error the writer is stale.
func (w *Writer) Publish(ctx context.Context, change *Change) error {
	var b batch
	headBefore := w.current.encodeHead()
	for key, built := range change.Tiles {
		if stored, _ := w.Tile(key); !bytes.Equal(built.Bytes, stored.Bytes) {
			b.put(tileBucket, key[:], encodeBuilt(built))
			w.tiles.put(key, built)
		}
	}
	w.changeMeshes(&b, change)
	if len(b) > 0 || !bytes.Equal(w.current.encodeHead(), headBefore) {
		w.current.Number++
		b.put(metaBucket, headKey, w.current.encodeHead())
	}
	w.tiles.settle(&b, w.current.Number, change.CacheBytes)
	w.changeSummaries(&b, change.Summaries)
	if change.Report != nil {
		w.changeSummaries(&b, map[string][]byte{ReportSummary: change.Report(w.current.Number)})
	}
	return w.finish(ctx, b, headBefore)
}

// Note replaces a summary of the published generation, unless it is the same. After an error the writer is stale.
func (w *Writer) Note(ctx context.Context, name string, summary []byte) error {
	var b batch
	w.changeSummaries(&b, map[string][]byte{name: summary})
	return w.finish(ctx, b, w.current.encodeHead())
}

// finish commits a batch that the writer's contents have already.
func (w *Writer) finish(ctx context.Context, b batch, headBefore []byte) error {
	if len(b) == 0 {
		return nil
	}
	err := w.commit(ctx, b, headBefore)
	if err != nil {
		w.seen, w.absent = version{}, false
	}
	return err
}

func (w *Writer) changeMeshes(b *batch, change *Change) {
	next := &Generation{Number: w.current.Number, Frame: change.Frame, Areas: change.Areas}
	for _, m := range change.Meshes {
		mesh := w.current.Mesh(m.Agent.Name)
		mesh.Settings = m.Settings
		if mesh.Records == nil {
			mesh.Records = make(map[geom.Coord]TileRecord, len(m.Records))
		}
		w.changeRecords(b, &mesh, m.Records)
		mesh.changeDirectory(b, m.Directory)
		next.Meshes = append(next.Meshes, mesh)
	}
	for _, old := range w.current.Meshes {
		if next.Mesh(old.Agent.Name).Records == nil {
			gone := make(map[geom.Coord]*TileRecord, len(old.Records))
			for coord := range old.Records {
				gone[coord] = nil
			}
			w.changeRecords(b, &old, gone)
			old.changeDirectory(b, nil)
		}
	}
	w.current = next
}

func (w *Writer) changeRecords(b *batch, mesh *Mesh, records map[geom.Coord]*TileRecord) {
	blocks := map[geom.Coord]bool{}
	for coord, record := range records {
		old, existed := mesh.Records[coord]
		switch {
		case record != nil && (!existed || !old.Equal(*record)):
			w.tiles.use(record.keys(), 1)
			mesh.Records[coord] = *record
			b.put(tableBucket, placeKey(mesh.Agent.Name, coord), record.encode())
		case record == nil && existed:
			delete(mesh.Records, coord)
			b.delete(tableBucket, placeKey(mesh.Agent.Name, coord))
		default:
			continue
		}
		blocks[BlockOf(coord)] = true
		if existed {
			w.tiles.use(old.keys(), -1)
		}
	}
	mesh.reindex(b, blocks)
}

func (w *Writer) changeSummaries(b *batch, summaries map[string][]byte) {
	for name, value := range summaries {
		switch old, existed := w.summaries[name]; {
		case value != nil && !bytes.Equal(old, value):
			w.summaries[name] = value
			b.put(summaryBucket, []byte(name), value)
		case value == nil && existed:
			delete(w.summaries, name)
			b.delete(summaryBucket, []byte(name))
		}
	}
}

// commit applies a batch to the file, which must still have the given head.
func (w *Writer) commit(ctx context.Context, b batch, head []byte) error {
	if w.absent {
		empty := noContents()
		return w.rewrite(ctx, append(empty.records(), b...), "")
	}
	b.put(metaBucket, formatKey, []byte{formatVersion})
	var transaction int
	check := func(tx *boltfile.Tx) error { return w.checkUnchanged(tx, head) }
	err := boltfile.Update(ctx, w.path, b.pageBytes(), check, func(tx *boltfile.Tx) error {
		transaction = tx.ID()
		return boltfile.Unusable(w.path, b.apply(tx.Tx))
	})
	if err != nil {
		return err
	}
	w.seen.transaction = transaction
	if w.seen.stamp != (filestamp.Stamp{}) {
		w.seen = versionOf(w.path, transaction)
	}
	return nil
}

// checkUnchanged notices a file that was damaged or replaced since the writer loaded it. A new stamp alone is no error,
// since a backup may cause one, but it has the pages checked now and the records by the next load.
func (w *Writer) checkUnchanged(tx *boltfile.Tx, head []byte) error {
	if versionOf(w.path, w.seen.transaction) != w.seen {
		w.seen.stamp = filestamp.Stamp{}
		if err := tx.CheckPages(); err != nil {
			return err
		}
	}
	if err := (&Reader{tx}).checkFormat(); err != nil {
		return err
	}
	// A copy from earlier in this generation has the same head, but lacks the tiles written ahead since.
	if tx.ID() != w.seen.transaction || !bytes.Equal(tx.Get(metaBucket, headKey), seal(headKey, slices.Clip(head))) {
		return boltfile.Replaced(w.path)
	}
	return nil
}
