package picture

import (
	"image"
	"image/color"
	"image/draw"
	"math"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"navwatch/internal/base/geom"
)

var (
	white = color.RGBA{255, 255, 255, 255}
	paper = color.RGBA{0xfb, 0xfb, 0xfc, 255}
	stone = color.RGBA{0xff, 0xfb, 0xf2, 255}
	ink   = color.RGBA{0x1c, 0x22, 0x2b, 255}
	slate = color.RGBA{0x5d, 0x67, 0x75, 255}
)

func mix(a, b color.RGBA, share float64) color.RGBA {
	blend := func(from, to uint8) uint8 { return uint8(float64(from) + (float64(to)-float64(from))*share + 0.5) }
	return color.RGBA{blend(a.R, b.R), blend(a.G, b.G), blend(a.B, b.B), 255}
}

// pen draws anti-aliased lines and text.
type pen struct {
	img         *image.RGBA
	body, small font.Face
}

// newPen returns a pen with no image yet, which can already measure text.
func newPen(em float64) *pen {
	typeface, _ := opentype.Parse(goregular.TTF) // it is embedded, and every picture's test parses it
	face := func(size float64) font.Face {
		sized, _ := opentype.NewFace(typeface, &opentype.FaceOptions{Size: size, DPI: 72}) // it returns no error
		return sized
	}
	return &pen{body: face(1.1 * em), small: face(0.9 * em)}
}

// newPage gives the pen a white image.
func (p *pen) newPage(page image.Rectangle) {
	p.img = image.NewRGBA(page)
	p.fill(page, white)
}

func (p *pen) fill(r image.Rectangle, c color.Color) {
	draw.Draw(p.img, r, image.NewUniform(c), image.Point{}, draw.Over)
}

func opaque(int, int, float64) float64 { return 1 }

// within returns a pen that draws only inside a rectangle.
func (p *pen) within(r image.Rectangle) *pen {
	return &pen{p.img.SubImage(r).(*image.RGBA), p.body, p.small}
}

// stroke draws a line between the x and z of two points. opacity gets each pixel and its share of the way along.
func (p *pen) stroke(a, b geom.Vec, width float64, c color.RGBA, opacity func(x, y int, share float64) float64) {
	dx, dy, reach, clip := b[0]-a[0], b[2]-a[2], width/2+0.5, p.img.Rect
	if dx == 0 && dy == 0 {
		return
	}
	for y, bottom := span(min(a[2], b[2])-reach, max(a[2], b[2])+reach, clip.Max.Y); y <= bottom; y++ {
		down := float64(y) + 0.5 - a[2]
		from, to := a[0], b[0]
		if dy != 0 {
			from, to = a[0]+dx*max(0, min(1, (down-reach)/dy)), a[0]+dx*max(0, min(1, (down+reach)/dy))
		}
		for x, right := span(min(from, to)-reach, max(from, to)+reach, clip.Max.X); x <= right; x++ {
			across := float64(x) + 0.5 - a[0]
			share := max(0, min(1, (across*dx+down*dy)/(dx*dx+dy*dy)))
			cover := min(1, width, reach-math.Hypot(across-share*dx, down-share*dy))
			if cover > 0 && image.Pt(x, y).In(clip) {
				p.img.SetRGBA(x, y, mix(p.img.RGBAAt(x, y), c, cover*opacity(x, y, share)))
			}
		}
	}
}

// box fills a rectangle.
func (p *pen) box(x, y, width, height float64, c color.Color) {
	left, top := int(x), int(y)
	p.fill(image.Rect(left, top, left+int(math.Round(width)), top+int(math.Round(height))), c)
}

// The share of a text's width that lies before its anchor.
const (
	fromLeft  = 0
	centered  = 0.5
	fromRight = 1
)

// text writes a line whose middle is at height y, and returns where it ends.
func (p *pen) text(face font.Face, text string, x, y, align float64, c color.Color) float64 {
	width := textWidth(face, text)
	x -= align * width
	baseline := y + float64(face.Metrics().CapHeight)/128
	drawer := font.Drawer{Dst: p.img, Src: image.NewUniform(c), Face: face, Dot: fixed.P(int(x+0.5), int(baseline+0.5))}
	drawer.DrawString(text)
	return x + width
}

func textWidth(face font.Face, text string) float64 {
	return float64(font.MeasureString(face, text)) / 64
}
