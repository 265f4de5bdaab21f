package tracker

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sync"

	"navwatch/internal/base/parallel"
	"navwatch/internal/scene"
)

// Budget limits the memory that geometry takes. A file is read whole, so one that is larger goes over it. The zero
// value is no limit.
type Budget struct {
	// A quarter of Bytes is for the wave being read. Between builds half is kept, so that an edit spills nothing.
	Bytes int64
	// Spill is the path of the temporary file. Without one, what does not fit is dropped, and no input can be filled.
	Spill string
}

// memory is a tracker's budget, and what has come of it since the last release.
type memory struct {
	Budget
	build int
	// overflowed is set once the geometry has not fitted, and spill once some of it has been written.
	overflowed bool
	spill      *spillFile

	mutex    sync.Mutex
	heaviest Weight
}

// Weight is the memory that a file takes once it is placed and binned.
type Weight struct {
	File  string
	Bytes int64
}

// Limit sets the budget. The caller must end each build, even one that fails, with [Tracker.Release].
func (t *Tracker) Limit(budget Budget) { t.memory.Budget = budget }

// Heaviest returns the heaviest of the files that have been needed since the last release.
func (t *Tracker) Heaviest() Weight { return t.memory.heaviest }

// Release deletes the temporary file, and lets go of the files unused for longest until half of the budget is free.
func (t *Tracker) Release() {
	m := t.memory
	if m.spill != nil {
		m.spill.Close()
		for _, o := range objectsOf(t.ordered) {
			for i := range o.binnings {
				o.binnings[i].spilled = nil
			}
		}
	}
	m.build++
	m.overflowed, m.spill, m.heaviest = false, nil, Weight{}
	if m.Bytes == 0 {
		return
	}
	holdings, bytes := t.holdings(nil)
	if bytes <= m.Bytes/2 {
		return
	}
	for _, h := range slices.SortedFunc(maps.Values(holdings), func(a, b *holding) int { return cmp.Compare(a.used, b.used) }) {
		if bytes > m.Bytes/2 {
			bytes -= h.bytes
			h.letGo()
		}
	}
}

func (m *memory) waveBytes() int64 {
	if m.Bytes == 0 {
		return math.MaxInt64
	}
	return m.Bytes / 4
}

// note records that a file is needed, and what it takes. Any goroutine may call it.
func (m *memory) note(f *file, bytes int64) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	f.used = m.build
	if bytes > m.heaviest.Bytes || bytes == m.heaviest.Bytes && f.name < m.heaviest.File {
		m.heaviest = Weight{f.name, bytes}
	}
}

// placedBytes returns about what a placement takes once it is binned on some layouts, besides its file's content.
func placedBytes(p *scene.Placement, layouts int) int64 {
	const binningBytes, pointBytes, triangleBytes = 400, 12, 4
	var binned int64
	for i := range p.Objects {
		m := p.Objects[i].Mesh
		binned += binningBytes + pointBytes*int64(len(m.Vertices)) + triangleBytes*int64(len(m.Triangles))
	}
	return p.Bytes() + binned*int64(layouts)
}

// holding is all that is in memory of one file. Its objects may share their arrays, so it is let go as a whole.
type holding struct {
	// files has two versions while an update is replacing one.
	files      []*file
	placements []*placement
	bytes      int64
	used       int
}

// holdings returns the holdings by file name, with those of an update under way if there is one, and what they take.
func (t *Tracker) holdings(u *update) (holdings map[string]*holding, bytes int64) {
	files, placements := slices.Collect(maps.Values(t.files)), slices.Clone(t.ordered)
	if u != nil {
		files = append(files, u.found...)
		for i := range u.uses {
			placements = append(placements, u.uses[i].next)
		}
	}
	holdings = map[string]*holding{}
	of := func(name string) *holding {
		if holdings[name] == nil {
			holdings[name] = &holding{}
		}
		return holdings[name]
	}
	for _, f := range files {
		if f != nil && f.content != nil {
			h := of(f.name)
			if len(h.files) == 0 || h.files[0].content != f.content {
				h.bytes, bytes = h.bytes+f.bytes, bytes+f.bytes
			}
			h.files, h.used = append(h.files, f), max(h.used, f.used)
		}
	}
	for _, p := range placements {
		if p != nil && p.loaded {
			h := of(p.fileName)
			h.placements = append(h.placements, p)
			h.bytes, bytes = h.bytes+p.bytes, bytes+p.bytes
		}
	}
	return holdings, bytes
}

func (h *holding) letGo() {
	for _, f := range h.files {
		f.held = held{}
	}
	for _, p := range h.placements {
		p.loaded = false
		for _, o := range p.objects {
			o.placed = nil
			for i := range o.binnings {
				o.binnings[i].whole = nil
			}
		}
	}
}

// makeRoom makes room for a wave. Once the geometry has not fitted it keeps none: spilling costs little, and a level so
// large needs the room for its navmesh.
func (t *Tracker) makeRoom(pool *parallel.Pool, u *update) error {
	m := t.memory
	if m.Bytes == 0 {
		return nil
	}
	holdings, bytes := t.holdings(u)
	m.overflowed = m.overflowed || bytes > m.Bytes-m.waveBytes()
	if !m.overflowed {
		return nil
	}
	if m.Spill != "" {
		grids := t.grids
		if u != nil {
			grids = u.grids
		}
		if err := m.write(pool, grids, holdings); err != nil {
			return err
		}
	}
	for _, h := range holdings {
		h.letGo()
	}
	return nil
}

// inWaves reads items in parallel, about as many at a time as fit in limit, and at least one. An item counts for what is
// expected of it until read returns what it takes. Each wave is finished before the next begins.
func inWaves[T any](pool *parallel.Pool, limit int64, items []T, expect, read func(T) int64, finish func(wave []T, last bool) error) error {
	for len(items) > 0 {
		var mutex sync.Mutex
		var taken int
		var bytes int64
		if err := pool.Each(len(items), func(int) error {
			mutex.Lock()
			item := items[taken]
			expected := expect(item)
			fits := taken == 0 || expected <= limit-bytes
			if fits {
				taken, bytes = taken+1, bytes+expected
			}
			mutex.Unlock()
			if fits {
				actual := read(item)
				mutex.Lock()
				bytes += actual - expected
				mutex.Unlock()
			}
			return pool.Err()
		}); err != nil {
			return err
		}
		if err := finish(items[:taken], taken == len(items)); err != nil {
			return err
		}
		items = items[taken:]
	}
	return nil
}
