package farm

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"

	"github.com/nats-io/nats.go/jetstream"
)

// maxObject bounds what a name can make a process read. It is about 100 million triangles.
const maxObject = 1 << 30

var errDamaged = errors.New("its content does not match its name")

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
		_, err := store.Put(ctx, jetstream.ObjectMeta{Name: name}, bytes.NewReader(content))
		return err
	})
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
	content, err := ask(ctx, f, size, func(ctx context.Context) ([]byte, error) { return download(ctx, store, name, size) })
	if err == nil && nameOf(content) != name {
		return nil, errDamaged
	}
	return content, err
}

// download reads on a goroutine of its own, because a waiting reader heeds its context's deadline but not its end.
func download(ctx context.Context, store jetstream.ObjectStore, name string, size int) ([]byte, error) {
	object, err := store.Get(ctx, name)
	if err != nil {
		return nil, err
	}
	content, finished := make([]byte, size), make(chan error, 1)
	go func() {
		defer object.Close()
		_, err := io.ReadFull(object, content)
		finished <- err
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-finished:
		if isAny(err, io.EOF, io.ErrUnexpectedEOF, jetstream.ErrDigestMismatch) && ctx.Err() == nil {
			return nil, errDamaged
		}
		return content, err
	}
}
