package obj

import (
	"math"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"navwatch/internal/base/geom"
)

var plainVertex = regexp.MustCompile(`^v (-?[\d.]{1,15}) (-?[\d.]{1,15}) (-?[\d.]{1,15})\r?\n`)

func checkVertices(t *testing.T, lines string) {
	const before = "# 123456789.-12345\n"
	text := before + lines + strings.Repeat("\n", textMargin)
	var got [4]geom.Vec
	count, next := readPlainVertices([]byte(text), len(before), got[:])
	wanted, at := 0, len(before)
reading:
	for ; wanted < len(got); wanted++ {
		line := plainVertex.FindStringSubmatch(text[at:])
		if line == nil {
			break
		}
		var want geom.Vec
		for axis, word := range line[1:] {
			var err error
			if want[axis], err = strconv.ParseFloat(word, 64); err != nil {
				break reading
			}
		}
		for axis, number := range want {
			if math.Float64bits(got[wanted][axis]) != math.Float64bits(number) {
				t.Fatalf("%q was read as %v", line[0], got[wanted])
			}
		}
		at += len(line[0])
	}
	if count != wanted || next != at {
		t.Fatalf("%q gave %d vertices up to %d, not %d up to %d", lines, count, next, wanted, at)
	}
}

func FuzzVerticesReadsThePlainLinesExactly(f *testing.F) {
	if !useAVX2 {
		f.Skip("this build or processor has only the portable code")
	}
	for _, line := range []string{
		"v 1 2 3", "v -0 .5 5.\r\nv 1 2 3\r", "v . 1 1", "v 1 - 1", "v 1  2 3", "v 1 2 3 ", "v 1 2\n3", "v 1.2.3 1 1", "v 1 2 --3", "v 1 2 3e1",
		"v 999999999999999 -.00000000000001 1", "v 1 2 1234567890123456", "v 1 2 \xb13", "v 1 2 " + strings.Repeat("3", 70), strings.Repeat("v 1 2 3\n", 9),
	} {
		f.Add(line)
	}
	f.Fuzz(checkVertices)
}

func TestVerticesAreRoundedCorrectly(t *testing.T) {
	if !useAVX2 {
		t.Skip("this build or processor has only the portable code")
	}
	rng := rand.New(rand.NewPCG(6, 0))
	for range 30_000 {
		line := []byte("v")
		for range 3 {
			line = strconv.AppendFloat(append(line, ' '), rng.NormFloat64()*math.Pow10(rng.IntN(12)-4), 'f', rng.IntN(13), 64)
		}
		checkVertices(t, string(line))
	}
}
