package farm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"navwatch/internal/bake"
	"navwatch/internal/testing/testfarm"
	"navwatch/internal/tile"
)

func TestThirtyBuildsOnAClusterWithThreeReplicas(t *testing.T) {
	t.Parallel()
	cluster := testfarm.StartCluster(t)
	dial(t, cluster[0], patient)
	cluster.Replicate()
	var farms []*Farm
	for _, s := range cluster {
		startWorker(t, s)
		farms = append(farms, dial(t, s, patient))
	}
	const count = 8
	for round := range 30 {
		// Every other build has new tiles, and the rest replace the objects of the one before.
		tasks, first := floors(count*(round/2+1)), count*(round/2)
		h := newHarvest(t)
		err := farms[round%len(farms)].Build(t.Context(), tasks[first:],
			func(i int, job *tile.Input) error { return fillFloor(first+i, job) },
			func(i int, built tile.Finished) { h.take(first+i, built) })
		if err != nil || len(h.tasks) != count {
			t.Errorf("build %d made %d of %d tiles: %v", round, len(h.tasks), count, err)
		}
	}
}

// lagging is a replica that gives some answers from the past before it has caught up.
type lagging struct {
	jetstream.ObjectStore
	past []func() (jetstream.ObjectResult, error)
}

func (l *lagging) Get(ctx context.Context, name string, options ...jetstream.GetObjectOpt) (jetstream.ObjectResult, error) {
	if len(l.past) == 0 {
		return l.ObjectStore.Get(ctx, name, options...)
	}
	answer := l.past[0]
	l.past = l.past[1:]
	return answer()
}

// pastObject has other chunks than the current object.
type pastObject struct{ io.ReadCloser }

func (pastObject) Info() (*jetstream.ObjectInfo, error) {
	return &jetstream.ObjectInfo{NUID: "past"}, nil
}
func (pastObject) Error() error { return nil }

func TestAStoredObjectIsReadFromAReplicaThatLags(t *testing.T) {
	t.Parallel()
	f, content := dial(t, testfarm.Start(t), patient), []byte("content")
	must(t, f.put(t.Context(), f.results, nameOf(content), content))
	purged, chunks := io.Pipe()
	defer chunks.Close()
	replica := &lagging{f.results, []func() (jetstream.ObjectResult, error){
		func() (jetstream.ObjectResult, error) { return nil, jetstream.ErrObjectNotFound },
		func() (jetstream.ObjectResult, error) {
			return pastObject{io.NopCloser(bytes.NewReader(content[:3]))}, nil
		},
		func() (jetstream.ObjectResult, error) { return pastObject{purged}, nil },
	}}
	if got, err := f.getWritten(t.Context(), replica, nameOf(content)); err != nil || !bytes.Equal(got, content) {
		t.Errorf("got %q, %v", got, err)
	}
}

// configured gives a server the settings of a configuration file.
func configured(t *testing.T, text string) func(*server.Options) {
	return func(o *server.Options) { must(t, o.ProcessConfigString(text)) }
}

func TestAnAccountThatDemandsSizesOfStreams(t *testing.T) {
	t.Parallel()
	for _, limits := range []string{"", "max_file: 10MB", "max_file: 1GB, disk_max_stream_bytes: 1MB"} {
		s := testfarm.Start(t, configured(t, fmt.Sprintf(
			"accounts { team { users: [{user: ci}], jetstream { max_bytes_required: true, %s } } }\nno_auth_user: ci", limits)))
		startWorker(t, s)
		f := dial(t, s, patient)
		mustBuildFloors(t, f, 3)
		if got := cachedFloors(t, f, 3); got != 3 || f.jobs.CachedInfo().Config.MaxBytes <= 0 {
			t.Errorf("with %q, the cache has %d tiles, and the queue is %+v", limits, got, f.jobs.CachedInfo().Config)
		}
	}
}

func TestObjectsLargerThanTheServersMessages(t *testing.T) {
	t.Parallel()
	content := bytes.Repeat([]byte("triangle"), 40_000)
	for _, size := range []int32{4 << 10, 64 << 10} {
		s := testfarm.Start(t, func(o *server.Options) { o.MaxPayload = size })
		startWorker(t, s)
		f := dial(t, s, patient)
		mustBuildFloors(t, f, 3)
		must(t, f.put(t.Context(), f.inputs, nameOf(content), content))
		if got, err := f.get(t.Context(), f.inputs, nameOf(content)); err != nil || !bytes.Equal(got, content) {
			t.Errorf("with a max_payload of %d, got %d bytes: %v", size, len(got), err)
		}
	}
	_, err := Dial(t.Context(), testfarm.Start(t, func(o *server.Options) { o.MaxPayload = 100 }).URL, patient)
	wantError(t, err, "farm_failed", "max_payload")
}

func restartEmpty(s *testfarm.Server) {
	s.Stop()
	s.Wipe()
	s.Resume()
}

func TestABuildOutlastsTheLossOfTheServersDisk(t *testing.T) {
	t.Parallel()
	const count = 10
	for _, fails := range []bool{false, true} {
		s := testfarm.Start(t)
		halfway, restarted, tiles := make(chan struct{}), make(chan struct{}), 0
		startWorker(t, s, building(func(job *tile.Input) (*tile.Tile, error) {
			if tiles++; tiles == count/2 {
				close(halfway)
				<-restarted
			} else if fails && tiles > count/2 { // the error must have the tile's place among all the tasks
				return nil, fmt.Errorf("floor %d", job.Triangles[0].V[0].Y)
			}
			return new(bake.Builder).Build(job)
		}), func(w *worker) { w.timeouts.CatchUp = 0 })
		f := dial(t, s, patient)
		var builds sync.WaitGroup
		builds.Go(func() {
			if !fails {
				mustBuildFloors(t, f, count)
				return
			}
			_, err := buildFloors(t, f, count)
			if failed, ok := errors.AsType[*TileError](err); !ok || failed.Reason != fmt.Sprint("floor ", failed.Task) {
				t.Errorf("got %#v", err)
			}
		})
		<-halfway
		restartEmpty(s)
		close(restarted)
		builds.Wait()
	}
}

func TestTheCacheOfAServerThatRestartsEmptyIsEmpty(t *testing.T) {
	t.Parallel()
	s := testfarm.Start(t)
	f := dial(t, s, patient)
	restartEmpty(s)
	if got := cachedFloors(t, f, 3); got != 0 {
		t.Errorf("the cache has %d tiles", got)
	}
}
