package scan

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"navwatch/internal/base/parallel"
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
func NewLines(pool *parallel.Pool, file io.ReaderAt, size int64) *Lines {
	l := &Lines{scanner: bufio.NewScanner(Stream(pool, file, 0, size))}
	l.scanner.Buffer(make([]byte, min(size+1, 1<<16)), maxLineBytes)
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

// separates takes in the byte that ends text files from DOS.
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

// Stream returns a reader of a range that the file's size has promised. It stops when the pool's context ends.
func Stream(pool *parallel.Pool, file io.ReaderAt, from, to int64) io.Reader {
	return &stream{pool, file, from, to}
}

type stream struct {
	pool    *parallel.Pool
	file    io.ReaderAt
	at, end int64
}

func (s *stream) Read(into []byte) (int, error) {
	if err := s.pool.Err(); err != nil {
		return 0, err
	}
	if s.at >= s.end {
		return 0, io.EOF
	}
	into = into[:min(int64(len(into)), s.end-s.at)]
	if err := ReadFull(s.file, into, s.at); err != nil {
		return 0, err
	}
	s.at += int64(len(into))
	return len(into), nil
}
