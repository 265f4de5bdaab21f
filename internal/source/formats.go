package source

import (
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/gltf"
	"navwatch/internal/format/heightmap"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/obj"
	"navwatch/internal/format/ply"
	"navwatch/internal/format/quake"
	"navwatch/internal/format/stl"
	"navwatch/internal/source/convert"
	"navwatch/manifest"
)

// format is a kind of file.
type format struct {
	read reader
	// up is set if all such files have one frame.
	up manifest.Axis
	// heightmap marks a format whose instances fill the unit cube, Y-up, to be stretched to a source's size.
	heightmap bool
	// hasSpots marks a format whose reader leaves spots in the reading.
	hasSpots bool
}

// A reader parses a file. Its diagnostics need not name the file.
type reader func(pool *parallel.Pool, file *reading) ([]mesh.Instance, error)

// formats holds the formats by their extension in lower case.
var formats = map[string]format{
	".glb":  {read: readGLTF, up: manifest.UpY, hasSpots: true},
	".gltf": {read: readGLTF, up: manifest.UpY, hasSpots: true},
	".map":  {read: readMap, up: manifest.UpZ, hasSpots: true},
	".obj":  {read: alone(obj.Read)},
	".ply":  {read: alone(ply.Read)},
	".png":  {read: alone(heightmap.ReadPNG), heightmap: true},
	".r16":  {read: raw(2), heightmap: true},
	".r8":   {read: raw(1), heightmap: true},
	".raw":  {read: raw(0), heightmap: true},
	".stl":  {read: alone(stl.Read)},
}

func readGLTF(pool *parallel.Pool, file *reading) (instances []mesh.Instance, err error) {
	instances, file.spots, err = gltf.Read(pool, file, file.Stamp.Size, file.beside)
	return instances, err
}

func readMap(pool *parallel.Pool, file *reading) (instances []mesh.Instance, err error) {
	instances, file.spots, err = quake.Read(pool, file, file.Stamp.Size)
	return instances, err
}

// alone adapts the reader of a format that needs nothing but the file's own bytes.
func alone(read func(*parallel.Pool, io.ReaderAt, int64) ([]mesh.Instance, error)) reader {
	return func(pool *parallel.Pool, file *reading) ([]mesh.Instance, error) {
		return read(pool, file, file.Stamp.Size)
	}
}

// raw returns the reader of heightmaps with so many bytes to a sample, or 0 if the extension does not tell.
func raw(sampleBytes int) reader {
	return func(pool *parallel.Pool, file *reading) ([]mesh.Instance, error) {
		layout := heightmap.Layout{SampleBytes: sampleBytes, Columns: file.Samples[0], Rows: file.Samples[1]}
		return heightmap.ReadRaw(pool, file, file.Stamp.Size, layout)
	}
}

func extensionOf(file File) string { return strings.ToLower(path.Ext(file.Name)) }

func formatOf(file File) (format, error) {
	if file.conversion != nil {
		return format{read: readConverted, up: file.conversion.Up, hasSpots: true}, nil
	}
	f, known := formats[extensionOf(file)]
	if !known {
		readable := slices.Concat(slices.Sorted(maps.Keys(formats)), convert.Extensions())
		return f, diag.New("unknown_format", "cannot read files with the extension %q; export the level as one of %s, "+
			"add a [[converter]], or narrow the source's glob", path.Ext(file.Name), strings.Join(readable, " ")).In(file.Name, 0)
	}
	return f, nil
}

// CanHoldMarkers reports whether the file's format has any.
func (f File) CanHoldMarkers() bool {
	format, _ := formatOf(f) // an unknown one has none
	return format.hasSpots
}
