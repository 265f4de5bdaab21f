package pathfind

// Polygon names a polygon of one mesh.
type Polygon = ref

// AppendCorridor adds the polygons that the path of a search that has ended crosses, in order. An edge or a link leads from
// each to the next.
func (s *PathSearch) AppendCorridor(corridor []Polygon) []Polygon {
	m := s.mesh
	corridor = append(corridor, s.start.poly)
	add := func(poly ref) { corridor = s.flood.appendWay(m, corridor, poly) }
	for i := range s.best[1:] {
		from, to := &s.best[i], &s.best[i+1]
		if from.link != nil {
			add(ref{m.slots[from.link.From.Tile], from.link.From.Polygon})
			exit, _ := m.exitPoly(from.link)
			corridor = append(corridor, exit)
		} else if from.anchor != to.anchor {
			// At a corner, the bend's own polygon may be off the way.
			first := corridor[len(corridor)-1]
			if m.closestIn(first, from.anchor.float()) != from.anchor.float() {
				first = from.poly
			}
			m.walk(first, from.anchor, to.anchor, add)
		}
	}
	if s.bestOutcome.complete {
		add(s.bestEnd.poly)
	}
	return corridor
}

// appendWay extends a corridor to a polygon that its last one touches, through the fewest polygons.
func (f *flood) appendWay(m *Mesh, corridor []ref, to ref) []ref {
	last := corridor[len(corridor)-1]
	if m.adjoins(last, to) { // nearly always
		return append(corridor, to)
	}
	// The flood runs backwards, and marks each polygon with 1 + the index of the next on the way.
	f.reset()
	f.polys = append(f.polys, to)
	*f.seen.atPoly(m, to) = 1
	for i := 0; i < len(f.polys) && *f.seen.atPoly(m, last) == 0; i++ {
		m.enter(f.polys[i])
		for _, e := range m.edgesOf(f.polys[i]) {
			if !m.wall(&e) && *f.seen.atPoly(m, m.polyOf(e.twin)) == 0 {
				*f.seen.atPoly(m, m.polyOf(e.twin)) = int32(i + 1)
				f.polys = append(f.polys, m.polyOf(e.twin))
			}
		}
	}
	for last != to && *f.seen.atPoly(m, last) != 0 {
		last = f.polys[*f.seen.atPoly(m, last)-1]
		corridor = append(corridor, last)
	}
	return corridor
}

// adjoins reports whether an edge leads from one polygon into another.
func (m *Mesh) adjoins(poly, other ref) bool {
	edges := m.edgesOf(poly)
	for i := range edges {
		if !m.wall(&edges[i]) && m.polyOf(edges[i].twin) == other {
			return true
		}
	}
	return false
}
