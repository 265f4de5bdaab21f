package scene

import (
	"math"
	"slices"

	"navwatch/internal/format/mesh"
)

// Unmirrored returns an object whose shells have been found with its mirrored solids turned to face out, or itself if it
// has none. A mirrored solid is a closed shell that faces in, and is too low for an agent of this height to stand in.
func (o *Object) Unmirrored(height float64) *Object {
	turned := o
	for i := range o.Mesh.Rooms {
		room := &o.Mesh.Rooms[i]
		if !o.Solid || !isLowerThan(room, &o.Transform, height) {
			continue
		}
		if turned == o {
			turned = new(*o)
			turned.Mesh = &mesh.Mesh{Vertices: o.Mesh.Vertices, Triangles: slices.Clone(o.Mesh.Triangles), Shells: slices.Clone(o.Mesh.Shells)}
		}
		for _, t := range room.Shell {
			slices.Reverse(turned.Mesh.Triangles[t][:])
			turned.Mesh.Shells[t] = mesh.Closed
		}
	}
	return turned
}

// isLowerThan reports whether one of a room's slabs, as placed, has no room for a vertical line of some height.
func isLowerThan(room *mesh.Room, place *mesh.Transform, height float64) bool {
	vertical := place.Rows[0].Cross(place.Rows[2]) // in the mesh's frame
	rise := math.Abs(place.Rows[1].Dot(vertical))
	return slices.ContainsFunc(room.Slabs[:], func(s mesh.Slab) bool {
		return s.Thickness*rise < height*math.Abs(s.Normal.Dot(vertical))
	})
}
