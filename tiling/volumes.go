package tiling

import (
	"cmp"
	"iter"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/mesh"
	"navwatch/internal/scene"
	"navwatch/internal/tile"
)

// Volume is a mesh volume on one layout. It is not binned as an object is: it makes no tile by itself, and a sea may
// cover millions that have no ground.
type Volume struct {
	// From is where it was written. It is no part of a key.
	From scene.Origin
	area tile.AreaID
	// faces are in global grid units. Upright ones are left out, since no vertical line crosses them.
	faces []tile.Triangle
	tiles span
	// index lists the faces, unless they are few.
	index cellIndex[int32]
}

// CheckVolume refuses a volume that reaches beyond the grid. The frame is for the position in the error.
func (l *Layout) CheckVolume(v scene.MeshVolume, frame geom.Frame) error {
	return l.checkReach(v.Object, frame)
}

// Volumes quantizes mesh volumes, after finding their shells.
func (l *Layout) Volumes(pool *parallel.Pool, placed []scene.MeshVolume) ([]*Volume, error) {
	objects, volumes := make([]*scene.Object, len(placed)), make([]*Volume, len(placed))
	for i := range placed {
		objects[i] = placed[i].Object
	}
	if err := scene.FindShells(pool, objects); err != nil {
		return nil, err
	}
	return volumes, pool.Each(len(placed), func(i int) error {
		volumes[i] = l.volume(placed[i])
		return nil
	})
}

func (l *Layout) volume(placed scene.MeshVolume) *Volume {
	const fewFaces = 64
	v, box, number := &Volume{From: placed.Origin(), area: placed.Area}, geom.Nowhere, 0
	for corners := range placed.Triangles() {
		var face tile.Triangle
		for k, p := range corners {
			face.V[k] = geom.Point{X: l.Grid.Units(p[0]), Y: l.Grid.Units(p[1]), Z: l.Grid.Units(p[2])}
			box = box.With(face.V[k])
		}
		if placed.Mesh.Shells[number] != mesh.Open {
			face.Flags = tile.Closed
		}
		if geom.Turn(face.V[0], face.V[1], face.V[2]) != 0 {
			v.faces = append(v.faces, face)
		}
		number++
	}
	v.tiles = l.spanOf(box.Min).union(l.spanOf(box.Max)).within(l.tiles)
	if len(v.faces) > fewFaces {
		for i := range v.faces {
			v.index.add(int32(i), l.spanOfFace(&v.faces[i]))
		}
	}
	return v
}

func (l *Layout) spanOfFace(face *tile.Triangle) span {
	return l.spanOf(face.V[0]).union(l.spanOf(face.V[1])).union(l.spanOf(face.V[2]))
}

// facesAt yields a volume's faces that touch a tile's padded column.
func (l *Layout) facesAt(c geom.Coord, v *Volume) iter.Seq[*tile.Triangle] {
	only := span{c.I, c.J, c.I, c.J}
	return func(yield func(*tile.Triangle) bool) {
		visit := func(face *tile.Triangle) bool {
			misses := l.spanOfFace(face).within(only).count() == 0 || l.narrow(only, face.V[0], face.V[1], face.V[2]).count() == 0
			return misses || yield(face)
		}
		if v.index.levels == 0 {
			for i := 0; i < len(v.faces) && visit(&v.faces[i]); i++ {
			}
			return
		}
		for _, i := range v.index.near(c) {
			if !visit(&v.faces[i]) {
				return
			}
		}
	}
}

// SeesVolume reports whether a volume is part of a tile's input.
func (l *Layout) SeesVolume(c geom.Coord, v *Volume) bool {
	if v.tiles.within(span{c.I, c.J, c.I, c.J}).count() == 0 {
		return false
	}
	for range l.facesAt(c, v) {
		return true
	}
	return false
}

// Candidates returns how many tiles may see the volume, and those tiles.
func (v *Volume) Candidates() (float64, iter.Seq[geom.Coord]) { return v.tiles.count(), v.tiles.all() }

// VolumeHash returns a volume's part of a tile's key. It counts as no triangle.
func (l *Layout) VolumeHash(c geom.Coord, v *Volume) PartialHash {
	var sum PartialHash
	for face := range l.facesAt(c, v) {
		sum = sum.Add(hashTriangle(hashPoint(face.V[0]), hashPoint(face.V[1]), hashPoint(face.V[2]), face.Flags.WithArea(v.area)))
	}
	// Mixing the sum tells these faces from geometry, and from the same faces spread over other volumes.
	return PartialHash{Low: avalanche(sum.Low + prime5), High: avalanche(sum.High + prime4)}
}

// AddVolume adds a volume that a tile sees to its input.
func (l *Layout) AddVolume(input *tile.Input, c geom.Coord, v *Volume) {
	corner, local := l.Grid.Global(c, geom.Point{}), tile.MeshVolume{Area: v.area}
	for face := range l.facesAt(c, v) {
		moved := *face
		for k := range moved.V {
			moved.V[k].X -= corner.X
			moved.V[k].Z -= corner.Z
		}
		local.Faces = append(local.Faces, moved)
	}
	input.MeshVolumes = append(input.MeshVolumes, local)
}

// VolumeIndex finds the mesh volumes that a tile sees. The zero value is empty.
type VolumeIndex struct{ index cellIndex[*Volume] }

// Replace takes some volumes out, and puts others in.
func (x *VolumeIndex) Replace(gone, come []*Volume) {
	spans := make(map[*Volume]span, len(gone))
	for _, v := range gone {
		spans[v] = v.tiles
	}
	x.index.remove(spans)
	for _, v := range come {
		x.index.add(v, v.tiles)
	}
}

// At returns the volumes that a tile of their layout sees, in the order of their areas and then of their names.
func (x *VolumeIndex) At(l *Layout, c geom.Coord) []*Volume {
	seen := slices.DeleteFunc(x.index.near(c), func(v *Volume) bool { return !l.SeesVolume(c, v) })
	slices.SortFunc(seen, func(a, b *Volume) int {
		return cmp.Or(cmp.Compare(a.area, b.area), cmp.Compare(a.From.File, b.From.File), cmp.Compare(a.From.Object, b.From.Object))
	})
	return seen
}
