// Package parallel runs nested parallel loops within one limit on the number of busy goroutines.
//
// A level may be a thousand small files, or one file that is one object. Loops over files, objects and blocks
// therefore nest, and an inner loop takes up whichever workers the outer ones leave idle.
package parallel

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"

	"navwatch/internal/base/diag"
)

// Pool is a number of workers, of which the goroutine that made it is the first.
type Pool struct {
	ctx  context.Context
	busy chan struct{}
}

// NewPool returns a pool whose loops stop when ctx ends. With jobs below 1 it has a worker for each core.
func NewPool(ctx context.Context, jobs int) *Pool {
	if jobs < 1 {
		jobs = runtime.GOMAXPROCS(0)
	}
	p := &Pool{ctx, make(chan struct{}, jobs)}
	p.busy <- struct{}{}
	return p
}

// Context returns the context whose end stops the pool's loops.
func (p *Pool) Context() context.Context { return p.ctx }

// Err returns the context's error, for long tasks to poll.
func (p *Pool) Err() error { return p.ctx.Err() }

// Each calls task with 0 to n-1 and returns the error of the lowest task that failed, whatever the timing. Only the pool's
// maker and its tasks may call it. If that task panicked, so does Each, on the caller's goroutine and once no task runs.
func (p *Pool) Each(n int, task func(i int) error) error {
	if err := p.Err(); err != nil || n == 0 {
		return err
	}
	if n == 1 {
		return task(0)
	}
	l := &loop{pool: p, task: task, n: n}
	l.run()
	<-p.busy // a waiting worker lends its place to the loops inside the last tasks
	l.helpers.Wait()
	p.busy <- struct{}{}
	if caught, ok := errors.AsType[*diag.Panic](l.err); ok {
		panic(caught)
	}
	return l.err
}

// Blocks calls task with consecutive ranges of the given size that cover 0 to n-1.
func (p *Pool) Blocks(n, size int, task func(from, to int)) error {
	return p.Each((n+size-1)/size, func(i int) error {
		task(i*size, min(n, (i+1)*size))
		return nil
	})
}

type loop struct {
	pool    *Pool
	task    func(int) error
	n       int
	next    atomic.Int64
	helpers sync.WaitGroup

	mutex    sync.Mutex
	err      error
	failedAt int
}

func (l *loop) run() {
	for {
		i := int(l.next.Add(1) - 1)
		if i >= l.n {
			return
		}
		if i+1 < l.n {
			l.recruit()
		}
		err := l.pool.Err()
		if err == nil {
			err = diag.Recover(func() error { return l.task(i) })
		}
		if err != nil {
			l.fail(i, err)
		}
	}
}

func (l *loop) recruit() {
	select {
	case l.pool.busy <- struct{}{}:
		l.helpers.Go(func() {
			l.run()
			<-l.pool.busy
		})
	default:
	}
}

func (l *loop) fail(i int, err error) {
	l.next.Store(int64(l.n))
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.err == nil || i < l.failedAt {
		l.err, l.failedAt = err, i
	}
}
