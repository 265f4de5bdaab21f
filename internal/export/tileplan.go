package export

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/config/exportformat"
	"navwatch/internal/config/tilepath"
	"navwatch/internal/export/detour"
	"navwatch/internal/export/godot"
	"navwatch/internal/export/model"
	"navwatch/internal/export/picture"
	"navwatch/internal/export/weld"
	"navwatch/internal/source"
	"navwatch/internal/tile"
	"navwatch/manifest"
	"navwatch/store"
)

// tilePlan is the work of one per-tile export.
type tilePlan struct {
	pattern tilepath.Pattern
	export  manifest.Export
	store   string
	summary *Summary
	// index lacks the hashes of the stale tiles until they are encoded.
	index index
	stale []staleTile
	// world has the stale tiles, and adapted their form for Detour.
	world   tile.World
	adapted *detour.TileSet
}

// staleTile is a tile whose file may have to change.
type staleTile struct {
	tile.Placed
	// listed is its place in the index, and held what the old index says of its file, if that is intact.
	listed int
	held   indexTile
}

// read takes from one generation the tiles that differ from the old index, whose files must be intact.
func (p *tilePlan) read(ctx context.Context, old *index) error {
	var entries []store.Entry
	world, err := store.Get(ctx, p.store, func(r *store.Reader) (*store.World, error) {
		return r.World(p.export.Agent, func(w tile.World, all []store.Entry) []store.Entry {
			p.world = w
			entries = slices.DeleteFunc(all, func(e store.Entry) bool { return e.Polygons == 0 })
			return p.compare(entries, old)
		})
	})
	if err == nil {
		err = world.Decode()
	}
	if err != nil {
		return err
	}
	p.world = world.World
	for i, placed := range world.Tiles {
		p.stale[i].Placed = placed
	}
	p.summary.TileCounts = &TileCounts{Decoded: len(world.Tiles)}
	p.summary.warnIfEmpty()
	if p.summary.format == exportformat.Detour {
		return p.adapt()
	}
	p.warnOfPrecision(entries)
	return nil
}

// compare fills in the index and the stale tiles, and returns their entries.
func (p *tilePlan) compare(entries []store.Entry, old *index) (wanted []store.Entry) {
	w, s := &p.world, p.summary
	s.NavmeshCounts = &NavmeshCounts{Generation: w.Generation, Agent: w.Agent.Name}
	p.index = index{
		Generator: source.ExportMark, Agent: w.Agent.Name, TileSize: w.Grid.VoxelSize * float64(w.Grid.TileVoxels), Origin: p.export.Origin,
		Settings: hashOf(fmt.Appendf(nil, "%#v", []any{ProgramVersion(), w.Frame, w.Grid, w.Agent, detourOptions(p.export), w.Areas})),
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
		s.countTile(e.Polygons)
		// A mesh is made from its tile and stitch alone, which the version covers. Detour's data may depend on any tile.
		if s.format == exportformat.Detour || was.Version != p.index.Tiles[i].Version {
			p.stale = append(p.stale, staleTile{listed: i, held: was})
			wanted = append(wanted, e)
		}
	}
	return wanted
}

func (p *tilePlan) adapt() (err error) {
	if p.world.CheckLinks() != nil {
		return diag.New("store_damaged", `the store is damaged (a link leads nowhere); run "navwatch build" to repair it`).In(p.store, 0)
	}
	if p.adapted, err = detour.Adapt(&p.world, detourOptions(p.export)); err != nil {
		return err
	}
	p.summary.Warnings = append(p.summary.Warnings, p.adapted.Warnings...)
	p.index.Params, p.index.Refs = &p.adapted.Params, cmp.Or(p.export.DetourRefs, 32)
	for _, stale := range p.stale {
		listed := &p.index.Tiles[stale.listed]
		listed.Location = new(p.adapted.Location(stale.Coord))
		listed.Version = hashOf(fmt.Append(nil, listed.Version, p.adapted.Shape(stale.Coord)))
	}
	p.stale = slices.DeleteFunc(p.stale, func(stale staleTile) bool { return stale.held.Version == p.index.Tiles[stale.listed].Version })
	return nil
}

// precisionCodes holds the code of the warning about coarse coordinates, for the mesh formats that have 32-bit floats.
var precisionCodes = map[exportformat.Format]string{exportformat.GLB: model.PrecisionCode, exportformat.Godot: godot.PrecisionCode}

// warnOfPrecision judges the whole world, so that the warning does not depend on which tiles were written.
func (p *tilePlan) warnOfPrecision(entries []store.Entry) {
	code, has32Bits := precisionCodes[p.summary.format]
	if !has32Bits {
		return
	}
	w := &p.world
	floats := weld.Precision{Box: geom.EmptyBox(), Origin: w.Frame.In(p.export.Origin), Frame: w.Frame, VoxelSize: w.Grid.VoxelSize}
	for i := range entries {
		box := entries[i].GlobalBox(w.Grid)
		floats.Box = floats.Box.With(w.Grid.Position(box.Min)).With(w.Grid.Position(box.Max))
	}
	p.summary.Warnings = append(p.summary.Warnings, floats.Warnings(code)...)
}

func (p *tilePlan) encode(stale staleTile) ([]byte, error) {
	if p.adapted != nil {
		return p.adapted.Data(stale.Coord)
	}
	var data bytes.Buffer
	alone := p.world
	alone.Tiles = []tile.Placed{stale.Placed}
	_, err := navmeshEncoder(&alone, p.export, p.summary.format, picture.Options{})(&data)
	return data.Bytes(), err
}
