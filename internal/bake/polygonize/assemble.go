package polygonize

import (
	"cmp"
	"errors"
	"slices"

	"navwatch/internal/bake/cdt"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// assembler gathers the polygons of a tile's sheets, and joins them along their cuts.
type assembler struct {
	tile tile.Tile
	// profiles holds the portals' profiles one after another; portals refer to it by position until the end.
	profiles []int32
	portals  []portal
	// onCuts finds the vertices that two sheets share, and openCuts the cut edges still waiting for their other side.
	onCuts   map[geom.Point]int32
	openCuts map[[2]int32]polygonEdge
	// numbers gives the tile's vertex for each of the mesh's, or -1.
	numbers []int32
	pending []int32
}

type polygonEdge struct{ polygon, edge int32 }

type portal struct {
	polygonEdge
	side       geom.Side
	start, end int
}

func (a *assembler) reset() {
	t := &a.tile
	t.Vertices, t.Polygons, t.DetailTriangles = t.Vertices[:0], t.Polygons[:0], t.DetailTriangles[:0]
	a.profiles, a.portals = a.profiles[:0], a.portals[:0]
	if a.onCuts == nil {
		a.onCuts, a.openCuts = map[geom.Point]int32{}, map[[2]int32]polygonEdge{}
	}
	clear(a.onCuts)
	clear(a.openCuts)
}

func (a *assembler) add(m *cdt.Mesh, polygons *polygonSet, corners []corner, areas []tile.AreaID, limits *Limits) {
	a.addVertices(m, corners, limits.Touching)
	base := int32(len(a.tile.Polygons))
	for i := range polygons.all {
		p := &polygons.all[i]
		out := tile.Polygon{Count: p.count, Area: areas[p.edges[0]]}
		for k := range p.count {
			out.Corners[k] = a.numbers[p.corners[k]]
		}
		for k := range p.count {
			here := polygonEdge{base + int32(i), k}
			switch from := &corners[p.corners[k]-cdt.FrameVertices]; {
			case p.beyond[k] != cdt.Outside:
				out.Neighbours[k] = base + p.beyond[k]
			case from.kind == Wall:
				out.Neighbours[k] = tile.Wall
			case from.kind == Border:
				out.Neighbours[k] = tile.Border
				a.addPortal(m, here, from, corners[from.next].at, limits.TileSize)
			default:
				out.Neighbours[k] = a.joinCut(here, out.Corners[k], out.Corners[(k+1)%p.count])
			}
		}
		a.tile.Polygons = append(a.tile.Polygons, out)
	}
	a.addTriangles(m, a.tile.Polygons[base:])
}

// eachOnSeam calls visit for each vertex of the border or cut from a corner to the next one, both included.
func eachOnSeam(m *cdt.Mesh, from *corner, visit func(vertex int32)) {
	e := from.edge
	visit(m.From(e))
	for {
		visit(m.To(e))
		if m.To(e) == cdt.FrameVertices+from.next {
			return
		}
		for e = m.Next(e); !m.Fixed(e); {
			e = m.Around(e)
		}
	}
}

func (a *assembler) addVertices(m *cdt.Mesh, corners []corner, touching bool) {
	a.numbers = slices.Grow(a.numbers[:0], len(m.Points))[:len(m.Points)]
	for i := range a.numbers {
		a.numbers[i] = -1
	}
	number := func(vertex int32) int32 {
		if a.numbers[vertex] < 0 {
			a.numbers[vertex] = int32(len(a.tile.Vertices))
			a.tile.Vertices = append(a.tile.Vertices, m.Points[vertex])
		}
		return a.numbers[vertex]
	}
	share := func(vertex int32) {
		if shared, found := a.onCuts[m.Points[vertex]]; found {
			a.numbers[vertex] = shared
		} else {
			a.onCuts[m.Points[vertex]] = number(vertex)
		}
	}
	for i := range corners {
		if corners[i].kind == Cut {
			eachOnSeam(m, &corners[i], share)
		}
	}
	for vertex := int32(cdt.FrameVertices); int(vertex) < len(m.Points); vertex++ {
		if touching {
			share(vertex)
		}
		number(vertex)
	}
}

// joinCut returns the polygon on the other side of a cut edge. If that comes later, it will fill in both sides.
func (a *assembler) joinCut(here polygonEdge, from, to int32) int32 {
	other, found := a.openCuts[[2]int32{to, from}]
	if !found {
		a.openCuts[[2]int32{from, to}] = here
		return tile.Wall
	}
	delete(a.openCuts, [2]int32{to, from})
	a.tile.Polygons[other.polygon].Neighbours[other.edge] = here.polygon
	return other.polygon
}

func (a *assembler) addPortal(m *cdt.Mesh, here polygonEdge, from *corner, to geom.Point, tileSize int32) {
	p := portal{polygonEdge: here, start: len(a.profiles)}
	eachOnSeam(m, from, func(vertex int32) { a.profiles = append(a.profiles, a.numbers[vertex]) })
	p.end = len(a.profiles)
	switch {
	case from.at.X == to.X && to.X == tileSize:
		p.side = geom.PlusX
	case from.at.X == to.X:
		p.side = geom.MinusX
	case to.Z == tileSize:
		p.side = geom.PlusZ
	default:
		p.side = geom.MinusZ
	}
	if p.side.Along(from.at) > p.side.Along(to) {
		slices.Reverse(a.profiles[p.start:])
	}
	a.portals = append(a.portals, p)
}

// addTriangles appends the mesh's triangles, grouped by the polygons that are their regions.
func (a *assembler) addTriangles(m *cdt.Mesh, polygons []tile.Polygon) {
	leads := func(e cdt.Edge) bool { return m.Region(e) != cdt.Outside && e < m.Next(e) && e < m.Next(m.Next(e)) }
	for e := range m.Edges() {
		if leads(e) {
			polygons[m.Region(e)].TriangleCount++
		}
	}
	total := int32(len(a.tile.DetailTriangles))
	for i := range polygons {
		p := &polygons[i]
		p.FirstTriangle, p.TriangleCount, total = total, 0, total+p.TriangleCount
	}
	a.tile.DetailTriangles = slices.Grow(a.tile.DetailTriangles, int(total)-len(a.tile.DetailTriangles))[:total]
	for e := range m.Edges() {
		if leads(e) {
			p := &polygons[m.Region(e)]
			a.tile.DetailTriangles[p.FirstTriangle+p.TriangleCount] = [3]int32{
				a.numbers[m.From(e)], a.numbers[m.To(e)], a.numbers[m.To(m.Next(e))],
			}
			p.TriangleCount++
		}
	}
}

var errOpenCut = errors.New("two parts of a floor do not meet")

func (a *assembler) finish() (*tile.Tile, error) {
	if len(a.openCuts) > 0 {
		return nil, errOpenCut
	}
	if slices.ContainsFunc(a.tile.Polygons, func(p tile.Polygon) bool { return p.Area == tile.Blocked }) {
		a.removeBlocked()
	}
	if len(a.tile.Polygons) == 0 {
		return &tile.Tile{}, nil
	}
	out := &tile.Tile{
		Islands:         a.numberPieces(),
		Vertices:        slices.Clone(a.tile.Vertices),
		DetailTriangles: slices.Clone(a.tile.DetailTriangles),
	}
	out.Polygons = slices.Clone(a.tile.Polygons)
	slices.SortFunc(a.portals, func(p, q portal) int {
		first, second := out.Vertices[a.profiles[p.start]], out.Vertices[a.profiles[q.start]]
		return cmp.Or(cmp.Compare(p.side, q.side), cmp.Compare(p.side.Along(first), q.side.Along(second)),
			cmp.Compare(first.Y, second.Y))
	})
	profiles := slices.Clone(a.profiles)
	out.Portals = slices.Grow(out.Portals, len(a.portals))
	for _, p := range a.portals {
		out.Portals = append(out.Portals,
			tile.Portal{Side: p.side, Polygon: p.polygon, Edge: p.edge, Profile: profiles[p.start:p.end:p.end]})
	}
	return out, nil
}

// numberPieces floods the polygons, and returns how many groups they form.
func (a *assembler) numberPieces() (pieces int32) {
	polygons := a.tile.Polygons
	for i := range polygons {
		polygons[i].Island = -1
	}
	for seed := range polygons {
		if polygons[seed].Island >= 0 {
			continue
		}
		polygons[seed].Island = pieces
		for a.pending = append(a.pending[:0], int32(seed)); len(a.pending) > 0; {
			p := &polygons[a.pending[len(a.pending)-1]]
			a.pending = a.pending[:len(a.pending)-1]
			for _, beyond := range p.Neighbours[:p.Count] {
				if beyond >= 0 && polygons[beyond].Island < 0 {
					polygons[beyond].Island = pieces
					a.pending = append(a.pending, beyond)
				}
			}
		}
		pieces++
	}
	return pieces
}
