package scratch

import (
	"slices"
	"testing"
)

func TestReadyChangesNoValueInOrAroundTheSlice(t *testing.T) {
	values := make([]int32, 1<<16)
	for i := range values {
		values[i] = int32(i)
	}
	want := slices.Clone(values)
	for _, part := range [][]int32{nil, values[7:9], values[1001:60003], values} {
		if got := Ready(part); len(got) != len(part) || !slices.Equal(values, want) {
			t.Fatalf("%d values were changed", len(part))
		}
	}
}

func TestCloneSharesNothing(t *testing.T) {
	values := Make[int32](1 << 16)
	values[5] = 1
	clone := Clone(values)
	values[5] = 2
	if len(clone) != len(values) || clone[5] != 1 || Clone(values[:0]) != nil {
		t.Errorf("the clone has %d values, and %d in place of 1", len(clone), clone[5])
	}
}
