package cubes

import (
	"cmp"
	"slices"

	"navwatch/internal/bake/csg"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// mark is some voxels of a column that are to become solid.
type mark struct{ column, from, to int32 }

// cut says where a face passes between a voxel's centre and the next along an axis. Its bits hold, from the highest,
// the column, the height, the axis, whether the face looks along it, and the distance from the centre.
type cut uint64

func (b *Block) cutAt(v cell, axis int, forward bool) cut {
	c := cut(b.index(v[0], v[2]))<<35 | cut(v[1]+1<<23)<<11 | cut(axis)<<9
	if forward {
		c |= geom.Voxel
	}
	return c
}

// addSurfaces adds the voxels of the faces that the brushes have left, where no solid accounts for them.
func (b *builder) addSurfaces(input *tile.Input, clipper *csg.Clipper) error {
	for i := range input.Triangles {
		t := &input.Triangles[i]
		_, fromBrush := clipper.Origin(i)
		open := !fromBrush && t.Flags&(tile.Closed|tile.Terrain) == 0
		for axis := range 3 {
			p := b.probe(t, axis)
			if !b.affords(p.count()) {
				return ErrTooLarge
			}
			p.each(func(at cell, sign int) {
				if input.Shows(t, geom.Point{X: at[0], Z: at[2]}) {
					b.addCrossing(at, axis, sign > 0, open)
				}
			})
		}
	}
	b.applyMarks()
	for i := range input.Triangles {
		corners := cornersOf(&input.Triangles[i])
		for k, from := range corners {
			b.addEdge(input, &input.Triangles[i], from, corners[(k+1)%3])
			if b.probes > maxProbes {
				return ErrTooLarge
			}
		}
	}
	b.applyMarks()
	slices.Sort(b.cuts)
	return nil
}

// affords counts only what exceeds one layer of the tile, so that height is limited and detail is not.
func (b *builder) affords(probes int64) bool {
	b.probes += max(0, probes-int64(len(b.columns)))
	return b.probes <= maxProbes
}

// addCrossing leaves no line between two empty voxels' centres that passes through a face.
func (b *builder) addCrossing(at cell, axis int, forward, open bool) {
	v := voxelOf(at)
	before, after := v, v
	before[axis] = (at[axis] - half) >> geom.VoxelShift
	after[axis] = before[axis] + 1
	if !b.spans(before) || !b.spans(after) || v[1] < b.low[1] || v[1] >= b.high[1] {
		return
	}
	first, second := b.isSolid(before), b.isSolid(after)
	if first && second {
		return
	}
	if open || !first && !second {
		b.mark(v)
	}
	distance := at[axis] - center(before[axis])
	if forward {
		distance++
	}
	const clearance = geom.Voxel / 32 // from the centres, so that no triangle of the surface is a line
	b.cuts = append(b.cuts, b.cutAt(before, axis, forward)|cut(max(clearance, min(geom.Voxel-clearance, distance))))
}

func voxelOf(at cell) cell {
	return cell{at[0] >> geom.VoxelShift, at[1] >> geom.VoxelShift, at[2] >> geom.VoxelShift}
}

// addEdge marks the voxels along an edge that has none near it. A post can stand between all the lines.
func (b *builder) addEdge(input *tile.Input, t *tile.Triangle, from, to cell) {
	steps := int64(1)
	for k := range 3 {
		steps = max(steps, int64(geom.Abs(to[k]-from[k]))/geom.Voxel+1)
	}
	first, last := 0.0, float64(steps-1) // the end is the start of the next edge
	for k := range 3 {
		if run := float64(to[k]-from[k]) / float64(steps); run != 0 {
			enter, leave := (float64(b.low[k])*geom.Voxel-float64(from[k]))/run, (float64(b.high[k])*geom.Voxel-float64(from[k]))/run
			first, last = max(first, min(enter, leave)), min(last, max(enter, leave))
		}
	}
	if first > last || !b.affords(int64(last-first)) {
		return
	}
	for i := int64(first); i <= int64(last); i++ {
		var at cell
		for k := range at {
			at[k] = from[k] + int32(int64(to[k]-from[k])*i/steps)
		}
		if b.spans(voxelOf(at)) && input.Shows(t, geom.Point{X: at[0], Z: at[2]}) && !b.hasSolidAround(at) {
			b.mark(voxelOf(at))
		}
	}
}

// hasSolidAround looks at the eight centres around a point. One on a centre also sees the centre before, since a
// solid that ends there does not hold it.
func (b *builder) hasSolidAround(at cell) bool {
	low := voxelOf(cell{at[0] - half - 1, at[1] - half - 1, at[2] - half - 1})
	for n := range int32(8) {
		if b.isSolid(cell{low[0] + n&1, low[1] + n>>1&1, low[2] + n>>2}) {
			return true
		}
	}
	return false
}

func (b *builder) mark(v cell) {
	column := b.index(v[0], v[2])
	if last := len(b.marks) - 1; last >= 0 && b.marks[last].column == column && b.marks[last].to == v[1] {
		b.marks[last].to++
	} else {
		b.marks = append(b.marks, mark{column, v[1], v[1] + 1})
	}
}

// applyMarks is left until a step is over, so that the order of the triangles cannot matter.
func (b *builder) applyMarks() {
	slices.SortFunc(b.marks, func(p, q mark) int { return cmp.Or(cmp.Compare(p.column, q.column), cmp.Compare(p.from, q.from)) })
	var marked column
	for i, m := range b.marks {
		marked = marked.with(m.from, m.to)
		if i+1 == len(b.marks) || b.marks[i+1].column != m.column {
			b.columns[m.column], marked = combine(nil, b.columns[m.column], marked, either), marked[:0]
		}
	}
	b.marks = b.marks[:0]
}

// surfaceAfter returns how far from a voxel's centre, towards the next, the solid ends or else starts.
func (b *Block) surfaceAfter(v cell, axis int, ends bool) int32 {
	key := b.cutAt(v, axis, ends)
	at, _ := slices.BinarySearch(b.cuts, key)
	distance := int32(half)
	for ; at < len(b.cuts) && b.cuts[at]-key < geom.Voxel; at++ { // the outermost face counts
		distance = int32(b.cuts[at] - key)
		if !ends {
			break
		}
	}
	return distance
}
