package areas

import (
	"math"
	"slices"

	"navwatch/internal/bake/csg"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// Encloses reports whether a point of a tile is inside the closed shells of one of its mesh volumes.
func Encloses(volume *tile.MeshVolume, p geom.Point) bool {
	winding := 0
	for i := range volume.Faces {
		face := &volume.Faces[i]
		if sign, y := csg.Crossing(face, p); face.Flags&tile.Closed != 0 && y > float64(p.Y) {
			winding += sign
		}
	}
	return winding != 0
}

// indexMeshVolumes lists the faces of the mesh volumes, and whatever may lie between a sheet and the ground.
func (m *Map) indexMeshVolumes() {
	m.faces.reset()
	m.covers.reset()
	sheets := geom.Nowhere
	for i, volume := range m.input.MeshVolumes {
		for _, t := range volume.Faces {
			if s, ok := m.surfaceOf(t); ok {
				s.volume, s.layer = int32(i), 3*int32(i)
				if t.Flags&tile.Closed != 0 {
					s.layer++
					if s.turned {
						s.layer++
					}
				}
				m.list(&m.faces, s)
				if t.Flags&tile.Closed == 0 {
					sheets = sheets.With(s.box.Min).With(s.box.Max)
				}
			}
		}
	}
	if sheets == geom.Nowhere {
		return
	}
	sheets.Min.Y = math.MinInt32
	var lowest [buckets * buckets]int32
	for bucket, listed := range m.inBucket {
		lowest[bucket] = geom.MaxCoordinate
		for _, i := range listed {
			lowest[bucket] = min(lowest[bucket], m.surfaces[i].box.Min.Y)
		}
	}
	for _, t := range m.input.Triangles {
		s, ok := m.surfaceOf(t)
		if !ok || t.Flags&tile.Lid != 0 || !s.box.Meets(sheets) {
			continue
		}
		for bucket := range m.bucketsOf(s.box) {
			if float64(s.box.Max.Y) > float64(lowest[bucket])+m.overhead() {
				m.list(&m.covers, s)
				break
			}
		}
	}
}

// overhead is a height above the ground that is more than any step's, and less than any ceiling's.
func (m *Map) overhead() float64 {
	return float64(m.input.Settings.Step/2 + m.input.Settings.Height/2)
}

// meshVolumeAt returns the index of the last mesh volume that has a point of the ground, or -1.
func (m *Map) meshVolumeAt(p geom.Point, height float64) int {
	bucket := m.bucketAt(p)
	ceiling := math.Inf(1)
	for _, i := range m.covers.inBucket[bucket] {
		cover := &m.covers.surfaces[i]
		if sign, y := csg.Crossing(&cover.Triangle, p); sign != 0 && y > height+m.overhead() && m.input.Shows(&cover.Triangle, p) {
			ceiling = min(ceiling, y)
		}
	}
	winding, listed := 0, m.faces.inBucket[bucket]
	for k, i := range slices.Backward(listed) {
		face := &m.faces.surfaces[i]
		switch sign, y := csg.Crossing(&face.Triangle, p); {
		case sign == 0 || y < height-flush:
		case y <= height+flush, face.Flags&tile.Closed == 0 && y < ceiling-flush:
			return int(face.volume)
		case face.Flags&tile.Closed == 0:
		case face.turned:
			winding--
		default:
			winding++
		}
		if endsVolume := k == 0 || m.faces.surfaces[listed[k-1]].volume != face.volume; endsVolume && winding != 0 {
			return int(face.volume)
		}
	}
	return -1
}

// addMeshVolumes adds where the ground leaves the mesh volumes, and notes the surfaces at whose rims it may.
func (m *Map) addMeshVolumes(matters []bool) {
	m.addRims(m.faces.surfaces, nil)
	m.addRims(m.covers.surfaces, nil)
	step := m.input.Settings.Step + 2*geom.Voxel
	for bucket := range int32(buckets * buckets) {
		for _, f := range m.faces.inBucket[bucket] {
			face := &m.faces.surfaces[f]
			near := face.box
			near.Min.Y, near.Max.Y = near.Min.Y-step, near.Max.Y+step
			for _, i := range m.inBucket[bucket] {
				s := &m.surfaces[i]
				matters[i] = matters[i] || s.box.Min.Y <= near.Max.Y && s.box.Max.Y >= near.Min.Y
				m.addMeeting(bucket, s, face, flush)
				m.addMeeting(bucket, s, face, -flush)
			}
			if face.Flags&tile.Closed == 0 {
				for _, i := range m.covers.inBucket[bucket] {
					m.addMeeting(bucket, &m.covers.surfaces[i], face, flush)
				}
			}
		}
	}
}
