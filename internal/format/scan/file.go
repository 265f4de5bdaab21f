// Package scan gives the readers of file formats their bytes, their text as UTF-8, and its lines, words and numbers.
//
// Every reader is a function from a [File] to a mesh.Document. A problem with the file is a diagnostic, which has a line
// if the format has lines, but no file name.
package scan

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/parallel"
)

// File is the input of a reader.
type File struct {
	// Pool runs the reader's parallel loops. Reading stops when its context ends.
	Pool *parallel.Pool
	Data io.ReaderAt
	Size int64
	// Beside returns the bytes of another file, given its path from this one with forward slashes. It serves one goroutine.
	Beside func(path string) ([]byte, error)
	// Samples holds the columns and rows of a raw heightmap, or zeros if its source does not give them.
	Samples [2]int
	// AllHidden asks for every hidden object, and not only for those that may count all the same.
	AllHidden bool
}

// InMemory returns a file of some bytes.
func InMemory(pool *parallel.Pool, data []byte) *File {
	return &File{Pool: pool, Data: bytes.NewReader(data), Size: int64(len(data))}
}

// ErrBinary is returned for a file that should be text and is not. Each reader words it for its own format.
var ErrBinary = errors.New("binary data")

// Changed returns the error for a file that was saved while it was being read.
func Changed() *diag.Diagnostic {
	return diag.New("source_changed", "the file changed while it was being read; build again once it is saved")
}

// ReadAt fills a buffer from a range within the file's size. If that range is not there, the file has changed.
func (f *File) ReadAt(into []byte, offset int64) (int, error) {
	n, err := f.Data.ReadAt(into, offset)
	switch {
	case n == len(into):
		return n, f.Pool.Err()
	case errors.Is(err, io.EOF):
		return 0, Changed()
	}
	return 0, err
}

// Bytes returns a range, or as much of it as the file has.
func (f *File) Bytes(offset, length int64) ([]byte, error) {
	data := make([]byte, max(0, min(length, f.Size-offset)))
	_, err := f.ReadAt(data, offset)
	return data, err
}

// Section returns a range as a file of its own.
func (f *File) Section(offset, length int64) *File {
	return &File{Pool: f.Pool, Data: io.NewSectionReader(f, offset, length), Size: length}
}

// From returns a reader of the bytes from an offset to the end.
func (f *File) From(offset int64) *bufio.Reader {
	return bufio.NewReaderSize(io.NewSectionReader(f, offset, f.Size-offset), int(min(f.Size, 1<<16)))
}

// Text returns a whole text file as UTF-8, without a byte order mark.
func (f *File) Text() ([]byte, error) {
	f, err := f.AsUTF8()
	if err != nil {
		return nil, err
	}
	text, err := f.Bytes(0, f.Size)
	return bytes.TrimPrefix(text, []byte("\uFEFF")), err
}

// AsUTF8 returns a decoded copy of a text file that has the byte order mark of UTF-16. Any other text file is returned
// as it is, so that it can still be read in parallel.
func (f *File) AsUTF8() (*File, error) {
	head, err := f.Bytes(0, 512)
	switch {
	case err != nil:
		return nil, err
	case bytes.HasPrefix(head, []byte("\xFF\xFE")), bytes.HasPrefix(head, []byte("\xFE\xFF")):
		text, err := io.ReadAll(transform.NewReader(f.From(0), unicode.BOMOverride(transform.Nop)))
		if err != nil {
			return nil, err
		}
		return InMemory(f.Pool, text).AsUTF8() // it may still be binary
	case bytes.Count(head, []byte{0}) > 8: // a few may end names and comments that were written from C strings
		return nil, ErrBinary
	}
	return f, nil
}
