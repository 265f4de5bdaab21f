// Package starter writes the first files of a project: a commented manifest, and the example level if there is no
// other. It overwrites nothing, and leaves no file behind when it fails.
package starter

import (
	_ "embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"navwatch/examples"
	"navwatch/internal/diag"
)

const exampleName = "yard.obj"

//go:embed manifest.toml.tmpl
var manifestTemplate string

// Project says what [Create] made.
type Project struct {
	Manifest string `json:"manifest"`
	// Sources are the manifest's source paths.
	Sources []string `json:"sources"`
	// Created lists the new files, the manifest last.
	Created []string `json:"created"`
}

// Create writes a manifest for the levels, which are files or globs that start from the working folder.
func Create(manifestPath string, levels []string) (*Project, error) {
	if _, err := os.Lstat(manifestPath); err == nil {
		return nil, diag.New("exists", "already exists; edit it, or name a new manifest with -m").In(manifestPath, 0)
	}
	dir := filepath.Dir(manifestPath)
	sources, err := sourcePaths(dir, levels)
	if err != nil {
		return nil, err
	}
	p := &Project{Manifest: manifestPath, Sources: sources}
	if len(levels) == 0 {
		err = p.addExample(dir)
	}
	if err == nil {
		err = p.addManifest()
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

func (p *Project) addManifest() error {
	quoted := make([]string, len(p.Sources))
	for i, source := range p.Sources {
		quoted[i] = `"` + quoter.Replace(source) + `"`
	}
	var text strings.Builder
	if err := template.Must(template.New("").Parse(manifestTemplate)).Execute(&text, quoted); err != nil {
		return err
	}
	return p.add(p.Manifest, text.String())
}

func (p *Project) add(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return unwritable(path, err)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return unwritable(path, err)
	}
	p.Created = append(p.Created, path)
	_, err = file.WriteString(content)
	if err := errors.Join(err, file.Close()); err != nil {
		return unwritable(path, err)
	}
	return nil
}

func unwritable(path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return diag.New("cannot_write", "cannot be written: %v; choose another place with -m", err).In(path, 0)
}
