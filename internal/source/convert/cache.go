package convert

import (
	"encoding/binary"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/atomicfile"
)

// The bounds on the earlier versions in a cache. Past one, those that were used longest ago go.
const (
	mostBytes   = 2 << 30
	mostEntries = 10_000
)

// Cache is a folder of checksummed entries, which processes may share. An entry that is damaged or cannot be written
// is a miss.
type Cache string

// CacheOf returns the cache that lies beside a store.
func CacheOf(store string) Cache { return Cache(store + ".converted") }

// entryName keeps any other file in the folder safe.
var entryName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[0-9a-f]{16}-[0-9a-f]{16}$`) })

// Key names an entry.
type Key struct {
	// Series is the same for all versions of one thing, and Version tells them apart.
	Series, Version uint64
}

func (c Cache) path(key Key) string {
	return filepath.Join(string(c), fmt.Sprintf("%016x-%016x", key.Series, key.Version))
}

// Get returns an entry if there is a sound one.
func (c Cache) Get(key Key) ([]byte, bool) {
	data, err := os.ReadFile(c.path(key))
	if err != nil {
		return nil, false
	}
	end := len(data) - 8
	if end < 0 || binary.LittleEndian.Uint64(data[end:]) != xxhash.Sum64(data[:end]) {
		c.Forget(key) // so that the next build sees it missing
		return nil, false
	}
	_ = os.Chtimes(c.path(key), time.Time{}, time.Now()) // at worst it goes sooner
	return data[:end], true
}

// Has reports whether there is an entry, without reading it.
func (c Cache) Has(key Key) bool {
	_, err := os.Stat(c.path(key))
	return err == nil
}

// Put stores an entry, unless the store has no folder yet: only a build makes that.
func (c Cache) Put(key Key, data []byte) {
	_ = os.Mkdir(string(c), 0o777) // it may be there
	if _, err := os.Stat(string(c)); err != nil {
		return
	}
	if atomicfile.Write(c.path(key), func(w io.Writer) error {
		_, _ = w.Write(data) // the writer keeps its first error
		return binary.Write(w, binary.LittleEndian, xxhash.Sum64(data))
	}) == nil {
		const versions = 4 // enough to undo, or to switch between branches
		c.trim(versions, mostEntries, mostBytes)
	}
}

// Forget drops an entry.
func (c Cache) Forget(key Key) {
	_ = os.Remove(c.path(key)) // it may never have been stored
}

// Collect keeps only the last used version of what the series name, and returns the cache's size before and after.
func (c Cache) Collect(series []uint64) (before, after int64) {
	kept := map[string]bool{}
	for _, s := range series {
		kept[fmt.Sprintf("%016x", s)] = true
	}
	return c.drop(func(entry fs.FileInfo) bool {
		keep := kept[seriesOf(entry)]
		delete(kept, seriesOf(entry))
		return !keep
	})
}

// trim spares the last used version of each series, however large: commands that do not build cannot make it again.
func (c Cache) trim(versions, entries int, size int64) {
	seen := map[string]int{}
	c.drop(func(entry fs.FileInfo) bool {
		seen[seriesOf(entry)]++
		if place := seen[seriesOf(entry)]; place == 1 || place > versions {
			return place > versions
		}
		entries, size = entries-1, size-entry.Size()
		return entries < 0 || size < 0
	})
}

func seriesOf(entry fs.FileInfo) string { return entry.Name()[:16] }

// drop asks about each entry, starting with the last used.
func (c Cache) drop(unwanted func(fs.FileInfo) bool) (before, after int64) {
	listed, _ := os.ReadDir(string(c)) // there may be no cache
	var entries []fs.FileInfo
	for _, entry := range listed {
		if info, err := entry.Info(); err == nil && entryName().MatchString(entry.Name()) {
			entries = append(entries, info)
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, entry := range entries {
		before += entry.Size()
		if !unwanted(entry) || os.Remove(filepath.Join(string(c), entry.Name())) != nil {
			after += entry.Size()
		}
	}
	return before, after
}
