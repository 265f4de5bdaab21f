package boltfile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"hash/fnv"
	"io"
	"io/fs"
	"os"
	"sort"
	"unsafe"
)

// The layout of a bbolt file, version 2, which is in the machine's byte order.
const (
	// PageSize is what new stores use, on every system.
	PageSize = 4096
	// A page starts with its number (8 bytes), kind (2), count of elements (2) and count of overflow pages (4).
	headerSize   = 16
	elementSize  = 16
	branchPage   = 0x01
	leafPage     = 0x02
	metaPage     = 0x04
	freelistPage = 0x10
	boltMagic    = 0xED0CDAED
	// The offsets of two page numbers and the checksum within a meta page.
	metaRoot, metaFreelist, metaChecksum = 32, 48, 72
	noFreelist                           = 1<<64 - 1
	// longCount as a freelist's count says that the true count comes first among its entries.
	longCount = 0xFFFF
	// A leaf element with bucketFlag holds a root page and a sequence, then the page itself if the root is 0.
	bucketFlag, bucketSize = 0x01, 16
	// maxDepth is beyond any real tree, whose branches have at least two children.
	maxDepth = 64
)

var native = binary.NativeEndian

// pages is the used part of bbolt's own map of the file.
type pages struct {
	data []byte
	size uint64
}

func (tx *Tx) mapPages() error {
	info, err := tx.file.Stat()
	if err != nil {
		return Unusable(tx.Path, err)
	}
	if size := tx.Size(); size < 0 || size > info.Size() {
		return Damaged(tx.Path, "it is cut short, at %d of %d bytes", info.Size(), size)
	}
	mapped := tx.DB().Info()
	tx.pages = pages{unsafe.Slice((*byte)(unsafe.Add(nil, mapped.Data)), tx.Size()), uint64(mapped.PageSize)}
	tx.root = tx.pages.page(uint64(tx.Cursor().Bucket().Root()))
	return nil
}

func (p pages) count() uint64 { return uint64(len(p.data)) / p.size }

// page returns a page with its overflow pages, or nil if they are not all there.
func (p pages) page(id uint64) []byte {
	if id >= p.count() {
		return nil
	}
	page := p.data[id*p.size:]
	length := 1 + uint64(native.Uint32(page[12:]))
	if native.Uint64(page) != id || id+length > p.count() {
		return nil
	}
	return page[:length*p.size]
}

// header returns the kind of a tree's page and its count of elements. The kind is 0 if the elements do not fit.
func header(page []byte) (kind uint16, count int) {
	if len(page) < headerSize || headerSize+elementSize*int(native.Uint16(page[10:])) > len(page) {
		return 0, 0
	}
	return native.Uint16(page[8:]), int(native.Uint16(page[10:]))
}

// element returns a key and its value, which in a branch is the child's page number. The key is empty if it does not fit.
func element(page []byte, kind uint16, index int) (key, value []byte) {
	rest := page[headerSize+index*elementSize:] // offsets count from the element
	field := func(i int) uint64 { return uint64(native.Uint32(rest[4*i:])) }
	if end := field(0) + field(1); kind == branchPage && end <= uint64(len(rest)) {
		return rest[field(0):end], rest[8:elementSize]
	}
	if end := field(1) + field(2); kind == leafPage && end+field(3) <= uint64(len(rest)) {
		return rest[field(1):end], rest[end : end+field(3)]
	}
	return nil, nil
}

// bucketRoot returns the first page of the bucket that a value describes, or nil.
func bucketRoot(value []byte, page func(id uint64) []byte) []byte {
	if len(value) < bucketSize {
		return nil
	}
	if root := native.Uint64(value); root != 0 {
		return page(root)
	}
	return value[bucketSize:]
}

// Get returns a key's value as it was when the transaction began, or nil. The bytes last for the transaction.
//
// bbolt's own search overflows the stack on a cycle, so it needs [Tx.CheckPages], whose cost follows the file's size.
// The cost of Get follows the tree's depth. On damaged pages it finds nothing or a wrong value, and checksums catch both.
func (tx *Tx) Get(bucket, key []byte) []byte {
	return tx.pages.find(bucketRoot(tx.pages.find(tx.root, bucket), tx.pages.page), key)
}

func (p pages) find(page, key []byte) []byte {
	for range maxDepth {
		kind, count := header(page)
		if count == 0 {
			break
		}
		after := sort.Search(count, func(i int) bool {
			other, _ := element(page, kind, i)
			return bytes.Compare(other, key) > 0
		})
		found, value := element(page, kind, max(0, after-1))
		if kind == leafPage && bytes.Equal(found, key) {
			return value
		}
		if kind == leafPage || value == nil {
			break
		}
		page = p.page(native.Uint64(value))
	}
	return nil
}

// CheckPages checks that the pages form trees, and that each page has one use. The guard cannot stand in for it: a cycle
// overflows the stack, a wrong length exhausts memory, and a wrong freelist has the next commit overwrite live data.
// bbolt's own Tx.Check crashes on such files, in a goroutine that cannot be guarded.
func (tx *Tx) CheckPages() error {
	tx.ReadAhead()
	w := pageWalk{tx.pages, make([]bool, tx.pages.count())}
	current := uint64(tx.ID() % 2)
	if meta := w.take(current); meta != nil && w.claim(1-current) {
		root, freelist := native.Uint64(meta[metaRoot:]), native.Uint64(meta[metaFreelist:])
		if w.checkTree(w.take(root), nil, 0) && (freelist == noFreelist || w.checkFreelist(w.take(freelist))) {
			return nil
		}
	}
	return Damaged(tx.Path, "its pages do not fit together")
}

// pageWalk remembers which pages have a use.
type pageWalk struct {
	pages
	used []bool
}

func (w *pageWalk) claim(id uint64) bool {
	if id >= uint64(len(w.used)) || w.used[id] {
		return false
	}
	w.used[id] = true
	return true
}

// take claims and returns a page with its overflow pages, or returns nil.
func (w *pageWalk) take(id uint64) []byte {
	page := w.page(id)
	for i := range uint64(len(page)) / w.size {
		if !w.claim(id + i) {
			return nil
		}
	}
	return page
}

// checkTree checks a page and all below it. firstKey is the key under which its parent lists it, if it has a parent.
func (w *pageWalk) checkTree(page, firstKey []byte, depth int) bool {
	kind, count := header(page)
	if count == 0 || depth >= maxDepth {
		return count == 0 && kind == leafPage && firstKey == nil
	}
	for i := range count {
		key, value := element(page, kind, i)
		sound := len(key) > 0 && (i > 0 || firstKey == nil || bytes.Equal(key, firstKey))
		if kind == branchPage {
			sound = sound && w.checkTree(w.take(native.Uint64(value)), key, depth+1)
		} else if native.Uint32(page[headerSize+i*elementSize:])&bucketFlag != 0 {
			sound = sound && w.checkTree(bucketRoot(value, w.take), nil, depth+1)
		}
		if !sound {
			return false
		}
	}
	return true
}

func (w *pageWalk) checkFreelist(page []byte) bool {
	if page == nil || native.Uint16(page[8:]) != freelistPage {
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

// MetaPagesSound checks both meta pages, where bbolt is content with either.
func (tx *Tx) MetaPagesSound() bool {
	sound := func(page []byte) bool {
		hash := fnv.New64a()
		_, _ = hash.Write(page[headerSize:metaChecksum]) // never fails
		return hash.Sum64() == native.Uint64(page[metaChecksum:])
	}
	return sound(tx.pages.data) && sound(tx.pages.data[tx.pages.size:])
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
	reader := bufio.NewReaderSize(file, 16*PageSize)
	page := make([]byte, PageSize)
	for id := uint64(0); ; id++ {
		n, err := io.ReadFull(reader, page)
		if id == 0 && bytes.HasPrefix(start[:], page[:min(n, len(start))]) {
			return true
		}
		if err != nil {
			return false
		}
		if id > 0 && native.Uint64(page) == id && (bytes.HasPrefix(page[8:], start[8:]) || bytes.Contains(page, []byte(Signature))) {
			return true
		}
	}
}
