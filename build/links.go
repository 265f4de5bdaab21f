package build

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/connect/offmesh"
	"navwatch/internal/tile"
)

// linker generates links for one worker, and may reuse its memory from one tile to the next.
type linker func(*offmesh.Settings, offmesh.Surroundings) []tile.OffMeshLink

func newGenerator() linker { return new(offmesh.Generator).Generate }

// generateLinks gives each row that may have other links now their key, and generates those that the store lacks.
func (r *run) generateLinks(ctx context.Context) error {
	for _, p := range r.plans {
		if err := r.generateFor(ctx, p); err != nil {
			return r.keepWork(ctx, err)
		}
	}
	return nil
}

// keyAt returns that of the next generation's tile, or zero if it has none there.
func (p *plan) keyAt(coord geom.Coord) tile.Key {
	row, changing := p.next.Rows[coord]
	switch {
	case !changing:
		return p.old.Records[coord].Key
	case row == nil:
		return tile.Key{}
	}
	return row.Key
}

// around returns, in order, the next generation's tiles that are within reach of some.
func (p *plan) around(coords []geom.Coord) []geom.Coord {
	found := map[geom.Coord]bool{}
	for _, coord := range coords {
		for near := range p.links.Around(coord) {
			if p.layer.Has(near) {
				found[near] = true
			}
		}
	}
	return slices.SortedFunc(maps.Keys(found), geom.Coord.Compare)
}

// relinked returns the tiles whose links may have another key.
func (p *plan) relinked() []geom.Coord {
	if p.old.Links != p.next.Links {
		return slices.SortedFunc(p.layer.All(), geom.Coord.Compare)
	}
	if !p.links.Generates() {
		return nil
	}
	changed := slices.Clone(p.removed)
	for _, t := range p.dirty {
		changed = append(changed, t.coord)
	}
	return p.around(changed)
}

func (r *run) generateFor(ctx context.Context, p *plan) error {
	var keys []tile.Key
	places := map[tile.Key]geom.Coord{}
	for _, coord := range p.relinked() {
		t, err := r.tile(p.keyAt(coord))
		if err != nil {
			return err
		}
		var key tile.Key
		if p.links.Generates() && len(t.Polygons) > 0 {
			key = p.links.Key(coord, func(near geom.Coord) [16]byte { return p.keyAt(near) })
			if _, known := places[key]; !known {
				keys, places[key] = append(keys, key), coord
			}
		}
		if key != p.old.Records[coord].LinkKey {
			p.row(coord).LinkKey = key
		}
	}
	if !r.Full {
		if err := r.db.Fetch(ctx, keys); err != nil {
			return err
		}
	}
	keys = slices.DeleteFunc(keys, func(key tile.Key) bool { return r.fresh[key].Bytes != nil || !r.Full && r.db.Has(key) })
	coords := make([]geom.Coord, len(keys))
	for i, key := range keys {
		coords[i] = places[key]
	}
	outcomes, err := r.generateAt(ctx, p, coords)
	for i, o := range outcomes {
		if o.Bytes != nil {
			r.fresh[keys[i]] = o
		}
	}
	return err
}

// generateAt returns an outcome for each tile, which after an error may be empty.
func (r *run) generateAt(ctx context.Context, p *plan, coords []geom.Coord) (_ []outcome, err error) {
	seen, tiles := p.around(coords), map[geom.Coord]*tile.Tile{}
	for _, coord := range seen {
		if tiles[coord], err = r.tile(p.keyAt(coord)); err != nil {
			return nil, err
		}
	}
	if len(coords) == 0 {
		return nil, nil
	}
	if err := r.level.Load(ctx, p.layer, seen, r.Jobs); err != nil {
		return nil, err
	}
	outcomes := make([]outcome, len(coords))
	var taken atomic.Int64
	workers, ctx := errgroup.WithContext(ctx)
	for range min(r.Jobs, len(coords)) {
		workers.Go(func() (err error) {
			generate := r.newLinker()
			for next := taken.Add(1) - 1; err == nil && next < int64(len(coords)); next = taken.Add(1) - 1 {
				if err = ctx.Err(); err == nil {
					outcomes[next], err = r.linkTile(generate, p, tiles, coords[next])
				}
			}
			return err
		})
	}
	return outcomes, r.await(workers, func() Progress {
		return Progress{Stage: Linking, Done: min(int(taken.Load()), len(coords)), Total: len(coords)}
	})
}

// await waits for workers, and meanwhile tells how far they are.
func (r *run) await(workers *errgroup.Group, progress func() Progress) error {
	finished := make(chan error, 1)
	go func() { finished <- workers.Wait() }()
	ticker := time.NewTicker(saveEvery)
	defer ticker.Stop()
	for {
		r.Progress(progress())
		select {
		case <-ticker.C:
		case err := <-finished:
			return err
		}
	}
}

func (r *run) linkTile(generate linker, p *plan, tiles map[geom.Coord]*tile.Tile, coord geom.Coord) (o outcome, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			at := r.level.Frame().TileOut(coord)
			err = diag.New("tile_failed", "cannot generate the links of tile %d,%d for agent %q: %s; the store keeps its last navmesh, and "+
				"another max_drop or max_jump may avoid the fault", at[0], at[1], p.next.Agent.Name, fmt.Sprint(fault))
		}
	}()
	start := time.Now()
	around := offmesh.Surroundings{Tiles: map[geom.Coord]*tile.Tile{}, Fill: func(job *tile.Input, offset geom.Coord) {
		err = cmp.Or(err, p.layer.Fill(job, geom.Coord{I: coord.I + offset.I, J: coord.J + offset.J}))
	}}
	for near, offset := range p.links.Around(coord) {
		around.Tiles[offset] = tiles[near]
	}
	if generated := generate(&p.links, around); err == nil {
		o.Bytes, o.Took = offmesh.Encode(generated), time.Since(start)
	}
	return o, err
}
