package source

import (
	"maps"
	"path"
	"slices"
	"strings"

	"navwatch/internal/base/diag"
	"navwatch/internal/format/gltf"
	"navwatch/internal/format/heightmap"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/obj"
	"navwatch/internal/format/ply"
	"navwatch/internal/format/quake"
	"navwatch/internal/format/scan"
	"navwatch/internal/format/stl"
	"navwatch/internal/source/convert"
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

// formats holds the formats by their extension in lower case.
var formats = map[string]format{
	".glb":  {read: gltf.Read, up: manifest.UpY, hasEmpties: true},
	".gltf": {read: gltf.Read, up: manifest.UpY, hasEmpties: true},
	".map":  {read: quake.Read, up: manifest.UpZ, hasEmpties: true},
	".obj":  {read: obj.Read},
	".ply":  {read: ply.Read},
	".png":  {read: heightmap.ReadPNG, heightmap: true},
	".r16":  {read: heightmap.RawReader(2), heightmap: true},
	".r8":   {read: heightmap.RawReader(1), heightmap: true},
	".raw":  {read: heightmap.RawReader(0), heightmap: true},
	".scn":  {godot: true, up: manifest.UpY, hasEmpties: true},
	".stl":  {read: stl.Read},
	".tscn": {godot: true, up: manifest.UpY, hasEmpties: true},
}

func extensionOf(file File) string { return strings.ToLower(path.Ext(file.Name)) }

// format returns how the file is read. It is not known if its extension is unknown.
func (f File) format() format {
	if f.conversion != nil {
		return format{read: gltf.Read, up: f.conversion.Up, hasEmpties: true}
	}
	return formats[extensionOf(f)]
}

// Extensions returns in order the extensions that need no [[converter]], of the formats that are wanted. A format's up
// axis is empty unless all its files have the same.
func Extensions(wanted func(up manifest.Axis, heightmap bool) bool) (extensions []string) {
	all := maps.Clone(formats)
	for extension, up := range convert.BuiltIn() {
		all[extension] = format{up: up}
	}
	maps.DeleteFunc(all, func(_ string, f format) bool { return !wanted(f.up, f.heightmap) })
	return slices.Sorted(maps.Keys(all))
}

func unknownFormat(file File) error {
	readable := Extensions(func(manifest.Axis, bool) bool { return true })
	return diag.New("unknown_format", "cannot read files with the extension %q; export the level as one of %s, "+
		"add a [[converter]], or narrow the source's glob", path.Ext(file.Name), strings.Join(readable, " ")).In(file.Name, 0)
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
