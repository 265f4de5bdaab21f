package main

import (
	"math"

	"navwatch/bench/internal/geom"
)

const (
	rayCount     = 32
	probeSpacing = 0.025 // along a ray; widened for agents that would need more than maxProbes
	maxProbes    = 40
)

// rays point outward from a sample. They avoid the axes, so that they do not
// run along the seams of axis-aligned scenes. The last repeats the first.
var rays = func() (dirs [rayCount + 1]geom.Vec) {
	for i := range dirs {
		dirs[i] = geom.V(1, 0, 0).Yaw(2 * math.Pi * (float64(i%rayCount) + 0.37) / rayCount)
	}
	return dirs
}()

// footprint examines the disc that an agent covers. It follows the ground
// outward along each ray as a foot would, which gives every probe a band of
// heights that the agent's body needs free. It then clips the scene's triangles
// to the cells between the probes, so no wall or pole is too thin to be found.
//
// A lenient footprint settles every doubt in favour of standing, and is used to
// accuse a navmesh of being unsafe. A strict one settles it against, and is
// used to accuse a navmesh of leaving ground out.
type footprint struct {
	settings
	strict bool
	reach  float64
	probes int // per ray, not counting the center
	needed [rayCount + 1][maxProbes + 1]band
}

// findings are what a footprint met.
type findings struct {
	wall, ledge bool
	steepShare  float64 // of the probes
}

func newFootprint(s settings, strict bool) *footprint {
	f := &footprint{settings: s, strict: strict, reach: max(s.Radius-s.Tolerance, 0)}
	if strict {
		f.reach = s.Radius + s.Tolerance
	}
	f.probes = min(int(math.Ceil(f.reach/probeSpacing-1e-9)), maxProbes)
	return f
}

// extent returns how far around a sample the scene matters.
func (f *footprint) extent() (reach, rise float64) {
	climb := f.reach * max(1, math.Tan(f.MaxSlope*math.Pi/180))
	return f.reach + crackWidth, f.Height + 2*f.MaxStep + 2*climb
}

// groundAt returns the highest surface within a step of the height y.
func (f *footprint) groundAt(p *patch, x, z, y float64) (surface, bool) {
	step := band{y - f.MaxStep - contact, y + f.MaxStep + contact}
	ground, ok := p.highest(x, z, step)
	if ok || f.strict {
		return ground, ok
	}
	return p.acrossCrack(x, z, step)
}

// hasHeadroom reports whether the line straight up from the ground is free.
func (f *footprint) hasHeadroom(p *patch, groundY float64) bool {
	_, blocked := p.highest(0, 0, band{groundY + contact, groundY + f.Height - contact})
	return !blocked
}

// examine looks at the disc around the origin, where the ground is at groundY.
func (f *footprint) examine(p *patch, groundY float64) (found findings) {
	if f.probes == 0 {
		return found
	}
	for ray := range rayCount {
		f.walk(p, ray, groundY, &found)
	}
	f.needed[rayCount] = f.needed[0]
	found.steepShare /= float64(rayCount * f.probes)
	found.wall = found.wall || f.obstructed(p)
	return found
}

// walk follows the ground along one ray. Only walkable ground moves the
// foothold, so a steep face is passable as long as it stays within one step.
func (f *footprint) walk(p *patch, ray int, groundY float64, found *findings) {
	foothold, stopped := groundY, false
	f.needed[ray][0] = f.body(groundY, groundY)
	for probe := 1; probe <= f.probes; probe++ {
		at := rays[ray].Scale(f.distance(probe))
		if !stopped {
			switch ground, ok := f.groundAt(p, at.X, at.Z, foothold); {
			case !ok:
				stopped = true
				if _, rises := p.highest(at.X, at.Z, f.body(groundY, foothold)); rises {
					found.wall = true
				} else {
					found.ledge = true
				}
			case ground.walkable:
				foothold = ground.y
			default:
				found.steepShare++
			}
		}
		f.needed[ray][probe] = f.body(groundY, foothold)
	}
}

func (f *footprint) distance(probe int) float64 { return f.reach * float64(probe) / float64(f.probes) }

// body returns the heights that must be free above a foothold. Builders differ
// on whether the head is measured from there or from the agent's center.
func (f *footprint) body(groundY, foothold float64) band {
	base := min(groundY, foothold)
	if f.strict {
		base = max(groundY, foothold)
	}
	return band{foothold + f.MaxStep + contact, base + f.Height - contact}
}

// cellBand returns the heights that must be free between two neighboring rays,
// from one probe to the next.
func (f *footprint) cellBand(ray, probe int) band {
	a, b := &f.needed[ray], &f.needed[ray+1]
	if f.strict {
		return a[probe].union(a[probe+1]).union(b[probe]).union(b[probe+1])
	}
	return a[probe].intersection(a[probe+1]).intersection(b[probe]).intersection(b[probe+1])
}

// obstructed reports whether any triangle enters the space that the body needs.
func (f *footprint) obstructed(p *patch) bool {
	var wedgeBands [rayCount]band
	all := f.needed[0][0]
	for ray := range rayCount {
		wedgeBands[ray] = f.needed[ray][0]
		for probe := 1; probe <= f.probes; probe++ {
			wedgeBands[ray] = wedgeBands[ray].union(f.needed[ray][probe]).union(f.needed[ray+1][probe])
		}
		all = all.union(wedgeBands[ray])
	}
	for _, t := range p.triangles {
		whole := polygon(t[:])
		if !whole.reaches(all) {
			continue
		}
		strip := whole.clipSlab(new(room), geom.V(1, 0, 0), -f.reach, f.reach)
		near := strip.clipSlab(new(room), geom.V(0, 0, 1), -f.reach, f.reach)
		if !near.reaches(all) {
			continue
		}
		for ray := range rayCount {
			if f.obstructsWedge(whole, ray, wedgeBands[ray]) {
				return true
			}
		}
	}
	return false
}

// obstructsWedge tests one triangle against the cells between two neighboring
// rays. The band outer contains the bands of all those cells.
func (f *footprint) obstructsWedge(triangle polygon, ray int, outer band) bool {
	a, b := rays[ray], rays[ray+1]
	half := triangle.clip(new(room), geom.V(a.Z, 0, -a.X), 0)
	wedge := half.clip(new(room), geom.V(-b.Z, 0, b.X), 0)
	if !wedge.reaches(outer) {
		return false
	}
	outward := a.Add(b).Scale(1 / (1 + a.Dot(b))) // outward·a = outward·b = 1
	for probe := range f.probes {
		cell := wedge.clipSlab(new(room), outward, f.distance(probe), f.distance(probe+1))
		if cell.reaches(f.cellBand(ray, probe)) {
			return true
		}
	}
	return false
}
