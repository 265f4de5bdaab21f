package farm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"navwatch/internal/bake"
	"navwatch/internal/base/diag"
	"navwatch/internal/base/wire"
	"navwatch/internal/tile"
)

// Event is something that a worker has done. It marshals to a line of "navwatch worker --json".
type Event struct {
	Kind EventKind `json:"event"`
	// Job is the start of the name of the job's input.
	Job     string  `json:"job,omitempty"`
	Tiles   int     `json:"tiles,omitempty"`
	Seconds float64 `json:"seconds,omitempty"`
	Code    string  `json:"code,omitempty"`
	Message string  `json:"message,omitempty"`
}

// Diagnostic returns the error of a [Failed] event.
func (e Event) Diagnostic() *diag.Diagnostic {
	return &diag.Diagnostic{Code: e.Code, Message: e.Message}
}

// EventKind says what an event is about.
type EventKind string

// The kinds. A job is Built before its reply is sent.
const (
	Ready   EventKind = "ready" // at the start, and when the server is back
	Started EventKind = "started"
	Built   EventKind = "built"
	Failed  EventKind = "error"
)

// tiler builds tiles on one goroutine.
type tiler func(*tile.Input) (*tile.Tile, error)

type worker struct {
	*Farm
	name, version string
	newTiler      func() tiler
	queue         jetstream.Consumer
	// working counts the jobs being built, and worked is set when a job ends.
	working atomic.Int32
	worked  atomic.Bool

	telling sync.Mutex
	onEvent func(Event)
}

// Work builds tiles for others on so many cores until the context ends, and then returns nil. It waits for a lost
// server however long that takes. Calls of onEvent do not overlap.
func (f *Farm) Work(ctx context.Context, cores int, onEvent func(Event)) error {
	return f.newWorker(onEvent).run(ctx, cores)
}

func (f *Farm) newWorker(onEvent func(Event)) *worker {
	host, _ := os.Hostname()
	name := fmt.Sprintf("%s (process %d)", cmp.Or(host, "unknown"), os.Getpid())
	return &worker{Farm: f, name: name, version: Version, onEvent: onEvent, newTiler: func() tiler { return new(bake.Builder).Build }}
}

func (w *worker) tell(event Event) {
	w.telling.Lock()
	defer w.telling.Unlock()
	w.onEvent(event)
}

func (w *worker) run(ctx context.Context, cores int) error {
	queue, err := ask(ctx, w.Farm, 0, w.join)
	w.queue = queue
	if err == nil {
		w.tell(Event{Kind: Ready})
		group, groupCtx := errgroup.WithContext(ctx)
		group.Go(func() error { return w.sendHeartbeats(groupCtx) })
		for range cores {
			group.Go(func() error { return w.takeJobs(groupCtx) })
		}
		err = group.Wait()
		_ = w.conn.FlushTimeout(w.timeouts.heartbeat()) // a job that is not handed back is redelivered anyway
	}
	if ctx.Err() != nil {
		return nil
	}
	return w.failure(err)
}

// join returns the consumer that all workers of a version share.
func (w *worker) join(ctx context.Context) (jetstream.Consumer, error) {
	name := "workers-" + w.version
	queue, err := w.js.Consumer(ctx, jobStream, name)
	if !errors.Is(err, jetstream.ErrConsumerNotFound) {
		return queue, err
	}
	return w.js.CreateConsumer(ctx, jobStream, jetstream.ConsumerConfig{
		Durable: name, FilterSubject: jobSubject(w.version, "*"), AckWait: w.timeouts.Redeliver,
		MaxDeliver:    attempts + 1, // the last is only to say that the job has outlived its workers
		MaxAckPending: -1, MaxWaiting: 1 << 16,
	})
}

// sendHeartbeats also says when the server goes and comes.
func (w *worker) sendHeartbeats(ctx context.Context) error {
	for connected := true; ; {
		if w.conn.IsClosed() {
			return errNoAnswer
		}
		was := connected
		connected = w.conn.IsConnected()
		if connected && !was {
			w.tell(Event{Kind: Ready})
		} else if was && !connected {
			w.tell(Event{Kind: Failed, Code: "farm_unreachable", Message: "lost the farm at " + w.Name + "; waiting for it to come back"})
		}
		_ = w.conn.Publish(heartbeatSubject, marshal(heartbeat{w.version, w.worked.Swap(false) || w.working.Load() > 0})) // the next may get through
		if err := sleep(ctx, w.timeouts.heartbeat()); err != nil {
			return err
		}
	}
}

// takeJobs asks for one job at a time, since a job held in reserve would be kept from an idle worker.
func (w *worker) takeJobs(ctx context.Context) error {
	c := &core{worker: w, build: w.newTiler()}
	for ctx.Err() == nil {
		var message jetstream.Msg
		err := w.attempt(ctx, w.timeouts.Request, func(ctx context.Context) (err error) {
			message, err = w.queue.Next(jetstream.FetchContext(ctx))
			return err
		})
		if err == nil {
			if err := c.handle(ctx, message); err != nil {
				return err
			}
			continue
		}
		if !w.conn.IsConnected() || !errors.Is(err, errNoAnswer) {
			_ = sleep(ctx, w.timeouts.pause())
		}
		// The server may have come back with an empty disk. If this fails, so does the next request.
		_ = w.attempt(ctx, w.timeouts.Request, w.restore)
	}
	return ctx.Err()
}

func (w *worker) restore(ctx context.Context) error {
	_, err := w.join(ctx)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		if err = w.recreateStores(ctx); err == nil {
			_, err = w.join(ctx)
		}
	}
	return err
}

// core is one of a worker's goroutines, with the memory that it keeps from tile to tile.
type core struct {
	*worker
	build tiler
	input tile.Input
}

// refusal is an error that another attempt would meet again.
type refusal struct{ error }

// handle returns an error only if the worker cannot go on.
func (c *core) handle(ctx context.Context, message jetstream.Msg) error {
	job, ok := decodeJobMessage(message.Data())
	meta, err := message.Metadata()
	if !ok || err != nil {
		c.tell(Event{Kind: Failed, Code: "farm_job_failed", Message: "dropped a malformed job; only navwatch may publish to navwatch.jobs"})
		_ = message.Term() // or it comes again, a few times
		return nil
	}
	defer c.hold(message)()
	received := c.period.Load()
	id, answer := job.Input[:12], reply{Input: job.Input, Worker: c.name}
	c.tell(Event{Kind: Started, Job: id})
	answer.Result, err = c.carryOut(ctx, job, id, meta.NumDelivered)
	if err != nil && ctx.Err() != nil {
		_ = message.Nak() // or it is redelivered later
		return nil
	}
	if err != nil {
		c.tell(Event{Kind: Failed, Job: id, Code: "farm_job_failed", Message: fmt.Sprintf("job %s: %v", id, err)})
		answer.Error = err.Error()
		if failed, ok := errors.AsType[*TileError](err); ok {
			answer.Tile = &failed.Task
		} else if _, final := errors.AsType[refusal](err); !final && meta.NumDelivered < attempts {
			_ = message.NakWithDelay(c.timeouts.pause())
			return nil
		}
	}
	// The job is acknowledged only once the server has its reply. If either is lost the job is done twice, which is harmless.
	err = c.try(ctx, 0, func(ctx context.Context) error {
		_, err := c.js.Publish(ctx, replySubject(job.Build), marshal(answer))
		return err
	})
	switch {
	case received.ctx.Err() != nil: // the server may have come back empty, and given the job's number to another
	case err == nil:
		_ = message.Ack()
	default:
		_ = message.Nak()
	}
	if c.build == nil {
		return diag.New("farm_job_failed", "a tile has taken over %v, and only the end of this process can stop it; start the worker again", c.timeouts.Tile)
	}
	return nil
}

// hold keeps a job from being redelivered until it is released.
func (w *worker) hold(message jetstream.Msg) (release func()) {
	w.working.Add(1)
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		for sleep(ctx, w.timeouts.heartbeat()) == nil {
			_ = message.InProgress() // the next may get through
		}
	}()
	return func() {
		cancel()
		w.worked.Store(true)
		w.working.Add(-1)
	}
}

// carryOut returns the name of the job's result.
func (c *core) carryOut(ctx context.Context, job jobMessage, id string, attempt uint64) (string, error) {
	if job.Version != c.version {
		return "", refusal{fmt.Errorf("it is for the algorithm version %.40q, and this worker has %q", job.Version, c.version)}
	}
	if attempt > attempts {
		return "", refusal{fmt.Errorf("%d workers have stopped while on it, perhaps for want of memory", attempts)}
	}
	start := time.Now()
	input, err := c.getWritten(ctx, c.inputs, job.Input)
	if err != nil {
		return "", fmt.Errorf("cannot read its input: %w", err)
	}
	var result wire.Writer
	tiles := 0
	for r := wire.NewReader(input); !r.Empty(); tiles++ {
		key := readKey(r)
		c.input.Decode(r)
		if !r.Require(true) {
			return "", refusal{errors.New("its input is malformed")}
		}
		built, err := c.buildTile(ctx)
		if err != nil {
			return "", &TileError{tiles, err.Error()}
		}
		appendResult(&result, key, built)
	}
	name := nameOf(result)
	if err := c.put(ctx, c.results, name, result); err != nil {
		return "", fmt.Errorf("cannot store its result: %w", err)
	}
	c.tell(Event{Kind: Built, Job: id, Tiles: tiles, Seconds: float64(time.Since(start).Microseconds()) / 1e6})
	return name, nil
}

// buildTile leaves the builder on a goroutine of its own, since nothing can interrupt it. After giving up on a tile, the
// core has no builder.
func (c *core) buildTile(ctx context.Context) (tile.Built, error) {
	var built *tile.Tile
	build, start := c.build, time.Now()
	finished := make(chan error, 1)
	go func() {
		finished <- diag.Recover(func() (err error) {
			built, err = build(&c.input)
			return err
		})
	}()
	select {
	case <-ctx.Done():
		return tile.Built{}, ctx.Err()
	case <-time.After(c.timeouts.Tile):
		c.build = nil
		return tile.Built{}, fmt.Errorf("it has taken worker %s over %v", c.name, c.timeouts.Tile)
	case err := <-finished:
		if err != nil {
			c.build = c.newTiler() // a panic leaves its scratch in any state
			return tile.Built{}, err
		}
		return tile.Built{Bytes: built.Encode(), Took: time.Since(start)}, nil
	}
}
