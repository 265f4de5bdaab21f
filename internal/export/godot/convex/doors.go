package convex

import (
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile/cut"
)

// onLine is how far from a line a vertex may be and still count as on it, in grid units: more than rounding moves it.
const onLine = 1.5

// markDoors divides the triangles along the shapes' outlines, and gives those inside regions of their own. [cut.Mark]
// does not serve, because its detail triangles do not meet edge to edge.
func (m *mesh) markDoors(grid geom.Grid, shapes []*cut.Shape) {
	if len(shapes) == 0 {
		return
	}
	d := doorMarker{mesh: m, grid: grid, byTile: map[geom.Coord][]int32{}, withDoor: map[[2]int32]int32{}}
	for number := range m.faces {
		d.list(int32(number))
	}
	for _, shape := range shapes {
		for k, a := range shape.Outline {
			d.divide(d.facesIn(shape), a, shape.Outline[(k+1)%len(shape.Outline)])
		}
		for _, number := range d.facesIn(shape) {
			m.faces[number].region = d.regionWith(m.faces[number].region, shape.Label)
		}
	}
}

type doorMarker struct {
	*mesh
	grid geom.Grid
	// byTile lists the faces of each tile.
	byTile map[geom.Coord][]int32
	// withDoor holds the region that a region becomes with a door's label.
	withDoor map[[2]int32]int32
}

func (d *doorMarker) list(number int32) {
	t := d.triangle(d.faces[number].corners)
	middle := geom.Mean([]geom.Vec{t[0].Vec(), t[1].Vec(), t[2].Vec()}).Scale(1 / float64(d.grid.TileUnits()))
	coord := geom.Coord{I: int32(math.Floor(middle[0])), J: int32(math.Floor(middle[2]))}
	d.byTile[coord] = append(d.byTile[coord], number)
}

// facesIn returns the faces that reach into a shape, in order.
func (d *doorMarker) facesIn(shape *cut.Shape) (inside []int32) {
	for coord := range cut.Touched(shape, d.grid, d.byTile) {
		for _, number := range d.byTile[coord] {
			if reachesInto(d.triangle(d.faces[number].corners), shape) {
				inside = append(inside, number)
			}
		}
	}
	slices.Sort(inside)
	return inside
}

func reachesInto(t [3]geom.Point, shape *cut.Shape) bool {
	if !shape.Box.Meets(geom.Nowhere.With(t[0]).With(t[1]).With(t[2])) {
		return false
	}
	part := []geom.Vec{t[0].Vec(), t[1].Vec(), t[2].Vec()}
	for k, a := range shape.Outline {
		inward := shape.Outline[(k+1)%len(shape.Outline)].XZ().Sub(a.XZ()).Left()
		if _, part = geom.Split(part, func(v geom.Vec) float64 { return v.XZ().Sub(a.XZ()).Dot(inward) - onLine }, 0); part == nil {
			return false
		}
	}
	box := geom.BoxOf(part)
	return box.Min[1] <= float64(shape.Box.Max.Y) && box.Max[1] >= float64(shape.Box.Min.Y)
}

// divide splits the edges of some triangles that cross the line from a to b.
func (d *doorMarker) divide(faces []int32, a, b geom.Point) {
	left := b.XZ().Sub(a.XZ()).Left()
	var edges [][2]int32
	for _, number := range faces {
		c := d.faces[number].corners
		edges = append(edges, [2]int32{c[0], c[1]}, [2]int32{c[1], c[2]}, [2]int32{c[2], c[0]})
	}
	for _, edge := range edges {
		p, q := d.points[edge[0]], d.points[edge[1]]
		if u, v := p.XZ().Sub(a.XZ()).Dot(left), q.XZ().Sub(a.XZ()).Dot(left); min(u, v) < -onLine && max(u, v) > onLine {
			d.split(edge[0], edge[1], p.Vec().Lerp(q.Vec(), u/(u-v)))
		}
	}
}

// split puts a vertex on an edge, at the nearest grid point that turns no triangle over.
func (d *doorMarker) split(a, b int32, at geom.Vec) {
	type side struct{ number, from, to, apex int32 }
	var sides []side
	for _, edge := range [2][2]int32{{a, b}, {b, a}} {
		if number, found := d.leftOf(edge[0], edge[1]); found {
			sides = append(sides, side{number, edge[0], edge[1], d.faces[number].from(edge[1], 1)})
		}
	}
	if len(sides) == 0 { // it has been split from its other side
		return
	}
	for _, shift := range []geom.Vec{{}, {-0.5, 0, -0.5}, {0.5, 0, -0.5}, {-0.5, 0, 0.5}, {0.5, 0, 0.5}} {
		p := at.Add(shift).Round()
		if slices.ContainsFunc(sides, func(s side) bool {
			return geom.Turn(d.points[s.from], p, d.points[s.apex]) <= 0 || geom.Turn(p, d.points[s.to], d.points[s.apex]) <= 0
		}) {
			continue
		}
		vertex := int32(len(d.points))
		d.points, d.around, d.locked = append(d.points, p), append(d.around, nil), append(d.locked, false)
		for _, s := range sides {
			f := d.faces[s.number]
			d.remove(s.number)
			d.add(face{[]int32{s.from, vertex, s.apex}, f.region, f.covers})
			d.list(d.add(face{[]int32{vertex, s.to, s.apex}, f.region, f.covers}))
		}
		return
	}
}

// regionWith relies on the labels coming in order.
func (d *doorMarker) regionWith(region, label int32) int32 {
	old := d.regions[region]
	if slices.Contains(old.Doors, label) {
		return region
	}
	key := [2]int32{region, label}
	if _, known := d.withDoor[key]; !known {
		d.withDoor[key] = int32(len(d.regions))
		d.regions = append(d.regions, Region{Area: old.Area, Doors: append(slices.Clip(old.Doors), label)})
	}
	return d.withDoor[key]
}
