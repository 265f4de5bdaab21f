package store

import (
	"bytes"
	"context"
	"encoding/json"
	"iter"
	"slices"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/english"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/wire"
	"navwatch/internal/tile"
	"navwatch/store/internal/boltfile"
)

// The summaries that readers use. Both are JSON.
const (
	// ReportSummary describes the generation's build.
	ReportSummary = "report"
	// ChecksSummary lists its markers and routes.
	ChecksSummary = "checks"
)

// Reader reads parts of the current generation. It lasts for one call of [Read].
type Reader struct {
	tx *boltfile.Tx
}

// Read runs one read transaction. It holds up a writer, so slow work such as [Stored.Decode] belongs after it.
func Read(ctx context.Context, path string, read func(*Reader) error) error {
	return view(ctx, path, false, read)
}

// view runs a read transaction. It checks all pages if the caller is to walk them with [Reader.each], and also if the
// format's number is not right, to say what is wrong.
func view(ctx context.Context, path string, walks bool, read func(*Reader) error) error {
	return boltfile.View(ctx, path, func(tx *boltfile.Tx) error {
		r := &Reader{tx}
		if walks || !r.hasKnownFormat() {
			if err := tx.CheckPages(); err != nil {
				return err
			}
			if err := r.checkFormat(); err != nil {
				return err
			}
		}
		return read(r)
	})
}

func (r *Reader) hasKnownFormat() bool {
	record := r.get(metaBucket, formatKey)
	version := record.Uint()
	return record.Close() == nil && oldestFormat <= version && version <= formatVersion
}

// checkFormat needs sound pages.
func (r *Reader) checkFormat() error {
	ours := false
	names := r.tx.Cursor()
	for name, _ := names.First(); name != nil; name, _ = names.Next() {
		ours = ours || bytes.HasPrefix(name, []byte(boltfile.Signature))
	}
	record := r.get(metaBucket, formatKey)
	switch version := record.Uint(); {
	case !ours:
		return boltfile.Foreign(r.tx.Path)
	case record.Close() != nil:
		return r.damaged("its format number is unreadable")
	case !r.hasKnownFormat():
		return boltfile.OtherFormat(r.tx.Path, version, formatVersion)
	case slices.ContainsFunc(buckets, func(name []byte) bool { return r.tx.Bucket(name) == nil }):
		return r.damaged("a bucket is missing")
	}
	return nil
}

func (r *Reader) get(bucket, key []byte) *wire.Reader { return unseal(key, r.tx.Get(bucket, key)) }

// each yields a bucket's keys and sealed values. It needs sound pages.
func (r *Reader) each(bucket []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, sealed []byte) bool) {
		cursor := r.tx.Bucket(bucket).Cursor()
		for key, sealed := cursor.First(); key != nil && yield(key, sealed); {
			key, sealed = cursor.Next()
		}
	}
}

func (r *Reader) damaged(format string, args ...any) error {
	return boltfile.Damaged(r.tx.Path, format, args...)
}

// Get runs one read transaction, as [Read] does, for the value that it returns.
func Get[T any](ctx context.Context, path string, read func(*Reader) (T, error)) (value T, err error) {
	err = Read(ctx, path, func(r *Reader) error {
		value, err = read(r)
		return err
	})
	return value, err
}

// Check returns an error unless path is a store that has published a generation.
func Check(path string) error {
	_, err := Get(context.Background(), path, (*Reader).Generation)
	return err
}

// Identity is equal for equal generations. Their numbers are not enough, since a new store counts from 1 again.
func (r *Reader) Identity() uint64 { return xxhash.Sum64(r.tx.Get(metaBucket, headKey)) }

// Generation returns the current generation, without its tile records.
func (r *Reader) Generation() (*Generation, error) {
	g, err := r.head()
	if err == nil && len(g.Meshes) == 0 {
		return nil, boltfile.Missing(r.tx.Path)
	}
	return g, err
}

// Mesh returns the current generation and an agent's part of it; "" is the default agent.
func (r *Reader) Mesh(agent string) (*Generation, *Mesh, error) {
	g, err := r.Generation()
	if err != nil {
		return nil, nil, err
	}
	for i, mesh := range g.Meshes {
		if agent == "" || agent == mesh.Agent.Name {
			return g, &g.Meshes[i], nil
		}
	}
	return nil, nil, UnknownAgent(agent, g.Agents()).In(r.tx.Path, 0)
}

// UnknownAgent returns the error for a name that is not among a store's agents.
func UnknownAgent(agent string, known []string) *diag.Diagnostic {
	return diag.New("unknown_agent", "the store has no agent %.60q; choose from %s, or add it to the manifest and build", agent, english.Quoted(known))
}

// Report returns the summary named [ReportSummary], or nothing if it is absent or damaged.
func (r *Reader) Report() []byte { return r.Summary(ReportSummary) }

// Summary returns one of the builder's records, or nothing if it is absent or damaged.
func (r *Reader) Summary(name string) []byte { return r.get(summaryBucket, []byte(name)).Rest() }

// Checks returns the summary named [ChecksSummary], or nothing if the generation has no markers or routes.
func (r *Reader) Checks() ([]byte, error) {
	g, err := r.Generation()
	if err != nil || !slices.ContainsFunc(g.Meshes, func(m Mesh) bool { return m.Checks != 0 }) {
		return nil, err
	}
	checks := r.Summary(ChecksSummary)
	if !json.Valid(checks) { // a list that is lost must not pass for an empty list
		return nil, r.damaged("its markers and routes are lost")
	}
	return checks, nil
}

// Entries returns the entries of one of a mesh's blocks, ordered by coordinate.
func (r *Reader) Entries(m *Mesh, block Block) ([]Entry, error) {
	entries, err := decodeEntries(block, r.get(indexBucket, placeKey(m.Agent.Name, block.Coord)).Rest())
	if err != nil {
		return nil, r.damagedIndex(m)
	}
	return entries, nil
}

func (r *Reader) damagedIndex(m *Mesh) error {
	return r.damaged("a part of the index of %q is missing or fails its checksum", m.Agent.Name)
}

// index returns the entries of all of a mesh's blocks.
func (r *Reader) index(m *Mesh) (all []Entry, err error) {
	for _, block := range m.Blocks {
		entries, err := r.Entries(m, block)
		if err != nil {
			return nil, err
		}
		all = append(all, entries...)
	}
	return all, nil
}

// tileRecord returns the record that an entry lists. After an error it still has the entry's summary.
func (r *Reader) tileRecord(m *Mesh, e Entry) (TileRecord, error) {
	encoded := r.get(tableBucket, placeKey(m.Agent.Name, e.Coord)).Rest()
	record, err := decodeTileRecord(encoded)
	record.TileSummary = e.TileSummary
	if err != nil || xxhash.Sum64(encoded) != e.recordHash {
		return record, r.damaged("a row of the table of %q is missing or fails its checksum", m.Agent.Name)
	}
	return record, nil
}

// built returns a record's tile, and checks that it is the tile that was stitched.
func (r *Reader) built(record *TileRecord) (tile.Built, error) {
	built, err := decodeBuilt(r.get(tileBucket, record.Key[:]))
	if err != nil || len(record.Stitch) > 0 && record.Version != versionOfTile(built.Bytes, record.Stitch) {
		return built, r.damaged("a tile is missing or fails its checksum")
	}
	return built, nil
}

// Stored is a tile record with its tile, which is still encoded.
type Stored struct {
	Coord geom.Coord
	TileRecord
	tile.Built
	path string
}

// Tiles returns the tiles that entries of a mesh list, ordered by coordinate.
func (r *Reader) Tiles(m *Mesh, entries []Entry) (tiles []Stored, err error) {
	if len(entries) >= BlockSide*BlockSide {
		r.tx.ReadAhead()
	}
	tiles = make([]Stored, len(entries))
	for i, e := range slices.SortedFunc(slices.Values(entries), compareEntries) {
		t := &tiles[i]
		t.Coord, t.path = e.Coord, r.tx.Path
		if t.TileRecord, err = r.tileRecord(m, e); err != nil {
			return nil, err
		}
		if t.Built, err = r.built(&t.TileRecord); err != nil {
			return nil, err
		}
	}
	return tiles, nil
}

// Tile returns an agent's tile at a coordinate, or nil if there is no geometry there.
func (r *Reader) Tile(agent string, coord geom.Coord) (*Stored, error) {
	_, mesh, err := r.Mesh(agent)
	if err != nil || mesh.Block(BlockOf(coord)) == nil {
		return nil, err
	}
	entries, err := r.Entries(mesh, *mesh.Block(BlockOf(coord)))
	if err != nil {
		return nil, err
	}
	tiles, err := r.Tiles(mesh, slices.DeleteFunc(entries, func(e Entry) bool { return e.Coord != coord }))
	if len(tiles) == 0 {
		return nil, err
	}
	return &tiles[0], nil
}

// Decode returns the tile at its place. The tile and its stitch record are nil if it has no polygons.
func (s *Stored) Decode() (placed tile.Placed, err error) {
	placed.Coord = s.Coord
	if len(s.Stitch) == 0 {
		return placed, nil
	}
	if placed.Tile, err = tile.Decode(s.Bytes); err == nil {
		placed.Stitch, err = tile.DecodeStitch(s.Stitch, placed.Tile)
	}
	if err != nil {
		return placed, boltfile.Damaged(s.path, "a tile is malformed")
	}
	return placed, nil
}

// World is an agent's navmesh, or a part of it, with its tiles still encoded.
type World struct {
	// World has no tiles until [World.Decode] is called.
	tile.World
	// Stored is ordered by coordinate.
	Stored []Stored
	// partial is set if links may lead to tiles that were not read.
	partial bool
}

// World reads an agent's tiles; "" is the default agent. If choose is not nil, it is given all entries, ordered by
// coordinate, and returns the entries whose tiles to read.
func (r *Reader) World(agent string, choose func(tile.World, []Entry) []Entry) (*World, error) {
	g, mesh, err := r.Mesh(agent)
	if err != nil {
		return nil, err
	}
	entries, err := r.index(mesh)
	if err != nil {
		return nil, err
	}
	w := &World{World: tile.World{Generation: g.Number, Frame: g.Frame, Grid: mesh.Grid, Agent: mesh.Agent, Areas: g.Areas}}
	directory, err := r.DecodedDirectory(mesh)
	if err != nil {
		return nil, err
	}
	if directory != nil {
		w.Doors = directory.Doors
	}
	if choose != nil {
		slices.SortFunc(entries, compareEntries)
		entries, w.partial = choose(w.World, entries), true
	}
	w.Stored, err = r.Tiles(mesh, entries)
	return w, err
}

// Decode fills in the tiles that have polygons.
func (w *World) Decode() error {
	for i := range w.Stored {
		placed, err := w.Stored[i].Decode()
		if err != nil {
			return err
		}
		if placed.Tile != nil {
			w.Tiles = append(w.Tiles, placed)
		}
	}
	if !w.partial && w.CheckLinks() != nil {
		return boltfile.Damaged(w.Stored[0].path, "a link leads nowhere")
	}
	return nil
}

// ReadWorld returns an agent's whole navmesh from the current generation; "" is the default agent.
func ReadWorld(path, agent string) (*tile.World, error) {
	w, err := Get(context.Background(), path, func(r *Reader) (*World, error) { return r.World(agent, nil) })
	if err == nil {
		err = w.Decode()
	}
	if err != nil {
		return nil, err
	}
	return new(w.World), nil // a copy, so that the encoded tiles can be freed
}

func compareEntries(a, b Entry) int { return a.Coord.Compare(b.Coord) }

// head returns the current generation even if it has no meshes.
func (r *Reader) head() (*Generation, error) {
	g, err := decodeHead(r.get(metaBucket, headKey))
	if err != nil {
		return nil, r.damaged("its list of agents fails its checksum")
	}
	return g, nil
}
