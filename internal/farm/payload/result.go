package payload

import (
	"errors"
	"math"
	"slices"
	"time"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/wire"
	"navwatch/internal/tile"
)

// AppendTile adds one to a result.
func AppendTile(w *wire.Writer, key tile.Key, built tile.Built) {
	w.Bytes(key[:])
	w.Bytes(built.Bytes)
	w.Index(int32(min(built.Took.Microseconds(), math.MaxInt32-1)))
}

// Result holds tiles that have not been checked. They point into its content.
type Result map[tile.Key]tile.Built

// DecodeResult splits one into its tiles.
func DecodeResult(content []byte) (Result, error) {
	r, tiles := wire.NewReader(content), Result{}
	for !r.Empty() {
		key := readKey(r)
		tiles[key] = tile.Built{Bytes: r.Bytes(), Took: time.Duration(r.Index(math.MaxInt32)) * time.Microsecond}
	}
	return tiles, r.Close()
}

// Tile is a finished one that has passed its checks.
type Tile struct {
	tile.Built
	Decoded *tile.Tile
}

// Take returns a key's tile, if readers can load it and it fits a square of that side.
func (r Result) Take(key tile.Key, side int32) (Tile, error) {
	built, found := r[key]
	if !found {
		return Tile{}, errors.New("a tile is missing")
	}
	decoded, err := tile.Decode(built.Bytes)
	if err != nil {
		return Tile{}, errors.New("a tile is malformed")
	}
	if !fits(decoded, side) {
		return Tile{}, errors.New("a tile does not fit its borders")
	}
	built.Bytes = slices.Clone(built.Bytes) // or one tile would keep the whole result in memory
	return Tile{built, decoded}, nil
}

func fits(t *tile.Tile, side int32) bool {
	if slices.ContainsFunc(t.Vertices, func(p geom.Point) bool { return p.X > side || p.Z > side }) {
		return false
	}
	for _, portal := range t.Portals {
		for _, v := range portal.Profile {
			p := t.Vertices[v]
			if distance := [...]int32{geom.PlusX: side - p.X, geom.PlusZ: side - p.Z, geom.MinusX: p.X, geom.MinusZ: p.Z}; distance[portal.Side] != 0 {
				return false
			}
		}
	}
	return true
}
