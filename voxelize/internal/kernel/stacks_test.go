package kernel

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

// stacked returns the list of a cell that has had some spans set aside in turn.
func stacked(spans []Span, headroom int32) (list []Span) {
	var planes Spans
	var stacks Stacks
	planes.Reset(&testGrid, headroom, 0)
	stacks.Reset(&testGrid)
	block := Block{Cell: testGrid.CellAt(1, 1)}
	cell := testGrid.CellAt(4, 3)
	for _, s := range spans {
		if block.Role = Blocks; s.Near == noSurface {
			planes.bareLow[cell], planes.bareTop[cell] = s.Low, s.Top
		} else {
			block.Role, planes.low[cell], planes.top[cell] = Walked, s.Low, s.Top
			planes.over[cell], planes.overTilt[cell] = s.Over.Height(), s.Over.Tilt()
			planes.near[cell], planes.nearTilt[cell] = s.Near.Height(), s.Near.Tilt()
		}
		stacks.SetAside(&planes, &block, 1<<(2*Lanes+3))
	}
	stacks.Finish(&planes)
	for s := stacks.Spans[stacks.Lowest[cell]]; s.Low != OpenSky; s = stacks.Spans[s.Next] {
		list = append(list, Span{Low: s.Low, Top: s.Top, Ground: s.Ground, Over: s.Over, Near: s.Near})
	}
	return list
}

func TestAStackHasItsSpansSortedAndMerged(t *testing.T) {
	const headroom = 10
	rng, tallest := rand.New(rand.NewPCG(8, 0)), 0
	for range 300 {
		spans := make([]Span, 1+rng.IntN(60))
		for i := range spans {
			low := rng.Int32N(1000) - 500
			high := low + rng.Int32N(1<<rng.IntN(8))
			spans[i] = Span{Low: low, Top: high + headroom, Ground: NoHeight, Over: noSurface, Near: noSurface}
			if rng.IntN(2) == 0 {
				spans[i].Ground, spans[i].Over, spans[i].Near = high, surfaceOf(low, int32(rng.Uint32())), surfaceOf(high, int32(rng.Uint32()))
			}
		}
		var want []Span
		for _, s := range slices.SortedFunc(slices.Values(spans), func(a, b Span) int { return cmp.Compare(a.Low, b.Low) }) {
			if last := len(want) - 1; last >= 0 && s.Low < want[last].Top {
				want[last].merge(&s)
			} else {
				want = append(want, s)
			}
		}
		assembly, portable := BothWays(t, func() []Span { return stacked(spans, headroom) })
		if !slices.Equal(assembly, want) || !slices.Equal(portable, want) {
			t.Fatalf("%v gave\n%v with assembly and\n%v without, not\n%v", spans, assembly, portable, want)
		}
		tallest = max(tallest, len(want))
	}
	if tallest <= longestClimb {
		t.Error("no span was deferred")
	}
}
