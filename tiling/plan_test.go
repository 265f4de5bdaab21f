package tiling

import (
	"context"
	"slices"

	"navwatch/internal/bake"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/scene"
	"navwatch/internal/tile"
	"navwatch/manifest"
)

// plan is a whole scene binned at once.
type plan struct {
	*Layout
	Tiles    []plannedTile
	facing   Facing
	objects  []*scene.Object
	binnings []*Binning
}

type plannedTile struct {
	Coord geom.Coord
	Key   tile.Key
	Share PartialHash
}

func newPlan(ctx context.Context, s *scene.Scene, agent manifest.Agent, jobs int) (p *plan, err error) {
	p = &plan{}
	for i := range s.Objects {
		p.objects = append(p.objects, &s.Objects[i])
	}
	if p.Layout, err = NewLayout(agent, s.Bounds, bake.Traits); err != nil {
		return nil, err
	}
	if p.binnings, err = p.Bin(parallel.NewPool(ctx, jobs), p.objects, s.Frame); err != nil {
		return nil, err
	}
	totals := map[geom.Coord]PartialHash{}
	for _, b := range p.binnings {
		p.facing = p.facing.Add(b.Facing)
		for _, sum := range b.Hashes {
			totals[sum.Coord] = totals[sum.Coord].Add(sum.PartialHash)
		}
	}
	for coord, total := range totals {
		p.Tiles = append(p.Tiles, plannedTile{coord, p.Key(coord, total), total})
	}
	slices.SortFunc(p.Tiles, func(a, b plannedTile) int { return a.Coord.Compare(b.Coord) })
	return p, nil
}

func (p *plan) Fill(input *tile.Input, tile *plannedTile) {
	p.Start(input, tile.Coord)
	for i, b := range p.binnings {
		p.Add(input, tile.Coord, b, p.objects[i].Mesh)
	}
}
