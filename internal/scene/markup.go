package scene

import (
	"fmt"
	"path/filepath"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
	"navwatch/manifest"
)

// Markup is all that a level has besides its objects, in the internal frame. The manifest's markup comes first, and
// then that of each placement, in the order of sources and files.
type Markup struct {
	// Brushes and Volumes apply after the objects, in order.
	Brushes []Brush
	Volumes []Volume
	Links   []Link
	Markers []Marker
	// MeshVolumes apply before Volumes, so that the manifest has the last word.
	MeshVolumes []MeshVolume
	// Doors are the objects whose role is "door". Those of one name are one door. Their shells may not have been found.
	Doors []*Object
}

// Append adds a placement's markup.
func (m *Markup) Append(more *Markup) {
	m.Links, m.Markers = append(m.Links, more.Links...), append(m.Markers, more.Markers...)
	m.MeshVolumes, m.Doors = append(m.MeshVolumes, more.MeshVolumes...), append(m.Doors, more.Doors...)
}

// Empty reports whether there is no markup.
func (m *Markup) Empty() bool {
	return len(m.Brushes)+len(m.Volumes)+len(m.Links)+len(m.Markers)+len(m.MeshVolumes)+len(m.Doors) == 0
}

// MeshVolume is an object whose role is "volume". It gives its area to the ground inside its closed shells, and to the
// ground beneath its other faces.
type MeshVolume struct {
	*Object
	Area tile.AreaID
}

// Origin says where an object or a piece of markup was written.
type Origin struct {
	// File is the manifest's path if InManifest is set, and otherwise a [source.File.Name].
	File       string
	InManifest bool
	// Line is 0 if it is not known.
	Line int
	// Object is an object's name. For a brush or a volume it is a label such as "brush 2".
	Object string
}

// FileName returns the file as sources are named, from the manifest's folder.
func (o Origin) FileName() string {
	if o.InManifest {
		return filepath.Base(o.File)
	}
	return o.File
}

// String names the origin in a message.
func (o Origin) String() string {
	switch {
	case o.Line > 0:
		return fmt.Sprintf("%s at %s:%d", o.Object, o.FileName(), o.Line)
	case o.Object != "":
		return fmt.Sprintf("'%s' in %s", o.Object, o.FileName())
	case o.File != "":
		return o.FileName()
	}
	return "the level"
}

// Brush is a solid that is added to the level, or cut out of it.
type Brush struct {
	tile.Brush
	Origin
}

// Volume gives the ground inside it an area.
type Volume struct {
	tile.AreaVolume
	AreaName string
	Origin
}

// Marker is a position that must be on the navmesh: a [[marker]], or an empty that a source asks for.
type Marker struct {
	// Name need not be unique. That of a point entity is its class.
	Name string
	At   geom.Vec
	Origin
}

// MarkupOf returns the markup that is written in a manifest.
func MarkupOf(m *manifest.Manifest) Markup {
	var markup Markup
	world := WorldSettingsOf(m)
	at := func(line int, object string) Origin {
		return Origin{File: m.Path, InManifest: true, Line: line, Object: object}
	}
	for i, b := range m.Brushes {
		brush := tile.Brush{Shape: b.Shape, Subtract: b.Subtract}
		markup.Brushes = append(markup.Brushes, Brush{brush, at(b.Line, fmt.Sprint("brush ", i+1))})
	}
	for i, v := range m.Volumes {
		volume := tile.AreaVolume{Shape: v.Shape, Area: world.Areas[v.Area]}
		markup.Volumes = append(markup.Volumes, Volume{volume, v.Area, at(v.Line, fmt.Sprint("volume ", i+1))})
	}
	markup.Links = slices.Grow(markup.Links, len(m.Links))
	for _, l := range m.Links {
		markup.Links = append(markup.Links, linkOf(l, world.Frame, at(l.Line, "")))
	}
	for _, marker := range m.Markers {
		markup.Markers = append(markup.Markers, Marker{marker.Name, world.Frame.In(marker.Position), at(marker.Line, "")})
	}
	return markup
}
