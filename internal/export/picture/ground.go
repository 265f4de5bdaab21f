package picture

import (
	"cmp"
	"image"
	"image/color"
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// palette is Okabe and Ito's, which stays distinct under the common kinds of colour blindness. The first colour is
// kept for the largest island.
var palette = []color.RGBA{
	{0x56, 0xb4, 0xe9, 255}, {0xe6, 0x9f, 0x00, 255}, {0x00, 0x9e, 0x73, 255}, {0xcc, 0x79, 0xa7, 255},
	{0xf0, 0xe4, 0x42, 255}, {0xd5, 0x5e, 0x00, 255}, {0x00, 0x72, 0xb2, 255},
}

// A value in the ground's layer is an index into the palette, under five bits of brightness.
const colorBits = 7

// ground is the navmesh with its islands ranked.
type ground struct {
	world    *tile.World
	box      geom.Box
	polygons int
	// islands are ordered by falling area, and ranks indexes them.
	islands []island
	ranks   map[tile.Component]int
	// areas marks the area IDs that any polygon has.
	areas [tile.Blocked + 1]bool
}

type island struct {
	name tile.Component
	area float64
}

// face is a polygon that is not dropped.
type face struct {
	tile.Placed
	*tile.Polygon
	grid   geom.Grid
	number int32
}

func (g *ground) faces(yield func(face) bool) {
	for _, placed := range g.world.Tiles {
		for i := range placed.Tile.Polygons {
			polygon := &placed.Tile.Polygons[i]
			if !placed.Stitch.Islands[polygon.Island].Dropped && !yield(face{placed, polygon, g.world.Grid, int32(i)}) {
				return
			}
		}
	}
}

func (f face) component() tile.Component { return f.Stitch.Islands[f.Island].Component }

func (f face) position(vertex int32) geom.Vec {
	return f.grid.Position(f.grid.Global(f.Coord, f.Tile.Vertices[vertex]))
}

func (f face) triangles(yield func([3]geom.Vec) bool) {
	for _, t := range f.Tile.TrianglesOf(f.Polygon) {
		if !yield([3]geom.Vec{f.position(t[0]), f.position(t[1]), f.position(t[2])}) {
			return
		}
	}
}

// edge returns the ends of edge k on the page.
func (f face) edge(v view, k int32) (from, to geom.Vec) {
	return v.onPage(f.position(f.Corners[k])), v.onPage(f.position(f.Corners[(k+1)%f.Count]))
}

// isWall reports whether edge k leads nowhere.
func (f face) isWall(k int32) bool {
	return f.Neighbours[k] < 0 && !slices.ContainsFunc(f.Stitch.PortalSpans, func(span tile.PortalSpan) bool {
		portal := f.Tile.Portals[span.Portal]
		return portal.Polygon == f.number && portal.Edge == k
	})
}

func newGround(world *tile.World) *ground {
	g := &ground{world: world, box: geom.EmptyBox(), ranks: map[tile.Component]int{}}
	for f := range g.faces {
		g.polygons++
		g.areas[f.Area] = true
		if _, known := g.ranks[f.component()]; !known {
			g.ranks[f.component()] = len(g.islands)
			g.islands = append(g.islands, island{name: f.component()})
		}
		own := &g.islands[g.ranks[f.component()]]
		for t := range f.triangles {
			own.area += t[1].Sub(t[0]).Cross(t[2].Sub(t[0]))[1] / 2
			g.box = g.box.With(t[0]).With(t[1]).With(t[2])
		}
	}
	slices.SortStableFunc(g.islands, func(a, b island) int { return cmp.Compare(b.area, a.area) })
	for rank, island := range g.islands {
		g.ranks[island.name] = rank
	}
	return g
}

func colorOf(rank int) uint8 {
	if rank == 0 {
		return 0
	}
	return uint8(1 + (rank-1)%(len(palette)-1))
}

func (g *ground) layer(v view) *layer {
	l := newLayer(v)
	for f := range g.faces {
		shade := colorOf(g.ranks[f.component()])
		for t := range f.triangles {
			l.fill(t, brightness(unitNormal(t))&^colorBits|shade)
		}
	}
	return l
}

// topView knows what can be seen from above.
type topView struct {
	view
	// areas may be nil.
	level, floors, areas *layer
	// slack is how far under the top surface a point may be, and still count as on it.
	slack float32
}

// sees reports whether a point, in pixels of the page, is in the open. On the edge of a roof either answer will do.
func (s topView) sees(x, y int, height float64) bool {
	i := (y-s.area.Min.Y)*s.samples*s.level.width + (x-s.area.Min.X)*s.samples
	return float32(height)+s.slack >= max(s.level.top[i], s.floors.top[i])
}

// paint fills the map with the mean of each pixel's samples, which are numbered as in a layer.
func paint(img *image.RGBA, v view, shade func(sample int) color.RGBA) {
	count := v.samples * v.samples
	for y := range v.area.Dy() {
		for x := range v.area.Dx() {
			var r, g, b int
			for n := range count {
				c := shade(((y*v.samples+n/v.samples)*v.area.Dx()+x)*v.samples + n%v.samples)
				r, g, b = r+int(c.R), g+int(c.G), b+int(c.B)
			}
			img.SetRGBA(v.area.Min.X+x, v.area.Min.Y+y, color.RGBA{uint8(r / count), uint8(g / count), uint8(b / count), 255})
		}
	}
}

func (s topView) shade(i int) color.RGBA {
	level, floor := s.level.top[i], s.floors.top[i]
	under, light := paper, s.floors.value[i]|colorBits
	if level != nothing {
		light = s.level.value[i]
		under = mix(color.RGBA{A: 255}, stone, float64(light)/255)
	}
	if floor == nothing {
		return under
	}
	tint := palette[s.floors.value[i]&colorBits]
	if floor+s.slack < level {
		return mix(under, s.hatched(tint, i), 0.25)
	}
	// The level's dark lines are steps here, and must not look like the outline of the navmesh.
	under, light = mix(under, stone, 0.3), max(light, 150)
	return s.hatched(mix(under, mix(color.RGBA{A: 255}, tint, min(1, float64(light)/195)), 0.72), i)
}

func (s topView) hatched(c color.RGBA, i int) color.RGBA {
	if s.areas == nil || s.areas.value[i] == 0 {
		return c
	}
	em := s.em * float64(s.samples)
	return hatch(c, s.areas.value[i], float64(i%s.areas.width)/em, float64(i/s.areas.width)/em)
}

// drawEdges draws the polygons' edges faintly, and then the walls. It reports whether any is hidden.
func (g *ground) drawEdges(p *pen, s topView) (hidden bool) {
	for _, walls := range []bool{false, true} {
		for f := range g.faces {
			dark := mix(palette[colorOf(g.ranks[f.component()])], ink, 0.6)
			for k := range f.Count {
				if f.isWall(k) != walls || f.Neighbours[k] > f.number {
					continue
				}
				a, b := f.edge(s.view, k)
				length := math.Hypot(b[0]-a[0], b[2]-a[2])
				p.stroke(a, b, s.lineWeight*s.em/11, dark, func(x, y int, share float64) float64 {
					height := a[1] + (b[1]-a[1])*share
					switch open := s.sees(x, y, height); {
					case height > s.ceiling || !open && !walls:
						return 0
					case !walls:
						return 0.22 * s.lineWeight
					case open:
						return 1
					}
					hidden = true
					return 0.7 * float64(1-int(share*length/(0.3*s.em))%2)
				})
			}
		}
	}
	return hidden
}
