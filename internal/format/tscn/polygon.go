package tscn

import (
	"slices"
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
