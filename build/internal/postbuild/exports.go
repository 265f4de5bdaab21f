package postbuild

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"navwatch/internal/base/diag"
	"navwatch/internal/export"
	"navwatch/internal/export/model"
	"navwatch/internal/scene"
	"navwatch/internal/source"
	"navwatch/internal/tile"
	"navwatch/manifest"
	"navwatch/store"
)

// exporter updates the exports for one build.
type exporter struct {
	manifest *manifest.Manifest
	build    Build
	ledger   *exportState
	// world is the navmesh last read, which the next export often wants too.
	world *tile.World
	// level reads the sources when an export first needs them.
	level    func() (*scene.Scene, error)
	solids   map[string]*export.Solids // by agent
	isSource func(path string) bool
}

// updateAll goes on past an export that fails. Those that are up to date repeat their warnings, as a clean build would.
func (x *exporter) updateAll(ctx context.Context) (warnings []diag.Diagnostic, err error) {
	// One job leaves the other cores to the next build.
	x.level = sync.OnceValues(func() (*scene.Scene, error) { return scene.Load(ctx, x.manifest, 1) })
	x.solids, x.isSource = map[string]*export.Solids{}, source.IsSourceFunc(x.manifest)
	listed := map[string]bool{}
	for _, e := range x.manifest.Exports {
		name := x.name(e)
		listed[name] = true
		record, failure := x.update(ctx, e, x.ledger.Exports[name])
		if failure != nil && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		x.ledger.Exports[name] = record
		for _, warning := range record.Warnings {
			warnings = append(warnings, *warning.In(name, 0))
		}
		for _, fault := range diag.All(failure) {
			err = errors.Join(err, diag.New(fault.Code, "the navmesh is stored, but not exported to %s: %s", name, fault.Message).
				In(x.manifest.Path, e.Line))
		}
	}
	maps.DeleteFunc(x.ledger.Exports, func(name string, _ entry) bool { return !listed[name] })
	return warnings, err
}

func (x *exporter) name(e manifest.Export) string {
	if relative, err := filepath.Rel(x.manifest.Dir, e.Path); err == nil {
		return filepath.ToSlash(relative)
	}
	return e.Path
}

func (x *exporter) update(ctx context.Context, e manifest.Export, old entry) (record entry, err error) {
	defer func() {
		if fault := recover(); fault != nil { // it must not end a watch
			record, err = entry{}, diag.New("export_failed", "panic: %v; another format may avoid the fault", fault)
		}
	}()
	format, err := export.FormatOf(e.Path)
	if err != nil {
		return entry{}, err
	}
	content, err := x.content(ctx, e, format)
	if err != nil {
		return old, err
	}
	if e.PerTile {
		return x.updateTiles(ctx, e, content, old)
	}
	if old.Content == content && old.intact(e.Path) {
		return old, nil
	}
	if err := x.spare(e.Path); err != nil {
		return entry{}, err
	}
	if err := x.ledger.retract(); err != nil {
		return entry{}, err
	}
	return x.write(ctx, e, format, content)
}

func (x *exporter) spare(path string) error {
	if x.isSource(path) {
		return diag.New("output_is_input", "a source names %q, or its glob matches it and navwatch did not write it; choose another path", filepath.Base(path))
	}
	return nil
}

// content is a fingerprint of all that an export is made from.
func (x *exporter) content(ctx context.Context, e manifest.Export, format export.Format) (string, error) {
	content := fingerprint(export.ProgramVersion(), e.Layer, e.Origin, e.DetourRefs, navmeshContent(x.manifest, x.build, e.Agent))
	if format == export.GLB || format == export.PNG || e.PerTile { // the others hold no area's name or cost
		content = fingerprint(content, areasContent(x.manifest))
	}
	if format == export.Store { // it holds the generation's number, and may hold every agent
		return fingerprint(content, x.build.Generation, x.build.Level, navmeshesContent(x.manifest, x.build)), nil
	}
	if format == export.PNG { // a picture also shows the level, which can change while the navmesh does not
		return fingerprint(content, x.build.Generation, x.build.Level), nil
	}
	if e.Layer == manifest.LayerNavmesh {
		return content, nil
	}
	if e.Layer != manifest.LayerScene {
		if x.solids[e.Agent] == nil {
			solids, err := export.LoadSolids(ctx, x.manifest, e.Agent, 1)
			if err != nil {
				return "", err
			}
			x.solids[e.Agent] = solids
		}
		return fingerprint(export.ProgramVersion(), e.Layer, e.Origin, x.solids[e.Agent].Hash(e.Bounds)), nil
	}
	// A build knows nothing of names, or of what lies outside its tiles, so only the level itself can tell.
	level, err := x.level()
	if err != nil {
		return "", err
	}
	parts := []any{export.ProgramVersion(), e.Layer, e.Origin, level.Frame}
	for _, agent := range x.manifest.Agents { // for the warning about precision
		parts = append(parts, agent.VoxelSize)
	}
	for i := range level.Objects {
		o := &level.Objects[i]
		parts = append(parts, o.File, o.Name, o.ID())
	}
	return fingerprint(parts...), nil
}

func (x *exporter) write(ctx context.Context, e manifest.Export, format export.Format, content string) (record entry, err error) {
	record.Content = content
	var summary *export.Summary
	switch {
	case e.Layer != manifest.LayerNavmesh:
		summary, err = x.writeLayer(ctx, e)
	case format == export.Store:
		summary, err = x.writeStore(ctx, e, &record)
	default:
		summary, err = x.writeNavmesh(ctx, e, format, &record)
	}
	if err != nil {
		return entry{}, err
	}
	record.Warnings = append(record.Warnings, newWarnings(summary)...)
	record.Hash, _ = hashFile(e.Path) // a file that cannot be read back will count as altered
	return record, nil
}

// newWarnings leaves out that of an empty navmesh, which the build has given already.
func newWarnings(summary *export.Summary) []diag.Diagnostic {
	return slices.DeleteFunc(summary.Warnings, func(w diag.Diagnostic) bool { return w.Code == "empty_navmesh" })
}

// writeStore clears the record's content if the file will not match it.
func (x *exporter) writeStore(ctx context.Context, e manifest.Export, record *entry) (*export.Summary, error) {
	written, err := export.StoreFile(ctx, e.Path, x.manifest.Store, e.Agent)
	if err != nil {
		return nil, err
	}
	if written.Generation != x.build.Generation {
		record.Content = ""
	}
	return written.Summary, nil
}

// updateTiles is update for an export with a file for each tile. The record's hash and stamp are those of its index.
func (x *exporter) updateTiles(ctx context.Context, e manifest.Export, content string, old entry) (entry, error) {
	if old.Content == content && old.intact(export.IndexPath(e.Path)) && old.Seen.Intact(e.Path) {
		return old, nil
	}
	written, err := export.TileFiles(ctx, e.Path, export.TileOptions{
		Options: export.Options{Origin: e.Origin, DetourRefs: e.DetourRefs}, Store: x.manifest.Store, Agent: e.Agent,
		Spare: x.spare, Changing: x.ledger.retract, Seen: &old.Seen,
	})
	if err != nil {
		return entry{Seen: old.Seen}, err
	}
	record := entry{Warnings: newWarnings(written.Summary), Seen: old.Seen}
	if written.Generation == x.build.Generation {
		record.Content = content
	}
	record.Hash, _ = hashFile(written.File) // a file that cannot be read back will count as altered
	return record, nil
}

// writeLayer follows content, which has read the level.
func (x *exporter) writeLayer(ctx context.Context, e manifest.Export) (*export.Summary, error) {
	if e.Layer == manifest.LayerScene {
		level, err := x.level()
		if err != nil {
			return nil, err
		}
		return export.ModelFile(ctx, e.Path, model.OfScene(level, x.manifest.Agents), e.Origin)
	}
	layer, err := x.solids[e.Agent].Model(ctx, e.Layer, e.Bounds)
	if err != nil {
		return nil, err
	}
	return export.ModelFile(ctx, e.Path, layer, e.Origin)
}

// writeNavmesh clears the record's content if the file will not match it.
func (x *exporter) writeNavmesh(ctx context.Context, e manifest.Export, format export.Format, record *entry) (_ *export.Summary, err error) {
	if x.world == nil || x.world.Agent.Name != e.Agent {
		if x.world, err = store.ReadWorld(x.manifest.Store, e.Agent); err != nil {
			return nil, err
		}
	}
	// If a later build has overtaken this one, the file is newer than the fingerprint, and an undo must not match it.
	if x.world.Generation != x.build.Generation {
		record.Content = ""
	}
	options := export.Options{Origin: e.Origin, DetourRefs: e.DetourRefs}
	if format == export.PNG {
		if options.Picture.Level, err = x.level(); err == nil {
			options.Picture.Patches, err = export.LoadPatches(ctx, x.manifest, e.Agent, 1)
		}
		if err != nil {
			options.Picture.Level, record.Content = nil, ""
			record.Warnings = append(record.Warnings, *diag.New("level_not_drawn",
				"the picture shows the navmesh without the level: %v", diag.All(err)[0]))
		}
	}
	return export.File(ctx, e.Path, x.world, options)
}
