package source

import (
	"io"
	"sync"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/parallel"
	"navwatch/internal/base/wire"
	"navwatch/internal/format/scan"
)

// hashBlock is how much of a file is hashed at a time: little enough that a reader's chunks hold most blocks whole. Stored
// hashes depend on it, so a change has every file read or converted once more.
const hashBlock = 64 << 10

var hashBuffers = sync.Pool{New: func() any { return new([hashBlock]byte) }}

// Hash returns a hash of a file's bytes, in a tenth of the time that [Read] takes. It fails as Read does.
func Hash(pool *parallel.Pool, file File) (hash uint64, err error) {
	err = withFile(pool, file, func(opened *scan.File) error {
		hash, err = hashOf(opened)
		return err
	})
	return hash, err
}

func hashOf(file *scan.File) (uint64, error) { return newHasher(file, file.Size).sum(file.Pool) }

// hasher hashes each block of a file the first time that it is read whole, while that is in the core's cache.
type hasher struct {
	file   io.ReaderAt
	size   int64
	blocks []uint64
	taken  []atomic.Bool
}

func newHasher(file io.ReaderAt, size int64) *hasher {
	count := (size + hashBlock - 1) / hashBlock
	return &hasher{file, size, make([]uint64, count), make([]atomic.Bool, count)}
}

func (h *hasher) ReadAt(into []byte, offset int64) (int, error) {
	n, err := h.file.ReadAt(into, offset)
	for i := (offset + hashBlock - 1) / hashBlock; n > 0 && i < int64(len(h.blocks)); i++ {
		from, to := i*hashBlock-offset, min((i+1)*hashBlock, h.size)-offset
		if to > int64(n) {
			break
		}
		if !h.taken[i].Swap(true) {
			h.blocks[i] = xxhash.Sum64(into[from:to])
		}
	}
	return n, err
}

// sum reads the blocks that are left, once all other reading is done.
func (h *hasher) sum(pool *parallel.Pool) (uint64, error) {
	var left []int64
	for i := range h.taken {
		if !h.taken[i].Load() {
			left = append(left, int64(i)*hashBlock)
		}
	}
	err := pool.Each(len(left), func(i int) error {
		buffer := hashBuffers.Get().(*[hashBlock]byte)
		defer hashBuffers.Put(buffer)
		_, err := h.ReadAt(buffer[:min(hashBlock, h.size-left[i])], left[i])
		return err
	})
	return xxhash.Sum64(wire.MemoryOf(h.blocks)), err
}
