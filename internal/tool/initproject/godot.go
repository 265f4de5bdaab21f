package initproject

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"navwatch/internal/base/diag"
	"navwatch/internal/format/tscn"
	"navwatch/internal/source"
	"navwatch/manifest"
)

// A Godot level's navmesh is written beside it, under its name with this ending, and Godot is to use it in this way.
const (
	godotExportEnding = "_navmesh.tscn"
	godotExportAdvice = "Each build writes %s; instance that scene in the level, at its origin."
)

// withMainScenes replaces each folder of a Godot project by its main scene. With no levels, it takes the project that
// the manifest's folder lies in, if any.
func withMainScenes(ctx context.Context, dir string, levels []string) ([]string, error) {
	if project := source.GodotProjectOf(dir); len(levels) == 0 && project != "" {
		levels = []string{project}
	}
	levels = slices.Clone(levels)
	for i, level := range levels {
		if _, err := os.Stat(filepath.Join(level, tscn.SettingsFile)); err != nil {
			continue
		}
		var err error
		if levels[i], err = source.GodotMainScene(ctx, level); err != nil {
			return nil, err
		}
	}
	return levels, nil
}

// godotLevel is what a Godot scene adds to a finding.
type godotLevel struct {
	// export is a path for the manifest, and bake is nil if the scene has no NavigationMesh.
	export string
	bake   *tscn.BakeSettings
}

// surveyGodot returns nil unless a source is one Godot scene.
func (p *Project) surveyGodot(ctx context.Context, files []source.File) *godotLevel {
	if len(files) != 1 || !source.IsGodotScene(files[0].Name) {
		return nil
	}
	level, stem := &godotLevel{}, strings.TrimSuffix(files[0].Name, filepath.Ext(files[0].Name))
	level.bake, _ = source.GodotBakeSettings(ctx, files[0]) // loading the scene reports the same error
	level.export = stem + godotExportEnding
	for number := 2; source.WouldOverwrite(filepath.Join(filepath.Dir(files[0].Path), filepath.Base(level.export))); number++ {
		level.export = fmt.Sprint(stem, number, godotExportEnding)
	}
	return level
}

// warnOfEmptyScene is for a main scene that is a menu, as many are.
func (p *Project) warnOfEmptyScene(f finding) {
	if f.godot != nil && len(f.objects) == 0 {
		p.Warnings = append(p.Warnings, *diag.New("no_geometry", "this scene has no static collider and no mesh; "+
			"if it is not the level, delete the manifest and name the level, as in \"navwatch init level.tscn\"").In(f.path, 0))
	}
}

// adaptToGodot takes the export and the agent from the first Godot level, if there is one.
func (p *proposal) adaptToGodot(findings []finding) {
	at := slices.IndexFunc(findings, func(f finding) bool { return f.godot != nil })
	if at < 0 {
		return
	}
	level := findings[at].godot
	p.Up, p.UpReason = manifest.UpY, "Y is up, as in Godot."
	p.Export, p.ExportReason = level.export, fmt.Sprintf(godotExportAdvice, level.export)
	p.Agent = personOfHeight(person.Height, "Lengths are in metres, as in Godot.")
	bake := level.bake
	if bake == nil {
		return
	}
	p.ExportReason += fmt.Sprintf(" Then disable %q, since Godot's regions must not overlap.", bake.Region)
	const steepest, allLayers = 89, 1<<32 - 1
	p.Agent.Reason = fmt.Sprintf("The agent is that of the NavigationMesh of %q.", bake.Region)
	p.Agent.Slope = new(max(0, min(bake.MaxSlope, steepest)))
	if bake.Height > 0 {
		p.Agent.Height = round(bake.Height, 6)
	}
	// Godot allows an agent with no width, and one that steps higher than it stands.
	if p.Agent.Radius = max(bake.Radius, p.Agent.Height/20); p.Agent.Radius != bake.Radius {
		p.Agent.Reason += fmt.Sprintf(" Its radius is raised from %s, since the size of a voxel follows from it.", number(bake.Radius))
	}
	if p.Agent.Step = max(0, min(bake.MaxStep, 0.9*p.Agent.Height)); p.Agent.Step != bake.MaxStep {
		p.Agent.Reason += " Its step is lowered to less than its height."
	}
	for layer := 1; layer <= 32 && bake.Layers != allLayers; layer++ {
		if bake.Layers>>(layer-1)&1 != 0 {
			p.Sources[at].Layers = append(p.Sources[at].Layers, layer)
		}
	}
}
