package build

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/connect/offmesh"
	"navwatch/internal/tile"
)

// linker generates links for one worker, and may reuse its memory from one tile to the next.
type linker func(*offmesh.Settings, offmesh.Surroundings) []tile.OffMeshLink

func newGenerator() linker { return new(offmesh.Generator).Generate }

// generateLinks gives a link key to each tile whose generated links may have changed, and generates into the cache
// the links that it lacks.
func (s *session) generateLinks(ctx context.Context, p *plan, c *cache) error {
	var keys []tile.Key
	places := map[tile.Key]geom.Coord{}
	for _, coord := range p.relinked() {
		t, err := c.tile(p.keyAt(coord))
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
			p.record(coord).LinkKey = key
		}
	}
	err := c.fetch(ctx, keys)
	keys = slices.DeleteFunc(keys, c.has)
	if err != nil || len(keys) == 0 {
		return err
	}
	maps.DeleteFunc(places, func(key tile.Key, _ geom.Coord) bool { return c.has(key) })
	nearby, tiles := p.around(slices.Collect(maps.Values(places))), map[geom.Coord]*tile.Tile{}
	for _, coord := range nearby {
		if tiles[coord], err = c.tile(p.keyAt(coord)); err != nil {
			return err
		}
	}
	if err := p.level.Load(ctx, p.grid, nearby, s.Jobs); err != nil {
		return err
	}
	return s.collect(ctx, c, Linking, len(keys), onWorkers(s.Jobs, len(keys), func() func(int) (tile.Key, tile.Finished, error) {
		generate := s.newLinker()
		return func(i int) (tile.Key, tile.Finished, error) {
			built, err := p.linkTile(generate, tiles, places[keys[i]])
			return keys[i], tile.Finished{Built: built}, err
		}
	}))
}

// around returns, in order, the next generation's tiles that are within reach of some tiles.
func (p *plan) around(coords []geom.Coord) []geom.Coord {
	found := map[geom.Coord]bool{}
	for _, coord := range coords {
		for near := range p.links.Around(coord) {
			if p.grid.Has(near) {
				found[near] = true
			}
		}
	}
	return slices.SortedFunc(maps.Keys(found), geom.Coord.Compare)
}

// relinked returns the tiles whose links may have another key.
func (p *plan) relinked() []geom.Coord {
	if p.old.Links != p.next.Links {
		return slices.SortedFunc(p.grid.All(), geom.Coord.Compare)
	}
	if !p.links.Generates() {
		return nil
	}
	return p.around(p.changedTiles())
}

func (p *plan) linkTile(generate linker, tiles map[geom.Coord]*tile.Tile, coord geom.Coord) (built tile.Built, fillErr error) {
	start := time.Now()
	around := offmesh.Surroundings{Tiles: map[geom.Coord]*tile.Tile{}, Fill: func(input *tile.Input, offset geom.Coord) {
		fillErr = cmp.Or(fillErr, p.grid.Fill(input, geom.Coord{I: coord.I + offset.I, J: coord.J + offset.J}))
	}}
	for near, offset := range p.links.Around(coord) {
		around.Tiles[offset] = tiles[near]
	}
	if err := diag.Recover(func() error {
		built.Bytes = offmesh.Encode(generate(&p.links, around))
		return nil
	}); err != nil {
		at := p.level.Frame().TileOut(coord)
		return built, diag.New("tile_failed", "cannot generate the links of tile %d,%d for agent %q from %s: %v; the store keeps its last navmesh, and "+
			"another max_drop, max_jump or max_climb may avoid the error", at[0], at[1], p.agent.Name, p.sourcesOf(coord), err)
	}
	built.Took = time.Since(start)
	return built, fillErr
}
