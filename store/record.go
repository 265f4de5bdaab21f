package store

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/wire"
	"navwatch/internal/tile"
	"navwatch/store/internal/boltfile"
)

// formatVersion changes with the buckets or the layout of any record, package tile's included.
// Each record of oldestFormat is also one of this format, so such a store is read as it is and takes the new number when
// it is next written.
const formatVersion, oldestFormat = 5, 4

var (
	metaBucket    = []byte(boltfile.Signature + "meta")
	indexBucket   = []byte(boltfile.Signature + "index")
	tableBucket   = []byte(boltfile.Signature + "table")
	tileBucket    = []byte(boltfile.Signature + "tiles")
	ageBucket     = []byte(boltfile.Signature + "ages")
	summaryBucket = []byte(boltfile.Signature + "summaries")
	formatKey     = []byte("format")
	headKey       = []byte("head")
)

var buckets = [][]byte{metaBucket, indexBucket, tableBucket, tileBucket, ageBucket, summaryBucket}

// Generation is the outcome of one build.
type Generation struct {
	// Number counts from 1. A store that has published nothing has generation 0, with no meshes.
	Number uint64
	Frame  geom.Frame
	Areas  []tile.Area
	// Meshes has one entry for each agent; the first is the default.
	Meshes []Mesh
}

// Mesh is one agent's navmesh.
type Mesh struct {
	Settings
	// Blocks are ordered by coordinate.
	Blocks []Block
	// Records has an entry for each position that has geometry. Only a writer's meshes have them.
	Records map[geom.Coord]TileRecord
	// DirectoryHash is that of the encoded [tile.Directory], or zero if there is none. Only a writer's meshes have Directory.
	DirectoryHash uint64
	Directory     []byte
}

// Settings are what a mesh depends on besides its tiles.
type Settings struct {
	Agent         tile.Agent
	Grid          geom.Grid
	MinIslandArea float64
	StitchVersion uint64
	// Links hashes the settings of generated links, Rules the manifest's other rules of stitching, and Checks the
	// markers and routes, and Doors the doors and the names of links. Each is zero if there are none.
	Links, Rules, Checks, Doors uint64
}

// TileRecord is one position of a mesh.
type TileRecord struct {
	TileSummary
	// Stitch is the encoded stitch record. It is empty if the tile has no polygons.
	Stitch []byte
	// Sources name the files that the tile sees.
	Sources []string
	// LinkKey names the links that were generated in the tile. It is zero if the agent has none, or the tile no polygons.
	LinkKey tile.Key
	// Links counts the stitch record's links, without their ways back.
	Links int
	// shortcuts repeats those of the stitch record, encoded, for the index.
	shortcuts []byte
}

// keys returns the keys of the record's tile and generated links.
func (r *TileRecord) keys() []tile.Key {
	if r.LinkKey.IsZero() {
		return []tile.Key{r.Key}
	}
	return []tile.Key{r.Key, r.LinkKey}
}

// TileSummary is the part of a tile record that the index holds.
type TileSummary struct {
	Key tile.Key
	// Version hashes the tile's bytes and its stitch record. It is zero if the tile has no polygons.
	Version uint64
	// Polygons counts the polygons that are not dropped. Box bounds them, relative to the tile's low corner, and Area is
	// twice their area in XZ.
	Polygons int
	Box      geom.GridBox
	Area     uint64
}

// Clear makes the record describe a tile with no polygons.
func (r *TileRecord) Clear() {
	r.TileSummary, r.Stitch, r.Links, r.shortcuts = TileSummary{Key: r.Key}, nil, 0, nil
}

// Describe makes the record describe a stitched tile, whose encoding is tileBytes.
func (r *TileRecord) Describe(placed tile.Placed, tileBytes []byte) {
	r.Stitch = placed.Stitch.Encode()
	r.TileSummary = TileSummary{Key: r.Key, Version: versionOfTile(tileBytes, r.Stitch)}
	r.Links, r.shortcuts = 0, encodeShortcuts(placed.Stitch)
	for _, link := range placed.Stitch.Links {
		if !link.Back {
			r.Links++
		}
	}
	t, box := placed.Tile, geom.Nowhere
	for i := range t.Polygons {
		if p := &t.Polygons[i]; !placed.Stitch.Islands[p.Island].Dropped {
			for _, v := range t.TrianglesOf(p) {
				box = box.With(t.Vertices[v[0]]).With(t.Vertices[v[1]]).With(t.Vertices[v[2]])
			}
			r.Box = box
			r.Polygons++
			r.Area += uint64(t.DoubleArea(p))
		}
	}
}

func versionOfTile(tileBytes, stitch []byte) uint64 { return max(1, checksum(stitch, tileBytes)) }

// Mesh returns the named agent's mesh, which is empty if there is none.
func (g *Generation) Mesh(agent string) Mesh {
	for _, mesh := range g.Meshes {
		if mesh.Agent.Name == agent {
			return mesh
		}
	}
	return Mesh{}
}

// Agents returns the agents' names, the default agent first.
func (g *Generation) Agents() (names []string) {
	for _, mesh := range g.Meshes {
		names = append(names, mesh.Agent.Name)
	}
	return names
}

// Equal reports whether two records are the same.
func (r TileRecord) Equal(other TileRecord) bool {
	return r.TileSummary == other.TileSummary && bytes.Equal(r.Stitch, other.Stitch) && slices.Equal(r.Sources, other.Sources) &&
		r.LinkKey == other.LinkKey && r.Links == other.Links
}

// seal appends a checksum. It covers the key too, so that a record cannot turn up under another.
func seal(key, value []byte) []byte {
	return binary.LittleEndian.AppendUint64(value, checksum(key, value))
}

func checksum(key, value []byte) uint64 {
	var hash xxhash.Digest
	hash.ResetWithSeed(xxhash.Sum64(key))
	_, _ = hash.Write(value) // never fails
	return hash.Sum64()
}

func isSealed(key, sealed []byte) bool {
	end := len(sealed) - 8
	return end >= 0 && binary.LittleEndian.Uint64(sealed[end:]) == checksum(key, sealed[:end])
}

// unseal returns a reader of a copy of the record, which outlives the transaction. The reader has failed already if
// the record is missing or its checksum is wrong.
func unseal(key, sealed []byte) *wire.Reader {
	r := wire.NewReader(bytes.Clone(sealed[:max(0, len(sealed)-8)]))
	r.Require(isSealed(key, sealed))
	return r
}

func encodeBuilt(b tile.Built) []byte {
	w := make(wire.Writer, 0, len(b.Bytes)+24)
	w.Bytes(b.Bytes)
	w.Uint(uint64(b.Took.Microseconds()))
	return w
}

func decodeBuilt(r *wire.Reader) (tile.Built, error) {
	b := tile.Built{Bytes: r.Bytes(), Took: time.Duration(r.Uint()) * time.Microsecond}
	return b, r.Close()
}

// placeKey names a tile record or a block. It sorts as [geom.Coord.Compare] does, so that neighbours share pages.
func placeKey(agent string, c geom.Coord) []byte {
	key := make(wire.Writer, 0, len(agent)+10)
	key.Text(agent)
	key = binary.BigEndian.AppendUint32(key, uint32(c.J^math.MinInt32))
	return binary.BigEndian.AppendUint32(key, uint32(c.I^math.MinInt32))
}

// encode leaves the summary to the index.
func (r TileRecord) encode() []byte {
	w := make(wire.Writer, 0, len(r.Stitch)+len(r.shortcuts)+96)
	w.Bytes(r.Stitch)
	wire.WriteList(&w, r.Sources, w.Text)
	w.Count(r.Links)
	if !r.LinkKey.IsZero() || len(r.shortcuts) > 0 {
		w.Bytes(r.LinkKey[:])
	}
	return append(w, r.shortcuts...)
}

func decodeTileRecord(encoded []byte) (TileRecord, error) {
	r := wire.NewReader(encoded)
	record := TileRecord{Stitch: r.Bytes(), Sources: wire.ReadList(r, r.Text)}
	record.Links = int(r.Index(math.MaxInt32))
	if !r.Empty() {
		r.Require(copy(record.LinkKey[:], r.Bytes()) == len(record.LinkKey))
	}
	if !r.Empty() {
		record.shortcuts = r.Rest()
	}
	return record, r.Close()
}

// encodeHead writes all of a generation but its tile records.
func (g *Generation) encodeHead() []byte {
	var w wire.Writer
	w.Uint(g.Number)
	w.Uint(uint64(g.Frame))
	wire.WriteList(&w, g.Areas, func(area tile.Area) {
		w.Text(area.Name)
		w.Float(area.Cost)
	})
	wire.WriteList(&w, g.Meshes, func(m Mesh) {
		w.Text(m.Agent.Name)
		wire.WriteEach(w.Float, m.Agent.Height, m.Agent.Radius, m.Agent.MaxStep, m.Agent.MaxSlope, m.Grid.VoxelSize)
		w.Index(m.Grid.TileVoxels)
		w.Float(m.MinIslandArea)
		wire.WriteEach(w.Uint, m.StitchVersion, m.Links, m.Rules, m.Checks)
		wire.WriteList(&w, m.Blocks, func(b Block) { b.encode(&w) })
	})
	// A head of format 4 ends here. It must keep its bytes, by which a writer knows that nobody else has changed the store.
	if slices.ContainsFunc(g.Meshes, func(m Mesh) bool { return m.DirectoryHash != 0 || slices.ContainsFunc(m.Blocks, Block.hasShortcuts) }) {
		g.eachLaterHash(func(hash *uint64) { w.Uint(*hash) })
	}
	return w
}

// eachLaterHash visits, in the order of the head, the hashes that format 4 lacks.
func (g *Generation) eachLaterHash(visit func(*uint64)) {
	for i := range g.Meshes {
		m := &g.Meshes[i]
		visit(&m.Doors)
		visit(&m.DirectoryHash)
		for k := range m.Blocks {
			visit(&m.Blocks[k].Shortcuts)
		}
	}
}

func decodeHead(r *wire.Reader) (*Generation, error) {
	g := &Generation{Number: r.Uint(), Frame: geom.Frame(r.Index(int(geom.ZUp) + 1)), Areas: wire.List[tile.Area](r)}
	for i := range g.Areas {
		g.Areas[i] = tile.Area{Name: r.Text(), Cost: r.Float()}
		r.Require(g.Areas[i].Cost > 0 && i < int(tile.Blocked))
	}
	g.Meshes = wire.List[Mesh](r)
	for i := range g.Meshes {
		m := &g.Meshes[i]
		m.Agent = tile.Agent{Name: r.Text(), Height: r.Float(), Radius: r.Float(), MaxStep: r.Float(), MaxSlope: r.Float()}
		m.Grid = geom.Grid{VoxelSize: r.Float(), TileVoxels: r.Index(geom.MaxTileVoxels + 1)}
		m.MinIslandArea, m.StitchVersion, m.Links, m.Rules, m.Checks = r.Float(), r.Uint(), r.Uint(), r.Uint(), r.Uint()
		r.Require(m.Grid.VoxelSize > 0 && m.Grid.TileVoxels > 0)
		m.Blocks = wire.ReadList(r, func() Block { return decodeBlock(r) })
	}
	if !r.Empty() {
		g.eachLaterHash(func(hash *uint64) { *hash = r.Uint() })
	}
	return g, r.Close()
}
