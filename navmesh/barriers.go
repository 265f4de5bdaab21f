package navmesh

import (
	"maps"
	"slices"
	"sync"

	"navwatch/internal/base/paged"
	"navwatch/internal/tile/cut"
)

// Barriers is one match's closed doors, closed links and obstacles. It belongs to no mesh: [Barriers.On] applies it to
// that of any agent, generation or stream. So many matches can share one navmesh, and each costs memory only for the
// tiles that it changes.
//
// It is safe for concurrent use. The zero value is empty, and must not be copied once it is used.
type Barriers struct {
	mutex sync.Mutex
	// current is what On applies. It is nil when closed or obstacles have changed since.
	current *blockage
	closed  map[string]bool
	// names is the sorted list of closed, or nil if that has changed since.
	names []string
	// obstacles is shared with current while that is set. places holds each id's index, and free the unused ones.
	obstacles paged.List[keptObstacle]
	places    map[uint64]int32
	free      []int32
	// views holds the last result of On for each agent.
	views map[string]appliedView
	// cuts does the same for streams, tile by tile.
	cuts *cut.Cache
}

type appliedView struct{ given, view *Mesh }

// Close closes the doors and links that have some names.
func (b *Barriers) Close(names ...string) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.closed == nil {
		b.closed = map[string]bool{}
	}
	for _, name := range names {
		if !b.closed[name] {
			b.change()
			b.closed[name], b.names = true, nil
		}
	}
}

// Open opens the doors and links that have some names.
func (b *Barriers) Open(names ...string) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for _, name := range names {
		if b.closed[name] {
			b.change()
			delete(b.closed, name)
			b.names = nil
		}
	}
}

// Put adds an obstacle, or moves the one that has the same id, which the caller chooses. It fails if the obstacle is
// malformed.
func (b *Barriers) Put(id uint64, obstacle Obstacle) error {
	kept, err := obstacle.kept(id)
	if err != nil {
		return err
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	place, known := b.places[id]
	switch {
	case known && b.obstacles.At(place).equal(&obstacle):
		return nil
	case known:
	case len(b.free) > 0:
		place, b.free = b.free[len(b.free)-1], b.free[:len(b.free)-1]
	default:
		place = b.obstacles.Len()
	}
	if b.places == nil {
		b.places = map[uint64]int32{}
	}
	b.change()
	b.places[id] = place
	b.obstacles.Set(place, kept)
	return nil
}

// Remove takes away the obstacle that has an id, if there is one.
func (b *Barriers) Remove(id uint64) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if place, known := b.places[id]; known {
		b.change()
		b.obstacles.Set(place, nil)
		b.free = append(b.free, place)
		delete(b.places, id)
	}
}

// change leaves what views have seen as it is.
func (b *Barriers) change() {
	if b.current != nil {
		b.current, b.obstacles = nil, b.obstacles.Clone()
	}
}

// On returns a view of a mesh with the barriers as they are now, in place of any other Barriers. The mesh's [Filter]
// applies too. Like any mesh the view never changes, so call On again for each tick or query: it cuts only the tiles
// that have changed since the last call, and otherwise returns the same view. Within a stream's [Query] it cuts a tile
// when a query first reaches it.
//
// It fails if a closed name is that of no door and no link.
func (b *Barriers) On(m *Mesh) (*Mesh, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.current == nil {
		if b.names == nil {
			b.names = slices.Sorted(maps.Keys(b.closed))
		}
		if b.cuts == nil || len(b.names)+len(b.places) == 0 {
			b.cuts = new(cut.Cache)
		}
		b.obstacles.Seal()
		b.current = &blockage{closed: b.names, obstacles: b.obstacles, cuts: b.cuts}
	}
	if m.partial != nil {
		return m.viewed(m.filter, m.requested, b.current)
	}
	last, from := b.views[m.Agent()], m
	if last.given == m && last.view.match == b.current {
		return last.view, nil
	}
	if last.view != nil && last.view.cache == m.cache {
		from = last.view
	}
	view, err := from.viewed(m.filter, m.requested, b.current)
	if err != nil {
		return nil, err
	}
	if b.views == nil {
		b.views = map[string]appliedView{}
	}
	b.views[m.Agent()] = appliedView{m, view}
	return view, nil
}
