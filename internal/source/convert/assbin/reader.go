package assbin

import (
	"encoding/binary"
	"math"

	"navwatch/internal/format/mesh"
)

// reader reads one chunk. It gives zeros past the end, and shares its failure with the readers of all other chunks.
type reader struct {
	rest   []byte
	failed *bool
}

func (r *reader) ok() bool { return !*r.failed }

func (r *reader) require(condition bool) { *r.failed = *r.failed || !condition }

// take returns nothing if there are too few bytes.
func (r *reader) take(length int) (taken []byte) {
	r.require(length <= len(r.rest))
	if r.ok() {
		taken, r.rest = r.rest[:length], r.rest[length:]
	}
	return taken
}

// number returns at least as many bytes as are asked for, which is up to 8.
func (r *reader) number(length int) []byte {
	if taken := r.take(length); r.ok() {
		return taken
	}
	return make([]byte, 8)
}

func (r *reader) uint16() uint16 { return binary.LittleEndian.Uint16(r.number(2)) }
func (r *reader) uint32() uint32 { return binary.LittleEndian.Uint32(r.number(4)) }
func (r *reader) float() float64 { return float64(math.Float32frombits(r.uint32())) }
func (r *reader) count() int     { return int(r.uint32()) }
func (r *reader) text() string   { return string(r.take(r.count())) }

func (r *reader) chunk(kind uint32) *reader {
	r.require(r.uint32() == kind)
	return &reader{r.take(r.count()), r.failed}
}

// transform reads a matrix of four rows.
func (r *reader) transform() (t mesh.Transform) {
	for i := range t.Rows {
		t.Rows[i] = [3]float64{r.float(), r.float(), r.float()}
		t.Offset[i] = r.float()
	}
	r.take(4 * 4)
	return t
}
