package initproject

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/english"
	"navwatch/internal/base/geom"
	"navwatch/internal/scene"
	"navwatch/internal/source"
	"navwatch/manifest"
)

// survey reads each source as a build would. One that cannot be read gets a warning.
func (p *Project) survey(ctx context.Context) ([]finding, error) {
	draft, err := p.draft()
	if err != nil {
		return nil, err
	}
	findings := make([]finding, len(draft.Sources))
	for i, entry := range draft.Sources {
		alone := *draft
		alone.Sources = []manifest.Source{entry}
		f := finding{path: p.Sources[i]}
		listing, _ := source.List(&alone) // scene.Load reports the same error
		for _, file := range listing.Files {
			f.extensions = append(f.extensions, extension(file.Name))
		}
		if f.godot = p.surveyGodot(ctx, listing.Files); f.godot != nil { // the level may instance its export already
			alone.Exports = []manifest.Export{{Path: filepath.Join(alone.Dir, f.godot.export)}}
		}
		if f.has(heightmaps...) {
			alone.Sources[0].Size = geom.Vec{1, 1, 1}
		}
		level, err := scene.Load(ctx, &alone, 0)
		var areas []string
		if err == nil && len(level.UnknownAreas) > 0 { // its volumes count only once their areas are declared
			areas = declarable(level.UnknownAreas)
			alone.Areas = slices.Clip(alone.Areas)
			for _, name := range areas {
				alone.Areas = append(alone.Areas, manifest.Area{Name: name, Cost: 1})
			}
			level, err = scene.Load(ctx, &alone, 0)
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err == nil {
			f.objects, f.markup, f.areas = level.Objects, describeMarkup(level), areas
			p.warnOfEmptyScene(f)
		}
		for _, problem := range diag.All(err) {
			problem.Message = "listed, but not measured: " + problem.Message
			p.Warnings = append(p.Warnings, *problem)
		}
		findings[i] = f
	}
	return findings, nil
}

// declarable returns those of some names that a manifest can have as areas, sorted and each once.
func declarable(names []string) []string {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" || strings.ContainsFunc(name, unicode.IsControl) })
	slices.Sort(names)
	return slices.Compact(names)
}

// describeMarkup says what a level has besides plain geometry, or returns "".
func describeMarkup(level *scene.Scene) string {
	var found []string
	add := func(count int, noun, remark string) {
		if count > 0 {
			found = append(found, english.Count(count, noun)+remark)
		}
	}
	c, markup := level.Conventions, &level.Markup
	add(c.Proxies, "Unreal collision shape", fmt.Sprintf(" (in place of %s)", english.Count(c.Replaced, "object")))
	add(c.Colliders, "Godot collision shape", "")
	add(c.NotImported, "object", " left out by -noimp")
	add(len(markup.MeshVolumes), "volume", "")
	add(len(markup.Doors), "door part", "")
	add(len(markup.Links), "link", "")
	add(len(markup.Markers), "marker", "")
	if len(found) == 0 {
		return ""
	}
	text := "Its markup applies: " + strings.Join(found, ", ") + "."
	if c != (scene.Conventions{}) {
		text += " To take names as mere names, set conventions = false."
	}
	return text
}

// draft returns the manifest with default settings, filled in as for a build.
func (p *Project) draft() (*manifest.Manifest, error) {
	text, err := render(defaults(p.Sources))
	if err != nil {
		return nil, err
	}
	return manifest.Parse([]byte(text), p.Manifest)
}
