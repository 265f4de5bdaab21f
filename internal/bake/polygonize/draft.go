package polygonize

import (
	"cmp"
	"errors"
	"slices"

	"navwatch/internal/bake/cdt"
	"navwatch/internal/base/geom"
)

// draft is what is kept of a region in which all lines have been drawn.
type draft struct {
	corners []corner
	// splits has, for each corner, the vertices that the edge from it has gained, in order.
	splits [][]split
	chains []chain
	// area is the whole region's area, if there are no chains.
	area int32
}

type split struct {
	at geom.Point
	// needed is set if a chain ends there.
	needed bool
}

// chain is a line between two areas, from one junction or contour to the next. A ring ends where it starts.
type chain struct {
	points      []geom.Point
	left, right int32
}

func flat(p geom.Point) geom.Point { return geom.Point{X: p.X, Z: p.Z} }

func (b *Builder) takeDraft() *draft {
	m := &b.mesh
	d := &draft{corners: slices.Clone(b.corners), splits: make([][]split, len(b.corners)), area: m.Label(b.corners[0].edge)}
	// parting lists the edges from each vertex that have two areas beside them, and onward has its edge of the contour.
	parting, onward := make([][]cdt.Edge, len(m.Points)), map[int32]cdt.Edge{}
	for e := range m.Edges() {
		switch left, right := m.Label(e), m.Label(e.Twin()); {
		case left != cdt.Outside && right == cdt.Outside:
			onward[m.From(e)] = e
		case left != cdt.Outside && left != right:
			parting[m.From(e)] = append(parting[m.From(e)], e)
		}
	}
	for i := range d.corners {
		for v := m.To(onward[cdt.FrameVertices+int32(i)]); v != cdt.FrameVertices+d.corners[i].next; v = m.To(onward[v]) {
			d.splits[i] = append(d.splits[i], split{flat(m.Points[v]), len(parting[v]) > 0})
		}
	}
	isEnd := func(v int32) bool {
		_, onContour := onward[v]
		return onContour || len(parting[v]) != 2
	}
	taken := make([]bool, m.Edges()/2)
	for _, rings := range [2]bool{false, true} {
		for _, e := range slices.Concat(parting...) {
			if taken[e/2] || !rings && !isEnd(m.From(e)) {
				continue
			}
			c := chain{[]geom.Point{flat(m.Start(e))}, m.Label(e), m.Label(e.Twin())}
			for !taken[e/2] {
				taken[e/2], c.points = true, append(c.points, flat(m.End(e)))
				if !isEnd(m.To(e)) {
					e = parting[m.To(e)][0] ^ parting[m.To(e)][1] ^ e.Twin() // the way on, and not the way back
				}
			}
			d.chains = append(d.chains, c)
		}
	}
	return d
}

var errAreas = errors.New("the areas of a floor do not fit together")

// redraw triangulates the region with its chains. Simplified chains may cross, and are then tried more strictly; the last
// try has only edges that the draft had.
func (b *Builder) redraw(d *draft, region *Region, ground Ground) error {
	for _, tolerance := range [...]int32{b.limits.AreaEdge, b.limits.AreaEdge / 4, 1, -1} {
		b.splitContour(d, region, ground, tolerance < 0)
		if b.addChains(d, ground, tolerance) {
			return nil
		}
	}
	return errAreas
}

// splitContour makes the region's corners the draft's corners, with the splits that chains need, or with all.
func (b *Builder) splitContour(d *draft, region *Region, ground Ground, all bool) {
	b.corners = append(b.corners[:0], d.corners...)
	for i, c := range d.corners {
		var points []geom.Point
		for _, s := range d.splits[i] {
			if s.needed || all {
				points = append(points, s.at)
			}
		}
		if c.kind == Cut {
			points = b.shareOnCut(c.at, d.corners[c.next].at, points)
		}
		profile := []geom.Point{c.at}
		for _, p := range region.Contour[c.firstHeight:c.endHeight] {
			profile = append(profile, p.At)
		}
		profile = append(profile, d.corners[c.next].at)
		for last := int32(i); len(points) > 0; last, points = int32(len(b.corners)-1), points[1:] {
			added := b.corners[last]
			added.prev, added.anchor = last, ground.Locate(points[0].X, points[0].Z)
			added.at = points[0]
			if c.kind == Wall {
				added.at.Y, added.anchor = ground.HeightAt(added.anchor, added.at.X, added.at.Z)
			} else {
				var before, after int32
				added.at.Y, before, after = onProfile(profile, added.at)
				b.corners[last].endHeight, added.firstHeight = c.firstHeight+before, c.firstHeight+after
			}
			b.corners[last].next, b.corners[added.next].prev = int32(len(b.corners)), int32(len(b.corners))
			b.corners = append(b.corners, added)
		}
	}
}

// shareOnCut adds points to a cut, and returns them all in order.
func (b *Builder) shareOnCut(from, to geom.Point, points []geom.Point) []geom.Point {
	name := [2]geom.Point{from, to}
	if geom.CompareXZ(from, to) > 0 {
		name = [2]geom.Point{to, from}
	}
	for _, p := range points {
		if !slices.Contains(b.onCuts[name], p) {
			b.onCuts[name], b.cutsGrew = append(b.onCuts[name], p), true
		}
	}
	points = slices.SortedFunc(slices.Values(b.onCuts[name]), func(p, q geom.Point) int {
		return cmp.Or(cmp.Compare(dot(name[0], name[1], p), dot(name[0], name[1], q)), geom.CompareXZ(p, q))
	})
	if name[0] != from {
		slices.Reverse(points)
	}
	return points
}

// onProfile returns the height of a seam at a point between its ends, whichever way it runs. It also returns how many
// of the seam's inner points come before that one, and how many do not come after it.
func onProfile(profile []geom.Point, at geom.Point) (y, before, notAfter int32) {
	along := func(p geom.Point) int64 { return dot(profile[0], profile[len(profile)-1], p) }
	for int(before) < len(profile)-2 && along(profile[before+1]) < along(at) {
		before++
	}
	a, b := profile[before], profile[before+1]
	if flat(b) == at {
		return b.Y, before, before + 1
	}
	if geom.CompareXZ(a, b) > 0 {
		a, b = b, a
	}
	return a.Y + int32(float64(b.Y-a.Y)*(float64(dot(a, b, at))/float64(squaredDistance(a, b)))), before, before
}

// addChains triangulates the corners with the simplified chains, and reports whether each area is then on its side.
func (b *Builder) addChains(d *draft, ground Ground, tolerance int32) bool {
	vertices := make(map[geom.Point]int32, len(b.corners))
	for i := range b.corners {
		vertices[flat(b.corners[i].at)] = cdt.FrameVertices + int32(i)
	}
	excess := func(p, from, to geom.Point) float64 { return distanceToSegment(p, from, to) - float64(tolerance) }
	lines := make([][]geom.Point, len(d.chains))
	for i, c := range d.chains {
		lines[i] = append(AppendBends(nil, c.points, excess), c.points[len(c.points)-1])
		for _, p := range lines[i] {
			if _, known := vertices[p]; !known {
				own := int32(len(b.corners))
				vertices[p] = cdt.FrameVertices + own
				c := corner{at: p, kind: inner, prev: own, next: own}
				c.at.Y, c.anchor = ground.HeightAt(ground.Locate(p.X, p.Z), p.X, p.Z)
				b.corners = append(b.corners, c)
			}
		}
	}
	if !b.triangulateCorners() {
		return false
	}
	seeds := make([][]cdt.Edge, len(lines))
	for i, line := range lines {
		for k := 1; k < len(line); k++ {
			if line[k-1] == line[k] || geom.OnBorder(line[k-1], line[k], b.limits.TileSize) {
				return false
			}
			e, _ := b.mesh.Constrain(vertices[line[k-1]], vertices[line[k]])
			seeds[i] = append(seeds[i], e)
			if e == cdt.None {
				return false
			}
		}
	}
	if len(lines) == 0 {
		b.mesh.Relabel(inside, d.area)
	}
	for i, c := range d.chains {
		if slices.ContainsFunc(seeds[i], func(e cdt.Edge) bool { return !b.fillArea(e, c.left) || !b.fillArea(e.Twin(), c.right) }) {
			return false
		}
	}
	return true
}

// fillArea gives an area to the triangles around a seed, up to fixed edges. It fails if they are outside or have another.
func (b *Builder) fillArea(seed cdt.Edge, area int32) bool {
	if b.mesh.Label(seed) == inside {
		b.mesh.Fill(seed, area)
	}
	return b.mesh.Label(seed) == area
}
