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
// A stream holds tiles of one generation. Whenever it reads the store and finds a later one, it moves to that.
type Stream struct {
	set atomic.Pointer[tilecache.Cache]
	// loading is held while the set is replaced.
	loading sync.Mutex
	// moved is set from when any call finds another generation until Refresh has reported it.
	moved atomic.Bool
	// following is held by Follow and Refresh, which load in several steps.
	following sync.Mutex
	spheres   []Sphere
}

// NewStream returns a stream that holds no tile yet. The name "" means the manifest's first agent.
func NewStream(s *store.Store, agent string) (*Stream, error) {
	set, err := tilecache.Open(s.Path(), agent, false)
	if err != nil {
		return nil, err
	}
	stream := &Stream{}
	stream.set.Store(set)
	return stream, nil
}

// Generation returns the number of the build that the stream's tiles came from.
func (s *Stream) Generation() uint64 { return s.set.Load().Generation }

// Loaded returns the number of tiles in memory.
func (s *Stream) Loaded() int { return s.set.Load().Held() }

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
// it reads again only those that have changed.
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
	for set := s.set.Load(); ; {
		var want tilecache.Request
		set.RequestNearest(&want, s.regions(set, 0), followBatch)
		if want.Empty() {
			return nil
		}
		var err error
		if set, err = s.load(want); err != nil {
			return err
		}
	}
}

func (s *Stream) unload() {
	s.loading.Lock()
	defer s.loading.Unlock()
	set := s.set.Load()
	regions := s.regions(set, set.Grid.VoxelSize*float64(set.Grid.TileVoxels))
	s.set.Store(set.Without(func(box geom.GridBox) bool {
		return slices.ContainsFunc(regions, func(r pathfind.Region) bool {
			_, touches := r.Distance(box)
			return touches
		})
	}))
}

func (s *Stream) regions(set *tilecache.Cache, slack float64) []pathfind.Region {
	regions := make([]pathfind.Region, len(s.spheres))
	for i, sphere := range s.spheres {
		regions[i] = Sphere{sphere.Center, sphere.Radius + slack}.region(set)
	}
	return regions
}

func (s *Stream) load(want tilecache.Request) (*tilecache.Cache, error) {
	s.loading.Lock()
	defer s.loading.Unlock()
	set, err := s.set.Load().Load(want)
	if err == nil {
		if before := s.set.Swap(set); !set.Same(before) {
			s.moved.Store(true)
		}
	}
	return set, err
}

// ErrNotLoaded is the error of [QueryLoaded] when the answer may depend on a tile that is not in memory.
var ErrNotLoaded = errors.New("navmesh: the query needs a tile that is not loaded")

// Query returns what ask would return for the whole navmesh. If ask needs tiles that are not in memory, Query loads
// them and calls it again; they stay until the next [Stream.Follow].
//
// So ask must do nothing but work out its result, and must not keep the mesh or share it with another goroutine. The
// result is of one generation, however many questions ask puts.
func Query[T any](s *Stream, ask func(*Mesh) T) (T, error) {
	// All that was ever wanted is wanted again, or a Follow could drop tiles as fast as they come.
	var wanted tilecache.Request
	for set, batch := s.set.Load(), firstBatch; ; batch = min(2*batch, lastBatch) {
		result, want := try(set, ask, batch)
		if want.Empty() {
			return result, nil
		}
		wanted.Blocks, wanted.Tiles = merged(wanted.Blocks, want.Blocks), merged(wanted.Tiles, want.Tiles)
		var err error
		if set, err = s.load(wanted); err != nil {
			return *new(T), err
		}
	}
}

// A search among the nearest tiles takes few at first, since they mostly settle it.
const firstBatch, lastBatch = 2, 1024

func merged(a, b []geom.Coord) []geom.Coord {
	a = append(a, b...)
	slices.SortFunc(a, geom.Coord.Compare)
	return slices.Compact(a)
}

// QueryLoaded is [Query] for a caller that must not wait for the disk: where that would load a tile, this fails with
// [ErrNotLoaded].
func QueryLoaded[T any](s *Stream, ask func(*Mesh) T) (T, error) {
	result, want := try(s.set.Load(), ask, 1)
	if !want.Empty() {
		return *new(T), ErrNotLoaded
	}
	return result, nil
}

// trial is the memory of one call of ask.
type trial struct {
	mesh   Mesh
	search pathfind.Mesh
	needs  tilecache.Touched
}

var trials = sync.Pool{New: func() any { return new(trial) }}

// try returns a result that is sound if nothing is wanted.
func try[T any](set *tilecache.Cache, ask func(*Mesh) T, batch int) (T, tilecache.Request) {
	t, _ := trials.Get().(*trial)
	t.needs.Reset()
	t.search = set.Search.Traced(&t.needs.Trace)
	t.mesh = Mesh{set: set, search: &t.search, needs: &t.needs}
	result := ask(&t.mesh)
	want := set.Missing(&t.needs, batch)
	t.mesh, t.search = Mesh{}, pathfind.Mesh{}
	trials.Put(t)
	return result, want
}
