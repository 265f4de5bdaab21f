// Package meshopt decodes the buffer views of EXT_meshopt_compression and KHR_meshopt_compression, whose specification
// (Appendices A and B) defines the streams.
package meshopt

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// Stream describes compressed data in the extensions' own words.
type Stream struct {
	Mode, Filter string
	// Count elements of Stride bytes come out.
	Count, Stride int
}

var errDamaged = errors.New("the compressed data is damaged or cut short")

// Check refuses a stream that is ill described, or that size bytes cannot hold.
func (s Stream) Check(size int) error {
	var fits bool
	var least int
	switch s.Mode {
	case "ATTRIBUTES":
		if fits = s.Stride > 0 && s.Stride <= maxStride && s.Stride%4 == 0; fits {
			least = s.Count / blockElements(s.Stride) * (s.Stride / 4)
		}
	case "TRIANGLES":
		fits, least = (s.Stride == 2 || s.Stride == 4) && s.Count%3 == 0, s.Count/3
	case "INDICES":
		fits, least = s.Stride == 2 || s.Stride == 4, s.Count
	default:
		return fmt.Errorf("the compression mode %q is unknown", s.Mode)
	}
	switch {
	case !fits || s.Count < 0:
		return fmt.Errorf("mode %s cannot have %d elements of %d bytes", s.Mode, s.Count, s.Stride)
	case least > size:
		return fmt.Errorf("%d compressed bytes cannot hold %d elements", size, s.Count)
	case s.filter() == nil:
		return fmt.Errorf("the filter %q cannot give geometry in mode %s with elements of %d bytes", s.Filter, s.Mode, s.Stride)
	}
	return nil
}

// Decode returns the Count times Stride bytes that data stands for.
func (s Stream) Decode(data []byte) ([]byte, error) {
	if err := s.Check(len(data)); err != nil {
		return nil, err
	}
	decode := decodeAttributes
	switch s.Mode {
	case "TRIANGLES":
		decode = decodeTriangles
	case "INDICES":
		decode = decodeIndices
	}
	out := make([]byte, s.Count*s.Stride)
	if !decode(out, s.Stride, data) {
		return nil, errDamaged
	}
	s.filter()(out)
	return out, nil
}

// cursor reads bytes. Past the end it yields zeros and remembers, so that a decoder need only ask once.
type cursor struct {
	rest    []byte
	overrun bool
}

var zeros [maxBlockElements]byte

func (c *cursor) take(n int) []byte {
	if n > len(c.rest) {
		c.overrun = true
		return zeros[:n]
	}
	taken := c.rest[:n]
	c.rest = c.rest[n:]
	return taken
}

func (c *cursor) byte() byte { return c.take(1)[0] }

func (c *cursor) varint() uint32 {
	value, n := binary.Uvarint(c.rest[:min(len(c.rest), binary.MaxVarintLen32)])
	c.rest, c.overrun = c.rest[n:], c.overrun || n == 0
	return uint32(value)
}

// finished reports whether exactly all was read.
func (c *cursor) finished() bool { return !c.overrun && len(c.rest) == 0 }

func unzigzag[T uint8 | uint16 | uint32](v T) T { return v>>1 ^ -(v & 1) }
