package export

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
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
	// held is what the old index says of the files that are intact.
	held map[[2]int]indexTile
	// index has the old hashes of the stale tiles until they are encoded.
	index index
	stale []staleTile
	// world has the stale tiles, and adapted their form for Detour.
	world   tile.World
	adapted *detour.TileSet
}

// staleTile is a tile whose file may have to change.
type staleTile struct {
	tile.Placed
	// listed is its place in the index.
	listed int
}

// read takes from one generation the tiles that differ from the old index, whose files must be intact.
func (p *tilePlan) read(ctx context.Context, old *index) (err error) {
	if p.summary.format == exportformat.Detour {
		err = p.readForDetour(ctx, old)
	} else {
		err = p.readForMeshes(ctx, old)
	}
	if err != nil {
		return err
	}
	p.summary.TileCounts = &TileCounts{Decoded: len(p.world.Tiles)}
	p.summary.warnIfEmpty()
	var all markup
	for _, listed := range p.index.Tiles {
		all.add(listed.markup)
	}
	p.summary.warnOfLeftOut(&p.world, all)
	return nil
}

// readWorld decodes the tiles that choose returns, or all if it is nil.
func (p *tilePlan) readWorld(ctx context.Context, choose func(tile.World, []store.Entry) []store.Entry) (*store.World, error) {
	world, err := store.Get(ctx, p.store, func(r *store.Reader) (*store.World, error) { return r.World(p.export.Agent, choose) })
	if err != nil {
		return nil, err
	}
	err = world.Decode()
	p.world = world.World
	return world, err
}

// readForMeshes reads only the stale tiles. A mesh is made from its tile and stitch alone, which the version covers.
func (p *tilePlan) readForMeshes(ctx context.Context, old *index) error {
	var entries []store.Entry
	_, err := p.readWorld(ctx, func(w tile.World, all []store.Entry) (wanted []store.Entry) {
		entries = slices.DeleteFunc(all, func(e store.Entry) bool { return e.Polygons == 0 })
		p.start(w, old)
		for _, e := range entries {
			p.summary.countTile(e.Polygons)
			if p.list(e.Coord, hex(e.Version)) {
				wanted = append(wanted, e)
			}
		}
		return wanted
	})
	if err != nil {
		return err
	}
	for i, placed := range p.world.Tiles {
		p.stale[i].Placed = placed
		p.index.Tiles[p.stale[i].listed].markup = markupOf(placed)
	}
	p.warnOfPrecision(entries)
	return nil
}

// readForDetour reads the whole navmesh, since Detour's data for a tile may depend on any other.
func (p *tilePlan) readForDetour(ctx context.Context, old *index) error {
	world, err := p.readWorld(ctx, nil)
	if err != nil {
		return err
	}
	if p.adapted, err = detour.Adapt(&p.world, detourOptions(p.export)); err != nil {
		return err
	}
	p.start(p.world, old)
	p.index.Params, p.index.Refs = &p.adapted.Params, cmp.Or(p.export.DetourRefs, 32)
	p.index.Doors = p.adapted.Doors
	versions, markups := map[geom.Coord]uint64{}, map[geom.Coord]markup{}
	for _, stored := range world.Stored {
		versions[stored.Coord] = stored.Version
		p.summary.countTile(stored.Polygons)
	}
	for _, placed := range p.world.Tiles {
		markups[placed.Coord] = markupOf(placed)
	}
	for i, c := range p.adapted.Coords() {
		p.list(c, hashOf(fmt.Append(nil, versions[c], p.adapted.Shape(c))))
		p.index.Tiles[i].Location, p.index.Tiles[i].markup = new(p.adapted.Location(c)), markups[c]
	}
	p.summary.countDetour(p.adapted)
	return nil
}

// start begins an index with no tiles.
func (p *tilePlan) start(w tile.World, old *index) {
	p.world, p.stale = w, nil
	p.summary.NavmeshCounts = &NavmeshCounts{Generation: w.Generation, Agent: w.Agent.Name}
	p.index = index{
		Generator: source.ExportMark, Agent: w.Agent.Name, TileSize: w.Grid.VoxelSize * float64(w.Grid.TileVoxels), Origin: p.export.Origin,
		Settings: hashOf(fmt.Appendf(nil, "%#v", []any{ProgramVersion(), w.Frame, w.Grid, w.Agent, detourOptions(p.export), w.Areas})),
		Tiles:    []indexTile{},
	}
	for number := range max(1, len(w.Areas)) {
		p.index.Areas = append(p.index.Areas, indexArea(weld.AreaOf(&w, tile.AreaID(number))))
	}
	p.held = make(map[[2]int]indexTile, len(old.Tiles))
	for _, t := range old.Tiles {
		if old.Settings != p.index.Settings {
			t.Version = ""
		}
		p.held[t.Tile] = t
	}
}

// list adds a tile to the index, and reports whether it is stale.
func (p *tilePlan) list(c geom.Coord, version string) bool {
	at := p.world.Frame.TileOut(c)
	held := p.held[at]
	if held.Version != version {
		p.stale = append(p.stale, staleTile{tile.Placed{Coord: c}, len(p.index.Tiles)})
	}
	p.index.Tiles = append(p.index.Tiles, indexTile{Tile: at, File: p.pattern.Name(at), Hash: held.Hash, Version: version, markup: held.markup})
	return held.Version != version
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

func (p *tilePlan) encode(ctx context.Context, stale staleTile) ([]byte, error) {
	if p.adapted != nil {
		return p.adapted.Data(stale.Coord)
	}
	var data bytes.Buffer
	alone := p.world
	alone.Tiles = []tile.Placed{stale.Placed}
	_, err := navmeshEncoder(parallel.NewPool(ctx, 1), &alone, p.export, p.summary.format, picture.Options{}, nil)(&data)
	return data.Bytes(), err
}
