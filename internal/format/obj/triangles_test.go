package obj

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var plainTriangle = regexp.MustCompile(`^(f (\d{1,7})(?:/[\d/]*)? (\d{1,7})(?:/[\d/]*)? (\d{1,7})(?:/[\d/]*)?)\r?\n`)

func checkTriangles(t *testing.T, lines string) {
	text := lines + strings.Repeat("\n", textMargin)
	var got parser
	got.triangles = make([][3]uint32, 0, 4)
	next := got.plainTriangles([]byte(text), 0)
	var want [][3]uint32
	at, needed := 0, 0
	for len(want) < 4 {
		line := plainTriangle.FindStringSubmatch(text[at:])
		if line == nil || len(line[1]) >= textMargin {
			break
		}
		var numbers [3]int
		for k, word := range line[2:] {
			numbers[k], _ = strconv.Atoi(word)
		}
		if slices.Min(numbers[:]) == 0 {
			break
		}
		want = append(want, [3]uint32{uint32(numbers[0] - 1), uint32(numbers[1] - 1), uint32(numbers[2] - 1)})
		at, needed = at+len(line[0]), max(needed, slices.Max(numbers[:]))
	}
	if !slices.Equal(got.triangles, want) || next != at || got.needed != needed || got.lines != len(want) {
		t.Fatalf("%q gave %v up to %d and needs %d, not %v, %d and %d", lines, got.triangles, next, got.needed, want, at, needed)
	}
}

func FuzzTrianglesReadsThePlainLinesExactly(f *testing.F) {
	if !useAVX2 {
		f.Skip("this build or processor has only the portable code")
	}
	for _, line := range []string{
		"f 1 2 3", "f 1/1/1 22//2 333/\r\nf 4 5 6\r", "f 1 2", "f 1 2 3 4", "f 1  2 3", "f 1 2 3 ", "f 0 1 2", "f 1 -2 3", "f /1 2 3", "f 1 2 3:",
		"f 9999999 0000001 2", "f 1 2 12345678", "f 1 2 \xb13", "f 1 2 3/" + strings.Repeat("3", 70), strings.Repeat("f 1 2 3\n", 9),
	} {
		f.Add(line)
	}
	f.Fuzz(checkTriangles)
}

func TestDamagedTrianglesAreReadRightlyOrLeft(t *testing.T) {
	if !useAVX2 {
		t.Skip("this build or processor has only the portable code")
	}
	rng := rand.New(rand.NewPCG(7, 0))
	for range 20_000 {
		var lines []byte
		for range 2 {
			lines = append(lines, 'f')
			for range 3 {
				number := rng.IntN(2 << rng.IntN(25))
				lines = fmt.Appendf(lines, " %d%s", number, strings.Repeat(fmt.Sprint("/", number), rng.IntN(3)))
			}
			lines = append(lines, '\n')
		}
		if rng.IntN(2) == 0 {
			lines[rng.IntN(len(lines))] = byte(rng.Uint32())
		}
		checkTriangles(t, string(lines))
	}
}
