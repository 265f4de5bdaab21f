package farm

import (
	"context"
	"errors"
	"slices"
	"time"

	"navwatch/internal/base/diag"
	"navwatch/internal/tile"
)

// Build has workers build the tasks, whose keys are distinct, and enters their tiles in the team cache. It calls fill
// on one goroutine at a time, and done from several, once for each task. It never looks in the cache. If the server
// loses its storage meanwhile, the unfinished tasks are filled and queued again.
func (f *Farm) Build(ctx context.Context, tasks []Task, fill func(task int, input *tile.Input) error, done func(task int, t tile.Finished)) error {
	finished, left := make([]bool, len(tasks)), make([]int, len(tasks))
	for i := range left {
		left[i] = i
	}
	for range attempts {
		wanted := make([]Task, len(left))
		for i, task := range left {
			wanted[i] = tasks[task]
		}
		err := f.buildUntilEmptied(ctx, wanted,
			func(i int, input *tile.Input) error { return fill(left[i], input) },
			func(i int, t tile.Finished) {
				finished[left[i]] = true
				done(left[i], t)
			})
		if failed, ok := errors.AsType[*TileError](err); ok {
			return &TileError{left[failed.Task], failed.Reason}
		}
		if !errors.Is(err, errEmptied) {
			return f.failure(err)
		}
		left = slices.DeleteFunc(left, func(task int) bool { return finished[task] })
	}
	return diag.New("farm_failed", "the farm at %s has lost its storage %d times during this build; give the server a "+
		"--store_dir that outlasts a restart", f.Name, attempts)
}

var errEmptied = errors.New("the server has lost its storage")

// buildUntilEmptied makes one submission, and ends with errEmptied if any store is lost during it.
func (f *Farm) buildUntilEmptied(ctx context.Context, tasks []Task, fill func(int, *tile.Input) error, done func(int, tile.Finished)) error {
	original, err := ask(ctx, f, 0, f.creationTimes)
	if err != nil {
		return err
	}
	emptied := func(ctx context.Context, limit time.Duration) bool {
		return errors.Is(f.attempt(ctx, limit, func(ctx context.Context) error {
			now, err := f.creationTimes(ctx)
			if isMissingStore(err) || err == nil && !slices.EqualFunc(now, original, time.Time.Equal) {
				return errEmptied
			}
			return err
		}), errEmptied)
	}
	submitting, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		for sleep(submitting, f.timeouts.heartbeat()) == nil {
			if emptied(submitting, f.timeouts.Request) {
				stop(errEmptied)
			}
		}
	}()
	err = f.submitAll(submitting, tasks, fill, done)
	// The loss may also show first as some other failure, such as a result that is not found.
	if err != nil && (errors.Is(context.Cause(submitting), errEmptied) || emptied(ctx, f.timeouts.Cleanup)) {
		return errEmptied
	}
	return err
}

// creationTimes tells the stores from any that are made in their place.
func (f *Farm) creationTimes(ctx context.Context) (times []time.Time, err error) {
	for _, name := range []string{jobStream, replyStream, inputStream, resultStream} {
		stream, err := f.js.Stream(ctx, name)
		if err != nil {
			return nil, err
		}
		times = append(times, stream.CachedInfo().Created)
	}
	return times, nil
}
