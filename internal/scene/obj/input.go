package obj

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"unicode/utf16"
	"unicode/utf8"

	"navwatch/internal/diag"
	"navwatch/internal/scene/work"
)

// maxChunkBytes bounds the memory spent on a file that has no line ends.
const maxChunkBytes = 64 << 20

func readFull(file io.ReaderAt, into []byte, offset int64) error {
	n, err := file.ReadAt(into, offset)
	switch {
	case n == len(into):
		return nil
	case errors.Is(err, io.EOF):
		return changed()
	}
	return err
}

func changed() *diag.Diagnostic {
	return diag.New("source_changed", "the file changed while it was being read; build again once it is saved")
}

func notText() *diag.Diagnostic {
	return diag.New("obj_binary", "this is binary data, not the text of an OBJ file; export the level again as Wavefront OBJ")
}

// asUTF8 returns the file itself, or a converted copy if it is UTF-16, which is too rare to be worth a fast path.
func asUTF8(pool *work.Pool, file io.ReaderAt, size int64) (io.ReaderAt, int64, error) {
	head := make([]byte, min(size, 512))
	if err := readFull(file, head, 0); err != nil {
		return nil, 0, err
	}
	order := utf16Order(head)
	if order == nil {
		if bytes.Count(head, []byte{0}) > 8 { // a few may end names and comments that were written from C strings
			return nil, 0, notText()
		}
		return file, size, nil
	}
	if size%2 != 0 {
		return nil, 0, notText()
	}
	var text []byte
	var previous rune
	block := make([]byte, 1<<16)
	for at := int64(0); at < size; at += int64(len(block)) {
		block = block[:min(int64(len(block)), size-at)]
		if err := errors.Join(pool.Err(), readFull(file, block, at)); err != nil {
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

// cut divides the file into chunks of about the given length.
func (d *document) cut(size, length int64) error {
	probe := make([]byte, 512)
	for from := int64(0); from < size; {
		to := size
		for at := from + length; at < size && at-from <= maxChunkBytes; at += int64(len(probe)) {
			window := probe[:min(int64(len(probe)), size-at)]
			if err := errors.Join(d.pool.Err(), readFull(d.file, window, at)); err != nil {
				return err
			}
			if start := statementStart(window); start > 0 {
				to = at + int64(start)
				break
			}
		}
		if to-from > maxChunkBytes {
			return notText()
		}
		d.chunks = append(d.chunks, chunk{from: from, to: to})
		from = to
	}
	return nil
}

// statementStart returns an offset at which a statement is sure to start, whatever precedes the window, or 0.
func statementStart(window []byte) int {
	continued := true
	for i, b := range window[:len(window)-1] {
		switch {
		case b == '\r' && window[i+1] == '\n':
		case isLineEnd(b) && !continued:
			return i + 1
		case !isLineEnd(b) && !isBlank(b):
			continued = b == '\\'
		}
	}
	return 0
}

func isLineEnd(b byte) bool { return b == '\n' || b == '\r' }

func isBlank(b byte) bool { return b == ' ' || b == '\t' || b == '\f' || b == '\v' }
