package build

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"navwatch/internal/farm"
	"navwatch/internal/tile"
)

// joinFarm connects to the farm, if there is one.
func (r *run) joinFarm(ctx context.Context) (leave func(), err error) {
	if r.Farm == "" {
		return func() {}, nil
	}
	if r.farm, err = farm.Dial(ctx, r.Farm, farm.DefaultTimeouts); err != nil {
		return nil, err
	}
	return r.farm.Close, nil
}

func (p *plan) farmTask(t dirtyTile) farm.Task {
	return farm.Task{Key: t.key, Side: p.layer.Grid().TileUnits(), Triangles: t.triangles}
}

// fetchShared makes fresh those dirty tiles that the team cache has and the store lacks. It needs only their keys.
func (r *run) fetchShared(ctx context.Context, p *plan) error {
	if r.farm == nil || r.Full {
		return nil
	}
	var wanted []farm.Task
	for _, t := range p.dirty {
		if !r.db.Has(t.key) && r.fresh[t.key].tile == nil {
			wanted = append(wanted, p.farmTask(t))
		}
	}
	var mutex sync.Mutex
	return r.farm.Fetch(ctx, wanted, func(i int, t tile.Finished) {
		mutex.Lock()
		defer mutex.Unlock()
		r.fresh[wanted[i].Key] = outcome{t.Built, t.Decoded}
	})
}

// workOnFarm takes the place of all local workers.
func (r *run) workOnFarm(ctx context.Context, q *queue) error {
	tasks := make([]farm.Task, len(q.tasks))
	for i, t := range q.tasks {
		tasks[i] = r.plans[t.agent].farmTask(t.dirtyTile)
	}
	var unfilled error
	fill := func(i int, job *tile.Input) error {
		unfilled = r.plans[q.tasks[i].agent].layer.Fill(job, q.tasks[i].coord)
		return unfilled
	}
	err := r.farm.Build(ctx, tasks, fill, func(i int, t tile.Finished) { q.finish(tasks[i].Key, outcome{t.Built, t.Decoded}) })
	if failed, ok := errors.AsType[*farm.TileError](err); ok {
		return r.tileFailure(q.tasks[failed.Task], err)
	}
	return cmp.Or(unfilled, err) // which would blame the farm
}
