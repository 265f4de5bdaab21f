package main

import (
	"fmt"
	"math"
	"slices"

	"navwatch/bench/internal/geom"
)

const (
	movableCrateName = "crate_movable"
	lotMargin        = 1.0 // obstacles keep this far from a lot's border
)

// lot is a site with everything that stands on it.
type lot struct {
	*site
	world    *world
	r        *random
	objects  []object
	taken    []disc     // ground that is occupied or reserved
	upstairs []geom.Vec // places to stand on upper floors
}

type disc struct {
	center geom.Vec
	radius float64
}

func (w *world) lot(x, z int) *lot {
	l := &lot{site: w.site(x, z), world: w, r: newRandom(w.seed, saltContents, x, z)}
	switch l.feature {
	case grove:
		l.scatterProps(4, 4)
	case crag:
		l.scatterProps(6, 0)
	case yard:
		l.addYard()
	case bridge:
		buildBridge(l.addStructure("bridge", 8.5), l.r)
	case platform:
		buildPlatform(l.addStructure("platform", 10.5), l.r)
	default:
		storeys := int(l.feature-house1) + 1
		for _, p := range buildHouse(l.addStructure("house", 10.5), l.r, storeys) {
			l.upstairs = append(l.upstairs, l.toWorld(p))
		}
	}
	l.scatterProps(1, 1)
	return l
}

// movableCrate is the crate that --move-crate shifts. It stands in lot (0, 0).
func (w *world) movableCrate() object {
	position := w.site(0, 0).center.Add(geom.V(-2+w.crateShift, 0, -2))
	return object{movableCrateName, w.models.crate, position, 0.3, 1.2}
}

func (l *lot) add(m *model, position geom.Vec, yaw, scale float64) {
	name := fmt.Sprintf("%s_%d_%d_%d", m.name, l.x, l.z, len(l.objects))
	l.objects = append(l.objects, object{name, m, position, yaw, scale})
}

// addStructure puts a one-off model at the center and returns its empty mesh.
func (l *lot) addStructure(kind string, radius float64) *geom.Mesh {
	m := &model{name: fmt.Sprintf("%s_%d_%d", kind, l.x, l.z)}
	l.objects = append(l.objects, object{m.name, m, l.center, l.yaw, 1})
	l.taken = append(l.taken, disc{l.center, radius})
	return &m.mesh
}

// addYard adds a square fence with two gates, and crates inside it.
func (l *lot) addYard() {
	const panels = 7
	const half = panels * fenceLength / 2
	for side := range 4 {
		turn := float64(side) * math.Pi / 2
		for i := range panels {
			p := l.toWorld(geom.V((float64(i)+0.5)*fenceLength-half, 0, half).Yaw(turn))
			l.taken = append(l.taken, disc{p, fenceLength / 2})
			if gate := side%2 == 0 && i == panels/2; !gate {
				l.add(l.world.models.fence, p, l.yaw+turn, 1)
			}
		}
	}
	if l.x == 0 && l.z == 0 {
		l.objects = append(l.objects, l.world.movableCrate())
		l.taken = append(l.taken, disc{l.center.Add(geom.V(-2, 0, -2)), 4})
	}
	for range 12 {
		p := l.toWorld(geom.V(l.r.between(1-half, half-1), 0, l.r.between(1-half, half-1)))
		size := l.r.between(0.3, 1.5)
		if !l.claim(p, 0.75*size) {
			continue
		}
		l.add(l.world.models.crate, p, l.r.angle(), size)
		if l.r.intn(3) == 0 {
			l.add(l.world.models.crate, p.Add(geom.V(0, size, 0)), l.r.angle(), 0.7*size)
		}
	}
}

// scatterProps adds a cluster of rocks and trees where there is room.
func (l *lot) scatterProps(rocks, trees int) {
	heart := l.center.Add(geom.V(l.r.between(0, 9), 0, 0).Yaw(l.r.angle()))
	place := func(m *model, scale, radius float64) {
		for try := range 40 {
			p := heart.Add(geom.V(l.r.between(0, 7+float64(try)/2), 0, 0).Yaw(l.r.angle()))
			if l.claim(p, radius) {
				p, _ = l.world.ground(p)
				l.add(m, p, l.r.angle(), scale)
				return
			}
		}
	}
	for range rocks {
		scale := 0.25 * math.Pow(8, l.r.between(0, 1))
		place(l.world.models.rocks[l.r.intn(propVariants)], scale, 1.2*scale)
	}
	for range trees {
		scale := l.r.between(0.8, 1.3)
		place(l.world.models.trees[l.r.intn(propVariants)], scale, 2*scale)
	}
}

// claim reserves a disc of ground if it is free and well inside the lot.
func (l *lot) claim(p geom.Vec, radius float64) bool {
	offset := max(math.Abs(p.X-l.center.X), math.Abs(p.Z-l.center.Z))
	if offset+radius+lotMargin > lotSize/2 || !l.world.contains(p, radius) || !l.isFree(p, radius) {
		return false
	}
	l.taken = append(l.taken, disc{p, radius})
	return true
}

func (l *lot) isFree(p geom.Vec, radius float64) bool {
	return !slices.ContainsFunc(l.taken, func(d disc) bool { return p.DistXZ(d.center) < radius+d.radius })
}
