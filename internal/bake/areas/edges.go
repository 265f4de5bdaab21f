package areas

import (
	"cmp"
	"math"
	"slices"

	"navwatch/internal/bake/csg"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// roundness, in grid units, is how far the edge of a round volume may lie inside it.
const roundness = 4

func (m *Map) findEdges() {
	var mixed [buckets * buckets]bool
	for bucket, listed := range m.inBucket {
		mixed[bucket] = slices.ContainsFunc(listed, func(i int32) bool {
			return m.surfaces[i].Flags.Area() != m.surfaces[listed[0]].Flags.Area()
		})
		if mixed[bucket] {
			m.addMeetings(int32(bucket))
		}
	}
	// Where a surface ends, another area may begin, or a step may lead out of a volume.
	matters := make([]bool, len(m.surfaces))
	for i := range m.surfaces {
		for bucket := range m.bucketsOf(m.surfaces[i].box) {
			matters[i] = matters[i] || mixed[bucket]
		}
	}
	for i := range m.input.Volumes {
		m.addVolume(&m.input.Volumes[i].Shape, matters)
	}
	m.addMeshVolumes(matters)
	m.addRims(m.surfaces, matters)
	slices.SortFunc(m.edges, func(a, b [2]geom.Point) int { return cmp.Or(geom.CompareXZ(a[0], b[0]), geom.CompareXZ(a[1], b[1])) })
	m.edges = slices.Compact(m.edges)
}

// addRims adds the edges beyond which a surface does not go on with its area, or a face with its layer. It leaves out
// those of the surfaces that do not matter, if it is told which.
func (m *Map) addRims(surfaces []surface, matters []bool) {
	type side struct {
		from, to geom.Point
		flags    tile.TriangleFlags
		layer    int32
	}
	sides := make(map[side]bool, 3*len(surfaces))
	sideOf := func(s *surface, from, to int) side {
		return side{s.V[from], s.V[to], tile.TriangleFlags(0).WithArea(s.Flags.Area()).WithClipColumn(s.Flags.ClipColumn()), s.layer}
	}
	for i := range surfaces {
		for k := range 3 {
			sides[sideOf(&surfaces[i], k, (k+1)%3)] = true
		}
	}
	for i := range surfaces {
		for k, s := 0, &surfaces[i]; k < 3 && (matters == nil || matters[i]); k++ {
			if !sides[sideOf(s, (k+1)%3, k)] {
				m.add(s.V[k].Vec(), s.V[(k+1)%3].Vec())
			}
		}
	}
}

// addMeetings adds the lines along which a surface rises through a surface of another area.
func (m *Map) addMeetings(bucket int32) {
	for _, i := range m.inBucket[bucket] {
		for _, j := range m.inBucket[bucket] {
			if under, over := &m.surfaces[i], &m.surfaces[j]; under.Flags.Area() < over.Flags.Area() {
				m.addMeeting(bucket, under, over, flush)
			}
		}
	}
}

// addMeeting adds the line along which a surface passes through another that is lifted by some grid units. A pair may
// share many buckets, and meets in only the first.
func (m *Map) addMeeting(bucket int32, s, other *surface, lift int32) {
	lifted := other.box
	lifted.Min.Y, lifted.Max.Y = lifted.Min.Y+min(0, lift), lifted.Max.Y+max(0, lift)
	if !s.box.Meets(lifted) || bucket != m.bucketAt(geom.Point{X: max(s.box.Min.X, lifted.Min.X), Z: max(s.box.Min.Z, lifted.Min.Z)}) {
		return
	}
	corner, normal := other.plane()
	above := func(v geom.Vec) float64 { return v.Sub(corner).Dot(normal)/normal[1] - float64(lift) }
	if ends, ok := csg.Section(csg.Corners(&s.Triangle), above); ok {
		m.addWithin(other, ends[0], ends[1])
	}
}

// plane returns a corner and the unit normal, which do not depend on which corner came first.
func (s *surface) plane() (corner, normal geom.Vec) {
	v := csg.Corners(&s.Triangle)
	normal = v[1].Sub(v[0]).Cross(v[2].Sub(v[0]))
	return v[0], normal.Scale(1 / normal.Length())
}

// addVolume adds where the ground leaves a shape, and notes the surfaces at whose rims it may.
func (m *Map) addVolume(shape *geom.Shape, matters []bool) {
	box, step := shape.Box(), m.input.Settings.Step+2*geom.Voxel
	bounds := geom.GridBox{Min: box.Min.Round(), Max: box.Max.Round()}
	near := bounds
	near.Min.Y, near.Max.Y = near.Min.Y-step, near.Max.Y+step
	for i := range m.surfaces {
		s := &m.surfaces[i]
		if !s.box.Meets(near) || shape.Form != geom.Sphere && s.box.Min.Y > bounds.Min.Y+step && s.box.Max.Y < bounds.Max.Y-step {
			continue
		}
		matters[i] = true
		if shape.Form == geom.Sphere {
			m.addSphere(shape, s)
			continue
		}
		for _, end := range [2]float64{box.Min[1] - flush, box.Max[1] + flush} {
			if ends, ok := csg.Section(csg.Corners(&s.Triangle), func(v geom.Vec) float64 { return v[1] - end }); ok {
				m.add(ends[0], ends[1])
			}
		}
	}
	if shape.Form == geom.Sphere {
		return
	}
	corners := csg.Footprint(shape, roundness)
	for i, corner := range corners {
		m.add(corner.Add(shape.Center), corners[(i+1)%len(corners)].Add(shape.Center))
	}
}

// addSphere adds the part on a surface of the circle in which its plane cuts a sphere.
func (m *Map) addSphere(shape *geom.Shape, s *surface) {
	corner, normal := s.plane()
	gap := shape.Center.Sub(corner).Dot(normal)
	if math.Abs(gap) >= shape.Half[0] || !slices.ContainsFunc(s.V[:], func(p geom.Point) bool { return !shape.Holds(p.Vec(), 0) }) {
		return
	}
	radius, center := math.Sqrt(float64(shape.Half[0]*shape.Half[0])-float64(gap*gap)), shape.Center.Sub(normal.Scale(gap))
	across := geom.Vec{normal[1], -normal[0], 0}
	across = across.Scale(radius / across.Length())
	along, circle := across.Cross(normal), geom.Circle(radius, roundness)
	at := func(k int) geom.Vec { return center.Add(across.Scale(circle[k][0])).Add(along.Scale(circle[k][2])) }
	for k := range circle {
		m.addWithin(s, at(k), at((k+1)%len(circle)))
	}
}

// addWithin adds the part of a line that is over a surface.
func (m *Map) addWithin(s *surface, a, b geom.Vec) {
	part := geom.Stretch{Last: 1}
	for k := range s.V {
		p, side := s.V[k].Vec(), s.V[(k+1)%3].Vec().Sub(s.V[k].Vec())
		part.Keep(side.Cross(a.Sub(p))[1], side.Cross(b.Sub(p))[1])
	}
	if part.First < part.Last {
		m.add(a.Lerp(b, part.First), a.Lerp(b, part.Last))
	}
}

// add adds the part of a line that is in the tile.
func (m *Map) add(a, b geom.Vec) {
	if a[0] > b[0] || a[0] == b[0] && a[2] > b[2] {
		a, b = b, a
	}
	part, side := geom.Stretch{Last: 1}, float64(m.side)
	for _, axis := range [2]int{0, 2} {
		part.Keep(a[axis], b[axis])
		part.Keep(side-a[axis], side-b[axis])
	}
	a, b = a.Lerp(b, part.First), a.Lerp(b, part.Last)
	inTile := func(v geom.Vec) geom.Point {
		return geom.Vec{max(0, min(side, v[0])), 0, max(0, min(side, v[2]))}.Round()
	}
	if part.First < part.Last && inTile(a) != inTile(b) {
		m.edges = append(m.edges, [2]geom.Point{inTile(a), inTile(b)})
	}
}
