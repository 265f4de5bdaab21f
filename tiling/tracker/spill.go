package tracker

import (
	"slices"
	"sync"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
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
		for _, p := range h.placements {
			objects = append(objects, p.objects...)
		}
	}
	return pool.Each(len(objects), func(i int) error {
		for _, grid := range grids {
			if b := objects[i].on(grid.id); b != nil && b.whole != nil && b.spilled == nil {
				if err := m.writeObject(grid.layout, objects[i], b); err != nil {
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
