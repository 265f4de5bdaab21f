package build

import (
	"cmp"
	"context"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/connect/offmesh"
	"navwatch/internal/connect/stitch"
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
	// generated holds the generated links of the stitcher's tiles.
	generated map[geom.Coord][]tile.OffMeshLink
	snaps     snaps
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

// stitchAndSummarize encodes the level's unsaved summaries on a core that stitching leaves idle.
func (s *session) stitchAndSummarize(l *level, plans []*plan, c *cache) (meshes map[string]*meshState, summaries map[string][]byte, err error) {
	steps := []func() error{
		func() (err error) {
			meshes, err = s.stitch(plans, c)
			return err
		},
		func() error {
			summaries = l.Unsaved()
			return nil
		},
	}
	err = parallel.NewPool(context.Background(), s.Jobs).Each(len(steps), func(i int) error { return steps[i]() })
	return meshes, summaries, err
}

// stitch completes the plans' tile records, and returns the state of each agent's next mesh.
func (s *session) stitch(plans []*plan, c *cache) (map[string]*meshState, error) {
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
		m.grid, m.snaps = p.grid, p.snaps
		after[p.agent.Name] = m
	}
	return after, nil
}

// stitch gives the plan's tile records their stitches, and adds the records whose stitches change with them.
func (m *meshState) stitch(p *plan, c *cache, jobs int) error {
	old, next := p.old.Settings, p.next.Settings
	old.Checks, old.Doors = next.Checks, next.Doors // they change no stitch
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
		if err := m.replaceGenerated(coord, record, c); err != nil {
			return err
		}
		if record == nil {
			continue
		}
		if tiles[coord], err = c.tile(record.Key); err != nil {
			return err
		}
		record.Clear()
	}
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

// replaceGenerated gives the stitcher the generated links of a tile record, which is nil if the tile is removed.
func (m *meshState) replaceGenerated(coord geom.Coord, record *store.TileRecord, c *cache) (err error) {
	var links []tile.OffMeshLink
	if record != nil && !record.LinkKey.IsZero() {
		if links, err = offmesh.Decode(c.bytes(record.LinkKey), coord); err != nil {
			return c.malformed()
		}
	}
	m.stitcher.ReplaceLinks(m.generated[coord], links)
	if m.generated[coord] = links; links == nil {
		delete(m.generated, coord)
	}
	return nil
}

// placeRules finds the markers on the next generation's tiles.
func (m *meshState) placeRules(p *plan, c *cache) (rules stitch.Rules, err error) {
	ground := p.ground(m, c, &err)
	rules.Links, rules.KeepReachable = p.placed, p.level.manifest.Keep == manifest.KeepReachable
	if rules.KeepReachable {
		starts, _ := p.level.keptFrom()
		for _, marker := range starts {
			rules.Starts = append(rules.Starts, ground.MarkerFloors(p.level.Frame().In(marker.At), p.agent.Radius, p.agent.MaxStep, p.agent.Height))
		}
	}
	return rules, err
}

// ground returns the next generation's tiles, and puts the first failure to read one in err. The state may be nil.
func (p *plan) ground(m *meshState, c *cache, err *error) offmesh.Ground {
	return offmesh.Ground{Grid: p.next.Grid, Tile: func(coord geom.Coord) *tile.Tile {
		if _, changing := p.next.Records[coord]; !changing && m != nil && m.stitcher != nil {
			return m.stitcher.Tile(coord)
		}
		if !p.grid.Has(coord) {
			return nil
		}
		t, tileErr := c.tile(p.keyAt(coord))
		*err = cmp.Or(*err, tileErr)
		return t
	}}
}
