// Package heightmap turns grids of heights, from PNG or raw files, into terrain.
//
// The terrain fills the unit cube and faces up: columns run along +x, rows along +z, and the greatest value that a
// sample can hold is y = 1. It is cut into blocks, each an instance of its own, so that an edit leaves the others equal.
package heightmap

import (
	"fmt"
	"math"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/mesh"
)

// blockCells is the side of a block. Its shared edges add 3% to the vertices.
const blockCells = 64

// grid holds samples of 16 bits, row by row.
type grid struct {
	columns, rows int
	samples       []uint16
}

// checkShape refuses a grid that has no cell, or too many.
func checkShape(columns, rows int64) error {
	if columns < 2 || rows < 2 {
		return diag.New("heightmap_size", "the heightmap has %d by %d samples, which enclose no ground; use at least 2 by 2", columns, rows)
	}
	if columns-1 > mesh.MaxTriangles/2/(rows-1) {
		return diag.New("too_large", "%d by %d samples make more than the limit of %d triangles; "+
			"split the heightmap into several files, or scale it down", columns, rows, mesh.MaxTriangles)
	}
	return nil
}

func (g *grid) document(pool *parallel.Pool) (*mesh.Document, error) {
	var instances []mesh.Instance
	var blocks []block
	triangles := map[[2]int][][3]uint32{} // blocks of one shape share them
	for row := 0; row < g.rows-1; row += blockCells {
		for column := 0; column < g.columns-1; column += blockCells {
			b := block{column, row, min(blockCells, g.columns-1-column), min(blockCells, g.rows-1-row)}
			shape := [2]int{b.across, b.down}
			if triangles[shape] == nil {
				triangles[shape] = b.triangles()
			}
			blocks, instances = append(blocks, b), append(instances, mesh.Instance{
				Node: mesh.Node{Name: fmt.Sprintf("columns %d-%d, rows %d-%d", column, column+b.across, row, row+b.down)},
				Mesh: &mesh.Mesh{Triangles: triangles[shape]}, Transform: mesh.Identity(),
			})
		}
	}
	return &mesh.Document{Instances: instances}, pool.Each(len(blocks), func(i int) error {
		instances[i].Mesh.Vertices = g.vertices(blocks[i])
		return nil
	})
}

// block is a first sample, and a number of cells each way.
type block struct{ column, row, across, down int }

func (b block) triangles() [][3]uint32 {
	triangles, stride := make([][3]uint32, 0, 2*b.across*b.down), uint32(b.across+1)
	for row := range uint32(b.down) {
		for column := range uint32(b.across) {
			near := row*stride + column
			far := near + stride
			triangles = append(triangles, [3]uint32{near, far, far + 1}, [3]uint32{near, far + 1, near + 1})
		}
	}
	return triangles
}

// vertices are placed in the whole map, not moved there by a transform, so that neighbours round a shared edge alike.
func (g *grid) vertices(b block) []geom.Vec {
	vertices := make([]geom.Vec, 0, (b.across+1)*(b.down+1))
	for row := b.row; row <= b.row+b.down; row++ {
		z := float64(row) / float64(g.rows-1)
		for column := b.column; column <= b.column+b.across; column++ {
			height := float64(g.samples[row*g.columns+column]) / math.MaxUint16
			vertices = append(vertices, geom.Vec{float64(column) / float64(g.columns-1), height, z})
		}
	}
	return vertices
}
