// Package wire writes and reads the fields of navwatch's stored records: varints, little-endian floats and
// length-prefixed bytes.
//
// A [Reader] remembers its first error and returns zeros from then on, so a decoder checks once, at the end, or
// before it uses a value as an index.
package wire

import (
	"encoding/binary"
	"errors"
	"math"

	"navwatch/internal/base/geom"
)

// ErrMalformed reports bytes that no [Writer] of this record could have written.
var ErrMalformed = errors.New("malformed record")

// Writer is a record under construction.
type Writer []byte

// Uint appends an unsigned varint.
func (w *Writer) Uint(v uint64) { *w = binary.AppendUvarint(*w, v) }

// Count appends the length of a list.
func (w *Writer) Count(n int) { w.Uint(uint64(n)) }

// Index appends a number that is not negative.
func (w *Writer) Index(v int32) { w.Uint(uint64(uint32(v))) }

// Int appends a signed varint.
func (w *Writer) Int(v int32) { *w = binary.AppendVarint(*w, int64(v)) }

// Hash appends eight bytes, for a number that a varint would not shorten.
func (w *Writer) Hash(v uint64) { *w = binary.LittleEndian.AppendUint64(*w, v) }

// Float appends a float's exact bits.
func (w *Writer) Float(v float64) { w.Hash(math.Float64bits(v)) }

// Bool appends 0 or 1.
func (w *Writer) Bool(v bool) {
	if v {
		w.Uint(1)
	} else {
		w.Uint(0)
	}
}

// Bytes appends a length and the bytes.
func (w *Writer) Bytes(v []byte) {
	w.Count(len(v))
	*w = append(*w, v...)
}

// Text appends a length and the string.
func (w *Writer) Text(v string) { w.Bytes([]byte(v)) }

// Coord appends a tile's coordinate.
func (w *Writer) Coord(c geom.Coord) {
	w.Int(c.I)
	w.Int(c.J)
}

// Vec appends a vector.
func (w *Writer) Vec(v geom.Vec) {
	order := binary.LittleEndian
	*w = order.AppendUint64(order.AppendUint64(order.AppendUint64(*w, math.Float64bits(v[0])), math.Float64bits(v[1])), math.Float64bits(v[2]))
}

// WriteEach calls write with each of a fixed number of items.
func WriteEach[T any](write func(T), items ...T) {
	for _, item := range items {
		write(item)
	}
}

// WriteList appends the length of a list, and calls write with each item.
func WriteList[T any](w *Writer, items []T, write func(T)) {
	w.Count(len(items))
	WriteEach(write, items...)
}

// Reader consumes a record.
type Reader struct {
	rest   []byte
	failed bool
}

// NewReader returns a reader of data.
func NewReader(data []byte) *Reader { return &Reader{rest: data} }

// Require fails the reader unless ok, and reports whether it is still sound.
func (r *Reader) Require(ok bool) bool {
	if !ok {
		r.failed, r.rest = true, nil
	}
	return !r.failed
}

// Empty reports whether nothing is left to read, as after an error.
func (r *Reader) Empty() bool { return len(r.rest) == 0 }

// Close returns [ErrMalformed] if a read failed or bytes are left over.
func (r *Reader) Close() error {
	if !r.Require(len(r.rest) == 0) {
		return ErrMalformed
	}
	return nil
}

// Uint reads an unsigned varint.
func (r *Reader) Uint() uint64 {
	if len(r.rest) > 1 && r.rest[0] < 0x80 { // as most are
		v := r.rest[0]
		r.rest = r.rest[1:]
		return uint64(v)
	}
	v, size := binary.Uvarint(r.rest)
	if !r.Require(size > 0) {
		return 0
	}
	r.rest = r.rest[size:]
	return v
}

// Count reads the length of a list. Every item takes a byte at least, which bounds what a record can make its
// decoder allocate.
func (r *Reader) Count() int {
	n := r.Uint()
	if !r.Require(n <= uint64(min(len(r.rest), math.MaxInt32))) {
		return 0
	}
	return int(n)
}

// Index reads a number below limit.
func (r *Reader) Index(limit int) int32 {
	v := r.Uint()
	if !r.Require(v < uint64(max(0, min(limit, math.MaxInt32)))) {
		return 0
	}
	return int32(v)
}

// Int reads a signed varint.
func (r *Reader) Int() int32 {
	zigzag := r.Uint()
	if !r.Require(zigzag <= math.MaxUint32) {
		return 0
	}
	return int32(zigzag>>1) ^ -int32(zigzag&1)
}

// Float reads a finite float.
func (r *Reader) Float() float64 {
	v := math.Float64frombits(r.Hash())
	if !r.Require(!math.IsNaN(v) && !math.IsInf(v, 0)) {
		return 0
	}
	return v
}

// Bool reads 0 or 1.
func (r *Reader) Bool() bool { return r.Index(2) == 1 }

// Bytes reads what [Writer.Bytes] wrote. The result points into the record.
func (r *Reader) Bytes() []byte {
	n := r.Count()
	v := r.rest[:n:n]
	r.rest = r.rest[n:]
	return v
}

// Text reads what [Writer.Text] wrote.
func (r *Reader) Text() string { return string(r.Bytes()) }

// Coord reads what [Writer.Coord] wrote.
func (r *Reader) Coord() geom.Coord { return geom.Coord{I: r.Int(), J: r.Int()} }

// Rest reads all that is left. The result points into the record.
func (r *Reader) Rest() []byte {
	v := r.rest
	r.rest = nil
	return v
}

// Hash reads what [Writer.Hash] wrote.
func (r *Reader) Hash() uint64 {
	if !r.Require(len(r.rest) >= 8) {
		return 0
	}
	v := binary.LittleEndian.Uint64(r.rest)
	r.rest = r.rest[8:]
	return v
}

// List reads a count and returns a slice of that length to fill, which is nil if the count is zero.
func List[T any](r *Reader) []T {
	if n := r.Count(); n > 0 {
		return make([]T, n)
	}
	return nil
}

// ReadList reads what [WriteList] wrote, and stops at the first error.
func ReadList[T any](r *Reader, read func() T) []T {
	items := List[T](r)
	for i := range items {
		items[i] = read()
		if r.failed {
			return nil
		}
	}
	return items
}
