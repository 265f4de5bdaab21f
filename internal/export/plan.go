package export

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/config/tilepath"
	"navwatch/internal/export/detour"
	"navwatch/internal/export/godot"
	"navwatch/internal/export/model"
	"navwatch/internal/export/weld"
	"navwatch/internal/source"
	"navwatch/internal/tile"
	"navwatch/store"
)

// tilePlan is the work of one call of [TileFiles].
type tilePlan struct {
	pattern tilepath.Pattern
	options TileOptions
	summary *TileSummary
	// index lacks the hashes of the jobs until they are done.
	index index
	jobs  []tileJob
	// world has the jobs' tiles, and adapted their form for Detour.
	world   tile.World
	adapted *detour.Tiles
}

// tileJob is a tile whose file may have to change.
type tileJob struct {
	tile.Placed
	// listed is its place in the index, and held what the old index says of its file, if that is intact.
	listed int
	held   indexTile
}

// planTiles reads from one generation the tiles that differ from the old index, whose files must be intact.
func planTiles(ctx context.Context, pattern tilepath.Pattern, format Format, old *index, options TileOptions) (*tilePlan, error) {
	p := &tilePlan{pattern: pattern, options: options, summary: &TileSummary{
		Summary: &Summary{File: pattern.Path(pattern.Index()), Format: format, Warnings: []diag.Diagnostic{}},
	}}
	var entries []store.Entry
	world, err := store.Get(ctx, options.Store, func(r *store.Reader) (*store.World, error) {
		return r.World(options.Agent, func(w tile.World, all []store.Entry) []store.Entry {
			p.world = w
			entries = slices.DeleteFunc(all, func(e store.Entry) bool { return e.Polygons == 0 })
			return p.compare(entries, old)
		})
	})
	if err == nil {
		err = world.Decode()
	}
	if err != nil {
		return nil, err
	}
	p.world = world.World
	for i, placed := range world.Tiles {
		p.jobs[i].Placed = placed
	}
	p.summary.Decoded = len(world.Tiles)
	if len(entries) == 0 {
		p.summary.Warnings = append(p.summary.Warnings, emptyNavmesh())
	}
	if format == Detour {
		return p, p.adapt()
	}
	p.warnOfPrecision(entries)
	return p, nil
}

// compare fills in the index and the jobs, and returns the jobs' entries.
func (p *tilePlan) compare(entries []store.Entry, old *index) (wanted []store.Entry) {
	w, s := &p.world, p.summary
	s.Generation, s.Agent, s.Tiles = w.Generation, w.Agent.Name, len(entries)
	p.index = index{
		Generator: source.ExportMark, Agent: w.Agent.Name, TileSize: w.Grid.VoxelSize * float64(w.Grid.TileVoxels), Origin: p.options.Origin,
		Settings: hashOf(fmt.Appendf(nil, "%#v", []any{ProgramVersion(), w.Frame, w.Grid, w.Agent, p.options.detour(), w.Areas})),
		Tiles:    make([]indexTile, len(entries)),
	}
	for number := range max(1, len(w.Areas)) {
		p.index.Areas = append(p.index.Areas, indexArea(weld.AreaOf(w, tile.AreaID(number))))
	}
	known := make(map[[2]int]indexTile, len(old.Tiles))
	for _, t := range old.Tiles {
		known[t.Tile] = t
	}
	for i, e := range entries {
		at := w.Frame.TileOut(e.Coord)
		was := known[at]
		if old.Settings != p.index.Settings {
			was.Version = ""
		}
		p.index.Tiles[i] = indexTile{Tile: at, File: p.pattern.Name(at), Hash: was.Hash, Version: hex(e.Version)}
		s.Polygons += e.Polygons
		// A mesh is made from its tile and stitch alone, which the version covers. Detour's data may depend on any tile.
		if s.Format == Detour || was.Version != p.index.Tiles[i].Version {
			p.jobs, wanted = append(p.jobs, tileJob{listed: i, held: was}), append(wanted, e)
		}
	}
	return wanted
}

func (p *tilePlan) adapt() (err error) {
	if p.world.CheckLinks() != nil {
		return diag.New("store_damaged", `the store is damaged (a link leads nowhere); run "navwatch build" to repair it`).In(p.options.Store, 0)
	}
	if p.adapted, err = detour.Adapt(&p.world, p.options.detour()); err != nil {
		return err
	}
	p.summary.Warnings = append(p.summary.Warnings, p.adapted.Warnings...)
	p.index.Params, p.index.Refs = &p.adapted.Params, 32
	if p.options.detour().Wide {
		p.index.Refs = 64
	}
	for _, job := range p.jobs {
		listed := &p.index.Tiles[job.listed]
		listed.Location = new(p.adapted.Location(job.Coord))
		listed.Version = hashOf(fmt.Append(nil, listed.Version, p.adapted.Shape(job.Coord)))
	}
	p.jobs = slices.DeleteFunc(p.jobs, func(job tileJob) bool { return job.held.Version == p.index.Tiles[job.listed].Version })
	return nil
}

// warnOfPrecision judges the whole world, so that the warning does not depend on which tiles were written.
func (p *tilePlan) warnOfPrecision(entries []store.Entry) {
	code, has32Bits := map[Format]string{GLB: model.PrecisionCode, Godot: godot.PrecisionCode}[p.summary.Format]
	if !has32Bits {
		return
	}
	w := &p.world
	floats := weld.Precision{Box: geom.EmptyBox(), Origin: w.Frame.In(p.options.Origin), Frame: w.Frame, VoxelSize: w.Grid.VoxelSize}
	for i := range entries {
		box := entries[i].GlobalBox(w.Grid)
		floats.Box = floats.Box.With(w.Grid.Position(box.Min)).With(w.Grid.Position(box.Max))
	}
	p.summary.Warnings = append(p.summary.Warnings, floats.Warnings(code)...)
}

func (p *tilePlan) encode(job tileJob) ([]byte, error) {
	if p.adapted != nil {
		return p.adapted.Data(job.Coord)
	}
	var data bytes.Buffer
	alone := p.world
	alone.Tiles = []tile.Placed{job.Placed}
	_, err := writeNavmesh(&data, p.summary.Format, &alone, p.options.Options)
	return data.Bytes(), err
}
