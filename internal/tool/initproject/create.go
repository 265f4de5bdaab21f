// Package initproject writes the first files of a project: a commented manifest, and the example level if there is no
// other. It reads the levels to propose an up axis and an agent. It overwrites nothing, and removes its new files when
// it fails.
package initproject

import (
	"context"
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"navwatch/examples"
	"navwatch/internal/base/diag"
	"navwatch/manifest"
)

const exampleName = "yard.gltf"

//go:embed manifest.toml.tmpl
var manifestTemplate string

// Project says what [Create] made.
type Project struct {
	Manifest string `json:"manifest"`
	// Sources are the manifest's source paths.
	Sources []string `json:"sources"`
	// Created lists the new files, the manifest last.
	Created []string `json:"created"`
	// Assumptions say what was guessed about the levels, and why.
	Assumptions []string          `json:"assumptions"`
	Warnings    []diag.Diagnostic `json:"warnings"`
	// IsExample tells that the level is the example.
	IsExample bool `json:"-"`
}

// Create writes a manifest for the levels, which are files, folders or globs that start from the working folder.
func Create(ctx context.Context, manifestPath string, levels []string) (*Project, error) {
	if _, err := os.Lstat(manifestPath); err == nil {
		return nil, diag.New("exists", "already exists; edit it, or name a new manifest with -m").In(manifestPath, 0)
	}
	dir := filepath.Dir(manifestPath)
	levels, err := withMainScenes(ctx, dir, levels)
	if err != nil {
		return nil, err
	}
	sources, err := sourcePaths(dir, levels)
	if err != nil {
		return nil, err
	}
	p := &Project{Manifest: manifestPath, Sources: sources, IsExample: len(levels) == 0, Warnings: []diag.Diagnostic{}}
	var settings proposal
	if p.IsExample {
		err = p.addExample(dir)
		settings = defaults(p.Sources)
		settings.Design = examples.YardDesign()
	} else {
		var findings []finding
		findings, err = p.survey(ctx)
		settings = propose(findings)
	}
	if err == nil {
		err = p.addManifest(settings)
	}
	if err != nil {
		for _, path := range p.Created {
			_ = os.Remove(path) // the first error is the one to report
		}
		return nil, err
	}
	return p, nil
}

func (p *Project) addExample(dir string) error {
	p.Sources = []string{exampleName}
	path := filepath.Join(dir, exampleName)
	if old, err := os.ReadFile(path); err == nil && string(old) == examples.Yard() {
		return nil
	}
	if _, err := os.Lstat(path); err == nil {
		return diag.New("exists", "already exists, and is not the example; name it after \"navwatch init\" to build it, "+
			"or start in another folder").In(path, 0)
	}
	return p.add(path, examples.Yard())
}

// quoter escapes a TOML string that has no control characters.
var quoter = strings.NewReplacer(`"`, `\"`, `\`, `\\`)

func defaults(paths []string) proposal {
	p := proposal{Up: manifest.UpY, Agent: person}
	for _, path := range paths {
		p.Sources = append(p.Sources, proposedSource{Path: path})
	}
	return p
}

func render(settings proposal) (string, error) {
	var text strings.Builder
	err := template.Must(template.New("").Funcs(template.FuncMap{
		"quote":  func(path string) string { return `"` + quoter.Replace(path) + `"` },
		"number": number,
		"times":  func(a, b float64) float64 { return a * b },
		"round":  func(value float64) float64 { return round(value, 3) },
	}).Parse(manifestTemplate)).Execute(&text, settings)
	return text.String(), err
}

func (p *Project) addManifest(settings proposal) error {
	text, err := render(settings)
	if err != nil {
		return err
	}
	p.Assumptions = settings.assumptions()
	return p.add(p.Manifest, text)
}

func (p *Project) add(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return diag.CannotWrite("file", path, err)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return diag.CannotWrite("file", path, err)
	}
	p.Created = append(p.Created, path)
	_, err = file.WriteString(content)
	if err := errors.Join(err, file.Close()); err != nil {
		return diag.CannotWrite("file", path, err)
	}
	return nil
}
