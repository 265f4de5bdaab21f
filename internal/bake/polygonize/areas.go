package polygonize

import (
	"math"
	"slices"

	"navwatch/internal/bake/cdt"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// A sheet is divided by area in two steps. A draft has every line at which the area may change drawn into it, and each
// of its triangles is asked for its area. The lines that do part two areas are then simplified, and the sheet is
// triangulated again with those alone.

// areaMap is the scratch for that.
type areaMap struct {
	paint Paint
	// ofEdge has the area of each half-edge's triangle.
	ofEdge []tile.AreaID
	// onCuts holds the corners that areas have put on each cut, which is named by its ends. grown is set by a new one.
	onCuts map[[2]geom.Point][]geom.Point
	grown  bool
}

// unpainted is no area.
const unpainted tile.AreaID = math.MaxUint8

// divideAreas leaves a triangulation in which fixed edges part the areas, and fills in areas.ofEdge.
func (b *Builder) divideAreas(sheet *Region, ground Ground) error {
	lines := b.linesNear()
	if len(lines) == 0 && len(b.areas.onCuts) == 0 {
		b.paintAll(b.areaOf(b.largestTriangle(), ground))
		return nil
	}
	for _, line := range lines {
		b.mesh.Draw(line[0], line[1], b.mayBend)
	}
	b.paintAll(unpainted)
	for e := range b.mesh.Edges() {
		if b.mesh.Region(e) == inside && b.areas.ofEdge[e] == unpainted {
			b.paintTriangle(e, b.areaOf(e, ground))
		}
	}
	b.absorbSlivers()
	if err := b.redraw(b.takeDraft(), sheet, ground); err != nil {
		return err
	}
	b.bluntSpikes(ground)
	return nil
}

// bluntSpikes gives a thin triangle the area all along both its sides, if that is one. Rounding and simplifying can leave an
// area a long spike with next to no width, which would be a wall if it were blocked.
func (b *Builder) bluntSpikes(ground Ground) {
	m, areas := &b.mesh, b.areas.ofEdge
	length := func(e cdt.Edge) int64 { return distance(m.Start(e), m.Start(e.Twin())) }
	for e := range m.Edges() {
		width := b.doubleArea(e) / max(1, length(e))
		if m.Region(e) != inside || width >= int64(b.limits.Paint)/2 || length(e) < max(length(m.Next(e)), length(m.Next(m.Next(e)))) {
			continue
		}
		from, to := m.Start(e).Vec(), m.Start(e.Twin()).Vec()
		aside := to.Sub(from).Cross(geom.Vec{0, 1, 0}).Scale(float64(width+4) / float64(length(e)))
		var around [8]tile.AreaID
		for i := range around {
			at := from.Add(to.Sub(from).Scale(float64(i/2*6+1) / 20))
			around[i], aside = b.areaAt(at.Add(aside).Round(), ground), aside.Scale(-1)
		}
		if slices.Min(around[:]) == slices.Max(around[:]) {
			b.paintTriangle(e, around[0])
		}
	}
	for e := range m.Edges() {
		if areas[e] != areas[e.Twin()] {
			m.Fix(e)
		}
	}
}

// linesNear returns those of the paint that meet the sheet's box.
func (b *Builder) linesNear() (lines [][2]geom.Point) {
	all := b.areas.paint.Edges()
	if len(all) == 0 {
		return nil
	}
	box := geom.Nowhere
	for i := range b.corners {
		box = box.With(geom.Point{X: b.corners[i].at.X, Z: b.corners[i].at.Z})
	}
	for _, line := range all {
		if box.Meets(geom.Nowhere.With(line[0]).With(line[1])) {
			lines = append(lines, line)
		}
	}
	return lines
}

// mayBend keeps a border on the tile's border, and everything else off it.
func (b *Builder) mayBend(crossed cdt.Edge, at geom.Point) bool {
	from, to := b.mesh.Start(crossed), b.mesh.Start(crossed.Twin())
	if from.X == to.X || from.Z == to.Z { // which may also be a cut with heights along it
		return geom.Turn(from, to, at) == 0
	}
	return b.insideTile(at)
}

func (b *Builder) doubleArea(e cdt.Edge) int64 {
	m := &b.mesh
	return geom.Turn(m.Start(e), m.Start(m.Next(e)), m.Start(m.Next(m.Next(e))))
}

func (b *Builder) largestTriangle() cdt.Edge {
	largest := b.corners[0].edge
	for i := range b.corners {
		if e := b.corners[i].edge; b.doubleArea(e) > b.doubleArea(largest) {
			largest = e
		}
	}
	return largest
}

func (b *Builder) areaOf(e cdt.Edge, ground Ground) tile.AreaID {
	m := &b.mesh
	p, q, r := m.Start(e), m.Start(m.Next(e)), m.Start(m.Next(m.Next(e)))
	return b.areaAt(geom.Point{X: (p.X + q.X + r.X + 1) / 3, Z: (p.Z + q.Z + r.Z + 1) / 3}, ground)
}

func (b *Builder) areaAt(p geom.Point, ground Ground) tile.AreaID {
	p.Y, _ = ground.HeightAt(ground.Locate(p.X, p.Z), p.X, p.Z)
	return b.areas.paint.AreaAt(p)
}

func (b *Builder) paintAll(area tile.AreaID) {
	b.areas.ofEdge = slices.Grow(b.areas.ofEdge[:0], int(b.mesh.Edges()))[:b.mesh.Edges()]
	for e := range b.areas.ofEdge {
		b.areas.ofEdge[e] = area
	}
}

func (b *Builder) paintTriangle(e cdt.Edge, area tile.AreaID) {
	next := b.mesh.Next(e)
	b.areas.ofEdge[e], b.areas.ofEdge[next], b.areas.ofEdge[b.mesh.Next(next)] = area, area, area
}

// absorbSlivers gives each patch that is too thin to matter the area that it borders most. The middle of a sliver may
// well be on the wrong side of a rounded line.
func (b *Builder) absorbSlivers() {
	m, areas := &b.mesh, b.areas.ofEdge
	seen := make([]bool, len(areas))
	for seed := range m.Edges() {
		if seen[seed] || areas[seed] == unpainted {
			continue
		}
		var size, perimeter int64
		var borders [tile.Blocked + 1]int64
		patch := append(b.pending[:0], seed)
		seen[seed], seen[m.Next(seed)], seen[m.Next(m.Next(seed))] = true, true, true
		for i := 0; i < len(patch); i++ {
			size += b.doubleArea(patch[i])
			for _, e := range [3]cdt.Edge{patch[i], m.Next(patch[i]), m.Next(m.Next(patch[i]))} {
				if twin := e.Twin(); areas[twin] != areas[seed] {
					length := distance(m.Start(e), m.Start(twin))
					perimeter += length
					if areas[twin] != unpainted {
						borders[areas[twin]] += length
					}
				} else if !seen[twin] {
					seen[twin], seen[m.Next(twin)], seen[m.Next(m.Next(twin))] = true, true, true
					patch = append(patch, twin)
				}
			}
		}
		// Twice the area over the perimeter is the width of a long patch.
		if longest := slices.Max(borders[:]); longest > 0 && size < perimeter*int64(b.limits.Paint)/2 {
			for _, e := range patch {
				b.paintTriangle(e, tile.AreaID(slices.Index(borders[:], longest)))
			}
		}
		b.pending = patch
	}
}
