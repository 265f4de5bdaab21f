package polygonize

import "navwatch/internal/tile"

// removeBlocked takes out the polygons of the blocked area, with all that only they use.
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
	for _, p := range old.Portals {
		if p.Polygon = polygons[p.Polygon]; p.Polygon != tile.Wall {
			for k := range p.Profile {
				renumber(&p.Profile[k])
			}
			a.tile.Portals = append(a.tile.Portals, p)
		}
	}
}
