package tracker

import (
	"errors"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/base/scratch"
	"navwatch/internal/tile"
	"navwatch/tiling"
)

// writeBytes is how much of a large object is packed before it is written.
const writeBytes = 256 << 10

// packing is the scratch for writing and reading packets.
type packing struct {
	tiling.Packer
	data []byte
	ends []int
}

var packings = sync.Pool{New: func() any { return new(packing) }}

// write spills what is binned of some holdings.
func (m *memory) write(pool *parallel.Pool, grids []*AgentGrid, holdings map[string]*holding) (err error) {
	if m.spill == nil {
		if m.spill, err = createSpillFile(m.Spill); err != nil {
			return m.failure(err)
		}
	}
	var objects []*object
	for _, h := range holdings {
		objects = append(objects, objectsOf(h.placements)...)
	}
	return pool.Each(len(objects), func(i int) error {
		for _, grid := range grids {
			if b := objects[i].on(grid.id); b != nil && b.whole != nil && b.spilled == nil {
				if err := m.writeObject(grid.Layout, objects[i], b); err != nil {
					return m.failure(err)
				}
			}
		}
		return nil
	})
}

func (m *memory) writeObject(layout *tiling.Layout, o *object, b *binning) (err error) {
	p := packings.Get().(*packing)
	defer packings.Put(p)
	records := make([]spillRecord, 0, len(b.Hashes))
	for len(records) < len(b.Hashes) {
		p.data, p.ends = p.data[:0], p.ends[:0]
		for next := len(records); next < len(b.Hashes) && len(p.data) < writeBytes; next++ {
			p.data = p.Pack(p.data, layout, b.Hashes[next].Coord, b.whole, o.placed.Mesh)
			p.ends = append(p.ends, len(p.data))
		}
		if records, err = m.spill.Write(records, p.data, p.ends); err != nil {
			return err
		}
	}
	b.spilled = records
	return nil
}

// read adds to a tile's input the triangles of an object that has been spilled.
func (m *memory) read(input *tile.Input, c geom.Coord, b *binning) (err error) {
	p := packings.Get().(*packing)
	defer packings.Put(p)
	at, _ := slices.BinarySearchFunc(b.Hashes, c, func(s tiling.TileHash, c geom.Coord) int { return s.Coord.Compare(c) })
	if p.data, err = m.spill.Read(p.data, b.spilled[at]); err != nil {
		return m.failure(err)
	}
	tiling.AddPacket(input, p.data)
	return nil
}

func (m *memory) failure(err error) error {
	return diag.New("spill_failed", "the level does not fit in the memory budget, and the temporary file for the rest failed (%v); "+
		"make room on that disk, or raise --memory", err).In(m.Spill, 0)
}

// spillFile keeps bytes in a temporary file that vanishes with the process, however that ends. It is safe for concurrent use.
type spillFile struct {
	file *os.File
	end  atomic.Int64
}

// spillRecord says where some bytes are.
type spillRecord struct {
	offset, size int64
	sum          uint64
}

// createSpillFile makes a file at a path that no other process is using.
func createSpillFile(path string) (*spillFile, error) {
	_ = os.Remove(path) // if one stays, it cannot be opened either
	file, err := openVanishing(path)
	if err != nil {
		return nil, err
	}
	return &spillFile{file: file}, nil
}

// Write stores, in one go, the parts of data that finish at ends, and appends a record for each.
func (f *spillFile) Write(records []spillRecord, data []byte, ends []int) ([]spillRecord, error) {
	offset, start := f.end.Add(int64(len(data)))-int64(len(data)), 0
	for _, end := range ends {
		records = append(records, spillRecord{offset + int64(start), int64(end - start), xxhash.Sum64(data[start:end])})
		start = end
	}
	_, err := f.file.WriteAt(data, offset)
	return records, err
}

// Read returns a record's bytes, in buffer if they fit.
func (f *spillFile) Read(buffer []byte, r spillRecord) ([]byte, error) {
	buffer = scratch.Resize(buffer, int(r.size))
	if _, err := f.file.ReadAt(buffer, r.offset); err != nil {
		return nil, err
	}
	if xxhash.Sum64(buffer) != r.sum {
		return nil, errors.New("the disk gave back other bytes than were written")
	}
	return buffer, nil
}

// Close frees the file's space.
func (f *spillFile) Close() { _ = f.file.Close() } // nothing in it is wanted any more
