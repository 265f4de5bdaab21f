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
