package pathfind

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/connect/stitch"
	"navwatch/internal/tile"
)

// maze describes a random world: a lattice of triangles with holes, wound around its center like a spiral stair, and
// merged into convex polygons. Unless jittered it is full of collinear vertices and of areas that touch at a point.
type maze struct {
	tiles, storeys int
	blocked        float64
	jitter         int32
	// corner is the lowest tile.
	corner geom.Coord
}

const (
	mazeTileSquares = 4
	mazeSquare      = 2 * geom.Voxel
	mazeStorey      = 16 * geom.Voxel
)

var mazeGrid = geom.Grid{VoxelSize: 0.25, TileVoxels: mazeTileSquares * mazeSquare / geom.Voxel}

func randomMaze(r *rand.Rand) maze {
	far := geom.MaxCoordinate/mazeGrid.TileUnits() - 4
	return maze{
		tiles: 1 + r.IntN(3), storeys: 1 + r.IntN(2), blocked: 0.3 * r.Float64(),
		jitter: []int32{0, 0, 1, mazeSquare / 5}[r.IntN(4)],
		corner: []geom.Coord{{I: -1, J: -1}, {I: far, J: -far}}[r.IntN(2)],
	}
}

func (z maze) world(r *rand.Rand) *tile.World {
	size := z.tiles * mazeTileSquares
	nodes := z.nodes(r, size)
	angle := func(i, j float64) float64 { return math.Atan2(j-float64(size/2)-0.5, i-float64(size/2)-0.5) }
	faces := map[geom.Coord][][3]geom.Point{}
	for square := range z.storeys * size * size {
		i, j, storey := square%size, square/size%size, square/size/size
		if r.Float64() < z.blocked || i == size/2 && j == size/2 {
			continue
		}
		var quad [4]geom.Point
		for k, step := range [4][2]int{{0, 0}, {0, 1}, {1, 1}, {1, 0}} {
			turn := angle(float64(i+step[0]), float64(j+step[1])) / (2 * math.Pi)
			wrap := math.Round(angle(float64(i)+0.5, float64(j)+0.5)/(2*math.Pi) - turn)
			quad[k] = nodes[[2]int{i + step[0], j + step[1]}]
			quad[k].X -= int32(i/mazeTileSquares) * mazeGrid.TileUnits()
			quad[k].Z -= int32(j/mazeTileSquares) * mazeGrid.TileUnits()
			quad[k].Y = int32(turn*mazeStorey) + (int32(wrap)+int32(storey))*mazeStorey
		}
		coord := geom.Coord{I: z.corner.I + int32(i/mazeTileSquares), J: z.corner.J + int32(j/mazeTileSquares)}
		for k, half := r.IntN(2), 0; half < 2; k, half = k+2, half+1 {
			if r.Float64() >= z.blocked/3 {
				faces[coord] = append(faces[coord], [3]geom.Point{quad[k], quad[(k+1)%4], quad[(k+2)%4]})
			}
		}
	}
	tiles := map[geom.Coord]*tile.Tile{}
	seed := r.Uint64()
	for coord, triangles := range faces {
		tiles[coord] = assemble(merge(rand.New(rand.NewPCG(seed, uint64(coord.I*31+coord.J))), triangles))
	}
	world := stitch.World(mazeGrid, 0.2, tiles, stitch.Rules{})
	world.Agent = tile.Agent{Height: 1.8, MaxStep: 0.4}
	return world
}

func (z maze) nodes(r *rand.Rand, size int) map[[2]int]geom.Point {
	nodes := map[[2]int]geom.Point{}
	place := func(i int) int32 {
		if i%mazeTileSquares == 0 {
			return int32(i) * mazeSquare
		}
		return int32(i)*mazeSquare + r.Int32N(2*z.jitter+1) - z.jitter
	}
	for i := range size + 1 {
		for j := range size + 1 {
			nodes[[2]int{i, j}] = geom.Point{X: place(i), Z: place(j)}
		}
	}
	return nodes
}

type face struct {
	ring      []geom.Point
	triangles [][3]geom.Point
}

// merge joins random neighbours for as long as they stay convex.
func merge(r *rand.Rand, triangles [][3]geom.Point) []face {
	var faces []face
	for _, t := range triangles {
		faces = append(faces, face{t[:], [][3]geom.Point{t}})
	}
	for range r.IntN(3 * len(faces)) {
		i := r.IntN(len(faces))
		a := faces[i].ring
		k := r.IntN(len(a))
		j, l := findEdge(faces, a[(k+1)%len(a)], a[k])
		if j < 0 {
			continue
		}
		b := faces[j].ring
		ring := slices.Concat(a[k+1:], a[:k], b[l+1:], b[:l])
		convex := len(ring) <= tile.MaxCorners
		for n := range ring {
			turn := geom.Turn(ring[n], ring[(n+1)%len(ring)], ring[(n+2)%len(ring)])
			convex = convex && turn >= 0 && slices.Index(ring, ring[n]) == n
		}
		if convex {
			faces[i] = face{ring, slices.Concat(faces[i].triangles, faces[j].triangles)}
			faces = slices.Delete(faces, j, j+1)
		}
	}
	return faces
}

func findEdge(faces []face, from, to geom.Point) (index, edge int) {
	for i, f := range faces {
		if k := slices.Index(f.ring, from); k >= 0 && f.ring[(k+1)%len(f.ring)] == to {
			return i, k
		}
	}
	return -1, -1
}

func borderOf(a, b geom.Point) (geom.Side, bool) {
	far := mazeGrid.TileUnits()
	side := slices.Index([]bool{a.X == far && b.X == far, a.Z == far && b.Z == far, a.X == 0 && b.X == 0, a.Z == 0 && b.Z == 0}, true)
	return geom.Side(side), side >= 0
}

// assemble makes a tile of faces. It leaves out straight corners on the border, so that links cover parts of edges.
func assemble(faces []face) *tile.Tile {
	t := &tile.Tile{}
	vertex := func(p geom.Point) int32 {
		if !slices.Contains(t.Vertices, p) {
			t.Vertices = append(t.Vertices, p)
		}
		return int32(slices.Index(t.Vertices, p))
	}
	for i, f := range faces {
		polygon := tile.Polygon{Island: -1, FirstTriangle: int32(len(t.DetailTriangles)), TriangleCount: int32(len(f.triangles))}
		for _, v := range f.triangles {
			t.DetailTriangles = append(t.DetailTriangles, [3]int32{vertex(v[0]), vertex(v[1]), vertex(v[2])})
		}
		for k, from := range f.ring {
			before, to := f.ring[(k+len(f.ring)-1)%len(f.ring)], f.ring[(k+1)%len(f.ring)]
			side, border := borderOf(from, to)
			if earlier, _ := borderOf(before, from); border && earlier == side {
				continue
			}
			beyond, _ := findEdge(faces, to, from)
			if border {
				beyond = int(tile.Border)
				portal := tile.Portal{Side: side, Polygon: int32(i), Edge: polygon.Count}
				for _, v := range f.ring {
					if geom.Turn(from, to, v) == 0 {
						portal.Profile = append(portal.Profile, vertex(v))
					}
				}
				slices.SortFunc(portal.Profile, func(a, b int32) int { return cmp.Compare(side.Along(t.Vertices[a]), side.Along(t.Vertices[b])) })
				t.Portals = append(t.Portals, portal)
			}
			polygon.Corners[polygon.Count], polygon.Neighbours[polygon.Count] = vertex(from), int32(beyond)
			polygon.Count++
		}
		t.Polygons = append(t.Polygons, polygon)
	}
	slices.SortFunc(t.Portals, func(a, b tile.Portal) int {
		p, q := t.Vertices[a.Profile[0]], t.Vertices[b.Profile[0]]
		return cmp.Or(cmp.Compare(a.Side, b.Side), cmp.Compare(a.Side.Along(p), b.Side.Along(q)), cmp.Compare(p.Y, q.Y))
	})
	for i := range t.Polygons {
		if t.Polygons[i].Island < 0 {
			paintPiece(t, int32(i))
			t.Islands++
		}
	}
	return t
}

func paintPiece(t *tile.Tile, index int32) {
	if index < 0 || t.Polygons[index].Island >= 0 {
		return
	}
	polygon := &t.Polygons[index]
	polygon.Island = t.Islands
	for _, beyond := range polygon.Neighbours[:polygon.Count] {
		paintPiece(t, beyond)
	}
}
