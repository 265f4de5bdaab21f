package picture

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"navwatch/internal/base/english"
	"navwatch/internal/base/geom"
	"navwatch/internal/export/weld"
	"navwatch/internal/tile"
)

var linkColors = [...]color.RGBA{
	tile.Manual: {0x7a, 0x1f, 0xa2, 255}, tile.Drop: {0xc4, 0x1e, 0x1e, 255}, tile.Jump: {0x0b, 0x4f, 0x2a, 255},
	tile.Climb: {0xb4, 0x5f, 0x06, 255}, tile.Vault: {0xb4, 0x5f, 0x06, 255},
}

// hatch returns a colour with an area's pattern on it, at a place in ems. Colours are taken by the islands.
func hatch(c color.RGBA, area uint8, x, y float64) color.RGBA {
	const spacing = 0.55
	on := func(along, width float64) bool { return along/spacing-math.Floor(along/spacing) < width }
	rising, falling := on((x+y)/math.Sqrt2, 0.25), on((x-y)/math.Sqrt2, 0.25)
	patterns := [...]bool{rising, on(x, 0.4) && on(y, 0.4), falling, rising || falling, on(y, 0.25), on(x, 0.25)}
	switch n := int(area) - 1; {
	case n < 0 || !patterns[n%len(patterns)]:
		return c
	case n/len(patterns)%2 == 1:
		return mix(c, white, 0.85)
	}
	return mix(c, ink, 0.5)
}

// areaLayer returns nil if all is plain ground.
func (g *ground) areaLayer(v view) *layer {
	if !slices.Contains(g.areas[1:], true) {
		return nil
	}
	l := newLayer(v)
	for f := range g.faces {
		for t := range f.triangles {
			l.fill(t, uint8(f.Area))
		}
	}
	return l
}

// drawLinks draws the links that have an end under the ceiling.
func drawLinks(p *pen, v view, world *tile.World) {
	size := v.em * max(0.4, v.lineWeight)
	for link := range weld.Links(world) {
		if from, to := weld.Position(world.Grid, link.From), weld.Position(world.Grid, link.To); min(from[1], to[1]) <= v.ceiling {
			drawArrow(p, v.onPage(from), v.onPage(to), size, link.Kind, link.TwoWay)
		}
	}
}

// drawArrow draws an arrow that is too short to have a direction, such as a ladder, as a diamond.
func drawArrow(p *pen, from, to geom.Vec, size float64, kind tile.LinkKind, twoWay bool) {
	from[1], to[1] = 0, 0
	lines, length := [][2]geom.Vec{{from, to}}, to.Sub(from).Length()
	head := func(tip, back geom.Vec) {
		across := geom.Vec{back[2], 0, -back[0]}.Scale(0.6)
		lines = append(lines, [2]geom.Vec{tip, tip.Add(back).Add(across)}, [2]geom.Vec{tip, tip.Add(back).Sub(across)})
	}
	if length < size/2 {
		x, z := geom.Vec{0.35 * size, 0, 0}, geom.Vec{0, 0, 0.35 * size}
		lines = [][2]geom.Vec{{to.Add(x), to.Add(z)}, {to.Add(z), to.Sub(x)}, {to.Sub(x), to.Sub(z)}, {to.Sub(z), to.Add(x)}}
	} else {
		head(to, from.Sub(to).Scale(0.45*size/length))
		if twoWay {
			head(from, to.Sub(from).Scale(0.45*size/length))
		}
	}
	for i, c := range []color.RGBA{white, linkColors[kind]} {
		for _, line := range lines {
			p.stroke(line[0], line[1], size*[2]float64{0.28, 0.14}[i], c, opaque)
		}
	}
}

// entry is an area or a kind of link in the key, at a place from the key's top left.
type entry struct {
	label string
	area  tile.AreaID
	kind  *tile.LinkKind
	x, y  float64
}

// layOutKey returns the entries for what the navmesh has, and their height.
func layOutKey(p *pen, v view, g *ground) (entries []entry, height int) {
	for number, used := range g.areas {
		if used && slices.Contains(g.areas[1:], true) {
			area := weld.AreaOf(g.world, tile.AreaID(number))
			entries = append(entries, entry{label: fmt.Sprintf("%.30s, cost %.4g", area.Name, area.Cost), area: tile.AreaID(number)})
		}
	}
	var counts [len(linkColors)]int
	for link := range weld.Links(g.world) {
		counts[link.Kind]++
	}
	for kind, n := range counts {
		if n > 0 {
			entries = append(entries, entry{label: english.Count(n, tile.LinkKind(kind).String()), kind: new(tile.LinkKind(kind))})
		}
	}
	x, y := 0.0, 0.0
	for i := range entries {
		width := 2.6*v.em + textWidth(p.small, entries[i].label)
		if x > 0 && x+width > float64(v.area.Dx()) {
			x, y = 0, y+1.7*v.em
		}
		entries[i].x, entries[i].y = x, y
		x += width + 1.5*v.em
		height = int(y + 1.7*v.em)
	}
	return entries, height
}

func drawKey(p *pen, v view, entries []entry, top float64) {
	for _, e := range entries {
		x, y := float64(v.area.Min.X)+e.x, top+e.y
		p.text(p.small, e.label, x+2.6*v.em, y, fromLeft, ink)
		if e.kind != nil {
			drawArrow(p, geom.Vec{x, 0, y}, geom.Vec{x + 2*v.em, 0, y}, v.em, *e.kind, false)
			continue
		}
		for row := int(y - 0.6*v.em); row < int(y+0.6*v.em); row++ {
			for column := int(x); column < int(x+2.2*v.em); column++ {
				p.img.SetRGBA(column, row, hatch(mix(paper, palette[0], 0.72), uint8(e.area), float64(column)/v.em, float64(row)/v.em))
			}
		}
	}
}
