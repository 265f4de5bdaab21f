package main

import (
	"fmt"
	"math"

	"navwatch/bench/internal/geom"
)

const (
	padRadius  = 11.5 // level ground around the center of a built-on lot
	gullyDepth = 3.2
)

// naturalHeight is the rolling land before any lot reshapes it.
func (w *world) naturalHeight(x, z float64) float64 {
	return 9*noise(w.seed, 0, x/110+0.3, z/110+0.7) +
		1.6*noise(w.seed, 1, x/27, z/27) +
		0.2*noise(w.seed, 2, x/5.3, z/5.3)
}

// gridHeight is the height of a terrain vertex. A lot's influence fades to
// nothing at its border.
func (w *world) gridHeight(x, z float64) float64 {
	s := w.site(lotIndex(x), lotIndex(z))
	natural := w.naturalHeight(x, z)
	p := geom.V(x-s.center.X, 0, z-s.center.Z).Yaw(-s.yaw)
	level := lerp(s.center.Y, natural, smoothstep(padRadius, lotSize/2, p.Len()))
	switch s.feature {
	case grove:
		return natural
	case crag: // cliffs on three sides and a walkable slope towards +x
		foot := lerp(8, 15.5, smoothstep(0, 6, p.X))
		return natural + 5*smoothstep(foot, 4, p.Len()+0.5*noise(w.seed, 3, x/3, z/3))
	case bridge: // a gully along z that can be walked into from its ends
		return level - gullyDepth*smoothstep(5.5, 2, math.Abs(p.X))*smoothstep(14, 3, math.Abs(p.Z))
	}
	return level
}

// ground returns the point of the terrain mesh above or below p, and the
// gradient (rise over run) there.
func (w *world) ground(p geom.Vec) (geom.Vec, float64) {
	x, z := math.Floor(p.X), math.Floor(p.Z)
	u, v := p.X-x, p.Z-z
	near, far := w.gridHeight(x, z), w.gridHeight(x+1, z+1)
	var dx, dz float64
	if u > v {
		corner := w.gridHeight(x+1, z)
		dx, dz = corner-near, far-corner
	} else {
		corner := w.gridHeight(x, z+1)
		dx, dz = far-corner, corner-near
	}
	return geom.V(p.X, near+u*dx+v*dz, p.Z), math.Hypot(dx, dz)
}

// terrainPatch returns a cell's share of the 1 m terrain grid.
func (w *world) terrainPatch(cellX, cellZ int) object {
	half := w.size / 2
	x0, z0 := max(cellX*cellSize, -half), max(cellZ*cellSize, -half)
	nx, nz := min((cellX+1)*cellSize, half)-x0, min((cellZ+1)*cellSize, half)-z0
	m := &model{name: fmt.Sprintf("terrain_%d_%d", cellX, cellZ)}
	for z := 0; z <= nz; z++ {
		for x := 0; x <= nx; x++ {
			i := m.mesh.AddVertex(geom.V(float64(x), w.gridHeight(float64(x0+x), float64(z0+z)), float64(z)))
			row := uint32(nx + 1)
			if x > 0 && z > 0 {
				m.mesh.AddFan(i-row-1, i-1, i, i-row)
			}
		}
	}
	return object{name: m.name, model: m, position: geom.V(float64(x0), 0, float64(z0)), scale: 1}
}
