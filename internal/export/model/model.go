// Package model writes triangles as OBJ or GLB. Each layer that is a mesh becomes a [Model], which both writers take.
package model

import (
	"cmp"
	"fmt"
	"math"
	"path"

	"navwatch/internal/base/geom"
	"navwatch/internal/export/weld"
	"navwatch/internal/format/mesh"
	"navwatch/internal/scene"
	"navwatch/internal/tile"
	"navwatch/manifest"
)

// Model is a list of objects in the internal frame. It shares its meshes with what it was made from.
type Model struct {
	// Title says what the model shows.
	Title string
	// Frame is the manifest's.
	Frame geom.Frame
	// VoxelSize is the measure of how much rounding it can bear.
	VoxelSize float64
	Objects   []Object
	// Markup and Links are left out of an OBJ file, which could not tell them from geometry.
	Markup []Object
	Links  []Links
	// decimals is how many places a coordinate needs in text, or 0 for all that it has.
	decimals int
}

// Object is a placed mesh with at least one triangle.
type Object struct {
	Name      string
	Vertices  []geom.Vec
	Triangles [][3]uint32
	Transform mesh.Transform
	// Runs cover the triangles in order.
	Runs []Run
	// Shape is equal for objects that differ only in name and transform. It is empty if there is no other such.
	Shape string
	// Extras go on its node in a GLB file.
	Extras map[string]any
}

// Run gives the material of the triangles before End that no earlier run covers.
type Run struct {
	End      int
	Material Material
}

// Material is how triangles look.
type Material struct {
	Name string
	// Color is linear red, green and blue.
	Color    [3]float64
	TwoSided bool
	// Cost and Area are the cost and the ID of the area that the material stands for.
	// Other materials have no cost.
	Cost float64
	Area tile.AreaID
}

var gray = [3]float64{0.6, 0.6, 0.6}

// Links are off-mesh links of one sort.
type Links struct {
	// Sort has all that they share, which is all but their ends.
	Sort tile.OffMeshLink
	// Ends has the start and the end of each in turn.
	Ends []geom.Vec
}

// Box returns the least box around the model.
func (m *Model) Box() geom.Box {
	box := geom.EmptyBox()
	for _, objects := range [][]Object{m.Objects, m.Markup} {
		for i := range objects {
			box = box.Union(objects[i].Transform.Box(objects[i].Vertices))
		}
	}
	for _, links := range m.Links {
		box = box.Union(geom.BoxOf(links.Ends))
	}
	return box
}

// OfGrid returns a model of one mesh in grid units, such as a layer of voxels.
func OfGrid(title, name string, frame geom.Frame, grid geom.Grid, welded weld.Mesh) *Model {
	m := &Model{Title: title, Frame: frame, VoxelSize: grid.VoxelSize, decimals: decimalsFor(grid.Unit())}
	if len(welded.Triangles) == 0 {
		return m
	}
	positions := make([]geom.Vec, len(welded.Vertices))
	for i, p := range welded.Vertices {
		positions[i] = grid.Position(p)
	}
	m.Objects = []Object{{
		Name: name, Vertices: positions, Triangles: welded.Triangles, Transform: mesh.Identity(),
		Runs: []Run{{len(welded.Triangles), Material{Name: "solid", Color: gray}}},
	}}
	return m
}

// decimalsFor returns enough decimal places to hold a position to a 100,000th of a grid unit at any distance, so that
// even the thinnest triangle keeps its winding. With the usual voxel sizes the digits are exact.
func decimalsFor(unit float64) int {
	decimals := 1
	for step := 0.1; step > unit*1e-5; step /= 10 {
		decimals++
	}
	return decimals
}

// OfScene returns a manifest's placed sources, with materials that say how each triangle takes part in a build.
func OfScene(level *scene.Scene, settings *manifest.Manifest) *Model {
	m := &Model{Title: "the placed level", Frame: level.Frame, VoxelSize: math.Inf(1)}
	for _, agent := range settings.Agents {
		m.VoxelSize = min(m.VoxelSize, agent.VoxelSize)
	}
	for i := range level.Objects {
		placed := &level.Objects[i]
		o := Object{
			Name:     cmp.Or(placed.Name, path.Base(placed.File)),
			Vertices: placed.Mesh.Vertices, Triangles: placed.Mesh.Triangles, Transform: placed.Transform,
			Shape: fmt.Sprint(placed.Mesh.Hash, placed.Surfaces),
		}
		for first := 0; first < len(o.Triangles); {
			surface, end := placed.SurfaceAt(first)
			o.Runs = append(o.Runs, Run{end, materialOf(surface)})
			first = end
		}
		m.Objects = append(m.Objects, o)
	}
	for _, volume := range level.Markup.MeshVolumes {
		o := markupObject(volume.Object, manifest.RoleVolume)
		o.Extras["nav_area"] = scene.AreaName(settings, volume.Area)
		m.Markup = append(m.Markup, o)
	}
	for _, door := range level.Markup.Doors {
		m.Markup = append(m.Markup, markupObject(door, manifest.RoleDoor))
	}
	return m
}

// markupObject has the property that gives it its role again, if the export is read as a source.
func markupObject(placed *scene.Object, role manifest.Role) Object {
	return Object{
		Name: cmp.Or(placed.Name, path.Base(placed.File)), Vertices: placed.Mesh.Vertices, Triangles: placed.Mesh.Triangles,
		Transform: placed.Transform, Extras: map[string]any{"nav_role": role, "file": placed.File},
		Runs: []Run{{len(placed.Mesh.Triangles), Material{Name: string(role), Color: [3]float64{0.05, 0.35, 0.66}, TwoSided: true}}},
	}
}

func materialOf(surface scene.SurfaceRun) Material {
	switch {
	case !surface.Ground:
		return Material{Name: "obstacle", Color: [3]float64{0.66, 0.11, 0}}
	case surface.TwoSided:
		return Material{Name: "two_sided", Color: gray, TwoSided: true}
	}
	return Material{Name: "ground", Color: gray}
}

// corners returns a triangle's vertices, with the last two swapped if it is to be turned over.
func corners(t [3]uint32, flip bool) [3]uint32 {
	if flip {
		t[1], t[2] = t[2], t[1]
	}
	return t
}
