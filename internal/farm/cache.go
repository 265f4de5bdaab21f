package farm

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/parallel"
	"navwatch/internal/tile"
)

const (
	// mostLookups and mostTransfers are under way at once, so that a distant server's delay is not paid for each.
	mostLookups   = 64
	mostTransfers = 8
)

// Fetch calls found, from several goroutines, for each task whose tile is in the team cache. A damaged tile is a
// miss. A tile past half its life is stored anew if the server takes it, so that tiles in use do not expire.
func (f *Farm) Fetch(ctx context.Context, tasks []Task, found func(task int, t tile.Finished)) error {
	if len(tasks) == 0 {
		return nil
	}
	holders, err := f.lookUp(ctx, tasks)
	if err != nil {
		return f.failure(err)
	}
	return f.failure(f.fetchAll(ctx, holders, tasks, found))
}

func (f *Farm) fetchAll(ctx context.Context, holders map[string]holder, tasks []Task, found func(int, tile.Finished)) error {
	transfers, ctx := errgroup.WithContext(ctx)
	transfers.SetLimit(mostTransfers)
	var refused atomic.Bool
	for name, h := range holders {
		transfers.Go(diag.Recovering(func() error {
			content, sound, err := f.fetchResult(ctx, name, h.tasks, tasks, found)
			// The tiles are already built, so a full server is no reason to fail, nor to wait for it more than once.
			if h.aging && len(sound) > 0 && !refused.Load() && f.renew(ctx, name, content, sound) != nil {
				refused.Store(true)
			}
			return cmp.Or(err, ctx.Err())
		}))
	}
	return transfers.Wait()
}

// holder is what the index says of one result.
type holder struct {
	tasks []int
	aging bool
}

// lookUp groups the tasks that the index has by the name of their result.
func (f *Farm) lookUp(ctx context.Context, tasks []Task) (map[string]holder, error) {
	stream, err := ask(ctx, f, 0, func(ctx context.Context) (jetstream.Stream, error) { return f.js.Stream(ctx, indexStream) })
	if err != nil {
		return nil, err
	}
	entries := make([]jetstream.KeyValueEntry, len(tasks))
	if err := parallel.NewPool(ctx, mostLookups).Each(len(tasks), func(i int) error {
		return f.try(ctx, 0, func(ctx context.Context) (err error) {
			if entries[i], err = f.index.Get(ctx, tasks[i].Key.String()); errors.Is(err, jetstream.ErrKeyNotFound) {
				return nil
			}
			return err
		})
	}); err != nil {
		return nil, err
	}
	expiry := stream.CachedInfo().Config.MaxAge
	holders := map[string]holder{}
	for i, entry := range entries {
		if entry != nil && isName(string(entry.Value())) {
			name := string(entry.Value())
			aging := expiry > 0 && time.Since(entry.Created()) > expiry/2
			holders[name] = holder{append(holders[name].tasks, i), holders[name].aging || aging}
		}
	}
	return holders, nil
}

// fetchResult returns a result's content, and those of the wanted tasks that it has a sound tile for.
func (f *Farm) fetchResult(ctx context.Context, name string, wanted []int, tasks []Task, found func(int, tile.Finished)) (content []byte, sound []Task, err error) {
	content, err = f.get(ctx, f.results, name)
	if errors.Is(err, errNoAnswer) && f.conn.FlushTimeout(f.timeouts.Request) == nil || isFinal(err) {
		return nil, nil, nil // an object that has lost its chunks is silent, though the server is not
	} else if err != nil {
		return nil, nil, err
	}
	tiles, err := decodeResult(content)
	if err != nil {
		return nil, nil, nil
	}
	for _, i := range wanted {
		if t, err := tiles.take(tasks[i]); err == nil {
			found(i, t)
			sound = append(sound, tasks[i])
		}
	}
	return content, sound, nil
}

// renew starts the life of a result and of some of its entries again.
func (f *Farm) renew(ctx context.Context, name string, content []byte, tasks []Task) error {
	if err := f.put(ctx, f.results, name, content); err != nil {
		return err
	}
	return f.enter(ctx, tasks, name)
}

// enter records in the index that a checked result holds the tasks' tiles. The entries go out together.
func (f *Farm) enter(ctx context.Context, tasks []Task, result string) error {
	return f.try(ctx, 0, func(ctx context.Context) error {
		return parallel.NewPool(ctx, mostLookups).Each(len(tasks), func(i int) error {
			_, err := f.index.PutString(ctx, tasks[i].Key.String(), result)
			return err
		})
	})
}
