// Package sourceformat lists the formats of level files, by extension. The manifest checks a [[converter]] against it,
// and package source reads the formats.
package sourceformat

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// Format is a kind of level file.
type Format uint8

// The formats.
const (
	Unknown Format = iota
	Blend
	Collada
	FBX
	GLTF
	GodotScene
	OBJ
	PLY
	PNG
	QuakeMap
	Raw
	Raw8
	Raw16
	STL
)

var byExtension = map[string]Format{
	".blend": Blend, ".dae": Collada, ".fbx": FBX, ".glb": GLTF, ".gltf": GLTF, ".map": QuakeMap, ".obj": OBJ, ".ply": PLY,
	".png": PNG, ".r16": Raw16, ".r8": Raw8, ".raw": Raw, ".scn": GodotScene, ".stl": STL, ".tscn": GodotScene,
}

// Of returns the format of a file's name, or of a glob that ends in an extension. Letter case does not count.
func Of(name string) Format { return byExtension[strings.ToLower(path.Ext(name))] }

// Extensions returns the extensions of all formats, in order.
func Extensions() []string { return slices.Sorted(maps.Keys(byExtension)) }

// HasConverter reports whether the format is read through a built-in converter.
func (f Format) HasConverter() bool { return f == Blend || f == Collada || f == FBX }
