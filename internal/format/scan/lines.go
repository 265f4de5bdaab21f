package scan

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// maxLineBytes bounds the memory spent on a file that has no line ends.
const maxLineBytes = 64 << 20

// Lines reads UTF-8 text a line at a time, with any kind of line end, and splits it at white space.
type Lines struct {
	// Words are those of the current line, and last until the next.
	Words [][]byte
	// Number counts from 1, and End is the offset that follows the line's end.
	Number int
	End    int64

	scanner *bufio.Scanner
}

// NewLines starts before the first line.
func NewLines(file *File) *Lines {
	l := &Lines{scanner: bufio.NewScanner(io.NewSectionReader(file, 0, file.Size))}
	l.scanner.Buffer(make([]byte, min(file.Size+1, 1<<16)), maxLineBytes)
	l.scanner.Split(l.cut)
	return l
}

func (l *Lines) cut(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := 0
	for end < len(data) && data[end] != '\n' && data[end] != '\r' {
		end++
	}
	switch {
	case len(data) == 0, !atEOF && end+1 >= len(data):
		return 0, nil, nil
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		advance = end + 2
	default:
		advance = min(end+1, len(data))
	}
	l.End += int64(advance)
	return advance, data[:end], nil
}

// Next moves to the next line that has words, and reports whether there is one.
func (l *Lines) Next() bool {
	for l.Words = l.Words[:0]; len(l.Words) == 0 && l.scanner.Scan(); {
		l.Number++
		// Files that were joined have a byte order mark in the middle.
		line, start := bytes.TrimPrefix(l.scanner.Bytes(), []byte("\uFEFF")), 0
		if hardSpace := []byte("\u00A0"); bytes.Contains(line, hardSpace) { // as text that was pasted from a page has
			line = bytes.ReplaceAll(line, hardSpace, []byte(" "))
		}
		// This is measurably faster than bytes.FieldsFuncSeq, which decodes runes.
		for i := 0; i <= len(line); i++ {
			if i < len(line) && !separates(line[i]) {
				continue
			}
			if i > start {
				l.Words = append(l.Words, line[start:i])
			}
			start = i + 1
		}
	}
	return len(l.Words) > 0 && l.scanner.Err() == nil
}

// separates includes the byte that ends text files from DOS.
func separates(b byte) bool {
	return b <= ' ' && (b == ' ' || b == '\t' || b == '\f' || b == '\v' || b == 0x1A)
}

// Err returns what stopped Next short of the end of the file, if anything.
func (l *Lines) Err() error {
	if errors.Is(l.scanner.Err(), bufio.ErrTooLong) {
		return ErrBinary
	}
	return l.scanner.Err()
}
