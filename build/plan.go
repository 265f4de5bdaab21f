package build

import (
	"cmp"
	"context"
	"slices"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/check"
	"navwatch/internal/connect/offmesh"
	"navwatch/internal/connect/stitch"
	"navwatch/internal/scene"
	"navwatch/internal/tile"
	"navwatch/manifest"
	"navwatch/store"
	"navwatch/tiling/tracker"
)

// plan is how one agent's stored mesh differs from the level.
type plan struct {
	layer *tracker.AgentGrid
	old   store.Mesh
	// next holds the rows that differ. They have no stitch records until the commit.
	next store.MeshChange
	// dirty lists the tiles with another key, and removed those that see nothing any more.
	dirty   []dirtyTile
	removed []geom.Coord
	counts  Counts
	links   offmesh.Settings
	// warnings are about the placed links.
	warnings []diag.Diagnostic
}

type dirtyTile struct {
	coord     geom.Coord
	key       tile.Key
	triangles int64
}

// newPlan compares only the tiles that have been touched if state shows that the rest are as stored. With full, every
// tile is dirty.
func newPlan(agent manifest.Agent, layer *tracker.AgentGrid, current *store.Generation, state *meshState, full bool) *plan {
	p := &plan{layer: layer, old: current.Mesh(agent.Name), next: store.MeshChange{
		Settings: store.Settings{
			Agent: tile.Agent{Name: agent.Name, Height: agent.Height, Radius: agent.Radius, MaxStep: agent.MaxStep, MaxSlope: agent.MaxSlope},
			Grid:  layer.Grid(), MinIslandArea: agent.MinIslandArea, StitchVersion: stitch.Version,
		},
		Rows: map[geom.Coord]*store.TileRecord{},
	}}
	if state != nil && state.layer == layer {
		for coord := range layer.Touched() {
			p.compare(coord, full)
		}
	} else {
		for coord := range layer.All() {
			p.compare(coord, full)
		}
		for coord := range p.old.Records {
			if !layer.Has(coord) {
				p.compare(coord, full)
			}
		}
	}
	p.counts.Tiles, p.counts.Removed = layer.Len(), len(p.removed)
	return p
}

func (p *plan) compare(coord geom.Coord, full bool) {
	row, stored := p.old.Records[coord]
	if !p.layer.Has(coord) {
		if stored {
			p.next.Rows[coord], p.removed = nil, append(p.removed, coord)
		}
		return
	}
	key, triangles := p.layer.Key(coord)
	sources := p.layer.Files(coord)
	if full || row.Key != key {
		p.dirty = append(p.dirty, dirtyTile{coord, key, triangles})
	} else if slices.Equal(row.Sources, sources) {
		return
	}
	row.Key, row.Sources = key, sources
	p.next.Rows[coord] = &row
}

// takeRules completes the plan with what builds no tile.
func (p *plan) takeRules(m *manifest.Manifest, agent manifest.Agent, links []scene.Link, checks *check.List) error {
	lengths := offmesh.Agent{
		Name: agent.Name, Height: agent.Height, Radius: agent.Radius, MaxStep: agent.MaxStep, MaxDrop: agent.MaxDrop, MaxJump: agent.MaxJump,
		HeightTolerance: agent.VoxelHeight, Simplify: agent.OptimiseThreshold,
	}
	var fault *diag.Diagnostic
	if p.links, fault = offmesh.NewSettings(lengths, p.layer.Grid(), p.layer.Margin()); fault != nil {
		return fault.In(m.Path, 0)
	}
	if p.links.Generates() {
		p.next.Links = fingerprint(p.links.Encode())
	}
	if m.Keep == manifest.KeepReachable {
		p.next.Rules = fingerprint(m.Up, linksText(m, links), m.Keep, markersText(checks))
	} else if len(links) > 0 {
		p.next.Rules = fingerprint(m.Up, linksText(m, links))
	}
	if !checks.Empty() {
		p.next.Checks = fingerprint(markersText(checks), routesText(checks, ""))
	}
	return nil
}

// stitchesAlike reports whether the same tiles would get the stitch records that are stored.
func (p *plan) stitchesAlike() bool {
	old := p.old.Settings
	old.Checks = p.next.Checks
	return old == p.next.Settings
}

// keepsStitcher reports whether the stitcher of the stored mesh can go on with the next.
func (p *plan) keepsStitcher() bool {
	old, next := p.old.Settings, p.next.Settings
	return old.Grid == next.Grid && old.MinIslandArea == next.MinIslandArea && old.StitchVersion == next.StitchVersion
}

// chooseTasks sorts the dirty tiles into cached and to be built, and gets both ready.
func (r *run) chooseTasks(ctx context.Context) error {
	queued := map[tile.Key]bool{}
	for agent, p := range r.plans {
		if err := r.fetchCached(ctx, p); err != nil {
			return err
		}
		if err := r.fetchShared(ctx, p); err != nil {
			return err
		}
		var coords []geom.Coord
		for _, t := range p.dirty {
			if queued[t.key] || r.fresh[t.key].tile != nil || !r.Full && r.db.Has(t.key) {
				p.counts.Cached++
				continue
			}
			p.counts.Built++
			queued[t.key], coords, r.tasks = true, append(coords, t.coord), append(r.tasks, task{agent, t})
		}
		if err := r.level.Load(ctx, p.layer, coords, r.Jobs); err != nil {
			return err
		}
	}
	orderTasks(r.tasks, r.Jobs)
	return nil
}

// orderTasks puts first the tiles that could leave one core alone with them at the end, from the heaviest down. The rest go by
// their places, since neighbours share geometry that is then still in the processor's cache.
func orderTasks(tasks []task, jobs int) {
	const negligible = 64 // parts of a core's share
	var total int64
	for _, t := range tasks {
		total += t.triangles
	}
	light := total / negligible / int64(jobs)
	slices.SortFunc(tasks, func(a, b task) int {
		return cmp.Or(cmp.Compare(max(b.triangles, light), max(a.triangles, light)), a.coord.Compare(b.coord))
	})
}

func (r *run) fetchCached(ctx context.Context, p *plan) error {
	if r.Full {
		return nil
	}
	keys := make([]tile.Key, len(p.dirty))
	for i, t := range p.dirty {
		keys[i] = t.key
	}
	return r.db.Fetch(ctx, keys)
}
