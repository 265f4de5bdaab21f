package scan

import (
	"strings"
	"testing"

	"navwatch/internal/base/parallel"
)

func TestLineEndsAcrossBuffers(t *testing.T) {
	const count = 40_000
	for _, end := range []string{"\n", "\r", "\r\n"} {
		for indent := range 5 { // moves each byte of a line to the buffer's edge
			text := strings.Repeat(" ", indent) + strings.Repeat("a b"+end, count)
			lines := NewLines(InMemory(parallel.NewPool(t.Context(), 1), []byte(text)))
			for n := 1; n <= count; n++ {
				if !lines.Next() || lines.Number != n || Name(lines.Words) != "a b" || int(lines.End) != indent+n*len("a b"+end) {
					t.Fatalf("with %q, line %d is number %d, holds %q and ends at %d", end, n, lines.Number, lines.Words, lines.End)
				}
			}
			if lines.Next() || lines.Err() != nil {
				t.Errorf("at the end: %q, %v", lines.Words, lines.Err())
			}
		}
	}
}
