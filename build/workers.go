package build

import (
	"context"
	"errors"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"navwatch/internal/base/diag"
	"navwatch/internal/tile"
)

// saveEvery is how often finished tiles are stored and progress is reported. It bounds what a kill can lose; each
// save rewrites the pages that its keys fall on, so saving more often would cost more.
const saveEvery = 200 * time.Millisecond

// producer makes tiles or links, and passes each to finish, from any goroutine.
type producer func(ctx context.Context, finish func(tile.Key, tile.Finished)) error

// onWorkers returns a producer that makes items 0 to n-1 on a number of goroutines. Each goroutine calls newWorker once,
// and so can keep its scratch memory from one item to the next.
func onWorkers(jobs, n int, newWorker func() func(item int) (tile.Key, tile.Finished, error)) producer {
	return func(ctx context.Context, finish func(tile.Key, tile.Finished)) error {
		var taken atomic.Int64
		workers, ctx := errgroup.WithContext(ctx)
		workUntilDone := func() error {
			work := newWorker()
			for item := taken.Add(1) - 1; item < int64(n); item = taken.Add(1) - 1 {
				if err := ctx.Err(); err != nil {
					return err
				}
				key, finished, err := work(int(item))
				if err != nil {
					return err
				}
				finish(key, finished)
			}
			return nil
		}
		for range min(jobs, n) {
			workers.Go(diag.Recovering(workUntilDone))
		}
		return workers.Wait()
	}
}

// collect runs a producer of total items, while this goroutine caches and stores what it finishes, and reports progress.
// A panic of the producer is raised again on this goroutine.
func (s *session) collect(ctx context.Context, c *cache, stage Stage, total int, produce producer) error {
	var mutex sync.Mutex
	pending := map[tile.Key]tile.Finished{}
	progress := Progress{Stage: stage, Total: total}
	takePending := func() map[tile.Key]tile.Finished {
		mutex.Lock()
		taken := pending
		pending = map[tile.Key]tile.Finished{}
		mutex.Unlock()
		maps.Copy(c.fresh, taken)
		progress.Done += len(taken)
		s.Progress(progress)
		return taken
	}
	s.Progress(progress)
	ctx, stop := context.WithCancel(ctx)
	ended := make(chan error, 1)
	var producing sync.WaitGroup
	defer producing.Wait()
	defer stop()
	finish := func(key tile.Key, finished tile.Finished) {
		mutex.Lock()
		defer mutex.Unlock()
		pending[key] = finished
	}
	producing.Go(func() { ended <- diag.Recover(func() error { return produce(ctx, finish) }) })
	for ticks := time.Tick(saveEvery); ; {
		select {
		case err := <-ended:
			takePending() // the commit stores these
			if caught, ok := errors.AsType[*diag.Panic](err); ok {
				panic(caught)
			}
			return err
		case <-ticks:
			if err := c.db.WriteAhead(ctx, forStore(takePending())); err != nil && ctx.Err() == nil {
				clear(c.fresh) // another try at storing them would only repeat err
				return err
			}
		}
	}
}
