package shell

import (
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/format/mesh"
)

// findRooms gives the meshes their parts of each inward shell.
func (f *finder) findRooms(meshes []*mesh.Mesh) {
	for _, m := range meshes {
		m.Rooms = nil
	}
	for _, h := range f.shells() {
		if h.root.kind != mesh.Inward {
			continue
		}
		var slabs [4]mesh.Slab
		for i, normal := range [...]geom.Vec{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, f.largestNormal(h)} {
			slabs[i] = f.slabAround(h, normal)
		}
		for m, triangles := range f.byMesh(meshes, slices.Collect(h.triangles)) {
			m.Rooms = append(m.Rooms, mesh.Room{Shell: triangles, Slabs: slabs})
		}
	}
}

// largestNormal returns the normal of a shell's largest face. Ties go by content, and not by order.
func (f *finder) largestNormal(h *shell) (largest geom.Vec) {
	for t := range h.triangles {
		for k := range uint32(3) { // rounding depends on which corner is first
			a, b, c := *f.start(3*t + k), *f.start(3*t + (k+1)%3), *f.start(3*t + (k+2)%3)
			normal := b.Sub(a).Cross(c.Sub(a))
			if gain := normal.Dot(normal) - largest.Dot(largest); gain > 0 || gain == 0 && slices.Compare(normal[:], largest[:]) > 0 {
				largest = normal
			}
		}
	}
	return largest
}

func (f *finder) slabAround(h *shell, normal geom.Vec) mesh.Slab {
	low, high := math.Inf(1), math.Inf(-1)
	for t := range h.triangles {
		for corner := 3 * t; corner < 3*t+3; corner++ {
			along := f.start(corner).Dot(normal)
			low, high = min(low, along), max(high, along)
		}
	}
	return mesh.Slab{Normal: normal, Thickness: high - low}
}
