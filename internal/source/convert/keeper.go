package convert

import (
	"context"
	"slices"
	"sync"
	"time"
)

// sparesWait is how long more Blenders than one are kept, for the rest of a build's files.
const sparesWait = 2 * time.Second

// Keeper keeps Blender running between conversions, since starting it takes longer than most of them. It is safe for
// concurrent use.
type Keeper struct {
	// lifetime ends all the keeper's Blenders, and running counts those that have not yet ended.
	lifetime context.Context
	end      context.CancelFunc
	running  sync.WaitGroup

	mutex   sync.Mutex
	waiting []*blenderProcess
	trim    *time.Timer
}

type keeperKey struct{}

// NewKeeper returns a keeper whose Blenders end with the context, or with [Keeper.Close].
func NewKeeper(ctx context.Context) *Keeper {
	k := &Keeper{}
	k.lifetime, k.end = context.WithCancel(ctx)
	return k
}

// In returns a context under which conversions use the keeper. Under any other, each starts and ends its own Blender.
func (k *Keeper) In(ctx context.Context) context.Context {
	return context.WithValue(ctx, keeperKey{}, k)
}

func keeperOf(ctx context.Context) *Keeper {
	k, _ := ctx.Value(keeperKey{}).(*Keeper)
	return k
}

// Close returns once all Blenders have ended. No conversion may be under way.
func (k *Keeper) Close() {
	k.end()
	k.running.Wait()
}

// Prepare starts Blender if one of the converters uses it and none is waiting, so that the next file need not wait for
// it to start. If no converter uses it, it is ended.
func (k *Keeper) Prepare(converters []*Converter) {
	at := slices.IndexFunc(converters, func(c *Converter) bool { return c.isBlender && c.Installed })
	if at < 0 {
		k.keepOnly(0)
	} else if p := k.take(converters[at]); p != nil {
		k.put(p)
	} else if p, err := k.start(converters[at]); err == nil { // the next conversion reports any error
		k.put(p)
	}
}

// take returns a waiting Blender, or nil. It ends those that are not the converter's program as it is now installed.
func (k *Keeper) take(c *Converter) *blenderProcess {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	for len(k.waiting) > 0 {
		p := k.waiting[0]
		k.waiting = k.waiting[1:]
		if p.runs(c.Program) {
			return p
		}
		p.end()
	}
	return nil
}

// put takes a Blender back, and ends it if it is not fit for another file.
func (k *Keeper) put(p *blenderProcess) {
	if !p.reusable {
		p.end()
		return
	}
	k.mutex.Lock()
	defer k.mutex.Unlock()
	k.waiting = append(k.waiting, p)
	if k.trim != nil {
		k.trim.Stop()
	}
	if len(k.waiting) > 1 {
		k.trim = time.AfterFunc(sparesWait, func() { k.keepOnly(1) })
	}
}

func (k *Keeper) keepOnly(count int) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	count = min(count, len(k.waiting))
	for _, p := range k.waiting[count:] {
		p.end()
	}
	k.waiting = k.waiting[:count]
}

func (k *Keeper) start(c *Converter) (*blenderProcess, error) {
	p, err := startBlender(k.lifetime, c.command)
	if err == nil {
		k.running.Go(p.supervise)
	}
	return p, err
}
