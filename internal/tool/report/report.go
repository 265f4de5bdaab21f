// Package report writes the outcome of a build as one HTML page, which needs no other file and runs no script.
//
// All text goes through html/template, so names from a level or a manifest stay text.
package report

import (
	"context"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"path/filepath"
	"slices"
	"time"

	"navwatch/build"
	"navwatch/internal/base/diag"
	"navwatch/internal/base/english"
	"navwatch/internal/check"
	"navwatch/store"
)

//go:embed page.html.tmpl
var source string

// Page is all that a report shows.
type Page struct {
	// Manifest is the manifest's path, and Version is navwatch's version.
	Manifest, Version string
	Time              time.Time
	// Build is nil unless the navmesh was stored.
	Build  *build.Report
	Errors []*diag.Diagnostic
	// Accept lists the codes of the warnings that the manifest accepts.
	Accept []string
	// Since is the path of an older store to compare with, or "".
	Since string

	// The rest is for [Page.Read] to fill in.
	Warnings []diag.Diagnostic
	// Checks has the failures first.
	Checks  []check.Outcome
	Failed  int
	Agents  []agentPart
	Changes []changePart
	// GroundLost tells that some of the changes are ground that was lost or cut off.
	GroundLost bool
}

// Read completes the page from the store that its build wrote.
func (p *Page) Read(ctx context.Context) error {
	if p.Build == nil {
		return nil
	}
	p.Warnings = slices.DeleteFunc(slices.Clone(p.Build.Warnings), check.IsFailure) // the checks show those
	if err := p.runChecks(ctx); err != nil {
		return err
	}
	for _, agent := range p.Build.Agents {
		part, err := p.readAgent(ctx, agent)
		if err != nil {
			return err
		}
		p.Agents = append(p.Agents, part)
	}
	return p.readChanges(ctx)
}

func (p *Page) runChecks(ctx context.Context) error {
	s, err := store.Open(p.Build.Store)
	if err != nil {
		return err
	}
	list, err := store.Get(ctx, s.Path(), check.Stored)
	if err != nil {
		return err
	}
	result, err := check.Run(ctx, s, list, "")
	if err != nil {
		return err
	}
	all := slices.Concat(result.Routes, result.Markers)
	failed := slices.DeleteFunc(slices.Clone(all), func(o check.Outcome) bool { return o.Passed })
	passed := slices.DeleteFunc(all, func(o check.Outcome) bool { return !o.Passed })
	p.Checks, p.Failed = append(failed, passed...), len(failed)
	return nil
}

// Title names the manifest by its folder too, since most have the same name.
func (p *Page) Title() string {
	path, err := filepath.Abs(p.Manifest)
	if err != nil {
		return p.Manifest
	}
	return filepath.Base(filepath.Dir(path)) + "/" + filepath.Base(path)
}

// Write writes the page.
func (p *Page) Write(w io.Writer) error {
	page := template.Must(template.New("page").Funcs(template.FuncMap{
		"took":     took,
		"counted":  english.Count,
		"accepted": func(code string) bool { return slices.Contains(p.Accept, code) },
		"point":    check.ShowPoint,
		"number":   func(index int) int { return index + 1 },
	}).Parse(source))
	return page.Execute(w, p)
}

func took(seconds float64) string {
	if seconds < 1 {
		return fmt.Sprintf("%.1f ms", seconds*1000)
	}
	return fmt.Sprintf("%.2f s", seconds)
}
