package farm

import (
	"errors"
	"math"
	"slices"
	"time"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/wire"
	"navwatch/internal/tile"
)

// format changes with the encodings of inputs, results and messages.
const format = 3

// appendInput adds a tile to a job's input, which is all that a worker knows of the level.
func appendInput(w *wire.Writer, key tile.Key, input *tile.Input) {
	w.Bytes(key[:])
	input.Encode(w)
}

// appendResult adds a tile to a job's result.
func appendResult(w *wire.Writer, key tile.Key, built tile.Built) {
	w.Bytes(key[:])
	w.Bytes(built.Bytes)
	w.Index(int32(min(built.Took.Microseconds(), math.MaxInt32-1)))
}

func readKey(r *wire.Reader) (key tile.Key) {
	given := r.Bytes()
	r.Require(len(given) == len(key))
	copy(key[:], given)
	return key
}

// result holds a job's tiles, which have not been checked. They point into the result's content.
type result map[tile.Key]tile.Built

func decodeResult(content []byte) (result, error) {
	r, tiles := wire.NewReader(content), result{}
	for !r.Empty() {
		key := readKey(r)
		tiles[key] = tile.Built{Bytes: r.Bytes(), Took: time.Duration(r.Index(math.MaxInt32)) * time.Microsecond}
	}
	return tiles, r.Close()
}

// take returns a task's tile, if readers can load it and it fits the task's square.
func (r result) take(task Task) (tile.Finished, error) {
	built, found := r[task.Key]
	if !found {
		return tile.Finished{}, errors.New("a tile is missing")
	}
	decoded, err := tile.Decode(built.Bytes)
	if err != nil {
		return tile.Finished{}, errors.New("a tile is malformed")
	}
	if !fits(decoded, task.Side) {
		return tile.Finished{}, errors.New("a tile does not fit its borders")
	}
	built.Bytes = slices.Clone(built.Bytes) // or one tile would keep the whole result in memory
	return tile.Finished{Built: built, Decoded: decoded}, nil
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
