package tscn

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strings"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/tscn/solid"
)

// csgPolygon returns a CSGPolygon3D: an outline in XY that is extruded, spun, or led along a path.
func (r *reader) csgPolygon(p *placed, f *fields) (*mesh.Mesh, error) {
	const modeSpin, modePath, mostCorners = 1, 2, 2_000_000
	outline := f.points("polygon", 2)
	if f.value("polygon") == nil {
		outline = []geom.Vec{{0, 0}, {0, 1}, {1, 1}, {1, 0}}
	}
	var frames []mesh.Transform
	var loop bool
	switch f.whole("mode", 0) {
	case modeSpin:
		degrees, sides := f.number("spin_degrees", 360), f.steps("spin_sides", 8, 3)
		if frames, loop = solid.Turns(sides+1, 0, degrees/float64(sides)), degrees >= 360; loop {
			frames = frames[:sides]
		}
	case modePath:
		frames, loop = r.framesAlongPath(p, f), f.flag("path_joined", false)
	default:
		return r.extruded(outline, 0, -f.number("depth", 1))
	}
	if len(frames)*len(outline) > mostCorners {
		return nil, diag.New("too_large", "its polygon is repeated into over %d corners; raise its path_interval", mostCorners)
	}
	return solid.Sweep(r.pool, outline, frames, loop)
}

// relative returns the node at a path from this one, with only its transform worked out, or nil.
func (p *placed) relative(path string) *placed {
	for name := range strings.SplitSeq(path, "/") {
		if name == ".." {
			p = p.parent
		} else if name != "." {
			at := slices.IndexFunc(p.children, func(child *node) bool { return child.name == name })
			if at < 0 {
				return nil
			}
			if p = (&placed{node: p.children[at], parent: p, world: mesh.Identity()}); p.isSpatial() {
				p.world = worldOf(p.fields(), p.parent)
			}
		}
		if p.node == nil {
			return nil
		}
	}
	return p
}

func (r *reader) framesAlongPath(p *placed, f *fields) (frames []mesh.Transform) {
	const rotationNone, rotationFollow = 0, 2
	if f.text("path_node") == "" {
		return nil
	}
	path := p.relative(f.text("path_node"))
	if path == nil {
		f.reject("path_node", "a node of the scene")
		return nil
	}
	loaded, err := r.load(path.fields().value("curve"))
	if f.fail(err); loaded == nil {
		return nil
	}
	data := fieldsOf(loaded.Properties)
	c := newCurve(data)
	if f.fail(data.err); len(c.samples) == 0 {
		return nil
	}
	base := path.world
	if f.flag("path_local", false) {
		base = mesh.Identity()
	}
	rotation, accurate, joined := f.whole("path_rotation", rotationFollow), f.flag("path_rotation_accurate", false), f.flag("path_joined", false)
	stations := c.stations(f)
	for _, i := range simplified(stations, f.number("path_simplify_angle", 0)) {
		here, before, after := stations[i], stations[max(i-1, 0)], stations[min(i+1, len(stations)-1)]
		if joined && i == 0 {
			before = stations[len(stations)-1]
		} else if joined && i == len(stations)-1 {
			after = stations[0]
		}
		direction, upwards := after.at.Sub(before.at), up
		if rotation == rotationNone {
			direction = geom.Vec{0, 0, -1}
		} else if accurate {
			direction = here.ahead
		}
		if rotation == rotationFollow {
			upwards = here.tiltedUp()
		}
		frames = append(frames, facing(direction, upwards, here.at).Then(base))
	}
	return frames
}

// simplified returns the indices of the stations that are left if steps that turn by less than an angle are joined.
func simplified(stations []sample, degrees float64) []int {
	_, leastCosine := geom.SinCos(degrees)
	kept := []int{0}
	var heading geom.Vec
	for i := 1; i < len(stations); i++ {
		if step := solid.Unit(stations[i].at.Sub(stations[i-1].at)); degrees > 0 && i > 1 && heading.Dot(step) > leastCosine {
			kept[len(kept)-1] = i
		} else {
			kept, heading = append(kept, i), step
		}
	}
	return kept
}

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
