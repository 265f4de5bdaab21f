package farm

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// maxObject bounds what a name can make a process read. It is about 100 million triangles.
const maxObject = 1 << 30

// largestChunk is the NATS client's default, which takes no account of the server's max_payload.
const largestChunk = 128 << 10

var (
	errDamaged  = errors.New("its content does not match its name")
	errReplaced = errors.New("an object was stored anew while it was read")
)

func nameOf(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

func isName(text string) bool {
	sum, err := hex.DecodeString(text)
	return err == nil && len(sum) == sha256.Size
}

// put stores content under its name. It replaces an object that is there, which may be damaged or about to expire.
func (f *Farm) put(ctx context.Context, store jetstream.ObjectStore, name string, content []byte) error {
	return f.try(ctx, len(content), func(ctx context.Context) error {
		options := &jetstream.ObjectMetaOptions{ChunkSize: uint32(min(largestChunk, f.conn.MaxPayload()/2))} // with room for headers
		_, err := store.Put(ctx, jetstream.ObjectMeta{Name: name, Opts: options}, bytes.NewReader(content))
		return err
	})
}

// getWritten is [Farm.get] for an object that the server is known to have taken. Any replica may answer a read, also
// one that does not have the object yet, or has only its first chunks.
func (f *Farm) getWritten(ctx context.Context, store jetstream.ObjectStore, name string) ([]byte, error) {
	deadline := time.Now().Add(f.timeouts.CatchUp)
	for pause := time.Millisecond; ; pause = min(2*pause, f.timeouts.pause()) {
		content, err := f.get(ctx, store, name)
		if !isAny(err, jetstream.ErrObjectNotFound, errDamaged) || time.Now().After(deadline) {
			return content, err
		}
		if err := sleep(ctx, pause); err != nil {
			return nil, err
		}
	}
}

// get returns content that matches the name.
func (f *Farm) get(ctx context.Context, store jetstream.ObjectStore, name string) ([]byte, error) {
	info, err := ask(ctx, f, 0, func(ctx context.Context) (*jetstream.ObjectInfo, error) { return store.GetInfo(ctx, name) })
	if err != nil {
		return nil, err
	}
	if info.Size > maxObject {
		return nil, errDamaged
	}
	size := int(info.Size)
	content, err := ask(ctx, f, size, func(ctx context.Context) ([]byte, error) { return f.download(ctx, store, name, size) })
	if err == nil && nameOf(content) != name {
		return nil, errDamaged
	}
	return content, err
}

// download reads on a goroutine of its own, because a waiting reader heeds its context's deadline but not its end.
func (f *Farm) download(ctx context.Context, store jetstream.ObjectStore, name string, size int) ([]byte, error) {
	object, err := store.Get(ctx, name)
	if err != nil {
		return nil, err
	}
	reading, _ := object.Info() // its error is that of the read
	content, finished := make([]byte, size), make(chan error, 1)
	go func() {
		defer object.Close()
		_, err := io.ReadFull(object, content)
		finished <- err
	}()
	for ticks := time.Tick(f.timeouts.pause()); ; {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-ticks:
			// Storing an object anew removes its old chunks, and their reader is not told.
			if latest, err := store.GetInfo(ctx, name); err == nil && latest.NUID != reading.NUID {
				return nil, errReplaced
			}
		case err := <-finished:
			if isAny(err, io.EOF, io.ErrUnexpectedEOF, jetstream.ErrDigestMismatch) && ctx.Err() == nil {
				return nil, errDamaged
			}
			return content, err
		}
	}
}
