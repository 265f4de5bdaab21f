package tscn

import (
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/tscn/solid"
)

// Round solids have their first corner on +x, or else on +z, which is this turn away.
const towardsZ = -90

// extruded returns an outline in XY, between two values of z.
func (r *reader) extruded(outline []geom.Vec, from, to float64) (*mesh.Mesh, error) {
	return solid.Sweep(r.pool, outline, solid.Shifts(geom.Vec{0, 0, from}, geom.Vec{0, 0, to}), false)
}

// turned returns an outline in XY, taken all the way round y.
func (r *reader) turned(outline []geom.Vec, sides int, start float64) (*mesh.Mesh, error) {
	return solid.Sweep(r.pool, outline, solid.Turns(sides, start, 360/float64(sides)), true)
}

func (r *reader) box(size geom.Vec) (*mesh.Mesh, error) {
	half := size.Scale(0.5)
	x, y := half[0], half[1]
	return r.extruded([]geom.Vec{{-x, -y}, {x, -y}, {x, y}, {-x, y}}, half[2], -half[2])
}

func (r *reader) cylinder(bottom, top, height float64, sides int, start float64) (*mesh.Mesh, error) {
	y := float64(height / 2)
	return r.turned([]geom.Vec{{0, -y}, {bottom, -y}, {top, y}, {0, y}}, sides, start)
}

// capsule has a height that includes its caps, each of which has some bands.
func (r *reader) capsule(radius, height float64, sides, bands int) (*mesh.Mesh, error) {
	y := max(0, float64(height/2)-radius)
	lower, upper := solid.Arc(geom.Vec{0, -y}, radius, radius, -90, 0, bands), solid.Arc(geom.Vec{0, y}, radius, radius, 0, 90, bands)
	return r.turned(slices.Concat(lower, upper), sides, -towardsZ)
}

func (r *reader) torus(f *fields, sides, ringSides int, start, ringStart float64) (*mesh.Mesh, error) {
	inner, outer := f.number("inner_radius", 0.5), f.number("outer_radius", 1)
	radius := math.Abs(outer-inner) / 2
	return r.turned(solid.Arc(geom.Vec{(inner + outer) / 2}, radius, radius, ringStart, ringStart+360, ringSides)[1:], sides, start)
}

// rectangle faces the side from which its first edge turns anticlockwise into its second.
func rectangle(corner, first, second geom.Vec) *mesh.Mesh {
	return &mesh.Mesh{
		Vertices:  []geom.Vec{corner, corner.Add(first), corner.Add(first).Add(second), corner.Add(second)},
		Triangles: [][3]uint32{{0, 1, 2}, {0, 2, 3}},
	}
}

// primitive returns the surface of a PrimitiveMesh.
func (r *reader) primitive(class string, f *fields) (*mesh.Mesh, error) {
	switch class {
	case "BoxMesh":
		return r.box(f.vector("size", ones))
	case "PlaneMesh":
		return plane(f, 2, 1), nil
	case "QuadMesh":
		return plane(f, 1, 2), nil
	case "PrismMesh":
		half := f.vector("size", ones).Scale(0.5)
		ridge := float64(half[0] * (float64(2*f.number("left_to_right", 0.5)) - 1))
		return r.extruded([]geom.Vec{{-half[0], -half[1]}, {half[0], -half[1]}, {ridge, half[1]}}, half[2], -half[2])
	case "CylinderMesh":
		return r.cylinderMesh(f)
	case "SphereMesh":
		return r.sphereMesh(f)
	case "CapsuleMesh":
		return r.capsule(f.number("radius", 0.5), f.number("height", 2), f.steps("radial_segments", 64, 4), f.steps("rings", 8, 0)+1)
	case "TorusMesh":
		return r.torus(f, f.steps("rings", 64, 3), f.steps("ring_segments", 32, 3), -towardsZ, 180)
	case "PointMesh", "ImmediateMesh", "PlaceholderMesh": // none has saved triangles
		return nil, nil
	}
	return nil, unsupported("navwatch cannot read a %.60s as a mesh; give the level colliders", class)
}

// plane faces along an axis.
func plane(f *fields, side float64, axis int64) *mesh.Mesh {
	size := f.tuple("size", side, side)
	first, second := geom.Vec{size[0], 0, 0}, geom.Vec{0, size[1], 0}
	switch f.whole("orientation", axis) {
	case 0:
		first, second = geom.Vec{0, size[1], 0}, geom.Vec{0, 0, size[0]}
	case 1:
		first, second = geom.Vec{0, 0, size[1]}, geom.Vec{size[0], 0, 0}
	}
	return rectangle(f.vector("center_offset", geom.Vec{}).Sub(first.Add(second).Scale(0.5)), first, second)
}

func (r *reader) cylinderMesh(f *fields) (*mesh.Mesh, error) {
	m, err := r.cylinder(f.number("bottom_radius", 0.5), f.number("top_radius", 0.5), f.number("height", 2), f.steps("radial_segments", 64, 4), towardsZ)
	if err != nil {
		return nil, err
	}
	hasTop, hasBottom, w := f.flag("cap_top", true), f.flag("cap_bottom", true), mesh.NewWelder(len(m.Triangles))
	for _, t := range m.Triangles {
		a, b, c := m.Vertices[t[0]], m.Vertices[t[1]], m.Vertices[t[2]]
		if isCap := a[1] == b[1] && b[1] == c[1]; !isCap || a[1] > 0 && hasTop || a[1] < 0 && hasBottom {
			w.Add(a, b, c)
		}
	}
	return w.Mesh, nil
}

func (r *reader) sphereMesh(f *fields) (*mesh.Mesh, error) {
	radius, height, bands := f.number("radius", 0.5), f.number("height", 1), f.steps("rings", 32, 1)+1
	outline := solid.Arc(geom.Vec{}, radius, height/2, -90, 90, bands)
	if f.flag("is_hemisphere", false) { // the upper half has the whole height, and the lower is pressed flat
		for i := range outline {
			outline[i][1] = max(0, 2*outline[i][1])
		}
	}
	return r.turned(outline, f.steps("radial_segments", 64, 4), towardsZ)
}
