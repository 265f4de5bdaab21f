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

// Split returns the parts of a convex polygon behind and before a plane, given each point's signed distance from it. A
// corner within the tolerance is on the plane. One part is nil if the other is the polygon itself.
func Split(polygon []Vec, distance func(Vec) float64, tolerance float64) (behind, before []Vec) {
	least, most := 0.0, 0.0
	for _, v := range polygon {
		d := distance(v)
		least, most = min(least, d), max(most, d)
	}
	switch {
	case most <= tolerance:
		return polygon, nil
	case least >= -tolerance:
		return nil, polygon
	}
	behind, before = make([]Vec, 0, len(polygon)+1), make([]Vec, 0, len(polygon)+1)
	for i, a := range polygon {
		b := polygon[(i+1)%len(polygon)]
		fromA, fromB := distance(a), distance(b)
		if fromA <= tolerance {
			behind = append(behind, a)
		}
		if fromA >= -tolerance {
			before = append(before, a)
		}
		if min(fromA, fromB) < -tolerance && max(fromA, fromB) > tolerance {
			at := a.Lerp(b, fromA/(fromA-fromB))
			if fromA > fromB { // so that it does not matter which way the edge runs
				at = b.Lerp(a, fromB/(fromB-fromA))
			}
			behind, before = append(behind, at), append(before, at)
		}
	}
	return behind, before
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
