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

// updateExports goes on past an export that fails. Exports that are up to date repeat their warnings, as a clean build would.
func (b *Build) updateExports(ctx context.Context, state *exportState) (warnings []diag.Diagnostic, err error) {
	// One job leaves the other cores to the next build.
	files := &export.Exporter{
		Store: b.Manifest.Store, Manifest: b.Manifest, Jobs: 1, Guard: export.InputGuard(b.Manifest), BeforeChange: state.retract,
		Caches: b.caches,
	}
	listed := map[string]bool{}
	for _, e := range b.Manifest.Exports {
		name := e.Path
		if relative, err := filepath.Rel(b.Manifest.Dir, e.Path); err == nil {
			name = filepath.ToSlash(relative)
		}
		listed[name] = true
		var record entry
		var failure error
		if caught := diag.Catch(func() { record, failure = b.updateExport(ctx, files, e, state.Exports[name]) }); caught != nil {
			failure = diag.New("export_failed", "%v; another format may avoid it", caught)
		}
		if failure != nil && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		state.Exports[name] = record
		for _, warning := range record.Warnings {
			warnings = append(warnings, *warning.In(name, 0))
		}
		for _, problem := range diag.All(failure) {
			err = errors.Join(err, diag.New(problem.Code, "the navmesh is stored, but not exported to %s: %s", name, problem.Message).
				In(b.Manifest.Path, e.Line))
		}
	}
	maps.DeleteFunc(state.Exports, func(name string, _ entry) bool { return !listed[name] })
	return warnings, err
}

func (b *Build) updateExport(ctx context.Context, files *export.Exporter, e manifest.Export, old entry) (record entry, err error) {
	content, err := b.exportContent(ctx, files, e)
	if err != nil {
		return old, err
	}
	if old.Content == content && old.Intact(e) {
		return old, nil
	}
	record.Seen = old.Seen
	summary, err := files.Write(ctx, e, &record.Record)
	if err != nil {
		return record, err
	}
	// If a later build has overtaken this one, the file is newer than the fingerprint, and an undo must not match it.
	overtaken := summary.NavmeshCounts != nil && summary.Generation != b.Generation
	incomplete := slices.ContainsFunc(summary.Warnings, func(w diag.Diagnostic) bool { return w.Code == "level_not_drawn" })
	if !overtaken && !incomplete {
		record.Content = content
	}
	// The build has warned of an empty navmesh already. Detour's costs are set in the game, so no edit could end that warning.
	record.Warnings = slices.DeleteFunc(summary.Warnings, func(w diag.Diagnostic) bool {
		return w.Code == "empty_navmesh" || w.Code == export.CostsLeftOutCode
	})
	return record, nil
}

// exportContent is a fingerprint of all that an export is made from.
func (b *Build) exportContent(ctx context.Context, files *export.Exporter, e manifest.Export) (string, error) {
	format, err := export.FormatOf(e.Path)
	if err != nil {
		return "", err
	}
	parts := []any{export.ProgramVersion(), e.Layer, e.Origin, e.DetourRefs}
	if e.Layer != manifest.LayerNavmesh {
		level, err := files.LevelHash(ctx, e)
		return fingerprint(parts, level), err
	}
	parts = append(parts, b.navmeshContent(e.Agent))
	if format.Areas || e.PerTile { // the index lists the areas
		parts = append(parts, b.areasContent())
	}
	switch format {
	case exportformat.Store: // it holds the generation's number, and may hold every agent
		parts = append(parts, b.Generation, b.Level, b.navmeshesContent())
	case exportformat.PNG: // a picture also shows the level, which can change while the navmesh does not
		parts = append(parts, b.Generation, b.Level)
	}
	return fingerprint(parts...), nil
}
