package polygonize

import (
	"slices"

	"navwatch/internal/bake/cdt"
	"navwatch/internal/base/geom"
)

// Heights are refined in the triangulation that made the polygons, so neighbors agree by construction.

// followSeams inserts the height points of borders and cuts. They lie exactly on their edges.
func (b *Builder) followSeams(region *Region) {
	for i := range b.corners {
		c := &b.corners[i]
		for e, point := c.edge, c.firstHeight; point < c.endHeight && e != cdt.None; point++ {
			e = b.mesh.SplitFixed(e, region.Contour[point].At)
		}
	}
}

// followEdges splits walls and the edges between polygons wherever they leave the ground.
func (b *Builder) followEdges(ground Ground) {
	for i := range b.polygons.all {
		p := &b.polygons.all[i]
		for k := range p.count {
			from := &b.corners[p.corners[k]-cdt.FrameVertices]
			if p.beyond[k] > int32(i) || p.beyond[k] == cdt.Outside && from.kind == Wall {
				b.followEdge(p.edges[k], from.anchor, ground)
			}
		}
	}
}

func (b *Builder) followEdge(e cdt.Edge, anchor int32, ground Ground) {
	from, to := b.mesh.Start(e), b.mesh.End(e)
	dx, dz := int64(to.X-from.X), int64(to.Z-from.Z)
	steps := distance(from, to)/int64(b.limits.Spacing) + 1
	b.samples, b.anchors = append(b.samples[:0], from), append(b.anchors[:0], anchor)
	const shift = 32
	stepX, stepZ := dx<<shift/steps, dz<<shift/steps
	for i := int64(1); i < steps; i++ {
		p := geom.Point{X: from.X + int32((stepX*i+1<<(shift-1))>>shift), Z: from.Z + int32((stepZ*i+1<<(shift-1))>>shift)}
		p.Y, anchor = ground.HeightAt(anchor, p.X, p.Z)
		b.samples, b.anchors = append(b.samples, p), append(b.anchors, anchor)
	}
	b.samples = append(b.samples, to)
	if b.limits.SharpCreases {
		b.sampleCreases(ground)
	}
	b.kept = AppendProfile(b.kept[:0], b.samples, 0, int32(len(b.samples)-1), b.limits.Height)
	for _, i := range b.kept {
		// Beside a sliver the rounded point may fold a triangle over, where one rounded the other way does not.
		for _, nudge := range [...][2]int32{{0, 0}, {1, 0}, {-1, 0}, {0, 1}, {0, -1}} {
			p := b.samples[i]
			p.X, p.Z = p.X+nudge[0], p.Z+nudge[1]
			if geom.Abs(geom.Turn(from, to, p)) > distance(from, to) || !geom.InsideTile(p, b.limits.TileSize) {
				continue
			}
			if rest := b.mesh.SplitFixed(e, p); rest != cdt.None {
				e = rest
				break
			}
		}
	}
}

// sampleCreases adds a sample between two others where the slopes before and after them meet. A vertex beside a crease
// would start triangles that cut across it.
func (b *Builder) sampleCreases(ground Ground) {
	const noise = 2
	var atEnd int32
	for i := len(b.samples) - 2; i > 0; i-- {
		from, to := b.samples[i], b.samples[i+1]
		atStart := b.samples[i-1].Y - 2*from.Y + to.Y // the change of slope
		if min(atStart, atEnd) <= noise && max(atStart, atEnd) >= -noise {
			atEnd = atStart
			continue
		}
		crease := from.Vec().Lerp(to.Vec(), float64(atEnd)/float64(atStart+atEnd)).Round()
		if flat(crease) != flat(from) && flat(crease) != flat(to) {
			crease.Y, _ = ground.HeightAt(b.anchors[i], crease.X, crease.Z)
			b.samples = slices.Insert(b.samples, i+1, crease)
		}
		atEnd = 0 // the next interval has no share in this crease
	}
}

// followInteriors inserts each triangle's worst point until all are within the tolerance.
func (b *Builder) followInteriors(ground Ground) {
	m := &b.mesh
	b.pending = b.pending[:0]
	for e := range m.Edges() {
		if m.Label(e) != cdt.Outside {
			b.pending = append(b.pending, e)
		}
	}
	for next := 0; next < len(b.pending); next++ {
		e := b.pending[next]
		if !m.Visit(e) {
			continue
		}
		for k := range b.triangle {
			b.triangle[k], b.inset[k] = m.Start(e), 0
			if m.Fixed(e) { // its own samples speak for it, and a point close beside it would make a steep sliver
				b.inset[k] = b.limits.Spacing / 4
			}
			e = m.Next(e)
		}
		worst, distance := ground.Farthest(&b.triangle, &b.inset)
		isWorst := func(corner geom.Point) bool { return flat(corner) == flat(worst) }
		if distance <= b.limits.Height || slices.ContainsFunc(b.triangle[:], isWorst) {
			continue
		}
		first := m.Leaving(m.Refine(e, worst))
		for spoke := m.Around(first); ; spoke = m.Around(spoke) {
			b.pending = append(b.pending, spoke)
			if spoke == first {
				break
			}
		}
	}
}
