// Package spill keeps bytes in a temporary file that vanishes with the process, however that ends.
package spill

import (
	"errors"
	"os"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"
)

// File is safe for concurrent use.
type File struct {
	file *os.File
	end  atomic.Int64
}

// Record says where some bytes are.
type Record struct {
	offset, size int64
	sum          uint64
}

// Create makes a file at a path that no other process is using.
func Create(path string) (*File, error) {
	_ = os.Remove(path) // if one stays, it cannot be opened either
	file, err := openVanishing(path)
	if err != nil {
		return nil, err
	}
	return &File{file: file}, nil
}

// Write stores, in one go, the parts of data that finish at ends, and appends a record for each.
func (f *File) Write(records []Record, data []byte, ends []int) ([]Record, error) {
	offset, start := f.end.Add(int64(len(data)))-int64(len(data)), 0
	for _, end := range ends {
		records, start = append(records, Record{offset + int64(start), int64(end - start), xxhash.Sum64(data[start:end])}), end
	}
	_, err := f.file.WriteAt(data, offset)
	return records, err
}

// Read returns a record's bytes, in buffer if they fit.
func (f *File) Read(buffer []byte, r Record) ([]byte, error) {
	if int64(cap(buffer)) < r.size {
		buffer = make([]byte, r.size)
	}
	buffer = buffer[:r.size]
	if _, err := f.file.ReadAt(buffer, r.offset); err != nil {
		return nil, err
	}
	if xxhash.Sum64(buffer) != r.sum {
		return nil, errors.New("the disk gave back other bytes than were written")
	}
	return buffer, nil
}

// Close frees the file's space.
func (f *File) Close() { _ = f.file.Close() } // nothing in it is wanted any more
