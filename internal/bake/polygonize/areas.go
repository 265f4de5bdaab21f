package polygonize

import (
	"cmp"
	"slices"

	"navwatch/internal/bake/cdt"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// A region is divided by area in two steps. A draft has every line at which the area may change drawn into it, and each
// of its triangles is asked for its area. The lines that do part two areas are then simplified, and the region is
// triangulated again with those alone.

// divideAreas leaves a triangulation in which fixed edges part the areas, and each triangle has its area as its label.
func (b *Builder) divideAreas(region *Region, ground Ground) error {
	lines := b.linesNear()
	if len(lines) == 0 && len(b.onCuts) == 0 {
		largest := slices.MaxFunc(b.corners, func(p, q corner) int { return cmp.Compare(b.doubleArea(p.edge), b.doubleArea(q.edge)) })
		b.mesh.Relabel(inside, b.areaOf(largest.edge, ground))
		return nil
	}
	for _, line := range lines {
		b.mesh.Draw(line[0], line[1])
	}
	for e := range b.mesh.Edges() {
		if b.mesh.Label(e) == inside {
			b.mesh.SetLabel(e, b.areaOf(e, ground))
		}
	}
	b.absorbSlivers()
	if err := b.redraw(b.takeDraft(), region, ground); err != nil {
		return err
	}
	b.bluntSpikes(ground)
	return nil
}

// bluntSpikes gives a thin triangle the area all along both its sides, if that is one. Rounding and simplifying can leave an
// area a long spike with next to no width, which would be a wall if it were blocked.
func (b *Builder) bluntSpikes(ground Ground) {
	m := &b.mesh
	length := func(e cdt.Edge) int64 { return distance(m.Start(e), m.End(e)) }
	for e := range m.Edges() {
		width := b.doubleArea(e) / max(1, length(e))
		if m.Label(e) == cdt.Outside || width >= int64(b.limits.AreaEdge)/2 || length(e) < max(length(m.Next(e)), length(m.Prev(e))) {
			continue
		}
		from, to := m.Start(e).Vec(), m.End(e).Vec()
		aside := to.Sub(from).Cross(geom.Vec{0, 1, 0}).Scale(float64(width+4) / float64(length(e)))
		var around [8]int32
		for i := range around {
			at := from.Lerp(to, float64(i/2*6+1)/20)
			around[i], aside = b.areaAt(at.Add(aside).Round(), ground), aside.Scale(-1)
		}
		if slices.Min(around[:]) == slices.Max(around[:]) {
			b.mesh.SetLabel(e, around[0])
		}
	}
	for e := range m.Edges() {
		if m.Label(e) != m.Label(e.Twin()) {
			m.Fix(e)
		}
	}
}

// linesNear returns the edges of the areas that meet the region's box.
func (b *Builder) linesNear() (lines [][2]geom.Point) {
	box := geom.Nowhere
	for i := range b.corners {
		box = box.With(flat(b.corners[i].at))
	}
	for _, line := range b.areas.Edges() {
		if box.Meets(geom.Nowhere.With(line[0]).With(line[1])) {
			lines = append(lines, line)
		}
	}
	return lines
}

func (b *Builder) doubleArea(e cdt.Edge) int64 {
	return geom.Turn(b.mesh.Start(e), b.mesh.End(e), b.mesh.Start(b.mesh.Prev(e)))
}

func (b *Builder) areaOf(e cdt.Edge, ground Ground) int32 {
	m := &b.mesh
	p, q, r := m.Start(e), m.Start(m.Next(e)), m.Start(m.Prev(e))
	return b.areaAt(geom.Point{X: (p.X + q.X + r.X + 1) / 3, Z: (p.Z + q.Z + r.Z + 1) / 3}, ground)
}

func (b *Builder) areaAt(p geom.Point, ground Ground) int32 {
	p.Y, _ = ground.HeightAt(ground.Locate(p.X, p.Z), p.X, p.Z)
	return int32(b.areas.AreaAt(p))
}

// absorbSlivers gives each patch that is too thin to matter the area that it borders most. The middle of a sliver may
// well be on the wrong side of a rounded line.
func (b *Builder) absorbSlivers() {
	m := &b.mesh
	seen := make([]bool, m.Edges())
	enter := func(e cdt.Edge) {
		seen[e], seen[m.Next(e)], seen[m.Prev(e)] = true, true, true
		b.pending = append(b.pending, e)
	}
	for seed := range m.Edges() {
		if seen[seed] || m.Label(seed) == cdt.Outside {
			continue
		}
		var size, perimeter int64
		var borders [tile.Blocked + 1]int64
		b.pending = b.pending[:0]
		enter(seed)
		for i := 0; i < len(b.pending); i++ {
			size += b.doubleArea(b.pending[i])
			for _, e := range m.Sides(b.pending[i]) {
				if beyond := m.Label(e.Twin()); beyond != m.Label(seed) {
					length := distance(m.Start(e), m.End(e))
					perimeter += length
					if beyond != cdt.Outside {
						borders[beyond] += length
					}
				} else if !seen[e.Twin()] {
					enter(e.Twin())
				}
			}
		}
		// Twice the area over the perimeter is the width of a long patch.
		if longest := slices.Max(borders[:]); longest > 0 && size < perimeter*int64(b.limits.AreaEdge)/2 {
			for _, e := range b.pending {
				b.mesh.SetLabel(e, int32(slices.Index(borders[:], longest)))
			}
		}
	}
}
