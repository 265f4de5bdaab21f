package store

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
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
	session *session
	head    []byte
}

// Read runs one read transaction. It holds up a writer, so slow work such as [Stored.Decode] belongs after it.
func Read(ctx context.Context, path string, read func(*Reader) error) error {
	return viewAfter(ctx, path, (*session).checkQuickly, func(s *session) error {
		return read(&Reader{s, bytes.Clone(s.get(metaBucket, headKey))})
	})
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
func (r *Reader) Identity() uint64 { return xxhash.Sum64(r.head) }

// Generation returns the current one, without its rows.
func (r *Reader) Generation() (*Generation, error) {
	g, err := r.session.decodeHead(r.head)
	if err == nil && len(g.Meshes) == 0 {
		return nil, missing(r.session.path)
	}
	return g, err
}

// Mesh returns the current generation and an agent's part of it; "" is the default agent.
func (r *Reader) Mesh(agent string) (*Generation, *Mesh, error) {
	g, err := r.Generation()
	if err != nil {
		return nil, nil, err
	}
	var known []string
	for i, mesh := range g.Meshes {
		if agent == "" || agent == mesh.Agent.Name {
			return g, &g.Meshes[i], nil
		}
		known = append(known, strconv.Quote(mesh.Agent.Name))
	}
	return nil, nil, diag.New("unknown_agent", "the store has no agent %.60q; choose from %s, or add it to the manifest and build",
		agent, strings.Join(known, ", ")).In(r.session.path, 0)
}

// Report returns the summary named [ReportSummary], or nothing if it is absent or damaged.
func (r *Reader) Report() []byte { return r.summary(ReportSummary) }

// Checks returns the summary named [ChecksSummary], or nothing if the generation has no markers or routes.
func (r *Reader) Checks() ([]byte, error) {
	g, err := r.Generation()
	if err != nil || !slices.ContainsFunc(g.Meshes, func(m Mesh) bool { return m.Checks != 0 }) {
		return nil, err
	}
	checks := r.summary(ChecksSummary)
	if !json.Valid(checks) { // a list that is lost must not pass for an empty list
		return nil, damaged(r.session.path, "its markers and routes are lost")
	}
	return checks, nil
}

func (r *Reader) summary(name string) []byte {
	return unseal([]byte(name), r.session.get(summaryBucket, []byte(name))).Rest()
}

// Entries returns those of one of the mesh's blocks, ordered by coordinate.
func (r *Reader) Entries(m *Mesh, block Block) ([]Entry, error) { return r.session.entries(m, block) }

// Stored is a row with its tile.
type Stored struct {
	Entry
	Stitch  []byte
	Sources []string
	links   int
	path    string
	tile.Built
}

// Tiles returns what entries of the mesh list, ordered by coordinate.
func (r *Reader) Tiles(m *Mesh, entries []Entry) ([]Stored, error) {
	// Each table is read in the order of its keys, so that no page is read twice.
	tiles := make([]Stored, len(entries))
	for i, e := range slices.SortedFunc(slices.Values(entries), compareEntries) {
		row, err := r.session.row(m, e)
		if err != nil {
			return nil, err
		}
		tiles[i] = Stored{Entry: e, Stitch: row.Stitch, Sources: row.Sources, links: row.Links, path: r.session.path}
	}
	byKey := make([]*Stored, len(tiles))
	for i := range tiles {
		byKey[i] = &tiles[i]
	}
	slices.SortFunc(byKey, func(a, b *Stored) int { return bytes.Compare(a.Key[:], b.Key[:]) })
	for _, t := range byKey {
		var err error
		t.Built, err = decodeBuilt(unseal(t.Key[:], r.session.get(tileBucket, t.Key[:])))
		if err != nil || len(t.Stitch) > 0 && t.Version != versionOfTile(t.Bytes, t.Stitch) {
			return nil, damaged(r.session.path, "a tile is missing or fails its checksum")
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
		return placed, damaged(s.path, "a tile is malformed")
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
	var entries []Entry
	for _, block := range mesh.Blocks {
		more, err := r.Entries(mesh, block)
		if err != nil {
			return nil, err
		}
		entries = append(entries, more...)
	}
	w := &World{World: tile.World{Generation: g.Number, Frame: g.Frame, Grid: mesh.Grid, Agent: mesh.Agent, Areas: g.Areas}}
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
		return damaged(w.Stored[0].path, "a link leads nowhere")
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

func (s *session) decodeHead(sealed []byte) (*Generation, error) {
	g, err := decodeHead(unseal(headKey, sealed))
	if err != nil {
		return nil, damaged(s.path, "its list of agents fails its checksum")
	}
	return g, nil
}

func (s *session) entries(m *Mesh, block Block) ([]Entry, error) {
	key := placeKey(m.Agent.Name, block.Coord)
	entries, err := decodeEntries(block, unseal(key, s.get(indexBucket, key)).Rest())
	if err != nil {
		return nil, damaged(s.path, "a part of the index of %q is missing or fails its checksum", m.Agent.Name)
	}
	return entries, nil
}

func (s *session) row(m *Mesh, e Entry) (TileRecord, error) {
	key := placeKey(m.Agent.Name, e.Coord)
	record := unseal(key, s.get(tableBucket, key)).Rest()
	row, err := decodeRow(record)
	if err != nil || xxhash.Sum64(record) != e.rowHash {
		return row, damaged(s.path, "a row of the table of %q is missing or fails its checksum", m.Agent.Name)
	}
	row.TileSummary = e.TileSummary
	return row, nil
}

// readRows fills in the mesh's table.
func (s *session) readRows(m *Mesh) error {
	m.Records = make(map[geom.Coord]TileRecord, len(m.Blocks)*BlockSide)
	for _, block := range m.Blocks {
		entries, err := s.entries(m, block)
		if err != nil {
			return err
		}
		for _, e := range entries {
			if m.Records[e.Coord], err = s.row(m, e); err != nil {
				return err
			}
		}
	}
	return nil
}
