package navmesh

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"navwatch/internal/base/geom"
	"navwatch/internal/pathfind"
	"navwatch/navmesh/internal/tilecache"
	"navwatch/store"
)

// Stream is one agent's navmesh, of which only the tiles around some players are in memory. It is safe for concurrent
// use, and a query that needs no further tile waits for nothing.
//
// A stream holds tiles of one generation. Whenever it reads the store and finds a later generation, it moves to that.
type Stream struct {
	cache atomic.Pointer[tilecache.Cache]
	// loading is held while the cache is replaced.
	loading sync.Mutex
	// moved is set from when any call finds another generation until Refresh has reported it.
	moved atomic.Bool
	// following is held by Follow and Refresh, which load in several steps.
	following sync.Mutex
	spheres   []Sphere
}

// NewStream returns a stream that holds no tile yet. The name "" means the manifest's first agent.
func NewStream(s *store.Store, agent string) (*Stream, error) {
	cache, err := tilecache.New(s, agent, false).Load(tilecache.Request{})
	if err != nil {
		return nil, err
	}
	stream := &Stream{}
	stream.cache.Store(cache)
	return stream, nil
}

// Generation returns the number of the build that the stream's tiles came from.
func (s *Stream) Generation() uint64 { return s.cache.Load().Generation }

// Loaded returns the number of tiles in memory.
func (s *Stream) Loaded() int { return len(s.cache.Load().Tiles) }

// followBatch is how many tiles Follow loads before queries can use them.
const followBatch = 64

// Follow loads the tiles whose bounds touch any of the spheres, nearest first, and drops all that are more than a
// tile's side beyond them. That slack keeps a player on a border from loading the same tiles again and again.
// Call it whenever players have moved: it reads the store only if there is a tile to load.
func (s *Stream) Follow(spheres ...Sphere) error {
	s.following.Lock()
	defer s.following.Unlock()
	s.spheres = append(s.spheres[:0], spheres...)
	return s.follow()
}

// Refresh moves to the store's current generation. It reports whether the stream has changed generation since the last
// Refresh that succeeded, in this call or any other, and if so follows the last spheres again. Of the tiles in memory,
// it reads again only the tiles that have changed.
func (s *Stream) Refresh() (changed bool, err error) {
	s.following.Lock()
	defer s.following.Unlock()
	if _, err := s.load(tilecache.Request{}); err != nil || !s.moved.Swap(false) {
		return false, err
	}
	if err = s.follow(); err != nil {
		s.moved.Store(true)
	}
	return true, err
}

func (s *Stream) follow() error {
	s.unload()
	for cache := s.cache.Load(); ; {
		var want tilecache.Request
		cache.RequestNearest(&want, s.regions(cache, 0), followBatch)
		if want.Empty() {
			return nil
		}
		var err error
		if cache, err = s.load(want); err != nil {
			return err
		}
	}
}

func (s *Stream) unload() {
	s.loading.Lock()
	defer s.loading.Unlock()
	cache := s.cache.Load()
	regions := s.regions(cache, cache.Grid.VoxelSize*float64(cache.Grid.TileVoxels))
	s.cache.Store(cache.Without(func(box geom.GridBox) bool {
		return slices.ContainsFunc(regions, func(r pathfind.Region) bool {
			_, touches := r.Distance(box)
			return touches
		})
	}))
}

func (s *Stream) regions(cache *tilecache.Cache, slack float64) []pathfind.Region {
	regions := make([]pathfind.Region, len(s.spheres))
	for i, sphere := range s.spheres {
		regions[i] = Sphere{sphere.Center, sphere.Radius + slack}.region(cache)
	}
	return regions
}

func (s *Stream) load(want tilecache.Request) (*tilecache.Cache, error) {
	s.loading.Lock()
	defer s.loading.Unlock()
	cache, err := s.cache.Load().Load(want)
	if err != nil {
		return nil, err
	}
	if before := s.cache.Swap(cache); before.Identity != cache.Identity {
		s.moved.Store(true)
	}
	return cache, nil
}

// ErrNotLoaded is the error of [QueryLoaded] when the answer may depend on a tile that is not in memory.
var ErrNotLoaded = errors.New("navmesh: the query needs a tile that is not loaded")

// Query returns what ask would return for the whole navmesh. Its questions load the tiles that they reach, which stay
// until the next [Stream.Follow]. If a load finds that the store has another generation, the stream moves to that, and
// Query calls ask again.
//
// So ask must do nothing but work out its result, and must not keep the mesh or share it with another goroutine. The
// result is of one generation, however many questions ask puts.
func Query[T any](s *Stream, ask func(*Mesh) T) (T, error) {
	a := newAttempt()
	defer a.release()
	// Each retry loads further ahead, so that a query ends even if builds come faster than it can search.
	const mostReach = 32
	for cache, reach := s.cache.Load(), int32(0); ; reach = min(2*reach+1, mostReach) {
		result := ask(a.start(cache, nil))
		s.keep(&a.partial)
		err := a.partial.Err
		if err == nil {
			return result, nil
		}
		if errors.Is(err, tilecache.ErrMoved) {
			// What was held is wanted again, or a Follow could drop tiles as fast as they come.
			cache, err = s.load(a.partial.Wanted(reach))
		}
		if err != nil {
			return *new(T), err
		}
	}
}

// keep gives the stream what a query has loaded.
func (s *Stream) keep(partial *tilecache.Partial) {
	if partial.Grown() {
		s.loading.Lock()
		defer s.loading.Unlock()
		s.cache.Store(partial.AddTo(s.cache.Load()))
	}
}

// QueryLoaded is [Query] for a caller that must not wait for the disk: where that would load a tile, this fails with
// [ErrNotLoaded].
func QueryLoaded[T any](s *Stream, ask func(*Mesh) T) (T, error) {
	a := newAttempt()
	defer a.release()
	result := ask(a.start(s.cache.Load(), ErrNotLoaded))
	if a.partial.Failed() {
		return *new(T), a.partial.Err
	}
	return result, nil
}

// attempt is the memory of one call of ask.
type attempt struct {
	mesh    Mesh
	partial tilecache.Partial
}

var attempts = sync.Pool{New: func() any { return new(attempt) }}

func newAttempt() *attempt {
	a, _ := attempts.Get().(*attempt)
	return a
}

// start returns the mesh to ask. If refusal is set, loads fail with it.
func (a *attempt) start(cache *tilecache.Cache, refusal error) *Mesh {
	a.partial.Reset(cache, refusal)
	a.mesh = Mesh{cache: &a.partial.Cache, search: a.partial.Search, partial: &a.partial}
	return &a.mesh
}

// release lets go of the tiles, which the pool would keep alive.
func (a *attempt) release() {
	*a = attempt{}
	attempts.Put(a)
}
