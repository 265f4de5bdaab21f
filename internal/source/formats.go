package source

import (
	"path"
	"slices"
	"strings"

	"navwatch/internal/base/diag"
	"navwatch/internal/config/sourceformat"
	"navwatch/internal/format/gltf"
	"navwatch/internal/format/heightmap"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/obj"
	"navwatch/internal/format/ply"
	"navwatch/internal/format/quake"
	"navwatch/internal/format/scan"
	"navwatch/internal/format/stl"
	"navwatch/manifest"
)

// format is a kind of file.
type format struct {
	read func(*scan.File) (*mesh.Document, error)
	// up is set if all such files have one frame.
	up manifest.Axis
	// heightmap marks a format whose instances fill the unit cube, Y-up, to be stretched to a source's size.
	heightmap bool
	// hasEmpties marks a format that can hold empties.
	hasEmpties bool
	// godot marks a scene of Godot, which is read with its project, and not by read.
	godot bool
}

func (f format) known() bool { return f.read != nil || f.godot }

// formats says how each format is read. One with a built-in converter has only the up axis of the GLB that this writes.
var formats = map[sourceformat.Format]format{
	sourceformat.Blend:      {up: manifest.UpZ},
	sourceformat.Collada:    {up: manifest.UpY},
	sourceformat.FBX:        {up: manifest.UpY},
	sourceformat.GLTF:       {read: gltf.Read, up: manifest.UpY, hasEmpties: true},
	sourceformat.GodotScene: {godot: true, up: manifest.UpY, hasEmpties: true},
	sourceformat.OBJ:        {read: obj.Read},
	sourceformat.PLY:        {read: ply.Read},
	sourceformat.PNG:        {read: heightmap.ReadPNG, heightmap: true},
	sourceformat.QuakeMap:   {read: quake.Read, up: manifest.UpZ, hasEmpties: true},
	sourceformat.Raw:        {read: heightmap.RawReader(0), heightmap: true},
	sourceformat.Raw8:       {read: heightmap.RawReader(1), heightmap: true},
	sourceformat.Raw16:      {read: heightmap.RawReader(2), heightmap: true},
	sourceformat.STL:        {read: stl.Read},
}

func formatOf(name string) format { return formats[sourceformat.Of(name)] }

func extensionOf(file File) string { return strings.ToLower(path.Ext(file.Name)) }

// format returns how the file is read. It is not known if its extension is unknown.
func (f File) format() format {
	if f.conversion != nil {
		return format{read: gltf.Read, up: f.conversion.up, hasEmpties: true}
	}
	return formatOf(f.Name)
}

// Extensions returns in order the extensions that need no [[converter]], of the formats that are wanted. A format's up
// axis is empty unless all its files have the same.
func Extensions(wanted func(up manifest.Axis, heightmap bool) bool) []string {
	return slices.DeleteFunc(sourceformat.Extensions(), func(extension string) bool {
		f := formatOf(extension)
		return !wanted(f.up, f.heightmap)
	})
}

func unknownFormat(file File) error {
	return diag.New("unknown_format", "cannot read files with the extension %q; export the level as one of %s, "+
		"add a [[converter]], or narrow the source's glob", path.Ext(file.Name), strings.Join(sourceformat.Extensions(), " ")).In(file.Name, 0)
}

// CanHoldMarkers reports whether the file's format has empties.
func (f File) CanHoldMarkers() bool { return f.format().hasEmpties }

// ExpectedBytes guesses from a file's size how much memory its content will take.
func (f File) ExpectedBytes() int64 {
	// Two triangles and a vertex take about 70 bytes. A heightmap spends a byte or two on them, and text about 70.
	if f.format().heightmap {
		return 64 * f.Stamp.Size
	}
	return 4 * f.Stamp.Size
}
