package tscn

import (
	"cmp"
	"math"
	"sort"

	"navwatch/internal/base/geom"
	"navwatch/internal/format/tscn/solid"
)

// curve is a Curve3D as a line of short steps.
type curve struct {
	samples []sample
	// points counts the points that the designer has placed.
	points int
}

type sample struct {
	at, ahead geom.Vec
	// up turns no more from sample to sample than it must, and tilt is the designer's roll from there, in radians.
	up             geom.Vec
	tilt, distance float64
}

func (s sample) tiltedUp() geom.Vec {
	sin, cos := geom.SinCos(s.tilt * degreesPerRadian)
	return s.up.Scale(cos).Add(s.ahead.Cross(s.up).Scale(sin))
}

// newCurve divides each cubic Bézier segment. The data has a handle in, a handle out and a position for each point.
func newCurve(f *fields) (c curve) {
	const steps = 32
	data := fieldsOf(f.dictionary("_data"))
	points, tilts := data.points("points", 3), data.packed("tilts", 1)
	if f.fail(data.err); len(points) != 3*len(tilts) {
		f.reject("curve", "complete")
	}
	if c.points = len(tilts); c.points < 2 || f.err != nil {
		return c
	}
	segments := c.points - 1
	if f.flag("closed", false) {
		segments++
	}
	for i := range segments*steps + 1 {
		from := min(i/steps, segments-1)
		to, share := (from+1)%c.points, float64(i-from*steps)/steps
		start, end := points[3*from+2], points[3*to+2]
		controls := []geom.Vec{start, start.Add(points[3*from+1]), end.Add(points[3*to]), end}
		for ; len(controls) > 1; controls = controls[:len(controls)-1] {
			for k := range controls[1:] {
				controls[k] = controls[k].Lerp(controls[k+1], share)
			}
		}
		c.samples = append(c.samples, sample{at: controls[0], tilt: tilts[from] + float64(share*(tilts[to]-tilts[from]))})
	}
	c.orient()
	return c
}

func (c *curve) orient() {
	previous := sample{at: c.samples[0].at, ahead: geom.Vec{0, 0, -1}, up: up}
	for i := range c.samples {
		s := &c.samples[i]
		s.ahead = cmp.Or(solid.Unit(c.samples[min(i+1, len(c.samples)-1)].at.Sub(previous.at)), previous.ahead)
		s.up = cmp.Or(solid.Unit(s.ahead.Cross(previous.up).Cross(s.ahead)), previous.up)
		s.distance = previous.distance + s.at.Sub(previous.at).Length()
		previous = *s
	}
}

// stations returns the evenly spaced places at which a polygon stands, from the start of the curve to its end.
func (c *curve) stations(polygon *fields) []sample {
	const byDistance, most = 0, 100_000
	length, interval := c.samples[len(c.samples)-1].distance, max(polygon.number("path_interval", 1), 1e-3)
	steps := math.Ceil(float64(c.points)/interval) - 1
	if polygon.whole("path_interval_type", byDistance) == byDistance {
		steps = math.Ceil(length / interval)
	}
	if !(steps <= most) {
		polygon.reject("path_interval", "long enough for its path")
		steps = 1
	}
	stations := make([]sample, int(max(steps, 1))+1)
	for i := range stations {
		distance := float64(length*float64(i)) / float64(len(stations)-1)
		next := 1 + sort.Search(len(c.samples)-2, func(k int) bool { return c.samples[k+1].distance >= distance })
		a, b := c.samples[next-1], c.samples[next]
		if stations[i] = a; b.distance > a.distance {
			share := (distance - a.distance) / (b.distance - a.distance)
			stations[i] = sample{a.at.Lerp(b.at, share), a.ahead.Lerp(b.ahead, share), a.up.Lerp(b.up, share), a.tilt + float64(share*(b.tilt-a.tilt)), distance}
		}
	}
	return stations
}
