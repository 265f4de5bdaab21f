package store

import (
	"bytes"
	"os"
	"slices"
	"sort"
)

// tree finds keys in one of the file's B+trees. It stands in for bbolt's own search, which is safe only once all
// pages have been checked: that costs as much as the store is large, and this as much as the tree is deep. On damaged
// pages it finds nothing or a wrong value, and checksums catch both.
type tree struct {
	file            *os.File
	pageSize, pages uint64
	// root is 0 for a small bucket, whose one page is inline.
	root   uint64
	inline []byte
	// path holds the pages of the last search, by depth. Keys that come in order share most of them.
	path []heldPage
	// err is a failure to read, which is not damage.
	err error
}

type heldPage struct {
	id    uint64
	bytes []byte
}

// get returns a record's sealed bytes, which last until the next call, or nil.
func (s *session) get(bucket, key []byte) []byte {
	if s.checked {
		return s.tx.Bucket(bucket).Get(key)
	}
	t := s.trees[string(bucket)]
	if t == nil {
		t = s.openTree(bucket)
		s.trees[string(bucket)] = t
	}
	value := t.find(key)
	if t.err != nil {
		s.readErr = t.err
	}
	return value
}

func (s *session) openTree(bucket []byte) *tree {
	size := uint64(s.tx.DB().Info().PageSize)
	t := &tree{file: s.file, pageSize: size, pages: uint64(s.tx.Size()) / size, root: uint64(s.tx.Cursor().Bucket().Root())}
	value := t.find(bucket)
	t.root, t.path = 0, nil
	if len(value) >= bucketSize {
		t.root, t.inline = native.Uint64(value), value[bucketSize:]
	}
	return t
}

// find returns a key's value, which lasts until the next call, or nil.
func (t *tree) find(key []byte) []byte {
	page := t.inline
	if t.root != 0 {
		page = t.page(t.root, 0)
	}
	for depth := 1; len(page) >= headerSize && depth < maxDepth; depth++ {
		kind, count := native.Uint16(page[8:]), int(native.Uint16(page[10:]))
		if count == 0 || headerSize+count*elementSize > len(page) {
			return nil
		}
		after := sort.Search(count, func(i int) bool {
			other, _, _ := splitElement(page[headerSize+i*elementSize:], kind)
			return bytes.Compare(other, key) > 0
		})
		element := page[headerSize+max(0, after-1)*elementSize:]
		if kind != branchPage {
			if other, value, _ := splitElement(element, kind); bytes.Equal(other, key) {
				return value
			}
			return nil
		}
		page = t.page(native.Uint64(element[8:]), depth)
	}
	return nil
}

// page returns a page with those that continue it, or nil.
func (t *tree) page(id uint64, depth int) []byte {
	if depth == len(t.path) {
		t.path = append(t.path, heldPage{})
	}
	if depth > len(t.path) || id == 0 || id >= t.pages {
		return nil
	}
	held := &t.path[depth]
	if held.id == id {
		return held.bytes
	}
	held.id, held.bytes = 0, held.bytes[:0]
	if !t.readOn(held, id, 1) || native.Uint64(held.bytes) != id {
		return nil
	}
	if further := uint64(native.Uint32(held.bytes[12:])); id+further >= t.pages || !t.readOn(held, id+1, further) {
		return nil
	}
	held.id = id
	return held.bytes
}

func (t *tree) readOn(held *heldPage, first, pages uint64) bool {
	start, size := len(held.bytes), int(pages*t.pageSize)
	held.bytes = slices.Grow(held.bytes, size)[:start+size]
	if _, err := t.file.ReadAt(held.bytes[start:], int64(first*t.pageSize)); err != nil {
		t.err = err
	}
	return t.err == nil && len(held.bytes) >= headerSize
}
