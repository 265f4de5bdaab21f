package farm

import (
	"context"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"navwatch/internal/testing/testfarm"
)

// overtaken has another process make each store first, with another expiry.
type overtaken struct{ jetstream.JetStream }

func (o overtaken) CreateStream(ctx context.Context, config jetstream.StreamConfig) (jetstream.Stream, error) {
	theirs := config
	theirs.MaxAge = time.Hour
	if _, err := o.JetStream.CreateStream(ctx, theirs); err != nil {
		return nil, err
	}
	return o.JetStream.CreateStream(ctx, config)
}

func (o overtaken) CreateObjectStore(ctx context.Context, config jetstream.ObjectStoreConfig) (jetstream.ObjectStore, error) {
	if _, err := o.JetStream.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: config.Bucket, TTL: time.Hour}); err != nil {
		return nil, err
	}
	return o.JetStream.CreateObjectStore(ctx, config)
}

func (o overtaken) CreateKeyValue(ctx context.Context, config jetstream.KeyValueConfig) (jetstream.KeyValue, error) {
	if _, err := o.JetStream.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: config.Bucket, TTL: time.Hour}); err != nil {
		return nil, err
	}
	return o.JetStream.CreateKeyValue(ctx, config)
}

func TestStoresThatAnotherProcessMakesMeanwhileAreTakenAsTheyAre(t *testing.T) {
	connection, err := nats.Connect(testfarm.Start(t).URL)
	if err != nil {
		t.Fatal(err)
	}
	defer connection.Close()
	js, err := jetstream.New(connection)
	if err != nil {
		t.Fatal(err)
	}
	if s, err := provision(t.Context(), overtaken{js}); err != nil || s.jobs == nil || s.inputs == nil || s.results == nil || s.index == nil {
		t.Fatalf("got %+v, %v", s, err)
	}
	for _, name := range []string{jobStream, replyStream, resultStream, indexStream} {
		stream, err := js.Stream(t.Context(), name)
		if err != nil {
			t.Fatal(err)
		}
		if expiry := stream.CachedInfo().Config.MaxAge; expiry != time.Hour {
			t.Errorf("%s expires after %v", name, expiry)
		}
	}
}
