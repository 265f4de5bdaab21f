package ply

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"math"

	"navwatch/internal/base/diag"
	"navwatch/internal/format/scan"
)

// records is the body of a file: lines of text, or else binary data. Text holds to one record a line, so that a
// missing number cannot shift all that follow. The first error sticks, and the numbers after it mean nothing.
type records struct {
	// lines is nil for binary data, and words are those left on the line.
	lines *scan.Lines
	words [][]byte

	data  *bufio.Reader
	order binary.ByteOrder
	err   error
}

func (r *records) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// placed returns the error with its record and, in text, its line.
func (r *records) placed(record string) error {
	if problem, ok := errors.AsType[*diag.Diagnostic](r.err); ok && r.lines != nil {
		problem.Line = r.lines.Number
	}
	return diag.Prefixed(record, r.err)
}

func cutShort() error {
	return diag.New("ply_cut_short", "the file ends here; it is cut short, so export it again")
}

// begin and end enclose the numbers of one record.
func (r *records) begin() {
	if r.lines == nil {
		return
	}
	if !r.lines.Next() {
		r.fail(cmp.Or(r.lines.Err(), cutShort()))
	}
	r.words = r.lines.Words
}

func (r *records) end() {
	if len(r.words) > 0 {
		r.fail(diag.New("ply_syntax", "the line has more numbers than the header gives it; correct either, or export the file again"))
	}
}

func (r *records) textNumber() float64 {
	if len(r.words) == 0 {
		r.fail(diag.New("ply_syntax", "the line has too few numbers; the file may be cut short, so export it again"))
		return 0
	}
	number, ok := scan.Number(r.words[0])
	if !ok {
		r.fail(scan.BadNumber("ply", r.words[0]))
	}
	r.words = r.words[1:]
	return number
}

func (r *records) number(kind scalar) float64 {
	if r.lines != nil {
		return r.textNumber()
	}
	data, err := r.data.Peek(kind.bytes)
	if errors.Is(err, io.EOF) {
		err = cutShort()
	}
	if err != nil {
		r.fail(err)
		return 0
	}
	var bits uint64
	switch kind.bytes {
	case 1:
		bits = uint64(data[0])
	case 2:
		bits = uint64(r.order.Uint16(data))
	case 4:
		bits = uint64(r.order.Uint32(data))
	default:
		bits = r.order.Uint64(data)
	}
	_, _ = r.data.Discard(kind.bytes) // they are in the buffer
	switch spare := 64 - 8*kind.bytes; {
	case kind.float && spare == 0:
		return math.Float64frombits(bits)
	case kind.float:
		return float64(math.Float32frombits(uint32(bits)))
	case kind.signed:
		return float64(int64(bits<<spare) >> spare)
	}
	return float64(bits)
}

// finish checks that the file holds nothing more, but for the line end that some writers add to binary data.
func (r *records) finish() {
	var more bool
	if r.lines != nil {
		more = r.lines.Next()
		r.fail(r.lines.Err())
	} else {
		rest, err := r.data.Peek(len("\r\n") + 1)
		more = err == nil || len(bytes.TrimSpace(rest)) > 0
		if !errors.Is(err, io.EOF) {
			r.fail(err)
		}
	}
	if more {
		r.fail(diag.New("ply_count", "the file goes on after all that its header promises; correct the counts, or export it again"))
	}
}
