// Package picture draws a navmesh from above, over its level, as a map for people.
//
// The level and the navmesh each go into a z-buffer. Ground under a roof shows through it faintly, and the outline of
// ground under anything else is dashed, so that no storey is out of sight; [Options.Below] cuts the upper ones away.
// Internal x runs to the right and z downwards, which is the true view from above in both frames.
package picture

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/png"
	"io"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/scene"
	"navwatch/internal/source"
	"navwatch/internal/tile"
)

// The limits of a picture's width in pixels. The greater also bounds its height.
const (
	MinWidth = 480
	MaxWidth = 6000
)

// Options say what to draw besides the navmesh, and how.
type Options struct {
	// Level is drawn under the navmesh, unless it is nil.
	Level *scene.Scene
	// Patches take the level's place where brushes have changed it.
	Patches []Patch
	// Width is in pixels; 0 suits it to the world.
	Width int
	// Below, unless nil, is a height above which everything is cut away.
	Below *float64
	// onPage is set where the reader has no --below to be told of.
	onPage bool
}

// Write writes the picture as a PNG file.
func Write(w io.Writer, world *tile.World, options Options) error {
	img, _ := render(world, options)
	return encode(w, img)
}

func encode(w io.Writer, img image.Image) error {
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, img); err != nil {
		return err
	}
	const headerEnd = 33 // of the signature and the IHDR chunk, which must come first
	_, err := w.Write(slices.Insert(encoded.Bytes(), headerEnd, textChunk("Comment", source.ExportMark)...))
	return err
}

func textChunk(keyword, text string) []byte {
	const kind = "tEXt"
	body := []byte(kind + keyword + "\x00" + text)
	chunk := append(binary.BigEndian.AppendUint32(nil, uint32(len(body)-len(kind))), body...)
	return binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(body))
}

func render(world *tile.World, options Options) (*image.RGBA, view) {
	ground := newGround(world)
	v := newView(subject(ground.box, options.Level), world.Grid.VoxelSize, options.Width)
	if options.Below != nil {
		v.ceiling = *options.Below
	}
	pen := newPen(v.em)
	key, keyHeight := layOutKey(pen, v, ground)
	v.page.Max.Y += keyHeight
	pen.newPage(v.page)

	level, floors := levelLayer(v, options.Level, options.Patches), ground.layer(v)
	// The mesh lies within a step of the level, and a roof is a whole agent above it. A pixel of slope adds to that.
	top := topView{v, level, floors, ground.areaLayer(v), float32(world.Agent.Height/2 + 2/v.scale)}
	paint(pen.img, v, top.shade)
	hidden := ground.drawEdges(pen.within(v.area), top)
	drawTiles(pen, v, world)
	drawLinks(pen.within(v.area), v, world)
	drawAxes(pen, v, world.Frame)
	drawKey(pen, v, key, float64(v.area.Max.Y)+6.4*v.em)
	drawCaption(pen, v, ground, hidden, !options.onPage, float64(keyHeight))
	return pen.img, v
}

// subject returns the box to show: the navmesh, and the level as far as it is near. A sky box must not shrink the map.
func subject(navmesh geom.Box, level *scene.Scene) geom.Box {
	if level == nil || level.Box.Empty() {
		if navmesh.Empty() {
			return geom.Box{Min: geom.Vec{-5, 0, -5}, Max: geom.Vec{5, 0, 5}}
		}
		return navmesh
	}
	if navmesh.Empty() {
		return level.Box
	}
	size := navmesh.Max.Sub(navmesh.Min)
	near := max(size[0], size[2]) / 6
	box := navmesh
	for axis := range 3 {
		box.Min[axis] = max(navmesh.Min[axis]-near, min(navmesh.Min[axis], level.Box.Min[axis]))
		box.Max[axis] = min(navmesh.Max[axis]+near, max(navmesh.Max[axis], level.Box.Max[axis]))
	}
	return box
}

// Chart is the picture of a navmesh, for a page that lays marks of its own over it.
type Chart struct {
	PNG  []byte
	Size image.Point
	// Area holds the pixels of the map, within the axes.
	Area image.Rectangle
	view view
}

// NewChart draws a navmesh without its level.
func NewChart(world *tile.World) (*Chart, error) {
	img, v := render(world, Options{onPage: true})
	var file bytes.Buffer
	err := encode(&file, img)
	return &Chart{file.Bytes(), img.Rect.Size(), v.area, v}, err
}

// Pixel returns where a position is drawn, which may be outside the map.
func (c *Chart) Pixel(p geom.Vec) image.Point {
	const far = 1 << 24
	p = c.view.onPage(p)
	return image.Pt(int(max(-far, min(far, p[0]))), int(max(-far, min(far, p[2]))))
}
