package picture

import (
	"image"
	"math"

	"navwatch/internal/base/geom"
)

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
	// lineWeight thins lines out as the map's scale falls, or they would bury the ground.
	lineWeight float64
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
	v.lineWeight = max(0.35, min(1, voxel*v.scale/3))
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
