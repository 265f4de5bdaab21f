package build

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/connect/stitch"
	"navwatch/internal/tile"
	"navwatch/manifest"
	"navwatch/store"
	"navwatch/tiling/tracker"
)

// meshState is what a session remembers of one agent's stored mesh.
type meshState struct {
	// layer is the one that the mesh was built from.
	layer *tracker.AgentGrid
	// stitcher holds the mesh's tiles. It is nil until one of them changes.
	stitcher *stitch.Stitcher
	// generated holds the links of the stitcher's tiles.
	generated       map[geom.Coord][]tile.OffMeshLink
	sum             digest
	polygons, links int
	tileBytes       int
}

func (s *meshState) add(coord geom.Coord, row store.TileRecord, encoded []byte) {
	s.sum.add(rowDigest(coord, row, encoded))
	s.polygons, s.links, s.tileBytes = s.polygons+row.Polygons, s.links+row.Links, s.tileBytes+len(encoded)
}

func (s *meshState) subtract(coord geom.Coord, row store.TileRecord, encoded []byte) {
	s.sum.subtract(rowDigest(coord, row, encoded))
	s.polygons, s.links, s.tileBytes = s.polygons-row.Polygons, s.links-row.Links, s.tileBytes-len(encoded)
}

// commit stitches each agent's tiles, publishes them, and completes the report.
func (r *run) commit(ctx context.Context) error {
	r.Progress(Progress{Stage: Committing})
	before, after := r.meshes, map[string]*meshState{}
	r.meshes = nil // they are changed ahead of the store, so they hold only if all goes well
	change := &store.Change{
		Frame: r.level.Frame(), Tiles: records(r.fresh), Summaries: r.level.Unsaved(), CacheBytes: r.Manifest.CacheSize,
	}
	for _, area := range r.Manifest.Areas {
		change.Areas = append(change.Areas, tile.Area(area))
	}
	for _, p := range r.plans {
		name := p.next.Agent.Name
		state := before[name]
		if state == nil {
			state = r.stateOf(p.old)
		}
		if err := r.stitch(p, state); err != nil {
			return r.keepWork(ctx, err)
		}
		r.count(p, state)
		state.layer, after[name], change.Meshes = p.layer, state, append(change.Meshes, p.next)
	}
	change.Summaries[settingsSummary], change.Summaries[ownerSummary] = encodeSettings(r.Manifest, r.level.Markup().Links, r.checks), ownerOf(r.Manifest)
	change.Summaries[store.ChecksSummary] = r.checksRecord()
	for _, old := range r.db.Current().Meshes {
		if after[old.Agent.Name] == nil {
			r.report.Removed += len(old.Records)
		}
	}
	r.weighNavmeshes(after)
	r.describe(after)
	change.Report = func(generation uint64) []byte {
		r.report.Generation = generation
		// Most builds break and mend nothing, and then their checks need no second transaction.
		return r.storedReport(r.storedFailures())
	}
	ctx, done := withGrace(ctx)
	defer done()
	if err := r.db.Publish(ctx, change); err != nil {
		return err
	}
	r.level.Saved()
	r.meshes = after
	return nil
}

// withGrace returns a context that outlasts ctx by a moment: enough to store finished work, and not so long as to
// keep waiting whoever has asked the build to stop.
func withGrace(ctx context.Context) (context.Context, func()) {
	graced, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, cancel) })
	return graced, func() { stop(); cancel() }
}

func (r *run) stateOf(mesh store.Mesh) *meshState {
	state := &meshState{}
	for coord, row := range mesh.Records {
		stored, _ := r.db.Tile(row.Key)
		state.add(coord, row, stored.Bytes)
	}
	return state
}

// stitch gives the plan's rows their records, and adds the rows whose records change with them.
func (r *run) stitch(p *plan, state *meshState) error {
	rules, err := r.placeRules(p, state)
	if err != nil || len(p.dirty)+len(p.removed) == 0 && p.stitchesAlike() {
		return err
	}
	if state.stitcher == nil || !p.keepsStitcher() {
		state.stitcher, state.generated = stitch.New(p.next.Grid, p.next.MinIslandArea), map[geom.Coord][]tile.OffMeshLink{}
		for coord := range p.old.Records {
			p.row(coord)
		}
	}
	tiles := make(map[geom.Coord]*tile.Tile, len(p.next.Rows))
	for coord, row := range p.next.Rows {
		tiles[coord] = nil
		if row == nil {
			continue
		}
		t, err := r.tile(row.Key)
		if err != nil {
			return err
		}
		tiles[coord] = t
		row.Clear()
	}
	if err := r.takeGenerated(p, state); err != nil {
		return err
	}
	state.stitcher.SetRules(state.withGenerated(rules))
	state.stitcher.Jobs = r.Jobs
	changed := state.stitcher.Update(tiles)
	rows := make([]*store.TileRecord, len(changed))
	for i, placed := range changed {
		rows[i] = p.row(placed.Coord)
	}
	const block = 64
	return parallel.NewPool(context.Background(), r.Jobs).Blocks(len(rows), block, func(from, to int) {
		for i := from; i < to; i++ {
			rows[i].Describe(changed[i], r.bytesOf(rows[i].Key))
		}
	})
}

// row returns the next version of a stored row, which starts as a copy. It is nil if the tile is removed.
func (p *plan) row(coord geom.Coord) *store.TileRecord {
	row, changing := p.next.Rows[coord]
	if !changing {
		row = new(p.old.Records[coord])
		p.next.Rows[coord] = row
	}
	return row
}

// tile returns a tile that this run has built, or else the stored one.
func (r *run) tile(key tile.Key) (*tile.Tile, error) {
	if o, ok := r.fresh[key]; ok {
		return o.tile, nil
	}
	if t := r.decoded[key]; t != nil {
		return t, nil
	}
	stored, _ := r.db.Tile(key)
	t, err := tile.Decode(stored.Bytes)
	if err != nil {
		return nil, r.malformed()
	}
	r.decoded[key] = t
	return t, nil
}

func (r *run) malformed() error {
	return diag.New("store_damaged", `a stored tile is malformed; run "navwatch build --full"`).In(r.store, 0)
}

// bytesOf returns a record that this run has built, or else the stored one.
func (r *run) bytesOf(key tile.Key) []byte {
	if o, ok := r.fresh[key]; ok {
		return o.Bytes
	}
	stored, _ := r.db.Tile(key)
	return stored.Bytes
}

// count exchanges the rows that change in the state's sums.
func (r *run) count(p *plan, state *meshState) {
	for coord, row := range p.next.Rows {
		old := p.old.Records[coord]
		stored, _ := r.db.Tile(old.Key)
		state.subtract(coord, old, stored.Bytes)
		if row != nil {
			state.add(coord, *row, r.bytesOf(row.Key))
		}
	}
}

// describe fills in what the report says of the next generation.
func (r *run) describe(meshes map[string]*meshState) {
	report := &r.report
	report.Store, report.Warnings = r.store, []diag.Diagnostic{}
	triangles, box := r.level.Extent()
	report.Triangles = triangles
	if !box.Empty() {
		box = r.level.Frame().BoxOut(box)
		report.Bounds = &[2][3]float64{box.Min, box.Max}
	}
	report.warn(slices.Concat(r.Manifest.Warnings, r.level.Warnings(r.Manifest), r.repairs, r.shared, r.overBudget)...)
	var digests []digest
	for i, p := range r.plans {
		name := p.next.Agent.Name
		p.counts.Polygons = meshes[name].polygons
		digests = append(digests, meshDigest(p.next.Grid, meshes[name].sum))
		report.Agents = append(report.Agents, AgentReport{Name: name, Digest: digests[i].String(), Counts: p.counts, Links: meshes[name].links})
		report.add(p.counts)
		report.Links += meshes[name].links
		report.warn(p.warnings...)
		if p.counts.Polygons == 0 && r.Manifest.Keep == manifest.KeepReachable {
			report.warn(*diag.New("no_ground", `no marker is on ground that agent %q can walk, so keep = "reachable" keeps none; move one, `+
				`or see the whole navmesh with keep = "all"`, name).In(r.Manifest.Path, 0))
		} else if p.counts.Polygons == 0 {
			warning := diag.New("no_ground", "agent %q has no walkable ground; check the manifest's up axis and bounds, that the "+
				"agent's size suits the level's units, and that floors face up", name)
			if agent := r.Manifest.Agents[i]; agent.Method == manifest.MethodBSP {
				warning.Message += fmt.Sprintf("; the exact method also takes every gap wider than %.3g for a ledge", agent.VoxelSize/100)
			}
			report.warn(*warning)
		}
	}
	report.Digest = combine(digests).String()
}

// storedReport returns the report that readers of the store get. The stored one stays while it describes the same
// result, so that a build that changes nothing writes nothing.
func (r *run) storedReport(failures []diag.Diagnostic) []byte {
	report := r.report
	report.Warnings = slices.DeleteFunc(slices.Clone(report.Warnings), concernsRun)
	report.warn(failures...)
	stored, before := r.db.Summaries()[store.ReportSummary], Report{}
	if json.Unmarshal(stored, &before) == nil && sameResult(&before, &report) {
		return stored
	}
	report.Seconds.Total = secondsSince(r.start)
	text, _ := json.Marshal(report) // plain data whose numbers are finite
	return text
}
