package build

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/check"
	"navwatch/internal/connect/offmesh"
	"navwatch/internal/connect/stitch"
	"navwatch/internal/scene"
	"navwatch/internal/tile"
	"navwatch/manifest"
	"navwatch/store"
	"navwatch/tiling/tracker"
)

// meshState is what a session remembers of one agent's stored mesh.
type meshState struct {
	// grid is the agent grid that the mesh was built from.
	grid *tracker.AgentGrid
	// stitcher holds the mesh's tiles. It is nil until one of them changes.
	stitcher *stitch.Stitcher
	// generated holds the drops and jumps of the stitcher's tiles.
	generated map[geom.Coord][]tile.OffMeshLink
	// The totals of the mesh's tiles.
	sum                        digest
	polygons, links, tileBytes int
}

// count adds a tile to the totals, or with a sign of -1 takes it out.
func (m *meshState) count(sign int, coord geom.Coord, record store.TileRecord, encoded []byte) {
	if len(record.Stitch) > 0 { // a tile with no polygons is no part of the digest
		m.sum.add(sign, tileDigest(coord, encoded, record.Stitch))
	}
	m.polygons += sign * record.Polygons
	m.links += sign * record.Links
	m.tileBytes += sign * len(encoded)
}

// stitch completes the plans' tile records, and returns the state of each agent's next mesh.
func (s *session) stitch(plans []*plan, c *cache) (map[string]*meshState, error) {
	s.Progress(Progress{Stage: Committing})
	before, after := s.meshes, map[string]*meshState{}
	s.meshes = nil // the states are changed ahead of the store, so they hold only once it is published
	for _, p := range plans {
		m := before[p.agent.Name]
		if m == nil {
			m = &meshState{}
			for coord, record := range p.old.Records {
				m.count(+1, coord, record, c.storedBytes(record.Key))
			}
		}
		if err := m.stitch(p, c, s.Jobs); err != nil {
			return nil, err
		}
		for coord, record := range p.next.Records {
			old := p.old.Records[coord]
			m.count(-1, coord, old, c.storedBytes(old.Key))
			if record != nil {
				m.count(+1, coord, *record, c.bytes(record.Key))
			}
		}
		m.grid = p.grid
		after[p.agent.Name] = m
	}
	return after, nil
}

// stitch gives the plan's tile records their stitches, and adds the records whose stitches change with them.
func (m *meshState) stitch(p *plan, c *cache, jobs int) error {
	old, next := p.old.Settings, p.next.Settings
	old.Checks = next.Checks // they change no stitch
	rules, err := m.placeRules(p, c)
	if err != nil || len(p.dirty)+len(p.removed) == 0 && old == next {
		return err
	}
	if m.stitcher == nil || old.Grid != next.Grid || old.MinIslandArea != next.MinIslandArea || old.StitchVersion != next.StitchVersion {
		m.stitcher = stitch.New(next.Grid, next.MinIslandArea)
		m.generated = map[geom.Coord][]tile.OffMeshLink{}
		for coord := range p.old.Records {
			p.record(coord)
		}
	}
	tiles := make(map[geom.Coord]*tile.Tile, len(p.next.Records))
	for coord, record := range p.next.Records {
		tiles[coord] = nil
		delete(m.generated, coord)
		if record == nil {
			continue
		}
		if tiles[coord], err = c.tile(record.Key); err != nil {
			return err
		}
		if !record.LinkKey.IsZero() {
			if m.generated[coord], err = offmesh.Decode(c.bytes(record.LinkKey), coord); err != nil {
				return c.malformed()
			}
		}
		record.Clear()
	}
	// The links keep their order from build to build, so that the stitcher sees when nothing has changed.
	links := [][]tile.OffMeshLink{rules.Links}
	for _, coord := range slices.SortedFunc(maps.Keys(m.generated), geom.Coord.Compare) {
		links = append(links, m.generated[coord])
	}
	rules.Links = slices.Concat(links...)
	m.stitcher.SetRules(rules)
	m.stitcher.Jobs = jobs
	changed := m.stitcher.Update(tiles)
	records := make([]*store.TileRecord, len(changed))
	for i, placed := range changed {
		records[i] = p.record(placed.Coord)
	}
	const block = 64
	return parallel.NewPool(context.Background(), jobs).Blocks(len(records), block, func(from, to int) {
		for i := from; i < to; i++ {
			records[i].Describe(changed[i], c.bytes(records[i].Key))
		}
	})
}

// placeRules finds the placed links and the markers on the next generation's tiles. It runs in every build, since
// each must give the warnings.
func (m *meshState) placeRules(p *plan, c *cache) (rules stitch.Rules, err error) {
	ground := offmesh.Ground{Grid: p.next.Grid, Tile: func(coord geom.Coord) *tile.Tile {
		if _, changing := p.next.Records[coord]; !changing && m.stitcher != nil {
			return m.stitcher.Tile(coord)
		}
		if !p.grid.Has(coord) {
			return nil
		}
		t, tileErr := c.tile(p.keyAt(coord))
		err = cmp.Or(err, tileErr)
		return t
	}}
	for _, link := range p.level.links {
		if snapped, ok := p.snapLink(ground, link); ok {
			rules.Links = append(rules.Links, snapped)
		}
	}
	rules.KeepReachable = p.level.manifest.Keep == manifest.KeepReachable
	if rules.KeepReachable {
		for _, marker := range p.level.checks.Markers {
			rules.Starts = append(rules.Starts, ground.Floors(p.level.Frame().In(marker.At), p.agent.MaxStep, p.agent.Height))
		}
	}
	return rules, err
}

// snapLink moves a placed link's ends onto the ground, or else adds warnings to the plan.
func (p *plan) snapLink(ground offmesh.Ground, link scene.Link) (snapped tile.OffMeshLink, placed bool) {
	agent, frame := p.agent, p.level.Frame()
	warn := func(at geom.Vec, warning *diag.Diagnostic) {
		warning.In(link.File, link.Line).At = new([3]float64(frame.Out(at)))
		p.warnings = append(p.warnings, *warning)
		placed = false
	}
	snap := func(which string, at geom.Vec) tile.LinkEnd {
		reach := max(agent.Height, 2*agent.Radius)
		end, found := ground.Snap(at, reach, agent.MaxStep)
		if !found {
			warn(at, diag.New("link_off_mesh", "the link's %s at %s has no ground within %.4g for agent %q, so the link is left out; move it, "+
				`or ask "navwatch explain --at %[2]s%[5]s" why`, which, check.ShowPoint(frame.Out(at)), reach, agent.Name,
				check.AgentFlag(agent.Name, p.level.manifest.Agents[0].Name)))
		}
		return end
	}
	placed = true
	snapped = tile.OffMeshLink{Kind: tile.Manual, TwoWay: link.TwoWay, From: snap("start", link.From), To: snap("end", link.To)}
	if placed && snapped.From == snapped.To {
		warn(link.To, diag.New("link_collapsed", "both ends of the link are nearest to the same ground for agent %q, so the link is "+
			"left out; move each to the floor that it is meant for", agent.Name))
	}
	return snapped, placed
}
