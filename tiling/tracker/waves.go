package tracker

import (
	"sync"

	"navwatch/internal/base/parallel"
)

// inWaves reads items in parallel, about as many at a time as fit in limit, and at least one. An item counts for what is
// expected of it until read returns what it takes. Each wave is finished before the next begins.
func inWaves[T any](pool *parallel.Pool, limit int64, items []T, expect, read func(T) int64, finish func(wave []T, last bool) error) error {
	for len(items) > 0 {
		var mutex sync.Mutex
		var taken int
		var bytes int64
		if err := pool.Each(len(items), func(int) error {
			mutex.Lock()
			item := items[taken]
			expected := expect(item)
			fits := taken == 0 || expected <= limit-bytes
			if fits {
				taken, bytes = taken+1, bytes+expected
			}
			mutex.Unlock()
			if fits {
				actual := read(item)
				mutex.Lock()
				bytes += actual - expected
				mutex.Unlock()
			}
			return pool.Err()
		}); err != nil {
			return err
		}
		if err := finish(items[:taken], taken == len(items)); err != nil {
			return err
		}
		items = items[taken:]
	}
	return nil
}
