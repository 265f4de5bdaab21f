package main

import (
	"fmt"
	"math"

	"navwatch/bench/internal/geom"
)

const (
	lotSize  = 32 // metres; each lot holds one feature
	cellSize = 64 // metres; each cell is one chunk file
)

// world generates any part of itself on demand, so it never has to be in
// memory as a whole.
type world struct {
	size       int
	seed       uint64
	crateShift float64
	models     library
	sites      map[[2]int]*site
}

func newWorld(size int, seed uint64, crateShift float64) *world {
	return &world{size, seed, crateShift, newLibrary(seed), map[[2]int]*site{}}
}

// model is a mesh in its own coordinates. A shared model has many instances.
type model struct {
	name   string
	mesh   geom.Mesh
	shared bool
}

// object is a model that is scaled, turned about Y and moved into the world.
type object struct {
	name       string
	model      *model
	position   geom.Vec
	yaw, scale float64
}

// worldVerts returns the object's vertices in world coordinates.
func (o object) worldVerts() []geom.Point {
	position := o.position.Point().Vec()
	verts := make([]geom.Point, len(o.model.mesh.Verts))
	for i, p := range o.model.mesh.Verts {
		verts[i] = p.Vec().Scale(o.scale).Yaw(o.yaw).Add(position).Point()
	}
	return verts
}

// cell is the content of one chunk file.
type cell struct {
	x, z    int
	objects []object
}

func chunkFile(x, z int) string { return fmt.Sprintf("chunks/c%d_%d.obj", x, z) }

// contains reports whether p is at least margin inside the edge of the world.
func (w *world) contains(p geom.Vec, margin float64) bool {
	return max(math.Abs(p.X), math.Abs(p.Z))+margin <= float64(w.size/2)
}

// cells yields every cell, row by row.
func (w *world) cells(yield func(cell) bool) {
	const lotsPerCell = cellSize / lotSize
	n := (w.size/2 + cellSize - 1) / cellSize // on each side of the origin
	for z := -n; z < n; z++ {
		for x := -n; x < n; x++ {
			c := cell{x, z, []object{w.terrainPatch(x, z)}}
			for i := range lotsPerCell * lotsPerCell {
				l := w.lot(x*lotsPerCell+i%lotsPerCell, z*lotsPerCell+i/lotsPerCell)
				c.objects = append(c.objects, l.objects...)
			}
			if !yield(c) {
				return
			}
		}
	}
}

// lotIndex returns the row or column of lots that holds a coordinate.
func lotIndex(v float64) int { return int(math.Floor(v / lotSize)) }
