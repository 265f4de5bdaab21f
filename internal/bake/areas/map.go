// Package areas says which area each point of a tile's ground has, and where that may change.
//
// The top surface at a point gives its area. Among surfaces that lie flush, the area that comes later in the manifest
// wins. Then each mesh volume that has the point overrides that, and then each volume that holds it, in order.
package areas

import (
	"iter"
	"math"
	"slices"

	"navwatch/internal/bake/csg"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

const (
	// flush, in grid units, is how far apart two surfaces, or a surface and a volume's end, count as level. It is more
	// than rounding both can make.
	flush = 3
	// buckets is how many squares a tile's side is divided into, to find triangles.
	buckets = 16
)

// Map holds the areas of one tile. The zero value is ready; it is scratch for one goroutine.
type Map struct {
	input *tile.Input
	side  int32
	// base is the area of all surfaces, unless they are mixed.
	base    tile.AreaID
	mixed   bool
	indexed bool
	// The map's own surfaces are the walkable triangles. faces are those of the mesh volumes, in order, and covers
	// the triangles that may keep a sheet from the ground under them.
	surfaceList
	faces, covers surfaceList
	edges         [][2]geom.Point
}

// surfaceList holds triangles, and lists those near each square.
type surfaceList struct {
	surfaces []surface
	inBucket [buckets * buckets][]int32
}

// surface is a triangle that is counter-clockwise in XZ.
type surface struct {
	tile.Triangle
	box geom.GridBox
	// turned is set if it was clockwise in the input.
	turned bool
	// volume is the index of a face's mesh volume.
	volume int32
	// layer is equal for the faces of a volume that are alike in being closed and in being turned.
	layer int32
}

func (l *surfaceList) reset() {
	if len(l.surfaces) > 0 {
		l.surfaces = l.surfaces[:0]
		for i := range l.inBucket {
			l.inBucket[i] = l.inBucket[i][:0]
		}
	}
}

// Set turns to an input whose brushes have been applied.
func (m *Map) Set(input *tile.Input) {
	m.input, m.side, m.edges, m.indexed = input, input.Settings.TileVoxels*geom.Voxel, m.edges[:0], false
	m.base, m.mixed = surfaceArea(input.Triangles)
	if !m.uniform() {
		m.index()
		m.findEdges()
	}
}

// surfaceArea returns the area of all walkable triangles, unless they are mixed.
func surfaceArea(triangles []tile.Triangle) (area tile.AreaID, mixed bool) {
	var some tile.TriangleFlags
	for i := range triangles { // only walkable triangles have areas
		some |= triangles[i].Flags
	}
	differs := func(t tile.Triangle) bool { return t.Flags&tile.Walkable != 0 && t.Flags.Area() != some.Area() }
	return some.Area(), some.Area() != 0 && slices.ContainsFunc(triangles, differs)
}

// Edges returns lines in XZ, within the tile, that include all at which the area changes.
func (m *Map) Edges() [][2]geom.Point { return m.edges }

// uniform reports whether all the ground has the base area.
func (m *Map) uniform() bool { return !m.mixed && len(m.input.Volumes)+len(m.input.MeshVolumes) == 0 }

func (m *Map) index() {
	m.reset()
	for _, t := range m.input.Triangles {
		if t.Flags&tile.Walkable == 0 {
			continue
		}
		if s, ok := m.surfaceOf(t); ok {
			m.list(&m.surfaceList, s)
		}
	}
	m.indexMeshVolumes()
	m.indexed = true
}

// surfaceOf returns false for a triangle that is upright, or away from the tile.
func (m *Map) surfaceOf(t tile.Triangle) (s surface, ok bool) {
	turn := geom.Turn(t.V[0], t.V[1], t.V[2])
	if turn < 0 {
		t.V[1], t.V[2] = t.V[2], t.V[1]
	}
	box := geom.Nowhere.With(t.V[0]).With(t.V[1]).With(t.V[2])
	away := box.Max.X < -geom.Voxel || box.Max.Z < -geom.Voxel || box.Min.X > m.side+geom.Voxel || box.Min.Z > m.side+geom.Voxel
	return surface{Triangle: t, box: box, turned: turn < 0}, turn != 0 && !away
}

func (m *Map) list(l *surfaceList, s surface) {
	for bucket := range m.bucketsOf(s.box) {
		l.inBucket[bucket] = append(l.inBucket[bucket], int32(len(l.surfaces)))
	}
	l.surfaces = append(l.surfaces, s)
}

func (m *Map) bucketAt(p geom.Point) int32 { return m.bucket(p.Z)*buckets + m.bucket(p.X) }

func (m *Map) bucket(coordinate int32) int32 {
	return int32(max(0, min(buckets-1, int64(coordinate)*buckets/int64(m.side))))
}

// bucketsOf yields the squares within a voxel of a box.
func (m *Map) bucketsOf(box geom.GridBox) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for j := m.bucket(box.Min.Z - geom.Voxel); j <= m.bucket(box.Max.Z+geom.Voxel); j++ {
			for i := m.bucket(box.Min.X - geom.Voxel); i <= m.bucket(box.Max.X+geom.Voxel); i++ {
				if !yield(j*buckets + i) {
					return
				}
			}
		}
	}
}

// AreaAt returns the area of the ground at a point of the navmesh.
func (m *Map) AreaAt(p geom.Point) tile.AreaID {
	if m.uniform() {
		return m.base
	}
	area, _ := m.Cause(p)
	return area
}

// Cause is [Map.AreaAt] with the index of the input's volume that decided it, or -1. Mesh volumes are numbered
// after the others.
func (m *Map) Cause(p geom.Point) (area tile.AreaID, volume int) {
	if !m.indexed {
		m.index()
	}
	at := p.Vec()
	if !m.mixed {
		area = m.base
	}
	// The navmesh spans narrow gaps and bevels, which take after the ground beside them.
	const near, far = geom.Voxel / 4, geom.Voxel
	for _, step := range [...][2]int32{{0, 0}, {near, 0}, {0, near}, {-near, 0}, {0, -near}, {far, 0}, {0, far}, {-far, 0}, {0, -far}} {
		if s, height := m.top(p, geom.Point{X: p.X + step[0], Z: p.Z + step[1]}); s != nil {
			at[1], area = height, s.Flags.Area()
			break
		}
	}
	for i, volume := range slices.Backward(m.input.Volumes) {
		if volume.Holds(at, flush) {
			return volume.Area, i
		}
	}
	if i := m.meshVolumeAt(p, at[1]); i >= 0 {
		return m.input.MeshVolumes[i].Area, len(m.input.Volumes) + i
	}
	return area, -1
}

// top returns the surface that is walked on at a place near a point of the navmesh, or nil.
func (m *Map) top(near, at geom.Point) (best *surface, height float64) {
	reach := float64(m.input.Settings.Step + m.input.Settings.HeightTolerance + geom.Voxel)
	listed, highest := m.inBucket[m.bucketAt(near)], math.Inf(-1)
	for _, choosing := range [2]bool{false, true} {
		for _, i := range listed {
			s := &m.surfaces[i]
			if at.X < s.box.Min.X || at.X > s.box.Max.X || at.Z < s.box.Min.Z || at.Z > s.box.Max.Z || !m.input.Shows(&s.Triangle, at) {
				continue
			}
			switch sign, y := csg.Crossing(&s.Triangle, at); {
			case sign == 0 || math.Abs(y-float64(near.Y)) > reach:
			case !choosing:
				highest = max(highest, y)
			case y >= highest-flush && (best == nil || s.Flags.Area() > best.Flags.Area()):
				best = s
			}
		}
	}
	return best, highest
}
