package export

import (
	"encoding/binary"
	"io"
	"path/filepath"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/filestamp"
	"navwatch/internal/config/tilepath"
	"navwatch/manifest"
)

// Record remembers an export as it was written, so that it can be checked later without reading every file.
type Record struct {
	// Hash is the hash of the file, or of the index if there is a file for each tile.
	Hash uint64 `json:"hash"`
	// Doors is the hash of the table of doors beside the file, if there is one.
	Doors uint64 `json:"doors,omitempty"`
	// Seen stands for the files that have been found intact. Each number hashes a name, a content and a settled stamp,
	// and they are sorted.
	Seen []uint64 `json:"seen,omitempty"`
}

// files returns the names and hashes of an export's files, as far as its index tells. The index is the first.
func (r *Record) files(e manifest.Export) (tilepath.Pattern, []indexTile) {
	pattern, err := tilepath.Parse(e.Path)
	if !e.PerTile || err != nil {
		files := []indexTile{{File: filepath.Base(e.Path), Hash: hex(r.Hash)}}
		if r.Doors != 0 {
			files = append(files, indexTile{File: doorTablePath(filepath.Base(e.Path)), Hash: hex(r.Doors)})
		}
		return tilepath.Pattern{Folder: filepath.Dir(e.Path)}, files
	}
	x, files := readIndex(pattern), []indexTile{{File: pattern.Index(), Hash: hex(r.Hash)}}
	if x.Params != nil {
		files = append(files, indexTile{File: pattern.Params(), Hash: hashOf(x.Params.Bytes())})
	}
	return pattern, append(files, x.Tiles...)
}

// Paths returns where an export's files should be. The index, if there is one, is the first.
func Paths(e manifest.Export) (paths []string) {
	pattern, files := new(Record).files(e)
	for _, file := range files {
		paths = append(paths, pattern.Path(file.File))
	}
	return paths
}

// Intact reports whether all of an export's files are as they were written, with no tile's file left over.
func (r *Record) Intact(e manifest.Export) bool {
	pattern, files := r.files(e)
	if e.PerTile && len(leftovers(pattern, files)) > 0 {
		return false
	}
	return len(r.intact(pattern, files)) == len(files)
}

// intact returns the files that are as they are listed. It reads a file only if its stamp cannot tell.
func (r *Record) intact(pattern tilepath.Pattern, files []indexTile) []indexTile {
	var seen []uint64
	var text []byte
	before := time.Now()
	files = slices.DeleteFunc(files, func(t indexTile) bool {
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
		if _, known := slices.BinarySearch(r.Seen, entry); !known {
			if hash, err := hashFile(path); err != nil || hex(hash) != t.Hash {
				return true
			}
		}
		if version.SettledBy(before) {
			seen = append(seen, entry)
		}
		return false
	})
	slices.Sort(seen)
	r.Seen = seen
	return files
}

func hashFile(path string) (uint64, error) {
	file, err := filestamp.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	hash := xxhash.New()
	_, err = io.Copy(hash, file)
	return hash.Sum64(), err
}
