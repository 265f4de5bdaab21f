package store

import (
	"bytes"
	"context"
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

// Check returns an error unless path is a store that has published a generation.
func Check(path string) error {
	return Read(context.Background(), path, func(r *Reader) error {
		_, err := r.Generation()
		return err
	})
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

// Summary returns one of the builder's own records, or nil if it is absent or damaged.
func (r *Reader) Summary(name string) []byte {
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
	tile.Built
}

// Tiles returns what entries of the mesh list, ordered by coordinate.
func (r *Reader) Tiles(m *Mesh, entries []Entry) ([]Stored, error) {
	// Each table is read in the order of its keys, so that no page is read twice.
	tiles := make([]Stored, len(entries))
	for i, e := range slices.SortedFunc(slices.Values(entries), func(a, b Entry) int { return a.Coord.Compare(b.Coord) }) {
		row, err := r.session.row(m, e)
		if err != nil {
			return nil, err
		}
		tiles[i] = Stored{Entry: e, Stitch: row.Stitch, Sources: row.Sources, links: row.Links}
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

// All returns all of the mesh's rows with their tiles, ordered by coordinate.
func (r *Reader) All(m *Mesh) ([]Stored, error) {
	var all []Entry
	for _, block := range m.Blocks {
		entries, err := r.Entries(m, block)
		if err != nil {
			return nil, err
		}
		all = append(all, entries...)
	}
	return r.Tiles(m, all)
}

// Decode returns a tile that has polygons, at its place. The path is for the error.
func (s *Stored) Decode(path string) (placed tile.Placed, err error) {
	placed.Coord = s.Coord
	if placed.Tile, err = tile.Decode(s.Bytes); err == nil {
		placed.Stitch, err = tile.DecodeStitch(s.Stitch, placed.Tile)
	}
	if err != nil {
		return placed, damaged(path, "a tile is malformed")
	}
	return placed, nil
}

// ReadWorld returns an agent's whole navmesh from the current generation; "" is the default agent.
func ReadWorld(path, agent string) (*tile.World, error) {
	var world *tile.World
	var tiles []Stored
	err := Read(context.Background(), path, func(r *Reader) error {
		g, mesh, err := r.Mesh(agent)
		if err != nil {
			return err
		}
		world = &tile.World{Generation: g.Number, Frame: g.Frame, Grid: mesh.Grid, Agent: mesh.Agent, Areas: g.Areas}
		tiles, err = r.All(mesh)
		return err
	})
	if err != nil {
		return nil, err
	}
	for i := range tiles {
		if len(tiles[i].Stitch) == 0 {
			continue
		}
		placed, err := tiles[i].Decode(path)
		if err != nil {
			return nil, err
		}
		world.Tiles = append(world.Tiles, placed)
	}
	if world.CheckLinks() != nil {
		return nil, damaged(path, "a link leads nowhere")
	}
	return world, nil
}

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
