package picture

import (
	"image"
	"image/color"
	"io"
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// Highlights are what to point out on a grey navmesh.
type Highlights struct {
	Title string
	Tints []Tint
	Pins  []Pin
}

// Tint colours some convex polygons. They show through any storey above them, and in stripes where tints overlap.
type Tint struct {
	Label    string
	Color    color.RGBA
	Polygons [][]geom.Vec
}

// Pin labels a place, which may be too small to see.
type Pin struct {
	Label string
	At    geom.Vec
	Color color.RGBA
}

var gray = color.RGBA{0xe2, 0xe5, 0xea, 255}

// WriteHighlights writes a PNG file. It takes up to eight tints.
func WriteHighlights(w io.Writer, world *tile.World, h Highlights) error {
	ground := newGround(world)
	box := ground.box
	for _, tint := range h.Tints {
		box = box.Union(geom.BoxOf(slices.Concat(tint.Polygons...)))
	}
	v := newView(subject(box, nil), world.Grid.VoxelSize, 0)
	pen := newPen(v.em)
	pen.newPage(v.page)

	floors, masks := ground.layer(v), tintMasks(v, h.Tints)
	paint(pen.img, v, func(i int) color.RGBA {
		if masks[i] != 0 {
			return striped(h.Tints, masks[i], int(float64(i%floors.width+i/floors.width)/(0.5*v.em*float64(v.samples))))
		} else if floors.top[i] == nothing {
			return paper
		}
		return mix(ink, gray, min(1, 0.45+float64(floors.value[i]|colorBits)/410))
	})
	ground.drawWalls(pen.within(v.area), v)
	drawTiles(pen, v, world)
	drawAxes(pen, v, world.Frame)
	drawPins(pen, v, h.Pins)
	drawTintKey(pen, v, h)
	return encode(w, pen.img)
}

// tintMasks returns for each sample a bit for each tint that covers it.
func tintMasks(v view, tints []Tint) []uint8 {
	l := newLayer(v)
	masks := make([]uint8, len(l.value))
	for n, tint := range tints {
		for _, polygon := range tint.Polygons {
			for k := 2; k < len(polygon); k++ {
				l.fill([3]geom.Vec{polygon[0], polygon[k-1], polygon[k]}, 1<<n)
			}
		}
		for i, bit := range l.value {
			masks[i] |= bit
		}
		l.clear()
	}
	return masks
}

// striped lets the tints of a mask take turns.
func striped(tints []Tint, mask uint8, stripe int) color.RGBA {
	present := make([]color.RGBA, 0, 8)
	for n, tint := range tints {
		if mask&(1<<n) != 0 {
			present = append(present, tint.Color)
		}
	}
	return present[stripe%len(present)]
}

// drawWalls draws the boundary edges of every storey alike.
func (g *ground) drawWalls(p *pen, v view) {
	for f := range g.faces {
		for k := range f.Count {
			if f.isWall(k) {
				a, b := f.edge(v, k)
				p.stroke(a, b, v.lineWeight*v.em/13, slate, func(int, int, float64) float64 { return 0.8 })
			}
		}
	}
}

// drawPins puts each label beside its place, as near as it can be without covering another.
func drawPins(p *pen, v view, pins []Pin) {
	var taken []image.Rectangle
	for _, pin := range pins {
		at := v.onPage(pin.At)
		width, height := textWidth(p.small, pin.Label)+0.9*v.em, 1.4*v.em
		var label geom.Vec
		var frame image.Rectangle
		for try := range 64 {
			sin, cos := math.Sincos(float64(2*try-1) * math.Pi / 4)
			label = at.Add(geom.Vec{cos, 0, sin}.Scale(float64(2+try/4) * 1.1 * v.em))
			frame = image.Rect(int(label[0]-width/2), int(label[2]-height/2), int(label[0]+width/2), int(label[2]+height/2))
			if frame.In(v.area) && !slices.ContainsFunc(taken, frame.Overlaps) {
				break
			}
		}
		taken = append(taken, frame)
		p.stroke(at, label, v.em/11, ink, opaque)
		p.fill(frame, ink)
		p.fill(frame.Inset(1), mix(pin.Color, white, 0.55))
		p.text(p.small, pin.Label, label[0], label[2], centered, ink)
	}
}

func drawTintKey(p *pen, v view, h Highlights) {
	left, y := float64(v.area.Min.X), float64(v.area.Max.Y)+3*v.em
	p.text(p.body, h.Title, left, y, fromLeft, ink)
	drawScaleBar(p, v, float64(v.area.Max.X), y)
	x, y := left, y+1.8*v.em
	for _, tint := range append(slices.Clip(h.Tints), Tint{Label: "other ground", Color: gray}) {
		p.box(x, y-0.45*v.em, 0.9*v.em, 0.9*v.em, tint.Color)
		x = p.text(p.small, tint.Label, x+1.3*v.em, y, fromLeft, ink) + 1.5*v.em
	}
	p.text(p.small, "Colours show through the storeys above them, in stripes where they overlap.", left, y+1.6*v.em, fromLeft, slate)
}
