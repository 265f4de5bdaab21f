package deliver

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"

	"navwatch/internal/diag"
	"navwatch/internal/export"
	"navwatch/internal/scene"
	"navwatch/internal/tile"
	"navwatch/internal/tiledb"
	"navwatch/manifest"
)

// programVersion is part of each export's content, since another version may write the same navmesh differently.
var programVersion = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return ""
})

// exporter updates the exports for one build.
type exporter struct {
	manifest *manifest.Manifest
	build    Build
	ledger   *ledger
	// world is the navmesh last read, which the next export often wants too.
	world *tile.World
	// level reads the sources when an export first needs them.
	level func() (*scene.Scene, error)
}

// updateAll goes on past an export that fails. Those that are up to date repeat their warnings, as a clean build would.
func (x *exporter) updateAll(ctx context.Context) (warnings []diag.Diagnostic, err error) {
	// One job leaves the other cores to the next build.
	x.level = sync.OnceValues(func() (*scene.Scene, error) { return scene.Load(ctx, x.manifest, 1) })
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

func (x *exporter) update(ctx context.Context, e manifest.Export, old entry) (entry, error) {
	format, err := export.FormatOf(e.Path)
	if err != nil {
		return entry{}, err
	}
	content, err := x.content(e, format)
	if err != nil {
		return old, err
	}
	if old.Content == content && old.intact(e.Path) {
		return old, nil
	}
	if scene.IsSource(x.manifest, e.Path) {
		return entry{}, diag.New("output_is_input", "a source's glob matches that file, and navwatch did not write it; choose another file")
	}
	if err := x.ledger.retract(); err != nil {
		return entry{}, err
	}
	return x.write(ctx, e, format, content)
}

// content is a fingerprint of all that an export is made from.
func (x *exporter) content(e manifest.Export, format export.Format) (string, error) {
	content := fingerprint(programVersion(), e.Layer, e.Origin, navmeshContent(x.manifest, x.build, e.Agent))
	if format == export.PNG { // a picture also shows the level, which can change while the navmesh does not
		return fingerprint(content, x.build.Generation, x.build.Level), nil
	}
	if e.Layer != manifest.LayerScene {
		return content, nil
	}
	// A build knows nothing of names, or of what lies outside its tiles, so only the level itself can tell.
	level, err := x.level()
	if err != nil {
		return "", err
	}
	parts := []any{programVersion(), e.Layer, e.Origin, level.Frame}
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
	defer func() {
		if fault := recover(); fault != nil { // it must not end a watch
			record, err = entry{}, diag.New("export_failed", "panic: %v; another format may avoid the fault", fault)
		}
	}()
	record.Content = content
	var summary *export.Summary
	if e.Layer == manifest.LayerScene {
		summary, err = x.writeLayer(ctx, e)
	} else {
		summary, err = x.writeNavmesh(ctx, e, format, &record)
	}
	if err != nil {
		return entry{}, err
	}
	// The build has warned of an empty navmesh already.
	record.Warnings = append(record.Warnings,
		slices.DeleteFunc(summary.Warnings, func(w diag.Diagnostic) bool { return w.Code == "empty_navmesh" })...)
	record.Hash, _ = hashFile(e.Path) // a file that cannot be read back will count as altered
	return record, nil
}

func (x *exporter) writeLayer(ctx context.Context, e manifest.Export) (*export.Summary, error) {
	level, err := x.level()
	if err != nil {
		return nil, err
	}
	layer, err := export.Layer(e.Layer, x.manifest, level)
	if err != nil {
		return nil, err
	}
	return export.ModelFile(ctx, e.Path, layer, e.Origin)
}

// writeNavmesh clears the record's content if the file will not match it.
func (x *exporter) writeNavmesh(ctx context.Context, e manifest.Export, format export.Format, record *entry) (_ *export.Summary, err error) {
	if x.world == nil || x.world.Agent.Name != e.Agent {
		if x.world, err = tiledb.ReadWorld(x.manifest.Store, e.Agent); err != nil {
			return nil, err
		}
	}
	// If a later build has overtaken this one, the file is newer than the fingerprint, and an undo must not match it.
	if x.world.Generation != x.build.Generation {
		record.Content = ""
	}
	options := export.Options{Origin: e.Origin}
	if format == export.PNG {
		if options.Picture.Level, err = x.level(); err != nil {
			options.Picture.Level, record.Content = nil, ""
			record.Warnings = append(record.Warnings, *diag.New("level_not_drawn",
				"the picture shows the navmesh without the level: %v", diag.All(err)[0]))
		}
	}
	return export.File(ctx, e.Path, x.world, options)
}
