package store

import (
	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/wire"
	"navwatch/internal/tile"
)

// A search needs the [tile.Stitch.Shortcuts] of the whole world, whichever tiles it holds. So each block that has any
// repeats them in a small record beside its own, and the head has that record's hash.

func shortcutsKey(agent string, block geom.Coord) []byte { return append(placeKey(agent, block), 's') }

// encodeShortcuts returns nothing for a tile that has none.
func encodeShortcuts(stitch *tile.Stitch) (w wire.Writer) {
	if shortcuts := stitch.Shortcuts(); len(shortcuts) > 0 {
		tile.WriteLinks(&w, shortcuts)
	}
	return w
}

// hashRecord is zero only for a record that is not there.
func hashRecord(record []byte) uint64 {
	if len(record) == 0 {
		return 0
	}
	return max(1, xxhash.Sum64(record))
}

// Shortcuts returns those of the tiles in one of a mesh's blocks.
func (r *Reader) Shortcuts(m *Mesh, block Block) (shortcuts []tile.OffMeshLink, err error) {
	if block.Shortcuts == 0 {
		return nil, nil
	}
	record := r.get(indexBucket, shortcutsKey(m.Agent.Name, block.Coord)).Rest()
	lists := wire.NewReader(record)
	lists.Require(hashRecord(record) == block.Shortcuts)
	for !lists.Empty() {
		shortcuts = append(shortcuts, tile.ReadLinks(lists)...)
	}
	if lists.Close() != nil {
		return nil, r.damagedIndex(m)
	}
	return shortcuts, nil
}

func (b Block) hasShortcuts() bool { return b.Shortcuts != 0 }
