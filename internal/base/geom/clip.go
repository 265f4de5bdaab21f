package geom

// ClipAxis appends to kept the part of a convex polygon that is above a limit on an axis, or below it if sign is -1.
// New corners lie exactly on the limit.
func ClipAxis(kept, polygon []Vec, axis int, limit, sign float64) []Vec {
	for k, a := range polygon {
		b := polygon[(k+1)%len(polygon)]
		inA, inB := float64(sign*(a[axis]-limit)), float64(sign*(b[axis]-limit))
		if inA >= 0 {
			kept = append(kept, a)
		}
		if inA > 0 && inB < 0 || inA < 0 && inB > 0 {
			cut := a.Lerp(b, inA/(inA-inB))
			cut[axis] = limit
			kept = append(kept, cut)
		}
	}
	return kept
}

// Stretch is a part of a line segment, in fractions of its length. It is empty unless First is less than Last.
type Stretch struct{ First, Last float64 }

// Keep narrows the stretch to where a linear function, which has these values at the segment's ends, is not negative.
func (s *Stretch) Keep(from, to float64) {
	switch {
	case from < 0 && to < 0:
		s.Last = -1
	case from < 0:
		s.First = max(s.First, from/(from-to))
	case to < 0:
		s.Last = min(s.Last, from/(from-to))
	}
}
