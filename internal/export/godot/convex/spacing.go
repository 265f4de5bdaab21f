package convex

import (
	"slices"

	"navwatch/internal/base/geom"
)

// separate raises or lowers each vertex that is within the spacing of another along every axis. Merging the two could
// close a narrow passage, and moving one sideways could turn a face over; a new height does neither.
//
// A border's vertices are moved first, with regard to one another alone, so that the other side moves them alike.
func (m *mesh) separate(borders []border, grid geom.Grid, spacing int32) {
	for _, b := range borders {
		taken := places{spacing, map[[2]int32][]geom.Point{}}
		for _, vertex := range b.vertices {
			if p := m.points[vertex]; b.side.Along(p)%grid.TileUnits() == 0 { // a tile's corner stays where it is
				taken.add(p)
			}
		}
		for _, vertex := range b.vertices {
			p := &m.points[vertex]
			switch fromCorner := remainder(b.side.Along(*p), grid.TileUnits()); {
			case fromCorner == 0:
			case geom.Abs(fromCorner) >= spacing:
				taken.place(p, spacing)
			default:
				// Four borders meet at a tile's corner and know nothing of each other, so each has every fourth level.
				level := int32(b.side & 1)
				if fromCorner < 0 {
					level += 2
				}
				p.Y -= remainder(p.Y-level*spacing, 4*spacing)
				taken.place(p, 4*spacing)
			}
		}
	}
	taken := places{spacing, make(map[[2]int32][]geom.Point, len(m.faces)-len(m.unused))}
	for vertex, p := range m.points {
		if m.locked[vertex] {
			taken.add(p)
		}
	}
	for vertex := range m.points {
		if !m.locked[vertex] && len(m.around[vertex]) > 0 {
			taken.place(&m.points[vertex], spacing)
		}
	}
}

// separateParts moves the few vertices that are close to one of another part, on the far side of a border.
func separateParts(regions []Region, spacing int32) {
	taken, heights := places{spacing, map[[2]int32][]geom.Point{}}, map[geom.Point]int32{}
	for _, region := range regions {
		for _, polygon := range region.Polygons {
			for k, p := range polygon {
				if height, known := heights[p]; known {
					polygon[k].Y = height
					continue
				}
				taken.place(&polygon[k], spacing)
				heights[p] = polygon[k].Y
			}
		}
	}
}

// remainder returns a number less the nearest multiple of a step.
func remainder(number, step int32) int32 {
	return ((number+step/2)%step+step)%step - step/2
}

// places holds points by their column, which is twice the spacing wide.
type places struct {
	spacing int32
	columns map[[2]int32][]geom.Point
}

func (s places) column(x, z int32) [2]int32 {
	return [2]int32{x / (2 * s.spacing), z / (2 * s.spacing)}
}

func (s places) add(p geom.Point) {
	s.columns[s.column(p.X, p.Z)] = append(s.columns[s.column(p.X, p.Z)], p)
}

// place moves a point up or down by the fewest steps that take it clear of the others, and adds it.
func (s places) place(p *geom.Point, step int32) {
	var heights []int32
	low, high := s.column(p.X-s.spacing, p.Z-s.spacing), s.column(p.X+s.spacing, p.Z+s.spacing)
	for i := low[0]; i <= high[0]; i++ {
		for j := low[1]; j <= high[1]; j++ {
			for _, other := range s.columns[[2]int32{i, j}] {
				if max(geom.Abs(other.X-p.X), geom.Abs(other.Z-p.Z)) < s.spacing {
					heights = append(heights, other.Y)
				}
			}
		}
	}
	isClose := func(height int32) bool { return geom.Abs(height-p.Y) < s.spacing }
	for swing, way := step, int32(1); slices.ContainsFunc(heights, isClose); swing, way = swing+step, -way {
		p.Y += way * swing
	}
	s.add(*p)
}
