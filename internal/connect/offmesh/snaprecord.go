package offmesh

import (
	"maps"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/wire"
	"navwatch/internal/tile"
)

// SnapKey identifies all that the ground for a grid point depends on.
type SnapKey [2]uint64

// EncodeSnaps returns a record of the ground for some points. Equal maps have equal records.
func EncodeSnaps(snaps map[SnapKey]Snapped) []byte {
	var w wire.Writer
	for _, key := range slices.SortedFunc(maps.Keys(snaps), func(a, b SnapKey) int { return slices.Compare(a[:], b[:]) }) {
		snapped := snaps[key]
		wire.WriteEach(w.Hash, key[:]...)
		wire.WriteEach(w.Bool, snapped.Found, snapped.Walled)
		w.Coord(snapped.End.Tile)
		wire.WriteEach(w.Int, snapped.End.Polygon, snapped.End.At.X, snapped.End.At.Y, snapped.End.At.Z)
	}
	return w
}

// DecodeSnaps reads what [EncodeSnaps] wrote. A malformed record counts as empty.
func DecodeSnaps(record []byte) map[SnapKey]Snapped {
	r, snaps := wire.NewReader(record), map[SnapKey]Snapped{}
	for !r.Empty() {
		key, snapped := SnapKey{r.Hash(), r.Hash()}, Snapped{Found: r.Bool(), Walled: r.Bool()}
		snapped.End = tile.LinkEnd{Tile: r.Coord(), Polygon: r.Int(), At: geom.Point{X: r.Int(), Y: r.Int(), Z: r.Int()}}
		snaps[key] = snapped
	}
	if r.Close() != nil {
		clear(snaps)
	}
	return snaps
}
