package farm

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"navwatch/internal/farm/payload"
	"navwatch/internal/tile"
)

const (
	// mostLookups and mostTransfers are under way at once, so that a distant server's delay is not paid for each.
	mostLookups   = 64
	mostTransfers = 8
)

func indexKey(key tile.Key) string { return hex.EncodeToString(key[:]) }

// Fetch calls found, from several goroutines, for each task whose tile is in the team cache. One that is damaged is a
// miss. One that is past half its life is stored anew if the server takes it, so that tiles in use do not expire.
func (f *Farm) Fetch(ctx context.Context, tasks []Task, found func(task int, t Tile)) error {
	if len(tasks) == 0 {
		return nil
	}
	holders, err := f.lookUp(ctx, tasks)
	if err != nil {
		return f.failure(err)
	}
	return f.failure(f.fetchAll(ctx, holders, tasks, found))
}

func (f *Farm) fetchAll(ctx context.Context, holders map[string]holder, tasks []Task, found func(int, Tile)) error {
	transfers, ctx := errgroup.WithContext(ctx)
	transfers.SetLimit(mostTransfers)
	var refused atomic.Bool
	for name, h := range holders {
		transfers.Go(func() error {
			content, sound, err := f.fetchResult(ctx, name, h.tasks, tasks, found)
			// The tiles are in hand, so a full server is no reason to fail, nor to wait for it more than once.
			if h.ageing && len(sound) > 0 && !refused.Load() && f.renew(ctx, name, content, sound) != nil {
				refused.Store(true)
			}
			return cmp.Or(err, ctx.Err())
		})
	}
	return transfers.Wait()
}

// holder is what the index says of one result.
type holder struct {
	tasks  []int
	ageing bool
}

// lookUp groups the tasks that the index has by the name of their result.
func (f *Farm) lookUp(ctx context.Context, tasks []Task) (map[string]holder, error) {
	var expiry time.Duration
	if err := f.try(ctx, 0, func(ctx context.Context) error {
		stream, err := f.js.Stream(ctx, indexStream)
		if err == nil {
			expiry = stream.CachedInfo().Config.MaxAge
		}
		return err
	}); err != nil {
		return nil, err
	}
	entries := make([]jetstream.KeyValueEntry, len(tasks))
	lookups, ctx := errgroup.WithContext(ctx)
	for first := range min(mostLookups, len(tasks)) {
		lookups.Go(func() (err error) {
			for i := first; i < len(tasks) && err == nil; i += mostLookups {
				err = f.try(ctx, 0, func(ctx context.Context) (err error) {
					if entries[i], err = f.index.Get(ctx, indexKey(tasks[i].Key)); errors.Is(err, jetstream.ErrKeyNotFound) {
						return nil
					}
					return err
				})
			}
			return err
		})
	}
	if err := lookups.Wait(); err != nil {
		return nil, err
	}
	holders := map[string]holder{}
	for i, entry := range entries {
		if entry != nil && isName(string(entry.Value())) {
			name := string(entry.Value())
			ageing := expiry > 0 && time.Since(entry.Created()) > expiry/2
			holders[name] = holder{append(holders[name].tasks, i), holders[name].ageing || ageing}
		}
	}
	return holders, nil
}

// fetchResult returns its content, and those of the wanted tasks that it has a sound tile for.
func (f *Farm) fetchResult(ctx context.Context, name string, wanted []int, tasks []Task, found func(int, Tile)) (content []byte, sound []Task, err error) {
	content, err = f.get(ctx, f.results, name)
	if errors.Is(err, errNoAnswer) && f.conn.FlushTimeout(f.limits.Request) == nil || isFinal(err) {
		return nil, nil, nil // an object that has lost its chunks is silent, though the server is not
	} else if err != nil {
		return nil, nil, err
	}
	tiles, err := payload.DecodeResult(content)
	if err != nil {
		return nil, nil, nil
	}
	for _, i := range wanted {
		if t, err := tiles.Take(tasks[i].Key, tasks[i].Side); err == nil {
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

// enter records that a checked result holds the tasks' tiles. The entries go out together, which the bucket's own Put
// cannot do.
func (f *Farm) enter(ctx context.Context, tasks []Task, result string) error {
	return f.try(ctx, 0, func(ctx context.Context) (err error) {
		receipts := make([]jetstream.PubAckFuture, len(tasks))
		for i, task := range tasks {
			if receipts[i], err = f.js.PublishAsync("$KV."+indexBucket+"."+indexKey(task.Key), []byte(result)); err != nil {
				return err
			}
		}
		for _, receipt := range receipts {
			select {
			case <-receipt.Ok():
			case err := <-receipt.Err():
				return err
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return nil
	})
}
