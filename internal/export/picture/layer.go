package picture

import (
	"image"
	"math"
	"slices"

	"navwatch/internal/base/geom"
)

// layer is a z-buffer: at each sample, the highest surface so far and a byte that describes it.
type layer struct {
	view          view
	width, height int
	top           []float32
	value         []uint8
	// open holds the samples that drawing can change.
	open image.Rectangle
}

var nothing = float32(math.Inf(-1))

func newLayer(v view) *layer {
	width, height := v.area.Dx()*v.samples, v.area.Dy()*v.samples
	return &layer{v, width, height, slices.Repeat([]float32{nothing}, width*height), make([]uint8, width*height), image.Rect(0, 0, width, height)}
}

// confine leaves open only the samples in a box.
func (l *layer) confine(box geom.Box) {
	low, high := l.view.inLayer(box.Min), l.view.inLayer(box.Max)
	left, right := span(low[0], high[0], l.width)
	top, bottom := span(low[2], high[2], l.height)
	l.open = image.Rectangle{image.Pt(left, top), image.Pt(right+1, bottom+1)}
}

// clear empties the samples that are open.
func (l *layer) clear() {
	for y := l.open.Min.Y; y < l.open.Max.Y; y++ {
		for x := l.open.Min.X; x < l.open.Max.X; x++ {
			l.top[y*l.width+x], l.value[y*l.width+x] = nothing, 0
		}
	}
}

func (l *layer) set(x, y int, height float64, value uint8) {
	if i := y*l.width + x; float32(height) > l.top[i] && image.Pt(x, y).In(l.open) {
		l.top[i], l.value[i] = float32(height), value
	}
}

// span returns the samples, out of count, whose centres lie between low and high.
func span(low, high float64, count int) (first, last int) {
	const seam = 1e-6 // keeps rounding from opening a gap between two triangles
	return int(max(0, min(float64(count), math.Ceil(low-0.5-seam)))), int(max(-1, min(float64(count-1), math.Floor(high-0.5+seam))))
}

// fill draws the part of a triangle that is not above the ceiling.
func (l *layer) fill(triangle [3]geom.Vec, value uint8) {
	for k := range triangle {
		triangle[k] = l.view.inLayer(triangle[k])
	}
	first, last := span(min(triangle[0][2], triangle[1][2], triangle[2][2]), max(triangle[0][2], triangle[1][2], triangle[2][2]), l.height)
	for y := max(first, l.open.Min.Y); y <= min(last, l.open.Max.Y-1); y++ {
		row := float64(y) + 0.5
		left, right := geom.Vec{math.Inf(1)}, geom.Vec{math.Inf(-1)}
		for k, a := range triangle {
			if b := triangle[(k+1)%3]; (a[2] <= row) != (b[2] <= row) {
				p := a.Lerp(b, (row-a[2])/(b[2]-a[2]))
				if p[0] < left[0] {
					left = p
				}
				if p[0] > right[0] {
					right = p
				}
			}
		}
		if !(left[0] < right[0]) {
			continue
		}
		rise := (right[1] - left[1]) / (right[0] - left[0])
		start, end := span(left[0], right[0], l.width)
		for x := max(start, l.open.Min.X); x <= min(end, l.open.Max.X-1); x++ {
			if height := left[1] + rise*max(0, float64(x)+0.5-left[0]); height <= l.view.ceiling {
				l.set(x, y, height, value)
			}
		}
	}
}

// trace draws a segment, cut down to the ceiling, one pixel thick. Walls have no area from above, and need it.
func (l *layer) trace(a, b geom.Vec, value uint8) {
	a, b = l.view.inLayer(a), l.view.inLayer(b)
	thick := l.view.samples
	from, to := 0.0, 1.0
	for k, size := range [2]int{l.width - thick, l.height - thick} {
		axis := 2 * k
		run := b[axis] - a[axis]
		if run == 0 && (a[axis] < 0 || a[axis] > float64(size)) {
			return
		} else if run != 0 {
			enter, leave := -a[axis]/run, (float64(size)-a[axis])/run
			from, to = max(from, min(enter, leave)), min(to, max(enter, leave))
		}
	}
	step := 1 / (max(math.Abs(b[0]-a[0]), math.Abs(b[2]-a[2])) + 1)
	for i := 0.0; from+i*step <= to && i < float64(l.width+l.height); i++ {
		p := a.Lerp(b, from+i*step)
		x, y := max(0, min(int(p[0]), l.width-thick)), max(0, min(int(p[2]), l.height-thick))
		for n := range thick * thick {
			l.set(x+n%thick, y+n/thick, min(p[1], l.view.ceiling), value)
		}
	}
}
