package polygonize

import (
	"cmp"
	"errors"
	"slices"

	"navwatch/internal/bake/cdt"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/scratch"
	"navwatch/internal/base/unionfind"
	"navwatch/internal/tile"
)

// assembler gathers the polygons of a tile's regions, and joins them along their cuts.
type assembler struct {
	tile tile.Tile
	// profiles holds the portals' profiles one after another.
	profiles []int32
	// onCuts finds the vertices that two regions share, and openCuts the cut edges still waiting for their other side.
	onCuts   map[geom.Point]int32
	openCuts map[[2]int32]polygonEdge
	// numbers gives the tile's vertex for each of the mesh's vertices, or -1.
	numbers   []int32
	triangles []cdt.Edge
	islands   unionfind.Sets
}

type polygonEdge struct{ polygon, edge int32 }

func (a *assembler) reset() {
	t := &a.tile
	t.Vertices, t.Polygons, t.DetailTriangles = t.Vertices[:0], t.Polygons[:0], t.DetailTriangles[:0]
	t.Portals, t.Enclosures, a.profiles = t.Portals[:0], nil, a.profiles[:0]
	if a.onCuts == nil {
		a.onCuts, a.openCuts = map[geom.Point]int32{}, map[[2]int32]polygonEdge{}
	}
	clear(a.onCuts)
	clear(a.openCuts)
}

func (a *assembler) add(m *cdt.Mesh, polygons *polygonSet, corners []corner, limits *Limits) {
	a.addVertices(m, corners, limits.Touching)
	base := int32(len(a.tile.Polygons))
	for i := range polygons.all {
		p := &polygons.all[i]
		out := tile.Polygon{Count: p.count, Area: p.area}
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
	a.numbers = scratch.Resize(a.numbers, len(m.Points))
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
	start := len(a.profiles)
	eachOnSeam(m, from, func(vertex int32) { a.profiles = append(a.profiles, a.numbers[vertex]) })
	p := tile.Portal{Polygon: here.polygon, Edge: here.edge, Profile: slices.Clip(a.profiles[start:])}
	switch {
	case from.at.X == to.X && to.X == tileSize:
		p.Side = geom.PlusX
	case from.at.X == to.X:
		p.Side = geom.MinusX
	case to.Z == tileSize:
		p.Side = geom.PlusZ
	default:
		p.Side = geom.MinusZ
	}
	if p.Side.Along(from.at) > p.Side.Along(to) {
		slices.Reverse(p.Profile)
	}
	a.tile.Portals = append(a.tile.Portals, p)
}

// addTriangles appends the mesh's triangles, grouped by the polygons that are their labels.
func (a *assembler) addTriangles(m *cdt.Mesh, polygons []tile.Polygon) {
	a.triangles = m.AppendTriangles(a.triangles[:0])
	for _, e := range a.triangles {
		polygons[m.Label(e)].TriangleCount++
	}
	total := int32(len(a.tile.DetailTriangles))
	for i := range polygons {
		p := &polygons[i]
		p.FirstTriangle, p.TriangleCount, total = total, 0, total+p.TriangleCount
	}
	a.tile.DetailTriangles = slices.Grow(a.tile.DetailTriangles, int(total)-len(a.tile.DetailTriangles))[:total]
	for _, e := range a.triangles {
		p := &polygons[m.Label(e)]
		corners := &a.tile.DetailTriangles[p.FirstTriangle+p.TriangleCount]
		corners[0], corners[1], corners[2] = a.numbers[m.From(e)], a.numbers[m.To(e)], a.numbers[m.To(m.Next(e))]
		p.TriangleCount++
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
	out := &a.tile
	out.Islands = a.numberIslands()
	slices.SortFunc(out.Portals, func(p, q tile.Portal) int {
		first, second := out.Vertices[p.Profile[0]], out.Vertices[q.Profile[0]]
		return cmp.Or(cmp.Compare(p.Side, q.Side), cmp.Compare(p.Side.Along(first), q.Side.Along(second)),
			cmp.Compare(first.Y, second.Y))
	})
	return out, nil
}

// numberIslands gives each polygon the number of its connected group, and returns how many there are.
func (a *assembler) numberIslands() (count int32) {
	polygons := a.tile.Polygons
	a.islands.Reset(len(polygons))
	for i := range polygons {
		for _, beyond := range polygons[i].Neighbours[:polygons[i].Count] {
			if beyond > int32(i) {
				a.islands.Join(int32(i), beyond)
			}
		}
	}
	for i := range polygons {
		if first := a.islands.Root(int32(i)); first < int32(i) {
			polygons[i].Island = polygons[first].Island
		} else {
			polygons[i].Island = count
			count++
		}
	}
	return count
}
