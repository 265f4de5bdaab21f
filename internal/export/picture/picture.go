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
	"image/draw"
	"image/png"
	"io"
	"math"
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
	// Patches take its place where brushes have changed it.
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
	img, err := render(world, options)
	if err != nil {
		return err
	}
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

func render(world *tile.World, options Options) (*image.RGBA, error) {
	ground := newGround(world)
	v := newView(subject(ground.box, options.Level), world.Grid.VoxelSize, options.Width)
	if options.Below != nil {
		v.ceiling = *options.Below
	}
	pen, err := newPen(v.em)
	if err != nil {
		return nil, err
	}
	key, keyHeight := layOutKey(pen, v, ground)
	v.page.Max.Y += keyHeight
	pen.img = image.NewRGBA(v.page)
	draw.Draw(pen.img, v.page, image.White, image.Point{}, draw.Src)

	level, floors := levelLayer(v, options.Level, options.Patches), ground.layer(v)
	// The mesh lies within a step of the level, and a roof is a whole agent above it. A pixel of slope adds to that.
	sight := sight{v, level, floors, ground.areaLayer(v), float32(world.Agent.Height/2 + 2/v.scale)}
	paint(pen.img, v, sight.colour)
	hidden := ground.drawEdges(pen.within(v.area), sight)
	drawTiles(pen, v, world)
	drawLinks(pen.within(v.area), v, world)
	drawAxes(pen, v, world.Frame)
	drawKey(pen, v, key, float64(v.area.Max.Y)+6.4*v.em)
	drawCaption(pen, v, ground, hidden, !options.onPage, float64(keyHeight))
	return pen.img, nil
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

// view places the world on the page.
type view struct {
	// page is the whole picture, and area the map within it.
	page, area image.Rectangle
	// em is the size of text in pixels, which the margins and lines follow.
	em float64
	// corner is the position at the map's top left, and scale is pixels per unit.
	corner geom.Vec
	scale  float64
	// samples is how many a layer has along a pixel's side.
	samples int
	ceiling float64
}

func newView(box geom.Box, voxel float64, width int) view {
	size := box.Max.Sub(box.Min)
	pad := 0.02*max(size[0], size[2]) + voxel
	across, down := size[0]+2*pad, size[2]+2*pad
	if width == 0 {
		// A pixel for each voxel, within what a screen shows well.
		longer := max(1400, min(3000, max(across, down)/voxel))
		width = int(max(900, longer*min(1, across/down)))
	}
	v := view{em: max(10, min(float64(width)/90, 8+float64(width)/200)), samples: 2, ceiling: math.Inf(1)}
	left, right, top, bottom := int(5.5*v.em), int(4.5*v.em), int(3.2*v.em), int(7.5*v.em)
	mapWidth := float64(width - left - right)
	v.scale = min(mapWidth/across, float64(min(3*width, MaxWidth)-top-bottom)/down)
	mapHeight := math.Ceil(max(down*v.scale, 6*v.em))
	v.area = image.Rect(left, top, width-right, top+int(mapHeight))
	v.page = image.Rect(0, 0, width, v.area.Max.Y+bottom)
	v.corner = box.Min.Add(size.Scale(0.5)).Sub(geom.Vec{mapWidth, 0, mapHeight}.Scale(0.5 / v.scale))
	if mapWidth*mapHeight > 9e6 { // such pixels are too small to see, and four samples each would fill memory
		v.samples = 1
	}
	return v
}

// onPage returns a position with its x and z in pixels of the page.
func (v view) onPage(p geom.Vec) geom.Vec {
	return geom.Vec{float64(v.area.Min.X) + (p[0]-v.corner[0])*v.scale, p[1], float64(v.area.Min.Y) + (p[2]-v.corner[2])*v.scale}
}

// inLayer returns a position with its x and z in samples of a layer.
func (v view) inLayer(p geom.Vec) geom.Vec {
	scale := v.scale * float64(v.samples)
	return geom.Vec{(p[0] - v.corner[0]) * scale, p[1], (p[2] - v.corner[2]) * scale}
}

// farCorner is the position at the map's bottom right.
func (v view) farCorner() geom.Vec {
	return v.corner.Add(geom.Vec{float64(v.area.Dx()), 0, float64(v.area.Dy())}.Scale(1 / v.scale))
}
