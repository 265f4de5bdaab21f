package picture

import (
	"bytes"
	"image"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// Chart is the picture of a navmesh, for a page that lays marks of its own over it.
type Chart struct {
	PNG  []byte
	Size image.Point
	view view
}

// NewChart draws a navmesh without its level.
func NewChart(world *tile.World) (*Chart, error) {
	img, err := render(world, Options{onPage: true})
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	err = encode(&file, img)
	return &Chart{file.Bytes(), img.Rect.Size(), newView(subject(newGround(world).box, nil), world.Grid.VoxelSize, 0)}, err
}

// Area returns the pixels of the map, within the axes.
func (c *Chart) Area() image.Rectangle { return c.view.area }

// Pixel returns where a position is drawn, which may be outside the map.
func (c *Chart) Pixel(p geom.Vec) image.Point {
	const far = 1 << 24
	p = c.view.onPage(p)
	return image.Pt(int(max(-far, min(far, p[0]))), int(max(-far, min(far, p[2]))))
}
