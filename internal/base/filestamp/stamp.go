// Package filestamp tells whether a file may have changed without reading it, and opens files without getting in an
// editor's way.
//
// Two equal stamps prove the content equal only if the first was settled when the content was read: clocks of file
// systems tick coarsely, so a second write within the same tick leaves the stamp as it was.
package filestamp

import (
	"io"
	"time"
)

// Stamp is what the file system records of one version of a file. Compare stamps with ==.
type Stamp struct {
	Size int64
	// Modified and Changed are Unix times in nanoseconds. Programs can set the first back, but not the second.
	Modified, Changed int64
	// Identity is the inode or file index, which a save by renaming changes.
	Identity uint64
}

// Borrowed is a file from [Borrow].
type Borrowed interface {
	io.ReaderAt
	io.Closer
}

// coarsestTick is that of FAT.
const coarsestTick = 2 * time.Second

// Of returns the stamp of a file, following symbolic links.
func Of(path string) (Stamp, error) {
	s, _, err := Stat(path)
	return s, err
}

// SettledBy reports whether any write after t must give the file another stamp.
func (s Stamp) SettledBy(t time.Time) bool {
	latest := t.Add(-coarsestTick).UnixNano()
	return s.Modified != 0 && s.Changed != 0 && s.Modified <= latest && s.Changed <= latest
}
