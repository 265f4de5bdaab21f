// Package tiling decides which triangles each tile sees, and sums them up in the tile's key.
//
// A [Layout] is one agent's grid and settings. It turns each object of a scene, alone, into a [Binning]: the object's
// quantized vertices and, for each tile whose padded column it touches, its triangles there and its [PartialHash] of the
// key. Partial hashes add up in any order and can be taken away again, so a key depends on neither order, names nor history.
// The key and the input come from the same lists, and so cannot disagree.
//
// All these values are immutable and safe to share between goroutines. They use types from internal packages: this
// package is a stage of navwatch's own build, and promises nothing to other programs.
package tiling

import (
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/mesh"
	"navwatch/internal/scene"
	"navwatch/internal/tile"
)

// Footprint is all that keys and warnings need to know of an object.
type Footprint struct {
	// Hashes has an entry for each tile that sees the object, in the order of [geom.Coord.Compare].
	Hashes []TileHash
	Facing Facing
}

// TileHash is an object's part of one tile's key.
type TileHash struct {
	Coord geom.Coord
	PartialHash
}

// Bin bins each object, after finding its shells. The frame is for positions in errors.
func (l *Layout) Bin(pool *parallel.Pool, objects []*scene.Object, frame geom.Frame) ([]*Binning, error) {
	if err := l.checkExtent(pool, objects, frame); err != nil {
		return nil, err
	}
	// A mesh that one object has to itself is binned while finding its shells has left it in the processor's cache.
	users := make(map[*mesh.Mesh]int, len(objects))
	for _, o := range objects {
		users[o.Mesh]++
	}
	instances := slices.DeleteFunc(slices.Clone(objects), func(o *scene.Object) bool { return users[o.Mesh] == 1 })
	if err := scene.FindShells(pool, instances); err != nil {
		return nil, err
	}
	binnings := make([]*Binning, len(objects))
	return binnings, pool.Each(len(objects), func(i int) error {
		if err := scene.FindShells(pool, objects[i:i+1]); err != nil {
			return err
		}
		return objects[i].Guard(func() (err error) {
			binnings[i], err = l.bin(pool, objects[i])
			return err
		})
	})
}

// Start resets input to that of a tile that sees nothing, keeping its memory.
func (l *Layout) Start(input *tile.Input, c geom.Coord) {
	input.Settings, input.Bounds, input.Triangles = l.Settings, l.localBounds(c), input.Triangles[:0]
	input.Brushes, input.Volumes, input.MeshVolumes = input.Brushes[:0], input.Volumes[:0], input.MeshVolumes[:0]
}

// Add adds an object's triangles to a tile's input. The mesh is the one that was binned, or an equal one.
func (l *Layout) Add(input *tile.Input, c geom.Coord, b *Binning, m *mesh.Mesh) {
	corner, own := l.Grid.Global(c, geom.Point{}), b.shared
	for _, p := range b.binsAt(c) {
		b.prefetch(p.runs, m.Triangles[:own])
		filled := len(input.Triangles)
		input.Triangles = slices.Grow(input.Triangles, int(p.sum.Count))[:filled+int(p.sum.Count)]
		for _, r := range p.runs {
			if r.from < own {
				b.copyRun(input.Triangles[filled:], m.Triangles[r.from:min(r.to, own)], r.from, corner)
			}
			if from := max(r.from, own); from < r.to {
				b.copyRun(input.Triangles[filled+int(from-r.from):], b.rest[from-own:r.to-own], from, corner)
			}
			filled += int(r.to - r.from)
		}
	}
}

func (b *Binning) binsAt(c geom.Coord) []bin {
	first, _ := slices.BinarySearchFunc(b.bins, c, func(p bin, c geom.Coord) int { return p.coord.Compare(c) })
	end := first
	for end < len(b.bins) && b.bins[end].coord == c {
		end++
	}
	return b.bins[first:end]
}

// Faces returns the index in the mesh of each triangle that [Layout.Add] adds for a tile. A cap's index is beyond the mesh.
func (b *Binning) Faces(c geom.Coord) (faces []int) {
	for _, p := range b.binsAt(c) {
		for _, r := range p.runs {
			for face := r.from; face < r.to; face++ {
				faces = append(faces, int(face))
			}
		}
	}
	return faces
}
