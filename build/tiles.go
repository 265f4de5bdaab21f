package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"navwatch/internal/bake"
	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/farm"
	"navwatch/internal/tile"
)

// longBuild is the number of tiles from which warnings are not kept until the end.
const longBuild = 10_000

// tiler builds tiles for one worker, and may reuse its memory from one to the next.
type tiler func(*tile.Input) (*tile.Tile, error)

func newTiler() tiler { return new(bake.Builder).BuildInScratch }

// prepareTasks fetches the dirty tiles that are cached, and returns the rest with their geometry loaded.
func (s *session) prepareTasks(ctx context.Context, plans []*plan, c *cache) ([]task, error) {
	for _, p := range plans {
		if err := c.fetchTiles(ctx, p.dirty); err != nil {
			return nil, err
		}
	}
	tasks := findMissing(plans, c.has)
	for _, p := range plans {
		if err := p.level.Load(ctx, p.grid, p.missing, s.Jobs); err != nil {
			return nil, err
		}
	}
	orderTasks(tasks, s.Jobs)
	return tasks, nil
}

// orderTasks puts first the tiles that could leave one core alone with them at the end, from the heaviest down. The rest go by
// their places, since neighbours share geometry that is then still in the processor's cache.
func orderTasks(tasks []task, jobs int) {
	const negligible = 64 // parts of a core's share
	var total int64
	for _, t := range tasks {
		total += t.triangles
	}
	light := total / negligible / int64(jobs)
	slices.SortFunc(tasks, func(a, b task) int {
		return cmp.Or(cmp.Compare(max(b.triangles, light), max(a.triangles, light)), a.coord.Compare(b.coord))
	})
}

// buildTiles builds the tasks into the cache, on this machine or on the farm.
func (s *session) buildTiles(ctx context.Context, l *level, tasks []task, c *cache) error {
	if len(tasks) == 0 {
		return nil
	}
	if len(tasks) >= longBuild {
		for _, warning := range l.Warnings(l.manifest) {
			s.Progress(Progress{Stage: Building, Total: len(tasks), Warning: &warning})
		}
	}
	if c.farm != nil {
		return s.collect(ctx, c, Building, len(tasks), onFarm(c.farm, tasks))
	}
	return s.collect(ctx, c, Building, len(tasks), onWorkers(s.Jobs, len(tasks), func() func(int) (tile.Key, tile.Finished, error) {
		build, input := s.newTiler(), new(tile.Input)
		return func(i int) (tile.Key, tile.Finished, error) {
			finished, err := tasks[i].build(build, input)
			return tasks[i].key, finished, err
		}
	}))
}

func (t task) build(build tiler, input *tile.Input) (f tile.Finished, err error) {
	start := time.Now()
	if err := t.fill(input); err != nil {
		return f, err
	}
	if err := diag.Recover(func() error {
		built, err := build(input)
		if err != nil {
			return err
		}
		f.Bytes = built.Encode()
		// Going on from the bytes proves that readers can load them, and makes a fresh tile just like a stored one.
		f.Decoded, err = tile.Decode(f.Bytes)
		return err
	}); err != nil {
		return f, t.failure(err)
	}
	f.Took = time.Since(start)
	return f, nil
}

func (t task) fill(input *tile.Input) (err error) {
	if caught := diag.Catch(func() { err = t.plan.grid.Fill(input, t.coord) }); caught != nil {
		return t.failure(caught)
	}
	return err
}

func onFarm(f *farm.Farm, tasks []task) producer {
	return func(ctx context.Context, finish func(tile.Key, tile.Finished)) error {
		var fillErr error
		fill := func(i int, input *tile.Input) error {
			fillErr = tasks[i].fill(input)
			return fillErr
		}
		err := f.Build(ctx, farmTasks(tasks), fill, func(i int, t tile.Finished) { finish(tasks[i].key, t) })
		if failed, ok := errors.AsType[*farm.TileError](err); ok {
			return tasks[failed.Task].failure(err)
		}
		return cmp.Or(fillErr, err) // err would blame the farm
	}
}

func farmTasks(tasks []task) (wanted []farm.Task) {
	for _, t := range tasks {
		wanted = append(wanted, farm.Task{Key: t.key, Side: t.plan.grid.Layout.Grid.TileUnits(), Triangles: t.triangles})
	}
	return wanted
}

// failure returns an error that names the tile and its sources.
func (t task) failure(err error) error {
	at := t.plan.level.Frame().TileOut(t.coord)
	return diag.New("tile_failed", "cannot build tile %d,%d for agent %q from %s: %v; the store keeps its last navmesh, "+
		"and another voxel_size or method may avoid the error", at[0], at[1], t.plan.agent.Name, t.plan.sourcesOf(t.coord), err)
}

// sourcesOf names the first few objects that a tile sees.
func (p *plan) sourcesOf(coord geom.Coord) string {
	const mostNamed = 5
	var sources []string
	origins := p.grid.Origins(coord)
	for _, origin := range origins[:min(len(origins), mostNamed)] {
		if origin.Object == "" {
			sources = append(sources, origin.File)
		} else {
			sources = append(sources, fmt.Sprintf("%q in %s", origin.Object, origin.File))
		}
	}
	if len(origins) > mostNamed {
		sources = append(sources, fmt.Sprintf("%d more", len(origins)-mostNamed))
	}
	return strings.Join(sources, ", ")
}
