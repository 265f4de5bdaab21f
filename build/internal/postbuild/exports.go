package postbuild

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"navwatch/internal/base/diag"
	"navwatch/internal/config/exportformat"
	"navwatch/internal/export"
	"navwatch/manifest"
)

// exporter updates the exports for one build.
type exporter struct {
	manifest *manifest.Manifest
	build    Build
	state    *exportState
	files    *export.Exporter
}

// updateAll goes on past an export that fails. Exports that are up to date repeat their warnings, as a clean build would.
func (x *exporter) updateAll(ctx context.Context) (warnings []diag.Diagnostic, err error) {
	// One job leaves the other cores to the next build.
	x.files = &export.Exporter{
		Store: x.manifest.Store, Manifest: x.manifest, Jobs: 1, Guard: export.InputGuard(x.manifest), BeforeChange: x.state.retract,
	}
	listed := map[string]bool{}
	for _, e := range x.manifest.Exports {
		name := x.name(e)
		listed[name] = true
		record, failure := x.update(ctx, e, x.state.Exports[name])
		if failure != nil && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		x.state.Exports[name] = record
		for _, warning := range record.Warnings {
			warnings = append(warnings, *warning.In(name, 0))
		}
		for _, problem := range diag.All(failure) {
			err = errors.Join(err, diag.New(problem.Code, "the navmesh is stored, but not exported to %s: %s", name, problem.Message).
				In(x.manifest.Path, e.Line))
		}
	}
	maps.DeleteFunc(x.state.Exports, func(name string, _ entry) bool { return !listed[name] })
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
		if cause := recover(); cause != nil { // it must not end a watch
			record, err = entry{}, diag.New("export_failed", "panic: %v; another format may avoid it", cause)
		}
	}()
	content, err := x.content(ctx, e)
	if err != nil {
		return old, err
	}
	if old.Content == content && old.Intact(e) {
		return old, nil
	}
	record.Seen = old.Seen
	summary, err := x.files.Write(ctx, e, &record.Record)
	if err != nil {
		return record, err
	}
	// If a later build has overtaken this one, the file is newer than the fingerprint, and an undo must not match it.
	overtaken := summary.NavmeshCounts != nil && summary.Generation != x.build.Generation
	incomplete := slices.ContainsFunc(summary.Warnings, func(w diag.Diagnostic) bool { return w.Code == "level_not_drawn" })
	if !overtaken && !incomplete {
		record.Content = content
	}
	// The build has warned of an empty navmesh already.
	record.Warnings = slices.DeleteFunc(summary.Warnings, func(w diag.Diagnostic) bool { return w.Code == "empty_navmesh" })
	return record, nil
}

// content is a fingerprint of all that an export is made from.
func (x *exporter) content(ctx context.Context, e manifest.Export) (string, error) {
	format, err := export.FormatOf(e.Path)
	if err != nil {
		return "", err
	}
	parts := []any{export.ProgramVersion(), e.Layer, e.Origin, e.DetourRefs}
	if e.Layer != manifest.LayerNavmesh {
		level, err := x.files.LevelHash(ctx, e)
		return fingerprint(parts, level), err
	}
	parts = append(parts, navmeshContent(x.manifest, x.build, e.Agent))
	if format.Areas || e.PerTile { // the index lists the areas
		parts = append(parts, areasContent(x.manifest))
	}
	switch format {
	case exportformat.Store: // it holds the generation's number, and may hold every agent
		parts = append(parts, x.build.Generation, x.build.Level, navmeshesContent(x.manifest, x.build))
	case exportformat.PNG: // a picture also shows the level, which can change while the navmesh does not
		parts = append(parts, x.build.Generation, x.build.Level)
	}
	return fingerprint(parts...), nil
}
