package tracker

import (
	"errors"
	"os"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/scratch"
)

// spillFile keeps bytes in a temporary file that vanishes with the process, however that ends. It is safe for concurrent use.
type spillFile struct {
	file *os.File
	end  atomic.Int64
}

// spillRecord says where some bytes are.
type spillRecord struct {
	offset, size int64
	sum          uint64
}

// createSpillFile makes a file at a path that no other process is using.
func createSpillFile(path string) (*spillFile, error) {
	_ = os.Remove(path) // if one stays, it cannot be opened either
	file, err := openVanishing(path)
	if err != nil {
		return nil, err
	}
	return &spillFile{file: file}, nil
}

// Write stores, in one go, the parts of data that finish at ends, and appends a record for each.
func (f *spillFile) Write(records []spillRecord, data []byte, ends []int) ([]spillRecord, error) {
	offset, start := f.end.Add(int64(len(data)))-int64(len(data)), 0
	for _, end := range ends {
		records = append(records, spillRecord{offset + int64(start), int64(end - start), xxhash.Sum64(data[start:end])})
		start = end
	}
	_, err := f.file.WriteAt(data, offset)
	return records, err
}

// Read returns a record's bytes, in buffer if they fit.
func (f *spillFile) Read(buffer []byte, r spillRecord) ([]byte, error) {
	buffer = scratch.Resize(buffer, int(r.size))
	if _, err := f.file.ReadAt(buffer, r.offset); err != nil {
		return nil, err
	}
	if xxhash.Sum64(buffer) != r.sum {
		return nil, errors.New("the disk gave back other bytes than were written")
	}
	return buffer, nil
}

// Close frees the file's space.
func (f *spillFile) Close() { _ = f.file.Close() } // nothing in it is wanted any more
