package store

import (
	"cmp"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/wire"
)

// The index is a tree of hashes: the head lists blocks, and a block lists tile records. So a reader that loads
// only a few tiles can still prove that a tile is absent, and can find what a build changed without reading the other tiles.
const (
	blockShift = 4
	// BlockSide is the number of tiles along a block. It keeps both the head and a block to a few pages in a world
	// of some kilometres.
	BlockSide = 1 << blockShift
)

// BlockOf returns the coordinate of the block that lists a tile.
func BlockOf(c geom.Coord) geom.Coord { return geom.Coord{I: c.I >> blockShift, J: c.J >> blockShift} }

// Block sums up the tile records in a square of tiles.
type Block struct {
	Coord geom.Coord
	// Hash changes with any of the tile records.
	Hash uint64
	// Tiles counts the tiles with a navmesh. Box bounds that navmesh, relative to the origin, and Area is twice its area in XZ.
	Tiles int
	Box   geom.GridBox
	Area  uint64
	// Shortcuts hashes the record of the tiles' shortcuts. It is zero if they have none.
	Shortcuts uint64
}

// Entry lists a tile record in a block.
type Entry struct {
	Coord geom.Coord
	TileSummary
	// recordHash covers the rest of the tile record, so that equal entries mean equal records.
	recordHash uint64
}

// GlobalBox returns the box of a tile that has a navmesh, relative to the origin.
func (e *Entry) GlobalBox(grid geom.Grid) geom.GridBox {
	return geom.GridBox{Min: grid.Global(e.Coord, e.Box.Min), Max: grid.Global(e.Coord, e.Box.Max)}
}

// Block returns the block with this coordinate, or nil if there are no tile records there.
func (m *Mesh) Block(c geom.Coord) *Block {
	i, found := slices.BinarySearchFunc(m.Blocks, c, func(b Block, c geom.Coord) int { return b.Coord.Compare(c) })
	if !found {
		return nil
	}
	return &m.Blocks[i]
}

// reindex writes anew the blocks in which tile records have changed.
func (m *Mesh) reindex(b *batch, changed map[geom.Coord]bool) {
	if len(changed) == 0 {
		return
	}
	before := *m
	m.Blocks = slices.DeleteFunc(slices.Clone(m.Blocks), func(block Block) bool { return changed[block.Coord] })
	for coord := range changed {
		block, record, shortcuts := m.makeBlock(coord)
		if record == nil {
			b.delete(indexBucket, placeKey(m.Agent.Name, coord))
		} else {
			b.put(indexBucket, placeKey(m.Agent.Name, coord), record)
			m.Blocks = append(m.Blocks, block)
		}
		switch old := cmp.Or(before.Block(coord), &Block{}); block.Shortcuts {
		case old.Shortcuts:
		case 0:
			b.delete(indexBucket, shortcutsKey(m.Agent.Name, coord))
		default:
			b.put(indexBucket, shortcutsKey(m.Agent.Name, coord), shortcuts)
		}
	}
	slices.SortFunc(m.Blocks, func(x, y Block) int { return x.Coord.Compare(y.Coord) })
}

// makeBlock returns no bytes for a block without tile records.
func (m *Mesh) makeBlock(coord geom.Coord) (block Block, record, shortcuts []byte) {
	block.Coord = coord
	var w wire.Writer
	box := geom.Nowhere
	for place := range int32(BlockSide * BlockSide) {
		e := Entry{Coord: placeIn(coord, place)}
		tileRecord, ok := m.Records[e.Coord]
		if !ok {
			continue
		}
		e.TileSummary, e.recordHash = tileRecord.TileSummary, xxhash.Sum64(tileRecord.encode())
		w.Index(place)
		e.encode(&w)
		shortcuts = append(shortcuts, tileRecord.shortcuts...)
		if e.Polygons > 0 {
			box = box.With(e.GlobalBox(m.Grid).Min).With(e.GlobalBox(m.Grid).Max)
			block.Box = box
			block.Tiles++
			block.Area += e.Area
		}
	}
	block.Hash, block.Shortcuts = xxhash.Sum64(w), hashRecord(shortcuts)
	return block, w, shortcuts
}

func placeIn(block geom.Coord, place int32) geom.Coord {
	return geom.Coord{I: block.I<<blockShift + place%BlockSide, J: block.J<<blockShift + place/BlockSide}
}

func (e *Entry) encode(w *wire.Writer) {
	w.Bytes(e.Key[:])
	w.Hash(e.recordHash)
	w.Hash(e.Version)
	w.Count(e.Polygons)
	encodeBox(w, e.Box)
	w.Uint(e.Area)
}

// decodeEntries reads the record of a block.
func decodeEntries(block Block, record []byte) ([]Entry, error) {
	r := wire.NewReader(record)
	r.Require(xxhash.Sum64(record) == block.Hash)
	entries := make([]Entry, 0, min(block.Tiles, BlockSide*BlockSide))
	for !r.Empty() {
		e := Entry{Coord: placeIn(block.Coord, r.Index(BlockSide*BlockSide))}
		r.Require(copy(e.Key[:], r.Bytes()) == len(e.Key))
		e.recordHash, e.Version = r.Hash(), r.Hash()
		e.Polygons, e.Box, e.Area = int(r.Index(math.MaxInt32)), decodeBox(r), r.Uint()
		entries = append(entries, e)
	}
	return entries, r.Close()
}

func (b Block) encode(w *wire.Writer) {
	w.Coord(b.Coord)
	w.Hash(b.Hash)
	w.Count(b.Tiles)
	encodeBox(w, b.Box)
	w.Uint(b.Area)
}

func decodeBlock(r *wire.Reader) Block {
	return Block{Coord: r.Coord(), Hash: r.Hash(), Tiles: int(r.Index(math.MaxInt32)), Box: decodeBox(r), Area: r.Uint()}
}

func encodeBox(w *wire.Writer, v geom.GridBox) {
	wire.WriteEach(w.Int, v.Min.X, v.Min.Y, v.Min.Z, v.Max.X, v.Max.Y, v.Max.Z)
}

func decodeBox(r *wire.Reader) geom.GridBox {
	return geom.GridBox{Min: geom.Point{X: r.Int(), Y: r.Int(), Z: r.Int()}, Max: geom.Point{X: r.Int(), Y: r.Int(), Z: r.Int()}}
}
