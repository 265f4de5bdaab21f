package kernel

// Run is a line of linked floors along X that is being followed, and numbered.
type Run struct {
	// A floor is part of a run if it has the room that is needed, and a height from Lowest to Highest.
	Needed, Lowest, Highest int32
	Number                  int32
	// Behind is the last segment seen along -Z.
	Behind int32
	// Next is the floor to try, and Left how many more may be taken.
	Next, Left int32
	// Last, Low and High describe the floors so far. Upper is set if any is not the lowest of its cell.
	Last, Low, High int32
	Upper           bool
}

// Extend takes floors until the run ends, or has another segment behind it. It reports whether it was that.
func (r *Run) Extend(f *Floors) (changed bool) {
	heights := f.Height
	rooms, segments, onward, back := f.Room[:len(heights)], f.Segment[:len(heights)], f.Links[0][:len(heights)], f.Links[3][:len(heights)]
	for r.Left > 0 {
		if useAVX2 && r.Next >= f.stride && r.Next < f.cells {
			extendAVX2(r, f)
			if r.Left == 0 {
				break
			}
		}
		n := r.Next
		y := heights[n]
		if rooms[n] < r.Needed || y < r.Lowest || y > r.Highest {
			break
		}
		segments[n], r.Low, r.High, r.Upper = r.Number, min(r.Low, y), max(r.High, y), r.Upper || n >= f.cells
		r.Last, r.Next, r.Left = n, onward[n], r.Left-1
		if behind := segments[back[n]]; behind != r.Behind && behind != NoSegment {
			r.Behind = behind
			return true
		}
	}
	return false
}
