package cubes

import (
	"cmp"
	"slices"
)

// Rectangle has opposite corners in voxels from the tile's low corner. They are equal along the axis that it faces.
type Rectangle struct{ Min, Max [3]int32 }

// Faces holds rectangles by the way that they face: -X, +X, -Y, +Y, -Z and +Z.
type Faces [6][]Rectangle

// Faces returns the faces of the tile's solid voxels that have an empty one beyond, merged.
func (b *Block) Faces() (faces Faces) {
	b.eachFace(func(direction int, r Rectangle) { faces[direction] = append(faces[direction], r) })
	for direction := range faces {
		for _, axis := range [2]int{0, 2} {
			if axis != direction/2 {
				faces[direction] = merge(faces[direction], axis)
			}
		}
	}
	return faces
}

// Exposed counts the exposed faces before they are merged. [Block.Surface] has about twice as many triangles.
func (b *Block) Exposed() (count int64) {
	b.eachFace(func(_ int, r Rectangle) { count += int64(max(1, r.Max[1]-r.Min[1])) })
	return count
}

// eachFace visits the faces of one column at a time.
func (b *Block) eachFace(visit func(direction int, r Rectangle)) {
	var bare column
	for z := range b.side {
		for x := range b.side {
			own := b.at(x, z)
			for i, y := range own {
				visit(2+i%2, Rectangle{cell{x, y, z}, cell{x + 1, y, z + 1}})
			}
			for _, direction := range [4]int{0, 1, 4, 5} {
				axis, forward := direction/2, int32(direction%2)
				beyond, r := cell{x, 0, z}, Rectangle{cell{x, 0, z}, cell{x + 1, 0, z + 1}}
				beyond[axis] += 2*forward - 1
				r.Min[axis] += forward
				r.Max[axis] = r.Min[axis]
				bare = combine(bare[:0], own, b.at(beyond[0], beyond[2]), onlyFirst)
				for i := 0; i < len(bare); i += 2 {
					r.Min[1], r.Max[1] = bare[i], bare[i+1]
					visit(direction, r)
				}
			}
		}
	}
}

// merge joins the rectangles that continue each other along an axis.
func merge(all []Rectangle, axis int) []Rectangle {
	u, v := (axis+1)%3, (axis+2)%3
	across := func(p, q *Rectangle) int32 {
		return cmp.Or(p.Min[u]-q.Min[u], p.Min[v]-q.Min[v], p.Max[u]-q.Max[u], p.Max[v]-q.Max[v])
	}
	slices.SortFunc(all, func(p, q Rectangle) int { return int(cmp.Or(across(&p, &q), p.Min[axis]-q.Min[axis])) })
	var merged []Rectangle
	for _, r := range all {
		if last := len(merged) - 1; last >= 0 && across(&merged[last], &r) == 0 && merged[last].Max[axis] == r.Min[axis] {
			merged[last].Max = r.Max
		} else {
			merged = append(merged, r)
		}
	}
	return merged
}
