package farm

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// The names on the server.
const (
	jobStream    = "NAVWATCH_JOBS"
	replyStream  = "NAVWATCH_REPLIES"
	inputBucket  = "navwatch-inputs"
	resultBucket = "navwatch-results"
	indexBucket  = "navwatch-index"
	// A bucket is a stream too.
	inputStream, resultStream, indexStream = "OBJ_" + inputBucket, "OBJ_" + resultBucket, "KV_" + indexBucket
)

// Each version has its own queue, so that old and new workers can share a server while a team upgrades.
func jobSubject(version, build string) string { return "navwatch.jobs." + version + "." + build }

func replySubject(build string) string { return "navwatch.replies." + build }

// heartbeatSubject is in no stream: a sign of life matters only to those who hear it at once.
const heartbeatSubject = "navwatch.workers"

// neededSubjects are all that a user must be allowed.
const neededSubjects = "navwatch.> $JS.> $KV.navwatch-index.> $O.navwatch-inputs.> $O.navwatch-results.> _INBOX.>"

const (
	// defaultExpiry is how long the team cache keeps a tile, unless the server has been told otherwise.
	defaultExpiry = 14 * 24 * time.Hour
	// jobLife clears away inputs, and the jobs and replies of builds that were killed.
	jobLife = 6 * time.Hour
)

// stores holds the handles of what is on the server. They hold only names, so they outlast a restart.
type stores struct {
	jobs            jetstream.Stream
	inputs, results jetstream.ObjectStore
	// index gives, for a tile's key, the name of a result that holds it. An object for each tile would cost a
	// consumer on the server for each read.
	index jetstream.KeyValue
}

var errNoJetStream = errors.New("no JetStream")

// isMissingStore reports whether an error may mean that a store is not on the server.
func isMissingStore(err error) bool {
	return isAny(err, jetstream.ErrStreamNotFound, jetstream.ErrBucketNotFound, jetstream.ErrNoStreamResponse, nats.ErrNoResponders)
}

// provision creates what is missing, and leaves the rest as an administrator may have set it.
func provision(ctx context.Context, js jetstream.JetStream) (s stores, err error) {
	room, err := quotaOf(ctx, js)
	if isAny(err, nats.ErrNoResponders, jetstream.ErrJetStreamNotEnabled, jetstream.ErrJetStreamNotEnabledForAccount) {
		return s, errNoJetStream
	} else if err != nil {
		return s, err
	}
	if s.jobs, err = findOrCreate(ctx, js.Stream, jobStream, js.CreateStream, jetstream.StreamConfig{
		Name: jobStream, Subjects: []string{jobSubject("*", "*")}, Retention: jetstream.WorkQueuePolicy,
		MaxAge: jobLife, MaxBytes: room.bytes(jobShare),
	}); err != nil {
		return s, err
	}
	if _, err = findOrCreate(ctx, js.Stream, replyStream, js.CreateStream, jetstream.StreamConfig{
		Name: replyStream, Subjects: []string{replySubject("*")}, MaxAge: jobLife, MaxBytes: room.bytes(replyShare),
	}); err != nil {
		return s, err
	}
	bucket := func(name string, life time.Duration, share int64) (jetstream.ObjectStore, error) {
		config := jetstream.ObjectStoreConfig{Bucket: name, TTL: life, MaxBytes: room.bytes(share)}
		return findOrCreate(ctx, js.ObjectStore, name, js.CreateObjectStore, config)
	}
	if s.inputs, err = bucket(inputBucket, jobLife, inputShare); err != nil {
		return s, err
	}
	if s.results, err = bucket(resultBucket, defaultExpiry, resultShare); err != nil {
		return s, err
	}
	index := jetstream.KeyValueConfig{Bucket: indexBucket, TTL: defaultExpiry, MaxBytes: room.bytes(indexShare)}
	s.index, err = findOrCreate(ctx, js.KeyValue, indexBucket, js.CreateKeyValue, index)
	return s, err
}

// recreateStores is for a server that has come back with an empty disk.
func (f *Farm) recreateStores(ctx context.Context) error {
	_, err := provision(ctx, f.js)
	return err
}

// findOrCreate allows for another process that creates the store in between, and changes its settings.
func findOrCreate[T, C any](ctx context.Context, find func(context.Context, string) (T, error), name string,
	create func(context.Context, C) (T, error), config C) (T, error) {
	store, err := find(ctx, name)
	if isAny(err, jetstream.ErrStreamNotFound, jetstream.ErrBucketNotFound) {
		if store, err = create(ctx, config); isAny(err, jetstream.ErrStreamNameAlreadyInUse, jetstream.ErrBucketExists) {
			return find(ctx, name)
		}
	}
	return store, err
}

// SetExpiry changes how long the team cache keeps a tile, for everyone and for the tiles that it has.
func (f *Farm) SetExpiry(ctx context.Context, expiry time.Duration) error {
	return f.failure(f.try(ctx, 0, func(ctx context.Context) error {
		for _, name := range []string{indexStream, resultStream} {
			stream, err := f.js.Stream(ctx, name)
			if err != nil {
				return err
			}
			config := stream.CachedInfo().Config
			config.MaxAge, config.Duplicates = expiry, min(config.Duplicates, expiry)
			if _, err := f.js.UpdateStream(ctx, config); err != nil {
				return err
			}
		}
		return nil
	}))
}
