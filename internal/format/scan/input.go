// Package scan gives the readers of file formats their bytes, and their text in whichever encoding it was saved.
package scan

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"unicode/utf16"
	"unicode/utf8"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/parallel"
)

// ErrBinary is returned for a file that should be text and is not. Each reader words it for its own format.
var ErrBinary = errors.New("binary data")

// Changed returns the fault of a file that was saved while it was being read.
func Changed() *diag.Diagnostic {
	return diag.New("source_changed", "the file changed while it was being read; build again once it is saved")
}

// ReadFull fills a buffer from a range that the file's size has promised.
func ReadFull(file io.ReaderAt, into []byte, offset int64) error {
	n, err := file.ReadAt(into, offset)
	switch {
	case n == len(into):
		return nil
	case errors.Is(err, io.EOF):
		return Changed()
	}
	return err
}

// Text returns a whole text file as UTF-8, without a byte order mark.
func Text(pool *parallel.Pool, file io.ReaderAt, size int64) ([]byte, error) {
	file, size, err := AsUTF8(pool, file, size)
	if err != nil {
		return nil, err
	}
	text := make([]byte, size)
	if err := ReadFull(file, text, 0); err != nil {
		return nil, err
	}
	return bytes.TrimPrefix(text, []byte("\uFEFF")), nil
}

// AsUTF8 returns the file itself, or a converted copy if it is UTF-16, which is too rare to be worth a fast path.
func AsUTF8(pool *parallel.Pool, file io.ReaderAt, size int64) (io.ReaderAt, int64, error) {
	head := make([]byte, min(size, 512))
	if err := ReadFull(file, head, 0); err != nil {
		return nil, 0, err
	}
	order := utf16Order(head)
	if order == nil {
		if bytes.Count(head, []byte{0}) > 8 { // a few may end names and comments that were written from C strings
			return nil, 0, ErrBinary
		}
		return file, size, nil
	}
	if size%2 != 0 {
		return nil, 0, ErrBinary
	}
	var text []byte
	var previous rune
	block := make([]byte, 1<<16)
	for at := int64(0); at < size; at += int64(len(block)) {
		block = block[:min(int64(len(block)), size-at)]
		if err := errors.Join(pool.Err(), ReadFull(file, block, at)); err != nil {
			return nil, 0, err
		}
		for i := 0; i < len(block); i += 2 {
			unit := rune(order.Uint16(block[i:]))
			if !utf16.IsSurrogate(unit) {
				text = utf8.AppendRune(text, unit)
			} else if whole := utf16.DecodeRune(previous, unit); whole != utf8.RuneError {
				text = utf8.AppendRune(text, whole)
			}
			previous = unit
		}
	}
	return bytes.NewReader(text), int64(len(text)), nil
}

// utf16Order knows UTF-16 by its byte order mark, or by two ASCII characters. It returns nil for anything else.
func utf16Order(head []byte) binary.ByteOrder {
	if len(head) < 4 {
		return nil
	}
	ascii := func(unit uint16) bool { return unit >= '\t' && unit < utf8.RuneSelf }
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		if first := order.Uint16(head); first == 0xFEFF || ascii(first) && ascii(order.Uint16(head[2:])) {
			return order
		}
	}
	return nil
}
