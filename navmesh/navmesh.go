// Package navmesh answers a game's or a tool's questions about a built navmesh.
//
// [Load] reads one agent's navmesh from a store into a [Mesh]. A Mesh holds one generation and never changes, so any
// number of goroutines may query it, and a later build does not disturb it. [Mesh.Refresh] returns the mesh of that
// build, and reads only the tiles that it changed.
//
// [Mesh.With] returns a view in which areas have other costs or are avoided, doors are closed, and obstacles stand.
// [Barriers] holds the doors and obstacles of a match, which change while it is played.
//
// A [Stream] keeps in memory only the tiles around some players, and gives the same answers through [Query].
//
// Positions and extents are in the level's own units, along the axes of the manifest. Most queries take extents: the
// half-sizes of the box in which [Mesh.Nearest] looks for the ground that a point stands for.
package navmesh

import (
	"cmp"

	"navwatch/internal/base/geom"
	"navwatch/internal/pathfind"
	"navwatch/navmesh/internal/tilecache"
	"navwatch/store"
)

// Mesh is one agent's navmesh.
type Mesh struct {
	cache  *tilecache.Cache
	search *pathfind.Mesh
	// partial is set in a stream's query, where it loads what cache lacks.
	partial *tilecache.Partial
	// filter holds the costs and the avoided areas of a view's [Filter], and requested the rest of it.
	filter    *Filter
	requested *blockage
	// match is the state of the [Barriers] that made the view.
	match *blockage
}

// Load reads an agent's navmesh from the store's current generation. The name "" means the manifest's first agent.
func Load(s *store.Store, agent string) (*Mesh, error) {
	return (&Mesh{cache: tilecache.New(s, agent, true)}).Refresh()
}

// Read is for navwatch's own server, and may change. It is [Load] within a transaction, or [Mesh.Refresh] if there is an
// earlier mesh. The function that it returns does the rest of the work, after the transaction.
func Read(s *store.Store, r *store.Reader, agent string, earlier *Mesh) func() (*Mesh, error) {
	earlier = cmp.Or(earlier, &Mesh{cache: tilecache.New(s, agent, true)})
	loader := earlier.cache.Read(r, tilecache.Request{})
	return func() (*Mesh, error) { return earlier.movedTo(loader.Finish()) }
}

// Refresh returns the navmesh of the store's current generation: m itself if that is still the same. The two share
// the tiles that have not changed. If it fails, m is as usable as before. A view keeps its filter and its barriers,
// and fails if they name an area, a door or a link which has gone.
func (m *Mesh) Refresh() (*Mesh, error) {
	if m.partial != nil { // a query sees one generation
		return m, nil
	}
	return m.movedTo(m.cache.Load(tilecache.Request{}))
}

func (m *Mesh) movedTo(cache *tilecache.Cache, err error) (*Mesh, error) {
	if err != nil {
		return nil, err
	}
	if cache == m.cache {
		return m, nil
	}
	next := &Mesh{cache: cache, search: cache.Search}
	return next.viewed(m.filter, m.requested, m.match)
}

// Generation returns the number of the build that the mesh came from.
func (m *Mesh) Generation() uint64 { return m.cache.Generation }

// Agent returns the name of the agent that the mesh was built for.
func (m *Mesh) Agent() string { return m.cache.Agent.Name }

// AgentRadius returns the radius of that agent.
func (m *Mesh) AgentRadius() float64 { return m.cache.Agent.Radius }

// Resolution returns the spacing of the grid on which the mesh's vertices lie. No finer detail has meaning.
func (m *Mesh) Resolution() float64 { return m.cache.Grid.Unit() }

// UpAxis returns the index of the coordinate that is height: 1 or 2.
func (m *Mesh) UpAxis() int {
	if m.cache.Frame == geom.ZUp {
		return 2
	}
	return 1
}

// DefaultExtents returns extents that suit the agent: 2 across and 4 up and down for a height of 1.8, and in
// proportion for any other.
func (m *Mesh) DefaultExtents() [3]float64 {
	scale := m.cache.Agent.Height / 1.8
	return m.turnExtents([3]float64{2 * scale, 4 * scale, 2 * scale})
}

// turnExtents converts extents between the manifest's frame and the internal frame, either way.
func (m *Mesh) turnExtents(extents [3]float64) [3]float64 {
	extents[1], extents[m.UpAxis()] = extents[m.UpAxis()], extents[1]
	return extents
}
