package export

import (
	"bytes"
	"encoding/binary"
	"os"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/filestamp"
	"navwatch/internal/config/tilepath"
)

// Verified remembers which tiles' files had the content that the index gives them, so that a file whose stamp is the same
// need not be read again. Each number hashes a name, a content and a settled stamp; they are sorted.
type Verified []uint64

// Intact reports whether all the files of a per-tile export are as its index lists them, with none left over.
func (v *Verified) Intact(path string) bool {
	pattern, err := tilepath.Parse(path)
	if err != nil {
		return false
	}
	x := readIndex(pattern)
	if x.Params != nil {
		if data, err := os.ReadFile(pattern.Path(pattern.Params())); err != nil || !bytes.Equal(data, x.Params.Bytes()) {
			return false
		}
	}
	return len(leftovers(pattern, x.Tiles)) == 0 && len(v.intact(pattern, x.Tiles)) == len(x.Tiles)
}

// intact returns the tiles whose files are as they are listed.
func (v *Verified) intact(pattern tilepath.Pattern, tiles []indexTile) []indexTile {
	var now Verified
	var text []byte
	before := time.Now()
	tiles = slices.DeleteFunc(tiles, func(t indexTile) bool {
		path := pattern.Path(t.File)
		version, kind, err := filestamp.Stat(path)
		if err != nil || !kind.IsRegular() {
			return true
		}
		text = append(append(text[:0], t.File...), t.Hash...)
		for _, n := range []uint64{uint64(version.Size), uint64(version.Modified), uint64(version.Changed), version.Identity} {
			text = binary.LittleEndian.AppendUint64(text, n)
		}
		entry := xxhash.Sum64(text)
		if _, known := slices.BinarySearch(*v, entry); !known {
			if data, err := os.ReadFile(path); err != nil || hashOf(data) != t.Hash {
				return true
			}
		}
		if version.SettledBy(before) {
			now = append(now, entry)
		}
		return false
	})
	slices.Sort(now)
	*v = now
	return tiles
}
