package picture

import (
	"fmt"
	"image/color"
	"math"
	"strconv"

	"navwatch/internal/base/english"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// roundStep returns the least of 1, 2 and 5 times a power of ten that is at least length.
func roundStep(length float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(length)))
	for _, times := range []float64{1, 2, 5} {
		if times*power >= length {
			return times * power
		}
	}
	return 10 * power
}

// multiples returns the multiples of step between low and high.
func multiples(step, low, high float64) []float64 {
	var all []float64
	first := math.Ceil(low / step)
	for i := range int(math.Floor(high/step)-first) + 1 {
		all = append(all, (first+float64(i))*step)
	}
	return all
}

// number prints a value with no exponent, no rounding noise and no negative zero.
func number(value float64) string {
	return strconv.FormatFloat(math.Round(value*1e6)/1e6+0, 'f', -1, 64)
}

// drawTiles draws the tile grid, with its indices along the top and the right.
func drawTiles(p *pen, v view, world *tile.World) {
	side := world.Grid.VoxelSize * float64(world.Grid.TileVoxels)
	pixels, low, high := side*v.scale, v.corner.Scale(1/side), v.farCorner().Scale(1/side)
	place := func(i, j float64) geom.Vec { return v.onPage(geom.Vec{i * side, 0, j * side}) }
	left, top, right := float64(v.area.Min.X), float64(v.area.Min.Y), float64(v.area.Max.X)
	inside, line := p.within(v.area), color.NRGBA{ink.R, ink.G, ink.B, uint8(max(22, min(70, pixels/2)))}
	stride := max(1, roundStep(v.em/pixels))
	for _, i := range multiples(stride, low[0], high[0]) {
		inside.box(place(i, 0)[0], top, 1, float64(v.area.Dy()), line)
	}
	for _, j := range multiples(stride, low[2], high[2]) {
		inside.box(left, place(0, j)[2], float64(v.area.Dx()), 1, line)
	}

	// A tile that is partly off the map is labelled in the middle of what shows.
	middle := func(index float64, axis int) float64 { return (max(index, low[axis]) + min(index+1, high[axis])) / 2 }
	widest := textWidth(p.small, number(-math.Ceil(max(-low[0], high[0]))))
	for _, i := range multiples(max(1, roundStep((widest+v.em)/pixels)), math.Floor(low[0]), high[0]) {
		if x := place(middle(i, 0), 0)[0]; x-widest/2 >= left && x+widest/2 <= right {
			p.text(p.small, number(i), x, top-0.9*v.em, centered, slate)
		}
	}
	every := int(max(1, roundStep(2*v.em/pixels)))
	for _, j := range multiples(1, math.Floor(low[2]), high[2]) {
		if index := world.Frame.TileOut(geom.Coord{J: int32(j)})[1]; index%every == 0 {
			p.text(p.small, strconv.Itoa(index), right+0.5*v.em, place(0, middle(j, 2))[2], fromLeft, slate)
		}
	}
	p.text(p.small, "tile [i, j]: i along the top, j down the right", right, top-2.2*v.em, fromRight, slate)
}

// drawAxes frames the map and labels it with coordinates in the manifest's frame.
func drawAxes(p *pen, v view, frame geom.Frame) {
	left, top, right, bottom := float64(v.area.Min.X), float64(v.area.Min.Y), float64(v.area.Max.X), float64(v.area.Max.Y)
	p.box(left-1, top-1, right-left+2, 1, slate)
	p.box(left-1, bottom, right-left+2, 1, slate)
	p.box(left-1, top, 1, bottom-top, slate)
	p.box(right, top, 1, bottom-top, slate)
	name, sign := "z ↓", 1.0
	if frame == geom.ZUp {
		name, sign = "y ↑", -1
	}
	step, tick := roundStep(5.5*v.em/v.scale), 0.35*v.em
	for _, x := range multiples(step, v.corner[0], v.farCorner()[0]) {
		at := v.onPage(geom.Vec{x, 0, 0})[0]
		p.box(at, bottom, 1, tick, slate)
		p.text(p.small, number(x), at, bottom+1.1*v.em, centered, ink)
	}
	for _, z := range multiples(step, v.corner[2], v.farCorner()[2]) {
		at := v.onPage(geom.Vec{0, 0, z})[2]
		p.box(left-tick, at, tick, 1, slate)
		p.text(p.small, number(sign*z), left-0.6*v.em, at, fromRight, ink)
	}
	p.text(p.body, "x →", right+4.2*v.em, bottom+1.1*v.em, fromRight, ink)
	p.text(p.body, name, left-0.6*v.em, top-1.6*v.em, fromRight, ink)
}

// drawCaption writes what the map shows, the key to the largest islands and the scale bar, and under the key to
// areas and links a note.
func drawCaption(p *pen, v view, g *ground, hidden, canCut bool, keyHeight float64) {
	left, right, y := float64(v.area.Min.X), float64(v.area.Max.X), float64(v.area.Max.Y)+3*v.em
	agent := g.world.Agent
	x := p.text(p.body, fmt.Sprintf("%s: %s, %s", agent.Name, english.Count(g.polygons, "polygon"), english.Count(len(g.islands), "island")),
		left, y, fromLeft, ink)
	sizes := fmt.Sprintf("height %.4g, radius %.4g, step %.4g, slope %.4g°", agent.Height, agent.Radius, agent.MaxStep, agent.MaxSlope)
	if x+v.em+textWidth(p.small, sizes) < right {
		p.text(p.small, sizes, right, y, fromRight, slate)
	}

	y += 1.7 * v.em
	barStart := drawScaleBar(p, v, right, y)
	x = p.text(p.small, "island sizes:", left, y, fromLeft, slate)
	for rank, island := range g.islands[:min(len(g.islands), len(palette))] {
		label := number(math.Round(island.area*10) / 10)
		if x+3*v.em+textWidth(p.small, label) > barStart {
			break
		}
		p.box(x+0.8*v.em, y-0.45*v.em, 0.9*v.em, 0.9*v.em, palette[colorOf(rank)])
		x = p.text(p.small, label, x+2*v.em, y, fromLeft, ink)
	}

	note := ""
	if hidden {
		note = "Dashed: ground under a roof or storey. "
	}
	if !math.IsInf(v.ceiling, 1) {
		note += "Cut at height " + number(v.ceiling) + "."
	} else if hidden && canCut {
		note += "--below HEIGHT uncovers it."
	}
	p.text(p.small, note, left, y+keyHeight+1.6*v.em, fromLeft, slate)
}

// drawScaleBar draws a bar that ends at right, and returns where its label starts.
func drawScaleBar(p *pen, v view, right, y float64) float64 {
	length := roundStep(float64(v.area.Dx()) / 12 / v.scale)
	pixels := length * v.scale
	p.box(right-pixels, y-0.25*v.em, pixels, 0.5*v.em, ink)
	p.box(right-pixels/2, y-0.25*v.em+1, pixels/2-1, math.Round(0.5*v.em)-2, color.White)
	label := number(length) + " units"
	if length == 1 {
		label = "1 unit"
	}
	end := p.text(p.small, label, right-pixels-0.5*v.em, y, fromRight, ink)
	return end - textWidth(p.small, label)
}
