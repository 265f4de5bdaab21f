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
// missing number cannot shift all that follow.
type records struct {
	lines *scan.Lines
	// words are those left on the line.
	words [][]byte

	data  *bufio.Reader
	order binary.ByteOrder
}

// place gives a diagnostic its record and, in text, its line.
func (r *records) place(err error, record string) error {
	if problem, ok := errors.AsType[*diag.Diagnostic](err); ok && r.lines != nil {
		problem.Line = r.lines.Number
	}
	return diag.Prefixed(record, err)
}

func cutShort() error {
	return diag.New("ply_cut_short", "the file ends here; it is cut short, so export it again")
}

func surplus() error {
	return diag.New("ply_count", "the file goes on after all that its header promises; correct the counts, or export it again")
}

// begin and end enclose the numbers of one record.
func (r *records) begin() error {
	if r.lines == nil {
		return nil
	}
	if !r.lines.Next() {
		return cmp.Or(r.lines.Err(), cutShort())
	}
	r.words = r.lines.Words
	return nil
}

func (r *records) number(kind scalar) (float64, error) {
	if r.lines == nil {
		return r.binaryNumber(kind)
	}
	if len(r.words) == 0 {
		return 0, diag.New("ply_syntax", "the line has too few numbers; the file may be cut short, so export it again")
	}
	number, ok := scan.Number(r.words[0])
	if !ok {
		return 0, scan.BadNumber("ply", r.words[0])
	}
	r.words = r.words[1:]
	return number, nil
}

func (r *records) end() error {
	if len(r.words) > 0 {
		return diag.New("ply_syntax", "the line has more numbers than the header gives it; correct either, or export the file again")
	}
	return nil
}

func (r *records) binaryNumber(kind scalar) (float64, error) {
	data, err := r.data.Peek(kind.bytes)
	if errors.Is(err, io.EOF) {
		return 0, cutShort()
	} else if err != nil {
		return 0, err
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
	_, err = r.data.Discard(kind.bytes)
	switch spare := 64 - 8*kind.bytes; {
	case kind.float && spare == 0:
		return math.Float64frombits(bits), err
	case kind.float:
		return float64(math.Float32frombits(uint32(bits))), err
	case kind.signed:
		return float64(int64(bits<<spare) >> spare), err
	}
	return float64(bits), err
}

// finish checks that the file holds nothing more, but for the line end that some writers add to binary data.
func (r *records) finish() error {
	if r.lines != nil && r.lines.Next() {
		return surplus()
	} else if r.lines != nil {
		return r.lines.Err()
	}
	rest, err := r.data.Peek(len("\r\n") + 1)
	switch {
	case err == nil || len(bytes.TrimSpace(rest)) > 0:
		return surplus()
	case errors.Is(err, io.EOF):
		return nil
	}
	return err
}
