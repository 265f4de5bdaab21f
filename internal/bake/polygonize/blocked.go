package polygonize

import (
	"slices"

	"navwatch/internal/tile"
)

// removeBlocked takes out the polygons of that area, with all that only they use.
func (a *assembler) removeBlocked() {
	old := a.tile
	a.tile = tile.Tile{}
	polygons, vertices := make([]int32, len(old.Polygons)), make([]int32, len(old.Vertices)) // the latter from 1
	renumber := func(v *int32) {
		if vertices[*v] == 0 {
			a.tile.Vertices = append(a.tile.Vertices, old.Vertices[*v])
			vertices[*v] = int32(len(a.tile.Vertices))
		}
		*v = vertices[*v] - 1
	}
	for i, p := range old.Polygons {
		polygons[i] = tile.Wall
		if p.Area == tile.Blocked {
			continue
		}
		triangles := old.TrianglesOf(&p)
		polygons[i], p.FirstTriangle = int32(len(a.tile.Polygons)), int32(len(a.tile.DetailTriangles))
		for k := range p.Count {
			renumber(&p.Corners[k])
		}
		for _, t := range triangles {
			for k := range t {
				renumber(&t[k])
			}
			a.tile.DetailTriangles = append(a.tile.DetailTriangles, t)
		}
		a.tile.Polygons = append(a.tile.Polygons, p)
	}
	for i := range a.tile.Polygons {
		p := &a.tile.Polygons[i]
		for k, beyond := range p.Neighbours[:p.Count] {
			if beyond >= 0 {
				p.Neighbours[k] = polygons[beyond]
			}
		}
	}
	a.portals = slices.DeleteFunc(a.portals, func(p portal) bool { return polygons[p.polygon] == tile.Wall })
	for i := range a.portals {
		p := &a.portals[i]
		p.polygon = polygons[p.polygon]
		for k := p.start; k < p.end; k++ {
			renumber(&a.profiles[k])
		}
	}
}
