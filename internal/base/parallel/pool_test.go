package parallel

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"navwatch/internal/base/diag"
)

func TestNestedLoopsShareTheLimit(t *testing.T) {
	for jobs := int64(1); jobs <= 4; jobs++ {
		pool := NewPool(t.Context(), int(jobs))
		var busy, done atomic.Int64
		err := pool.Each(9, func(int) error {
			return pool.Blocks(100, 7, func(from, to int) {
				if now := busy.Add(1); now > jobs {
					t.Errorf("%d tasks run at once on %d jobs", now, jobs)
				}
				runtime.Gosched()
				done.Add(int64(to - from))
				busy.Add(-1)
			})
		})
		if err != nil || done.Load() != 900 {
			t.Errorf("%d of 900 done, error %v", done.Load(), err)
		}
	}
}

func TestInnerLoopUsesIdleWorkers(t *testing.T) {
	pool := NewPool(t.Context(), 3)
	var together sync.WaitGroup
	together.Add(3)
	if err := pool.Each(1, func(int) error {
		return pool.Blocks(3, 1, func(int, int) {
			together.Done()
			together.Wait() // returns only if all three run at once
		})
	}); err != nil {
		t.Fatal(err)
	}
}

func TestLowestErrorWins(t *testing.T) {
	for range 100 {
		err := NewPool(t.Context(), 4).Each(50, func(i int) error {
			runtime.Gosched()
			if i < 10 {
				return nil
			}
			return fmt.Errorf("task %d", i)
		})
		if err == nil || err.Error() != "task 10" {
			t.Fatalf("got %v, want task 10", err)
		}
	}
}

func TestCancellingStopsTheLoop(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	calls := 0
	err := NewPool(ctx, 1).Blocks(50, 1, func(int, int) {
		calls++
		cancel()
	})
	if !errors.Is(err, context.Canceled) || calls != 1 {
		t.Errorf("%d calls, error %v", calls, err)
	}
}

func TestAPanicReachesTheCaller(t *testing.T) {
	pool := NewPool(t.Context(), 4)
	for range 50 { // a worker that was lost to each panic would stall the pool
		caught := diag.Catch(func() {
			_ = pool.Each(8, func(i int) error {
				return pool.Blocks(8, 1, func(from, _ int) {
					runtime.Gosched()
					_ = make([]int, 5)[min(i, from)]
				})
			})
		})
		if caught == nil || !strings.Contains(caught.Error(), "index out of range [5]") || !strings.HasPrefix(caught.Site, "parallel/pool_test.go:") {
			t.Fatalf("got %v", caught)
		}
	}
	if len(pool.busy) != 1 {
		t.Errorf("%d workers are busy", len(pool.busy))
	}
}
