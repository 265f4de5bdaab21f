package build

import (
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

// level is a manifest with its sources and markup, as one build sees them.
type level struct {
	*tracker.Tracker
	manifest *manifest.Manifest
	links    []scene.Link
	doors    []*scene.Object
	checks   *check.List
	// linkWarnings are about the links that no agent gets, and linkTexts keeps the results of linksText.
	linkWarnings []diag.Diagnostic
	linkTexts    map[string]string
}

func newLevel(t *tracker.Tracker, m *manifest.Manifest) *level {
	markup := t.Markup()
	l := &level{Tracker: t, manifest: m, doors: markup.Doors, checks: check.NewList(m, markup.Markers), linkTexts: map[string]string{}}
	l.links, l.linkWarnings = l.checks.PlaceLinks(markup.Links, t.Frame())
	return l
}

func (l *level) areas() (areas []tile.Area) {
	for _, area := range l.manifest.Areas {
		areas = append(areas, tile.Area(area))
	}
	return areas
}

// plan is how one agent's stored mesh differs from the level.
type plan struct {
	level *level
	agent manifest.Agent
	grid  *tracker.AgentGrid
	links offmesh.Settings
	old   store.Mesh
	// next holds the tile records that differ. They are incomplete until the mesh is stitched.
	next store.MeshChange
	// dirty lists the tiles with another key. Of those, missing must be built, and the rest are cached.
	dirty   []task
	missing []geom.Coord
	// removed lists the tiles that see nothing any more.
	removed []geom.Coord
	// placed holds the placed links that found ground, and snaps the ground for the ends of links and routes.
	placed []tile.OffMeshLink
	snaps  snaps
	// doors are those of the next directory.
	doors []tile.Door
	// warnings are about the placed links.
	warnings []diag.Diagnostic
}

// task is a dirty tile.
type task struct {
	plan      *plan
	coord     geom.Coord
	key       tile.Key
	triangles int64
}

// plan returns a plan for each agent. It compares only the tiles that have been touched if meshes shows that the rest
// are as stored. With full, every tile is dirty.
func (l *level) plan(current *store.Generation, meshes map[string]*meshState, full bool) (plans []*plan, err error) {
	if err := l.requireStarts(); err != nil {
		return nil, err
	}
	for i, agent := range l.manifest.Agents {
		p := &plan{level: l, agent: agent, grid: l.AgentGrid(i), old: current.Mesh(agent.Name)}
		if err := p.takeSettings(); err != nil {
			return nil, err
		}
		candidates := p.grid.Touched
		if state := meshes[agent.Name]; state == nil || state.grid != p.grid {
			candidates = p.grid.All
			for coord := range p.old.Records {
				if !p.grid.Has(coord) {
					p.compare(coord, full)
				}
			}
		}
		for coord := range candidates() {
			p.compare(coord, full)
		}
		plans = append(plans, p)
	}
	return plans, nil
}

// takeSettings gives the plan the settings that are stored with the mesh.
func (p *plan) takeSettings() error {
	l, m, a := p.level, p.level.manifest, p.agent
	p.next = store.MeshChange{Records: map[geom.Coord]*store.TileRecord{}, Settings: store.Settings{
		Agent: tile.Agent{Name: a.Name, Height: a.Height, Radius: a.Radius, MaxStep: a.MaxStep, MaxSlope: a.MaxSlope},
		Grid:  p.grid.Layout.Grid, MinIslandArea: a.MinIslandArea, StitchVersion: stitch.Version, Doors: l.doorsHash(),
	}}
	layout := p.grid.Layout
	var problem *diag.Diagnostic
	p.links, problem = offmesh.NewSettings(a.Name, layout.Settings, layout.Grid, layout.Margin, offmesh.Limits{Drop: a.MaxDrop, Jump: a.MaxJump, Climb: a.MaxClimb})
	if problem != nil {
		return problem.In(m.Path, 0)
	}
	if p.links.Generates() {
		p.next.Links = fingerprint(p.links.Encode())
	}
	if m.Keep == manifest.KeepReachable {
		p.next.Rules = fingerprint(m.Up, offmesh.Version, l.linksText(a.Name), keepText(m), l.markersText())
	} else if l.linksText(a.Name) != "" {
		p.next.Rules = fingerprint(m.Up, offmesh.Version, l.linksText(a.Name))
	}
	if !l.checks.Empty() {
		p.next.Checks = fingerprint(l.markersText(), l.routesText(""))
	}
	return nil
}

func (p *plan) compare(coord geom.Coord, full bool) {
	record, stored := p.old.Records[coord]
	if !p.grid.Has(coord) {
		if stored {
			p.next.Records[coord] = nil
			p.removed = append(p.removed, coord)
		}
		return
	}
	key, triangles := p.grid.Key(coord)
	sources := p.grid.Files(coord)
	if full || record.Key != key {
		p.dirty = append(p.dirty, task{p, coord, key, triangles})
	} else if slices.Equal(record.Sources, sources) {
		return
	}
	record.Key, record.Sources = key, sources
	p.next.Records[coord] = &record
}

// record returns the next version of a stored tile record, which starts as a copy. It is nil if the tile is removed.
func (p *plan) record(coord geom.Coord) *store.TileRecord {
	if _, changing := p.next.Records[coord]; !changing {
		p.next.Records[coord] = new(p.old.Records[coord])
	}
	return p.next.Records[coord]
}

// changedTiles returns the tiles that are dirty or removed.
func (p *plan) changedTiles() []geom.Coord {
	changed := slices.Clone(p.removed)
	for _, t := range p.dirty {
		changed = append(changed, t.coord)
	}
	return changed
}

// keyAt returns the key of the next generation's tile, or zero if it has none there.
func (p *plan) keyAt(coord geom.Coord) tile.Key {
	record, changing := p.next.Records[coord]
	switch {
	case !changing:
		return p.old.Records[coord].Key
	case record == nil:
		return tile.Key{}
	}
	return record.Key
}

// findMissing returns the dirty tiles that are not cached, and notes them in their plans. A tile that several agents
// share is missing only for the first.
func findMissing(plans []*plan, cached func(tile.Key) bool) (tasks []task) {
	queued := map[tile.Key]bool{}
	for _, p := range plans {
		for _, t := range p.dirty {
			if !queued[t.key] && !cached(t.key) {
				queued[t.key] = true
				p.missing = append(p.missing, t.coord)
				tasks = append(tasks, t)
			}
		}
	}
	return tasks
}
