package pathfind

import "testing"

// Cones between the eight compass directions are small enough to clip as sets of octants.
func TestClipIsTheIntersectionOfCones(t *testing.T) {
	compass := [8]point{{0, 1}, {1, 1}, {1, 0}, {1, -1}, {0, -1}, {-1, -1}, {-1, 0}, {-1, 1}}
	octants := map[cone]uint8{}
	for from := range 8 {
		var set uint8
		for width := range 3 {
			set |= 1 << ((from + width) % 8)
			octants[cone{compass[from], compass[(from+width+1)%8]}] = set
		}
	}
	for a := range octants {
		for b := range octants {
			want := octants[a] & octants[b]
			if got, ok := a.clip(b); ok != (want != 0) || ok && octants[got] != want {
				t.Errorf("%v clips %v to %v, %v", a, b, got, ok)
			}
		}
	}
}
