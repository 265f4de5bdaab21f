package export

import (
	"encoding/json"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/geom"
	"navwatch/internal/config/tilepath"
	"navwatch/internal/export/detour"
)

// ProgramVersion is part of what each export is made from, since another version may write the same navmesh differently.
var ProgramVersion = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return ""
})

// index lists the files of a per-tile export, for engines and for the next export. It holds nothing that depends on history,
// such as a generation's number, so it changes only with the navmesh.
type index struct {
	Generator string         `json:"generator"`
	Agent     string         `json:"agent"`
	TileSize  float64        `json:"tile_size"`
	Origin    geom.Vec       `json:"origin"`
	Refs      int            `json:"detour_refs,omitempty"`
	Params    *detour.Params `json:"detour_params,omitempty"`
	Areas     []indexArea    `json:"areas"`
	Doors     []detour.Door  `json:"doors,omitempty"`
	// Settings is a hash of all that the files are made from, besides the tiles.
	Settings string      `json:"settings"`
	Tiles    []indexTile `json:"tiles"`
}

type indexArea struct {
	Name string  `json:"name"`
	Cost float64 `json:"cost"`
}

type indexTile struct {
	Tile     [2]int    `json:"tile"`
	File     string    `json:"file"`
	Location *[2]int32 `json:"detour_tile,omitempty"`
	// Hash is the file's hash, and Version the version of the tile that the file was made from.
	Hash    string `json:"hash"`
	Version string `json:"version"`
	// markup is the tile's, even if the file cannot hold it, so that warnings do not depend on which tiles are read.
	markup
}

func hex(hash uint64) string { return fmt.Sprintf("%016x", hash) }

func hashOf(data []byte) string { return hex(xxhash.Sum64(data)) }

// readIndex takes a missing or damaged index for an empty one. It drops files that are not the pattern's.
func readIndex(pattern tilepath.Pattern) *index {
	x := &index{}
	if data, err := os.ReadFile(pattern.Path(pattern.Index())); err != nil || json.Unmarshal(data, x) != nil {
		return &index{}
	}
	x.Tiles = slices.DeleteFunc(x.Tiles, func(t indexTile) bool { return t.File != pattern.Name(t.Tile) })
	return x
}
