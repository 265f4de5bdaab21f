package main

import (
	"bytes"
	"fmt"
	"strconv"
)

// withObjectMoved shifts one object along x.
func withObjectMoved(obj []byte, name string, dx float64) []byte {
	out, inside := make([]byte, 0, len(obj)), false
	for line := range bytes.Lines(obj) {
		if bytes.HasPrefix(line, []byte("o ")) {
			inside = string(bytes.TrimSpace(line[2:])) == name
		}
		if inside && bytes.HasPrefix(line, []byte("v ")) {
			first, rest, _ := bytes.Cut(line[2:], []byte(" "))
			x, _ := strconv.ParseFloat(string(first), 64)
			line = fmt.Appendf(nil, "v %.5f %s", x+dx, rest)
		}
		out = append(out, line...)
	}
	return out
}

// withRaftsFirst puts triangles above the town at the top of the file, which shifts every later index.
func withRaftsFirst(obj []byte, count int) []byte {
	out := make([]byte, 0, len(obj)+len(obj)/16)
	for i := range count {
		out = fmt.Appendf(out, "o raft%d\nv 2 %[2]d 2\nv 2 %[2]d 9\nv 9 %[2]d 2\nf %d %d %d\n", i, 40+3*i, 3*i+1, 3*i+2, 3*i+3)
	}
	for line := range bytes.Lines(obj) {
		if !bytes.HasPrefix(line, []byte("f ")) {
			out = append(out, line...)
			continue
		}
		out = append(out, 'f')
		for field := range bytes.FieldsSeq(line[2:]) {
			index, _ := strconv.Atoi(string(field))
			out = strconv.AppendInt(append(out, ' '), int64(index+3*count), 10)
		}
		out = append(out, '\n')
	}
	return out
}
