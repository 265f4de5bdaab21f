// Package tiling decides which triangles each tile sees, and sums them up in the tile's key.
//
// A [Layout] is one agent's grid and settings. It turns each object of a scene, alone, into a binning: the object's
// quantised vertices and, for each tile whose padded column it touches, its triangles there and its [Share] of the
// key. A [Plan] gathers the binnings by tile. Shares add up in any order and can be taken away again, so a key depends
// on neither order, names nor history. The key and the job come from the same lists, and so cannot disagree.
//
// All these values are immutable and safe to share between goroutines. They use types from internal packages: this
// package is a stage of navwatch's own build, and promises nothing to other programs.
package tiling

import (
	"context"
	"slices"

	"navwatch/internal/diag"
	"navwatch/internal/geom"
	"navwatch/internal/scene"
	"navwatch/internal/scene/work"
	"navwatch/manifest"
)

// Plan is a scene cut into one agent's tiles.
type Plan struct {
	Layout
	// Tiles are those that see a triangle, in the order of [geom.Coord.Compare].
	Tiles []Tile
	// Warnings are about the level as a whole.
	Warnings []diag.Diagnostic
}

// Tile is the input of one tile.
type Tile struct {
	Coord geom.Coord
	Key   Key
	// Share is the sum over all objects. Its Count is the number of triangles in the tile's job.
	Share Share

	pieces []*piece
}

// Origin names an object. Object is empty if its file gives it no name.
type Origin struct{ File, Object string }

// New bins a scene for an agent on at most jobs goroutines (0: one for each core). The error is a diagnostic or the
// context's. The plan keeps the meshes' indices alive, and nothing else of the scene.
func New(ctx context.Context, s *scene.Scene, agent manifest.Agent, jobs int) (*Plan, error) {
	layout, err := NewLayout(agent, s.Bounds)
	if err != nil {
		return nil, err
	}
	pool := work.NewPool(ctx, jobs)
	if err := layout.checkExtent(pool, s); err != nil {
		return nil, err
	}
	binnings := make([]*binning, len(s.Objects))
	if err := pool.Each(len(binnings), func(i int) (err error) {
		binnings[i], err = layout.bin(pool, &s.Objects[i])
		return err
	}); err != nil {
		return nil, err
	}
	return layout.gather(binnings), nil
}

func (l *Layout) gather(binnings []*binning) *Plan {
	plan := &Plan{Layout: *l, Warnings: checkFacing(binnings)}
	index := map[geom.Coord]int{}
	for _, b := range binnings {
		for i := range b.pieces {
			p := &b.pieces[i]
			at, known := index[p.coord]
			if !known {
				at = len(plan.Tiles)
				index[p.coord] = at
				plan.Tiles = append(plan.Tiles, Tile{Coord: p.coord})
			}
			tile := &plan.Tiles[at]
			tile.Share = tile.Share.Add(p.share)
			tile.pieces = append(tile.pieces, p)
		}
	}
	slices.SortFunc(plan.Tiles, func(a, b Tile) int { return a.Coord.Compare(b.Coord) })
	for i := range plan.Tiles {
		tile := &plan.Tiles[i]
		tile.Key = l.Key(tile.Coord, tile.Share)
	}
	return plan
}

// Fill overwrites job with a tile's input, reusing its memory.
func (p *Plan) Fill(job *geom.Job, tile *Tile) {
	job.Settings, job.Bounds = p.Settings, p.localBounds(tile.Coord)
	job.Triangles = work.Resize(job.Triangles, int(tile.Share.Count))
	corner := p.Grid.Global(tile.Coord, geom.Point{})
	rest := job.Triangles
	for _, piece := range tile.pieces {
		for _, r := range piece.runs {
			piece.owner.copyRun(rest, r, corner)
			rest = rest[r.to-r.from:]
		}
	}
}

// Origins returns the objects that the tile sees, each once, in the scene's order.
func (t *Tile) Origins() []Origin {
	var origins []Origin
	seen := map[Origin]bool{}
	for _, p := range t.pieces {
		if origin := p.owner.origin; !seen[origin] {
			seen[origin] = true
			origins = append(origins, origin)
		}
	}
	return origins
}
