// Package exportformat lists the formats of exports and what each can hold. The manifest and the command line both
// check an export against it, and package export writes the formats.
package exportformat

import (
	"fmt"
	"path/filepath"
	"strings"

	"navwatch/internal/config/tilepath"
)

// Format is a kind of file.
type Format struct {
	// Name is the extension, without its dot.
	Name string
	// Layers tells that the format can hold layers other than the navmesh, Tiles that it can have a file for each tile,
	// and Origin that its positions can be relative to an origin.
	Layers, Tiles, Origin bool
	// Areas tells that the file holds the areas' names and costs.
	Areas bool
}

// The formats.
var (
	OBJ        = Format{Name: "obj", Layers: true, Tiles: true, Origin: true}
	GLB        = Format{Name: "glb", Layers: true, Tiles: true, Origin: true, Areas: true}
	PNG        = Format{Name: "png", Areas: true}
	Detour     = Format{Name: "navmesh", Tiles: true, Origin: true}
	Godot      = Format{Name: "tres", Tiles: true, Origin: true}
	GodotScene = Format{Name: "tscn", Origin: true, Areas: true}
	Store      = Format{Name: "db", Areas: true}

	all = []Format{OBJ, GLB, PNG, Detour, Godot, GodotScene, Store}
)

// Names returns the formats' extensions, without their dots.
func Names() (names []string) {
	for _, format := range all {
		names = append(names, format.Name)
	}
	return names
}

// Of returns the format that a path's extension names, in any case.
func Of(path string) (Format, error) {
	for _, format := range all {
		if strings.EqualFold(filepath.Ext(path), "."+format.Name) {
			return format, nil
		}
	}
	names, last := Names(), len(all)-1
	return Format{}, fmt.Errorf(`the extension of %q names no known format; use ".%s" or ".%s"`,
		filepath.Base(path), strings.Join(names[:last], `", ".`), names[last])
}

// Check returns what is wrong with an export in this format, or "", and the manifest's key of the setting to blame.
// Given reports whether the user has set a key, and prefix starts a setting's name: "--" on the command line.
func (f Format) Check(path, layer string, given func(key string) bool, prefix string) (key, problem string) {
	perTile := tilepath.Has(path)
	switch {
	case layer != "navmesh" && !f.Layers:
		return "layer", fmt.Sprintf("a .%s file cannot hold the layer %q; it needs an .obj or .glb file", f.Name, layer)
	case perTile && !f.Tiles:
		return "path", fmt.Sprintf("a .%s file cannot be divided into tiles; remove {i} and {j}", f.Name)
	case perTile && layer != "navmesh":
		return "layer", "only the navmesh can be divided into tiles; remove {i} and {j} from the path"
	case given("bounds") && layer != "voxels" && layer != "surface":
		return "bounds", "an export's bounds apply only to the layers voxels and surface; for the others, set bounds in [build]"
	case given("origin") && !f.Origin:
		return "origin", fmt.Sprintf("a .%s file is always in world coordinates; remove %sorigin", f.Name, prefix)
	case given("detour_refs") && f != Detour:
		return "detour_refs", "the size of Detour's references applies only to a .navmesh file; remove it"
	}
	return "", ""
}
