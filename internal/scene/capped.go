package scene

import (
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/format/mesh"
)

// Capped returns an object whose shells have been found with its bottomless crates closed, or itself if it has none.
// Their bottoms follow the mesh's own triangles, and are never ground. The new mesh takes over the memory of a spare one.
func (o *Object) Capped(spare *mesh.Mesh) *Object {
	capped := o
	for _, c := range o.Mesh.Caps {
		if !o.Solid || !isBottom(c.Rim, &o.Transform) {
			continue
		}
		if capped == o {
			capped = new(*o)
			*spare = mesh.Mesh{
				Vertices: append(spare.Vertices[:0], o.Mesh.Vertices...), Triangles: append(spare.Triangles[:0], o.Mesh.Triangles...),
				Shells: append(spare.Shells[:0], o.Mesh.Shells...), Rooms: o.Mesh.Rooms,
			}
			capped.Mesh = spare
			capped.Surfaces = append(slices.Clip(o.Surfaces), SurfaceRun{First: len(o.Mesh.Triangles)})
		}
		m := capped.Mesh
		for _, t := range c.Shell {
			m.Shells[t] = mesh.Capped
		}
		for _, face := range c.Faces {
			first := uint32(len(m.Vertices))
			m.Vertices, m.Triangles = append(m.Vertices, face[:]...), append(m.Triangles, [3]uint32{first, first + 1, first + 2})
			m.Shells = append(m.Shells, mesh.Lid)
		}
	}
	return capped
}

// isBottom reports whether an opening, as placed, faces down and has walls around it: those of a crate, and not the
// eaves of a roof or the foot of a hill.
func isBottom(rim [][3]geom.Vec, place *mesh.Transform) bool {
	// Squared cosines: the opening is within 45 degrees of level, and the faces rise from it by 60 degrees or more.
	const level, steep = 0.5, 0.25
	turn := mesh.Transform{Rows: place.Rows} // with no offset, moving an object cannot change the answer
	normalOf := func(a, b, c geom.Vec) geom.Vec { return turn.Apply(b.Sub(a)).Cross(turn.Apply(c.Sub(a))) }
	var inward geom.Vec
	for _, face := range rim {
		inward = inward.Add(normalOf(rim[0][0], face[0], face[1]))
	}
	up := inward[1]
	if place.Mirrors() {
		up = -up
	}
	if !(up > 0 && up*up > level*inward.Dot(inward)) {
		return false
	}
	return !slices.ContainsFunc(rim, func(face [3]geom.Vec) bool {
		normal := normalOf(face[0], face[1], face[2])
		lean := normal.Dot(inward)
		return lean > 0 && lean*lean > steep*normal.Dot(normal)*inward.Dot(inward)
	})
}
