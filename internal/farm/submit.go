package farm

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/wire"
	"navwatch/internal/tile"
)

const (
	// A build is cut into about wantedBatches, unless that makes them larger than these.
	wantedBatches, mostTiles, mostTriangles = 128, 32, 100_000
	// mostQueued bounds one build's jobs on the server, so that another's need not wait for all of them.
	mostQueued = 1024
)

// batch is one job's tasks: those from first up to end.
type batch struct {
	first, end int
	triangles  int64
}

func batches(tasks []Task) (all []batch) {
	var total int64
	for _, task := range tasks {
		total += task.Triangles
	}
	// The heaviest tiles come together, and no number of workers makes a build shorter than its longest job.
	size, weight := min(mostTiles, 1+len(tasks)/wantedBatches), min(mostTriangles, 2*total/wantedBatches)
	for i, task := range tasks {
		last := len(all) - 1
		if last >= 0 && i-all[last].first < size && all[last].triangles+task.Triangles <= weight {
			all[last].end++
			all[last].triangles += task.Triangles
		} else {
			all = append(all, batch{i, i + 1, task.Triangles})
		}
	}
	return all
}

// submission is one call of [Farm.submitAll].
type submission struct {
	*Farm
	id      string
	tasks   []Task
	batches []batch
	// room has an element for each job that has no reply.
	room chan struct{}

	mutex sync.Mutex
	// awaited holds the jobs without a reply, by input, of which queued have reached the server.
	awaited map[string]batch
	queued  int
	// These are the last times that a worker of this version was at work or idle, and the last other version heard.
	busy, idle   time.Time
	otherVersion string
}

// submitAll queues the tasks once, and waits for their tiles.
func (f *Farm) submitAll(ctx context.Context, tasks []Task, fill func(int, *tile.Input) error, done func(int, tile.Finished)) error {
	s := &submission{
		Farm: f, id: rand.Text(), tasks: tasks, batches: batches(tasks),
		room: make(chan struct{}, mostQueued), awaited: map[string]batch{}, busy: time.Now(),
	}
	heartbeats, err := f.conn.Subscribe(heartbeatSubject, s.hear)
	if err != nil {
		return err
	}
	defer func() { _ = heartbeats.Unsubscribe() }() // fails only if the connection is gone
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(2 + mostTransfers) // these two, and the downloads
	group.Go(diag.Recovering(func() error { return s.submit(groupCtx, fill) }))
	group.Go(diag.Recovering(func() error {
		return s.gather(groupCtx, func(b batch, r reply) {
			group.Go(diag.Recovering(func() error { return s.accept(groupCtx, b, r, done) }))
		})
	}))
	if err = group.Wait(); err != nil {
		s.withdraw()
	}
	return err
}

// withdraw takes the build's jobs out of the queue if that is quick. Otherwise workers build them needlessly, or they expire.
func (s *submission) withdraw() {
	_ = s.attempt(context.Background(), s.timeouts.Cleanup, func(ctx context.Context) error {
		return s.jobs.Purge(ctx, jetstream.WithPurgeSubject(jobSubject(Version, s.id)))
	})
}

func (s *submission) submit(ctx context.Context, fill func(int, *tile.Input) error) error {
	uploads, ctx := errgroup.WithContext(ctx)
	uploads.SetLimit(mostTransfers)
	var input tile.Input
	for _, b := range s.batches {
		select {
		case s.room <- struct{}{}:
		case <-ctx.Done():
		}
		if ctx.Err() != nil {
			break // the group has the error, or else gather has
		}
		content := make(wire.Writer, 0, 100*int64(b.end-b.first)+10*b.triangles) // a guess
		for i := b.first; i < b.end; i++ {
			if err := fill(i, &input); err != nil {
				return cmp.Or(uploads.Wait(), err)
			}
			appendInput(&content, s.tasks[i].Key, &input)
		}
		uploads.Go(diag.Recovering(func() error { return s.upload(ctx, b, content) }))
	}
	return uploads.Wait()
}

func (s *submission) upload(ctx context.Context, b batch, input []byte) error {
	if len(input) > maxObject {
		return &TileError{b.first, "it has too many triangles for a farm"}
	}
	name := nameOf(input)
	if err := s.put(ctx, s.inputs, name, input); err != nil {
		return err
	}
	s.mutex.Lock()
	s.awaited[name] = b
	s.mutex.Unlock()
	err := s.try(ctx, 0, func(ctx context.Context) error {
		// The server drops a repeated id even once its job is done, so the input alone would not do.
		_, err := s.js.Publish(ctx, jobSubject(Version, s.id), marshal(jobMessage{Version, name, s.id}), jetstream.WithMsgID(s.id+name))
		return err
	})
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.queued++
	if s.queued == 1 {
		s.busy = time.Now() // until now, workers had no reason to be
	}
	return err
}

// gather calls take with the first reply to each job.
func (s *submission) gather(ctx context.Context, take func(batch, reply)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	replies := make(chan reply)
	deliver := func(message jetstream.Msg) {
		if r := (reply{}); json.Unmarshal(message.Data(), &r) == nil {
			select {
			case replies <- r:
			case <-ctx.Done():
			}
		}
	}
	// An ordered consumer follows the replies from their start, and finds its place again after a restart.
	consuming, err := ask(ctx, s.Farm, 0, func(ctx context.Context) (jetstream.ConsumeContext, error) {
		consumer, err := s.js.OrderedConsumer(ctx, replyStream, jetstream.OrderedConsumerConfig{FilterSubjects: []string{replySubject(s.id)}})
		if err != nil {
			return nil, err
		}
		return consumer.Consume(deliver)
	})
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, consuming.Stop) // on a goroutine, since it waits out any attempt to reach a server that is gone
	ticks := time.Tick(s.timeouts.pause())
	for left := len(s.batches); left > 0; {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ticks:
			if err := s.checkWorkers(); err != nil {
				return err
			}
		case r := <-replies:
			if b, first := s.answered(r.Input); first {
				left--
				take(b, r)
			}
		}
	}
	return nil
}

func (s *submission) answered(input string) (b batch, first bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if b, first = s.awaited[input]; first {
		delete(s.awaited, input)
		s.queued--
		s.busy = time.Now()
		<-s.room
	}
	return b, first
}

// accept passes on no tile of a result unless all are sound.
func (s *submission) accept(ctx context.Context, b batch, r reply, done func(int, tile.Finished)) error {
	tasks := s.tasks[b.first:b.end]
	if r.Tile != nil && 0 <= *r.Tile && *r.Tile < len(tasks) {
		return &TileError{b.first + *r.Tile, r.Error}
	}
	if !isName(r.Result) {
		return diag.New("farm_job_failed", "worker %s gave up a job: %s; see the workers' output, or build without --farm", r.Worker, r.Error)
	}
	unsound := func(err error) error {
		return diag.New("farm_bad_result", "a result of worker %s is unsound: %v; check that machine and the server's disk, and build again", r.Worker, err)
	}
	content, err := s.getWritten(ctx, s.results, r.Result)
	if isFinal(err) {
		return unsound(err)
	} else if err != nil {
		return err
	}
	unchecked, err := decodeResult(content)
	tiles := make([]tile.Finished, len(tasks))
	for i := 0; i < len(tasks) && err == nil; i++ {
		tiles[i], err = unchecked.take(tasks[i])
	}
	if err != nil {
		return unsound(err)
	}
	for i, t := range tiles {
		done(b.first+i, t)
	}
	return s.enter(ctx, tasks, r.Result)
}

func (s *submission) hear(message *nats.Msg) {
	var b heartbeat
	if json.Unmarshal(message.Data, &b) != nil {
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch {
	case b.Version != Version:
		s.otherVersion = b.Version
	case b.Busy:
		s.busy = time.Now()
	default:
		s.idle = time.Now()
	}
}

// checkWorkers fails once jobs have waited too long with no worker at work. Work for another build counts, since
// these jobs are then only waiting their turn.
func (s *submission) checkWorkers() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	timeout := s.timeouts.NoWorker
	switch {
	case s.queued <= 0, time.Since(s.busy) < timeout, time.Since(*s.reconnected.Load()) < timeout:
		return nil
	case !s.conn.IsConnected() || s.conn.FlushTimeout(s.timeouts.Cleanup) != nil:
		return errNoAnswer
	case time.Since(s.idle) < timeout/2:
		return diag.New("farm_job_failed", "the farm at %s has lost some jobs, for its workers have been idle for %v; "+
			"see the workers' output and the server's log, and build again", s.Name, timeout)
	case s.otherVersion != "":
		return diag.New("farm_no_worker", "the workers at %s have the algorithm version %q, and refuse jobs of this one, %q; "+
			"run the same release of navwatch on both sides", s.Name, s.otherVersion, Version)
	}
	return diag.New("farm_no_worker", `no worker has been at work on the farm at %s for %v; start "navwatch worker --farm URL" `+
		"on some machine, or build without --farm", s.Name, timeout)
}
