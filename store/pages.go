package store

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
)

// The layout of a bbolt file, version 2, which is in the machine's byte order.
const (
	// pageSize is what new stores use, on every system.
	pageSize = 4096
	// A page starts with its number (8 bytes), kind (2), count of elements (2) and count of further pages (4).
	headerSize   = 16
	elementSize  = 16
	branchPage   = 0x01
	leafPage     = 0x02
	metaPage     = 0x04
	freelistPage = 0x10
	boltMagic    = 0xED0CDAED
	// The places of page numbers within a meta page.
	metaRoot, metaFreelist = 32, 48
	noFreelist             = 1<<64 - 1
	// longCount as a freelist's count says that the true one comes first among its entries.
	longCount = 0xFFFF
	// A leaf element with bucketFlag holds a root page and a sequence, then the page itself if the root is 0.
	bucketFlag, bucketSize = 0x01, 16
	// maxDepth is beyond any real tree, whose branches have at least two children.
	maxDepth = 64
)

var native = binary.NativeEndian

// pageWalk checks that pages form trees and that each has one use. A guard cannot stand in for it: a cycle
// overflows the stack, a wrong length exhausts memory, and a wrong freelist has the next commit overwrite live data.
// bbolt's own Tx.Check crashes on such files, in a goroutine that cannot be guarded.
type pageWalk struct {
	file     *os.File
	pageSize uint64
	used     []bool
	buffers  [maxDepth][]byte
	// err is a failure to read, which is not damage.
	err error
}

func (s *session) checkSize() error {
	info, err := s.file.Stat()
	if err != nil {
		return unusable(s.path, err)
	}
	if size := s.tx.Size(); size < 0 || size > info.Size() {
		return damaged(s.path, "it is cut short, at %d of %d bytes", info.Size(), size)
	}
	return nil
}

func (s *session) checkPages() error {
	if err := s.checkSize(); err != nil {
		return err
	}
	size := int64(s.tx.DB().Info().PageSize)
	w := pageWalk{file: s.file, pageSize: uint64(size), used: make([]bool, s.tx.Size()/size)}
	if s.checked = w.checkFile(uint64(s.tx.ID() % 2)); s.checked {
		return nil
	}
	if w.err != nil {
		return unusable(s.path, w.err)
	}
	return damaged(s.path, "its pages do not fit together")
}

func (w *pageWalk) checkFile(currentMeta uint64) bool {
	meta := w.read(currentMeta, 0)
	if len(meta) < metaFreelist+8 || !w.claim(1-currentMeta) {
		return false
	}
	root, freelist := native.Uint64(meta[metaRoot:]), native.Uint64(meta[metaFreelist:])
	return w.checkTree(w.read(root, 0), nil, 0) && (freelist == noFreelist || w.checkFreelist(w.read(freelist, 0)))
}

func (w *pageWalk) claim(id uint64) bool {
	if id >= uint64(len(w.used)) || w.used[id] {
		return false
	}
	w.used[id] = true
	return true
}

// read claims a page with those that continue it, and returns nil if it cannot. The bytes last until the next read
// at the same depth.
func (w *pageWalk) read(id uint64, depth int) []byte {
	if depth >= maxDepth || !w.claim(id) {
		return nil
	}
	page := w.fill(id, 1, depth)
	if len(page) < headerSize || native.Uint64(page) != id {
		return nil
	}
	further := uint64(native.Uint32(page[12:]))
	if further == 0 {
		return page
	}
	for i := range further {
		if !w.claim(id + 1 + i) {
			return nil
		}
	}
	return w.fill(id, 1+further, depth)
}

func (w *pageWalk) fill(id, pages uint64, depth int) []byte {
	size := int(pages * w.pageSize)
	w.buffers[depth] = slices.Grow(w.buffers[depth][:0], size)[:size]
	if _, w.err = w.file.ReadAt(w.buffers[depth], int64(id*w.pageSize)); w.err != nil {
		return nil
	}
	return w.buffers[depth]
}

// checkTree checks a page and all below it. firstKey is the key under which its parent lists it, if it has one.
func (w *pageWalk) checkTree(page, firstKey []byte, depth int) bool {
	if len(page) < headerSize {
		return false
	}
	kind, count := native.Uint16(page[8:]), int(native.Uint16(page[10:]))
	if kind != leafPage && kind != branchPage || headerSize+count*elementSize > len(page) {
		return false
	}
	if count == 0 {
		return kind == leafPage && firstKey == nil
	}
	for i := range count {
		element := page[headerSize+i*elementSize:]
		key, ok := w.checkElement(element, kind, depth)
		if !ok || len(key) == 0 || i == 0 && firstKey != nil && !bytes.Equal(key, firstKey) {
			return false
		}
	}
	return true
}

// splitElement takes the page from the element on, since its offsets count from there. A branch has no value.
func splitElement(element []byte, kind uint16) (key, value []byte, ok bool) {
	field := func(i int) uint64 { return uint64(native.Uint32(element[4*i:])) }
	start, middle, end := field(1), field(1)+field(2), field(1)+field(2)+field(3)
	if kind == branchPage {
		start, middle, end = field(0), field(0)+field(1), field(0)+field(1)
	}
	if end > uint64(len(element)) {
		return nil, nil, false
	}
	return element[start:middle], element[middle:end], true
}

func (w *pageWalk) checkElement(element []byte, kind uint16, depth int) (key []byte, ok bool) {
	key, value, ok := splitElement(element, kind)
	switch {
	case !ok:
		return nil, false
	case kind == branchPage:
		return key, w.checkTree(w.read(native.Uint64(element[8:]), depth+1), key, depth+1)
	}
	return key, native.Uint32(element)&bucketFlag == 0 || w.checkBucket(value, depth+1)
}

func (w *pageWalk) checkBucket(value []byte, depth int) bool {
	if len(value) < bucketSize || depth >= maxDepth {
		return false
	}
	if root := native.Uint64(value); root != 0 {
		return w.checkTree(w.read(root, depth), nil, depth)
	}
	return w.checkTree(value[bucketSize:], nil, depth)
}

func (w *pageWalk) checkFreelist(page []byte) bool {
	if len(page) < headerSize+8 || native.Uint16(page[8:]) != freelistPage {
		return false
	}
	count, entries := uint64(native.Uint16(page[10:])), page[headerSize:]
	if count == longCount {
		count, entries = native.Uint64(entries), entries[8:]
	}
	if count > uint64(len(entries)/8) {
		return false
	}
	for i := range count {
		if !w.claim(native.Uint64(entries[8*i:])) {
			return false
		}
	}
	return true
}

// looksLikeStore tells a damaged store from a file that never was one. It takes as evidence the start of a bbolt
// file, however little of it is left, or a numbered page that holds a meta record or our signature.
func looksLikeStore(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return errors.Is(err, fs.ErrNotExist) // a repair has just moved it aside
	}
	defer file.Close()
	var start [headerSize + 4]byte
	native.PutUint16(start[8:], metaPage)
	native.PutUint32(start[headerSize:], boltMagic)
	pages := bufio.NewReaderSize(file, 16*pageSize)
	page := make([]byte, pageSize)
	for id := uint64(0); ; id++ {
		n, err := io.ReadFull(pages, page)
		if id == 0 && bytes.HasPrefix(start[:], page[:min(n, len(start))]) {
			return true
		}
		if err != nil {
			return false
		}
		if id > 0 && native.Uint64(page) == id && (bytes.HasPrefix(page[8:], start[8:]) || bytes.Contains(page, []byte(signature))) {
			return true
		}
	}
}
