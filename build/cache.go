package build

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"navwatch/internal/base/diag"
	"navwatch/internal/farm"
	"navwatch/internal/tile"
	"navwatch/store"
)

// cache gives one build its tiles and generated links by key. It is not safe for concurrent use.
type cache struct {
	db   *store.Writer
	path string
	// farm has the team cache. It is nil in a local build.
	farm *farm.Farm
	// full makes the store and the team cache count for nothing.
	full bool
	// fresh holds what this build has made or has had from the farm, and decoded the stored tiles that it has needed.
	fresh   map[tile.Key]tile.Finished
	decoded map[tile.Key]*tile.Tile
}

// has reports whether a key that has been fetched need not be built.
func (c *cache) has(key tile.Key) bool { return c.fresh[key].Bytes != nil || !c.full && c.db.Has(key) }

// fetch reads from the store what it has of some keys.
func (c *cache) fetch(ctx context.Context, keys []tile.Key) error {
	if c.full {
		return nil
	}
	return c.db.Fetch(ctx, keys)
}

// fetchTiles is fetch for dirty tiles, which may also be in the team cache. It needs none of their geometry.
func (c *cache) fetchTiles(ctx context.Context, tasks []task) error {
	keys := make([]tile.Key, len(tasks))
	for i, t := range tasks {
		keys[i] = t.key
	}
	if err := c.fetch(ctx, keys); err != nil || c.farm == nil || c.full {
		return err
	}
	wanted := slices.DeleteFunc(slices.Clone(tasks), func(t task) bool { return c.has(t.key) })
	var mutex sync.Mutex
	return c.farm.Fetch(ctx, farmTasks(wanted), func(i int, t tile.Finished) {
		mutex.Lock()
		defer mutex.Unlock()
		c.fresh[wanted[i].key] = t
	})
}

// bytes returns the encoding of a tile or of its generated links.
func (c *cache) bytes(key tile.Key) []byte {
	if fresh, ok := c.fresh[key]; ok {
		return fresh.Bytes
	}
	return c.storedBytes(key)
}

func (c *cache) storedBytes(key tile.Key) []byte {
	stored, _ := c.db.Tile(key)
	return stored.Bytes
}

func (c *cache) tile(key tile.Key) (*tile.Tile, error) {
	if t := cmp.Or(c.fresh[key].Decoded, c.decoded[key]); t != nil {
		return t, nil
	}
	t, err := tile.Decode(c.storedBytes(key))
	if err != nil {
		return nil, c.malformed()
	}
	c.decoded[key] = t
	return t, nil
}

func (c *cache) malformed() error {
	return diag.New("store_damaged", `a stored tile is malformed; run "navwatch build --full"`).In(c.path, 0)
}

// saveAfter stores the finished work of a build that err has ended.
func (c *cache) saveAfter(ctx context.Context, err error) error {
	if len(c.fresh) == 0 {
		return err
	}
	ctx, done := withGrace(ctx)
	defer done()
	if saveErr := c.db.WriteAhead(ctx, forStore(c.fresh)); saveErr != nil && ctx.Err() == nil {
		return errors.Join(err, saveErr)
	}
	return err
}

func forStore(finished map[tile.Key]tile.Finished) map[tile.Key]tile.Built {
	built := make(map[tile.Key]tile.Built, len(finished))
	for key, f := range finished {
		built[key] = f.Built
	}
	return built
}

// withGrace returns a context that outlasts ctx by a moment: enough to store finished work, and not so long as to
// keep waiting whoever has asked the build to stop.
func withGrace(ctx context.Context) (context.Context, func()) {
	graced, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, cancel) })
	return graced, func() { stop(); cancel() }
}
