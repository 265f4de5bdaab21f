package initproject

import (
	"context"

	"navwatch/internal/base/diag"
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
		if f.has(heightmaps...) {
			alone.Sources[0].Size = geom.Vec{1, 1, 1}
		}
		level, err := scene.Load(ctx, &alone, 0)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err == nil {
			f.objects = level.Objects
		}
		for _, problem := range diag.All(err) {
			problem.Message = "listed, but not measured: " + problem.Message
			p.Warnings = append(p.Warnings, *problem)
		}
		findings[i] = f
	}
	return findings, nil
}

// draft returns the manifest with default settings, filled in as for a build.
func (p *Project) draft() (*manifest.Manifest, error) {
	text, err := render(defaults(p.Sources))
	if err != nil {
		return nil, err
	}
	return manifest.Parse([]byte(text), p.Manifest)
}
