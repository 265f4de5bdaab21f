package build

import (
	"context"
	"slices"

	"navwatch/internal/diag"
	"navwatch/internal/geom"
	"navwatch/internal/stitch"
	"navwatch/internal/tile"
	"navwatch/internal/tiledb"
	"navwatch/manifest"
	"navwatch/tiling"
)

// commit stitches each agent's tiles, publishes them, and completes the report.
func (r *run) commit(ctx context.Context) error {
	r.Progress(Progress{Stage: Committing})
	for i, agent := range r.manifest.Agents {
		mesh, err := r.assemble(agent, r.plans[i])
		if err != nil {
			return r.keepWork(ctx, err)
		}
		r.next.Meshes = append(r.next.Meshes, mesh)
	}
	before := r.db.Current()
	if err := r.db.Publish(ctx, &r.next, records(r.fresh)); err != nil {
		if ctx.Err() != nil {
			return r.keepWork(ctx, err)
		}
		return err
	}
	r.describe(before)
	return nil
}

// assemble returns an agent's table. It keeps the stored stitch records if all that they depend on is as it was.
func (r *run) assemble(agent manifest.Agent, plan *tiling.Plan) (tiledb.Mesh, error) {
	mesh := tiledb.Mesh{
		Settings: tiledb.Settings{
			Agent: tile.Agent{Name: agent.Name, Height: agent.Height, Radius: agent.Radius, MaxStep: agent.MaxStep, MaxSlope: agent.MaxSlope},
			Grid:  plan.Grid, MinIslandArea: agent.MinIslandArea, StitchVersion: stitch.Version,
		},
		Rows: make(map[geom.Coord]tiledb.Row, len(plan.Tiles)),
	}
	old := r.db.Current().Mesh(agent.Name)
	stitched := !r.Full && old.Settings == mesh.Settings && len(old.Rows) == len(plan.Tiles)
	for i := range plan.Tiles {
		t := &plan.Tiles[i]
		row := old.Rows[t.Coord]
		stitched = stitched && row.Key == tiledb.Key(t.Key)
		row.Key, row.Sources = tiledb.Key(t.Key), sourceFiles(t)
		mesh.Rows[t.Coord] = row
	}
	if stitched {
		return mesh, nil
	}
	return mesh, r.stitch(mesh)
}

// sourceFiles returns the files that a tile sees, sorted, so that reordering the sources changes no row.
func sourceFiles(t *tiling.Tile) []string {
	var files []string
	for _, origin := range t.Origins() {
		if len(files) == 0 || files[len(files)-1] != origin.File {
			files = append(files, origin.File)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// stitch gives each of the mesh's rows its record and its count of polygons.
func (r *run) stitch(mesh tiledb.Mesh) error {
	tiles := make(map[geom.Coord]*tile.Tile, len(mesh.Rows))
	for coord, row := range mesh.Rows {
		t, err := r.tile(row.Key)
		if err != nil {
			return err
		}
		tiles[coord] = t
		mesh.Rows[coord] = tiledb.Row{Key: row.Key, Sources: row.Sources}
	}
	for _, placed := range stitch.World(mesh.Grid, mesh.MinIslandArea, tiles).Tiles {
		row := mesh.Rows[placed.Coord]
		row.Stitch = placed.Stitch.Encode()
		for i := range placed.Tile.Polygons {
			if !placed.Stitch.Pieces[placed.Tile.Polygons[i].Piece].Dropped {
				row.Polygons++
			}
		}
		mesh.Rows[placed.Coord] = row
	}
	return nil
}

// tile returns a tile that this run has built, or else the stored one.
func (r *run) tile(key tiledb.Key) (*tile.Tile, error) {
	if o, ok := r.fresh[key]; ok {
		return o.tile, nil
	}
	stored, _ := r.db.Tile(key)
	t, err := tile.Decode(stored.Bytes)
	if err != nil {
		return nil, diag.New("store_damaged", `a stored tile is malformed; run "navwatch build --full"`).In(r.manifest.Store, 0)
	}
	return t, nil
}

// describe fills in what the report says of the published generation, which followed before.
func (r *run) describe(before *tiledb.Generation) {
	report := &r.report
	report.Generation = r.next.Number
	var digests []digest
	for i, mesh := range r.next.Meshes {
		agent := &report.Agents[i]
		var sum digest
		for coord, row := range mesh.Rows {
			if len(row.Stitch) > 0 {
				stored, _ := r.db.Tile(row.Key)
				sum.add(tileDigest(coord, stored.Bytes, row.Stitch))
				agent.Polygons += row.Polygons
			}
		}
		digests = append(digests, meshDigest(mesh.Grid, sum))
		agent.Digest = digests[i].String()
		agent.Removed = countRemoved(before.Mesh(agent.Name), mesh)
		report.add(agent.Counts)
		if agent.Polygons == 0 {
			r.warn(*diag.New("no_ground", "agent %q has no walkable ground; check the manifest's up axis and bounds, that the "+
				"agent's size suits the level's units, and that floors face up", agent.Name))
		}
	}
	for _, old := range before.Meshes {
		if r.next.Mesh(old.Agent.Name).Rows == nil {
			report.Removed += len(old.Rows)
		}
	}
	report.Digest = combine(digests).String()
}

func countRemoved(old, next tiledb.Mesh) (removed int) {
	for coord := range old.Rows {
		if _, ok := next.Rows[coord]; !ok {
			removed++
		}
	}
	return removed
}
