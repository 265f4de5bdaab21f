package build

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"navwatch/internal/bake"
	"navwatch/internal/base/diag"
	"navwatch/internal/tile"
)

// saveEvery is how often finished tiles are stored and progress is reported. It bounds what a kill can lose; each
// save rewrites the pages that its keys fall on, so saving more often would cost more.
const saveEvery = 200 * time.Millisecond

// longBuild is the number of tiles from which warnings are not kept until the end.
const longBuild = 10_000

// tiler builds tiles for one worker, and may reuse its memory from one to the next.
type tiler func(*tile.Input) (*tile.Tile, error)

func newTiler() tiler { return new(bake.Builder).Build }

// task is a tile to build.
type task struct {
	agent int
	dirtyTile
}

// outcome is a finished tile.
type outcome struct {
	tile.Built
	tile *tile.Tile
}

// queue hands out tasks and gathers their outcomes.
type queue struct {
	tasks []task
	taken atomic.Int64
	mutex sync.Mutex
	// unsaved holds the outcomes since the last save.
	unsaved map[tile.Key]outcome
	// collected counts the outcomes before those.
	collected int
}

func (q *queue) finish(key tile.Key, o outcome) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.unsaved[key] = o
}

// buildTiles builds the dirty tiles on workers, while this goroutine stores the finished ones.
func (r *run) buildTiles(ctx context.Context) error {
	q := &queue{tasks: r.tasks, unsaved: map[tile.Key]outcome{}}
	if len(q.tasks) == 0 {
		return nil
	}
	if len(q.tasks) >= longBuild {
		for _, warning := range r.level.Warnings(r.Manifest) {
			r.Progress(Progress{Stage: Building, Total: len(q.tasks), Warning: &warning})
		}
	}
	r.Progress(Progress{Stage: Building, Total: len(q.tasks)})
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	workers, workCtx := errgroup.WithContext(ctx)
	if r.farm != nil {
		workers.Go(func() error { return r.workOnFarm(workCtx, q) })
	} else {
		for range min(r.Jobs, len(q.tasks)) {
			workers.Go(func() error { return r.work(workCtx, q) })
		}
	}
	finished := make(chan error, 1)
	go func() { finished <- workers.Wait() }()
	ticker := time.NewTicker(saveEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			if err := r.db.WriteAhead(ctx, r.collect(q)); err != nil && ctx.Err() == nil {
				stop()
				_ = workers.Wait() // the workers were stopped because of err
				return err
			}
		case err := <-finished:
			r.collect(q) // the commit stores these
			if err != nil {
				return r.keepWork(ctx, err)
			}
			return nil
		}
	}
}

// collect takes over the tiles that have been finished since it was last called.
func (r *run) collect(q *queue) map[tile.Key]tile.Built {
	q.mutex.Lock()
	finished := q.unsaved
	q.unsaved = map[tile.Key]outcome{}
	q.mutex.Unlock()
	for key, o := range finished {
		r.fresh[key] = o
	}
	q.collected += len(finished)
	r.Progress(Progress{Stage: Building, Done: q.collected, Total: len(q.tasks)})
	return records(finished)
}

func records(outcomes map[tile.Key]outcome) map[tile.Key]tile.Built {
	built := make(map[tile.Key]tile.Built, len(outcomes))
	for key, o := range outcomes {
		built[key] = o.Built
	}
	return built
}

// keepWork stores the finished tiles of a build that err has ended.
func (r *run) keepWork(ctx context.Context, err error) error {
	ctx, done := withGrace(ctx)
	defer done()
	if saveErr := r.db.WriteAhead(ctx, records(r.fresh)); saveErr != nil && ctx.Err() == nil {
		return errors.Join(err, saveErr)
	}
	return err
}

func (r *run) work(ctx context.Context, q *queue) error {
	build := r.newTiler()
	var job tile.Input
	for {
		next := int(q.taken.Add(1)) - 1
		if next >= len(q.tasks) {
			return nil
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		t := q.tasks[next]
		start := time.Now()
		if err := r.plans[t.agent].layer.Fill(&job, t.coord); err != nil {
			return err
		}
		o, err := buildTile(build, &job, start)
		if err != nil {
			return r.tileFailure(t, err)
		}
		q.finish(t.key, o)
	}
}

func buildTile(build tiler, job *tile.Input, start time.Time) (o outcome, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("panic: %v", fault)
		}
	}()
	built, err := build(job)
	if err != nil {
		return o, err
	}
	o.Bytes = built.Encode()
	// Going on from the bytes proves that readers can load them, and makes a fresh tile just like a stored one.
	o.tile, err = tile.Decode(o.Bytes)
	o.Took = time.Since(start)
	return o, err
}

// tileFailure names a tile and its sources.
func (r *run) tileFailure(t task, err error) error {
	const mostNamed = 5
	var sources []string
	origins := r.plans[t.agent].layer.Origins(t.coord)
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
	at := r.level.Frame().TileOut(t.coord)
	return diag.New("tile_failed", "cannot build tile %d,%d for agent %q from %s: %v; the store keeps its last navmesh, "+
		"and another voxel_size or method may avoid the fault", at[0], at[1], r.Manifest.Agents[t.agent].Name, strings.Join(sources, ", "), err)
}
