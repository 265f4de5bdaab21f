package initproject

import (
	"context"
	"errors"
	"os"
	"path/filepath"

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
		listing, _ := source.List(&alone) // Load meets any fault again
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
		for _, fault := range diag.All(err) {
			fault.Message = "listed, but not measured: " + fault.Message
			p.Warnings = append(p.Warnings, *fault)
		}
		findings[i] = f
	}
	return findings, nil
}

// draft returns the manifest with default settings, by way of a file beside it, so that all is filled in as for a build.
func (p *Project) draft() (*manifest.Manifest, error) {
	text, err := render(defaults(p.Sources))
	if err != nil {
		return nil, err
	}
	dir := filepath.Dir(p.Manifest)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, unwritable(p.Manifest, err)
	}
	file, err := os.CreateTemp(dir, ".navwatch-draft-*")
	if err != nil {
		return nil, unwritable(p.Manifest, err)
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(text)
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, unwritable(p.Manifest, err)
	}
	m, err := manifest.Load(file.Name())
	if err != nil {
		return nil, err
	}
	m.Path = p.Manifest
	return m, nil
}
