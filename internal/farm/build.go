package farm

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/wire"
	"navwatch/internal/farm/payload"
	"navwatch/internal/tile"
)

const (
	// A build is cut into about wantedBatches, unless that makes them larger than these.
	wantedBatches, mostTiles, mostTriangles = 128, 32, 100_000
	// mostQueued bounds one build's jobs on the server, so that another's need not wait for all of them.
	mostQueued = 1024
)

// batch is the tasks from first up to end.
type batch struct{ first, end int }

func batches(tasks []Task) (all []batch) {
	var total int64
	for _, task := range tasks {
		total += task.Triangles
	}
	// The heaviest tiles come together, and no number of workers makes a build shorter than its longest job.
	size, weight := min(mostTiles, 1+len(tasks)/wantedBatches), min(mostTriangles, 2*total/wantedBatches)
	for first := 0; first < len(tasks); {
		end, triangles := first+1, tasks[first].Triangles
		for end < len(tasks) && end-first < size && triangles+tasks[end].Triangles <= weight {
			end, triangles = end+1, triangles+tasks[end].Triangles
		}
		all, first = append(all, batch{first, end}), end
	}
	return all
}

// order is one call of [Farm.Build].
type order struct {
	*Farm
	id      string
	tasks   []Task
	batches []batch
	// room has an element for each job that has no reply.
	room chan struct{}

	guard sync.Mutex
	// awaited holds those jobs by input, of which queued have reached the server.
	awaited map[string]batch
	queued  int
	// These are the last times that a worker of this version was at work or idle, and the last other version heard.
	busy, idle time.Time
	stranger   string
}

// Build has workers build the tasks, whose keys are distinct, and enters their tiles in the team cache. It calls fill
// for each task in order on one goroutine, and done from several. It never looks in the cache.
func (f *Farm) Build(ctx context.Context, tasks []Task, fill func(task int, job *tile.Input) error, done func(task int, t Tile)) error {
	o := &order{
		Farm: f, id: rand.Text(), tasks: tasks, batches: batches(tasks),
		room: make(chan struct{}, mostQueued), awaited: map[string]batch{}, busy: time.Now(),
	}
	beats, err := f.conn.Subscribe(beatSubject, o.hear)
	if err != nil {
		return f.failure(err)
	}
	defer func() { _ = beats.Unsubscribe() }() // fails only if the connection is gone
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() error { return o.submit(groupCtx, fill) })
	group.Go(func() error { return o.gather(groupCtx, done) })
	if err = group.Wait(); err != nil {
		o.withdraw()
	}
	if _, ok := errors.AsType[*TileError](err); ok {
		return err
	}
	return f.failure(err)
}

// withdraw takes the build's jobs out of the queue if that is quick. Otherwise they are built in vain, or expire.
func (o *order) withdraw() {
	_ = o.attempt(context.Background(), o.limits.CleanupTimeout, func(ctx context.Context) error {
		return o.jobs.Purge(ctx, jetstream.WithPurgeSubject(jobSubject(Version, o.id)))
	})
}

func (o *order) submit(ctx context.Context, fill func(int, *tile.Input) error) error {
	uploads, ctx := errgroup.WithContext(ctx)
	uploads.SetLimit(mostTransfers)
	var job tile.Input
	for _, b := range o.batches {
		select {
		case o.room <- struct{}{}:
		case <-ctx.Done():
		}
		if ctx.Err() != nil {
			break // the group has the error, or else gather has
		}
		input := make(wire.Writer, 0, o.roomFor(b))
		for i := b.first; i < b.end; i++ {
			if err := fill(i, &job); err != nil {
				return cmp.Or(uploads.Wait(), err)
			}
			payload.AppendJob(&input, o.tasks[i].Key, &job)
		}
		uploads.Go(func() error { return o.upload(ctx, b, input) })
	}
	return uploads.Wait()
}

// roomFor guesses the size of an input.
func (o *order) roomFor(b batch) (bytes int64) {
	for _, task := range o.tasks[b.first:b.end] {
		bytes += 100 + 10*task.Triangles
	}
	return bytes
}

func (o *order) upload(ctx context.Context, b batch, input []byte) error {
	if len(input) > maxObject {
		return &TileError{b.first, "it has too many triangles for a farm"}
	}
	name := nameOf(input)
	if err := o.put(ctx, o.inputs, name, input); err != nil {
		return err
	}
	o.guard.Lock()
	o.awaited[name] = b
	o.guard.Unlock()
	err := o.try(ctx, 0, func(ctx context.Context) error {
		// The server drops a repeated id even once its job is done, so the input alone would not do.
		_, err := o.js.Publish(ctx, jobSubject(Version, o.id), marshal(jobMessage{Version, name, o.id}), jetstream.WithMsgID(o.id+name))
		return err
	})
	o.guard.Lock()
	defer o.guard.Unlock()
	o.queued++
	if o.queued == 1 {
		o.busy = time.Now() // until now, workers had no reason to be
	}
	return err
}

// gather takes the first reply to each job.
func (o *order) gather(ctx context.Context, done func(int, Tile)) error {
	downloads, ctx := errgroup.WithContext(ctx)
	downloads.SetLimit(1 + mostTransfers)
	downloads.Go(func() error {
		replies, stop, err := o.listen(ctx)
		if err != nil {
			return err
		}
		defer stop()
		ticker := time.NewTicker(o.limits.pause())
		defer ticker.Stop()
		for left := len(o.batches); left > 0; {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-ticker.C:
				if err := o.checkPatience(); err != nil {
					return err
				}
			case r := <-replies:
				if b, first := o.answered(r.Input); first {
					left--
					downloads.Go(func() error { return o.accept(ctx, b, r, done) })
				}
			}
		}
		return nil
	})
	return downloads.Wait()
}

// listen follows the build's replies from their start. An ordered consumer finds its place again after a restart.
func (o *order) listen(ctx context.Context) (_ <-chan reply, stop func(), err error) {
	ctx, cancel := context.WithCancel(ctx)
	replies := make(chan reply)
	deliver := func(message jetstream.Msg) {
		if r := (reply{}); json.Unmarshal(message.Data(), &r) == nil {
			select {
			case replies <- r:
			case <-ctx.Done():
			}
		}
	}
	var consuming jetstream.ConsumeContext
	if err := o.try(ctx, 0, func(ctx context.Context) error {
		consumer, err := o.js.OrderedConsumer(ctx, replyStream, jetstream.OrderedConsumerConfig{FilterSubjects: []string{replySubject(o.id)}})
		if err == nil {
			consuming, err = consumer.Consume(deliver)
		}
		return err
	}); err != nil {
		cancel()
		return nil, nil, err
	}
	return replies, func() {
		cancel()
		go consuming.Stop() // it waits out any attempt to reach a server that is gone
	}, nil
}

func (o *order) answered(input string) (b batch, first bool) {
	o.guard.Lock()
	defer o.guard.Unlock()
	if b, first = o.awaited[input]; first {
		delete(o.awaited, input)
		o.queued, o.busy = o.queued-1, time.Now()
		<-o.room
	}
	return b, first
}

// accept passes on no tile of a result unless all are sound.
func (o *order) accept(ctx context.Context, b batch, r reply, done func(int, Tile)) error {
	tasks := o.tasks[b.first:b.end]
	if r.Tile != nil && 0 <= *r.Tile && *r.Tile < len(tasks) {
		return &TileError{b.first + *r.Tile, r.Fault}
	}
	if !isName(r.Result) {
		return diag.New("farm_job_failed", "worker %s gave up a job: %s; see the workers' output, or build without --farm", r.Worker, r.Fault)
	}
	unsound := func(err error) error {
		return diag.New("farm_bad_result", "a result of worker %s is unsound: %v; check that machine and the server's disk, and build again", r.Worker, err)
	}
	content, err := o.get(ctx, o.results, r.Result)
	if isFinal(err) {
		return unsound(err)
	} else if err != nil {
		return err
	}
	unchecked, err := payload.DecodeResult(content)
	tiles := make([]Tile, len(tasks))
	for i := 0; i < len(tasks) && err == nil; i++ {
		tiles[i], err = unchecked.Take(tasks[i].Key, tasks[i].Side)
	}
	if err != nil {
		return unsound(err)
	}
	for i, t := range tiles {
		done(b.first+i, t)
	}
	return o.enter(ctx, tasks, r.Result)
}

func (o *order) hear(message *nats.Msg) {
	var b beat
	if json.Unmarshal(message.Data, &b) != nil {
		return
	}
	o.guard.Lock()
	defer o.guard.Unlock()
	switch {
	case b.Version != Version:
		o.stranger = b.Version
	case b.Busy:
		o.busy = time.Now()
	default:
		o.idle = time.Now()
	}
}

// checkPatience fails once jobs have waited too long with no worker at work. Work for another build counts, since
// these jobs are then only waiting their turn.
func (o *order) checkPatience() error {
	o.guard.Lock()
	defer o.guard.Unlock()
	patience := o.limits.NoWorkerTimeout
	switch {
	case o.queued <= 0, time.Since(o.busy) < patience, time.Since(o.lastReconnected()) < patience:
		return nil
	case !o.conn.IsConnected() || o.conn.FlushTimeout(o.limits.CleanupTimeout) != nil:
		return errNoAnswer
	case time.Since(o.idle) < patience/2:
		return diag.New("farm_job_failed", "the farm at %s has lost some jobs, for its workers have been idle for %v; "+
			"see the workers' output and the server's log, and build again", o.Name, patience)
	case o.stranger != "":
		return diag.New("farm_no_worker", "the workers at %s have the algorithm version %q, and refuse jobs of this one, %q; "+
			"run the same release of navwatch on both sides", o.Name, o.stranger, Version)
	}
	return diag.New("farm_no_worker", `no worker has been at work on the farm at %s for %v; start "navwatch worker --farm URL" `+
		"on some machine, or build without --farm", o.Name, patience)
}
