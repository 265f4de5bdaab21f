// Package verify proves a store: that all its checksums hold, and that it equals a clean build of its manifest.
//
// The clean build goes into a temporary folder, and both stores are read in the same way. So the store is only read,
// and nothing in it or beside it can sway the build that it is held against.
package verify

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"navwatch/build"
	"navwatch/internal/base/diag"
	"navwatch/internal/base/realpath"
	"navwatch/manifest"
	"navwatch/store"
	"navwatch/tiling/tracker"
)

// Result marshals to what "navwatch verify --json" prints.
type Result struct {
	Passed bool `json:"passed"`
	// Generation is 0 if damage hides it.
	Generation uint64 `json:"generation"`
	// Records counts the records whose checksums were checked.
	Records int `json:"records"`
	// Digest is the clean build's digest, and Compared counts its tiles. Without a clean build both are left out.
	Digest   string `json:"digest,omitempty"`
	Compared int    `json:"compared,omitempty"`
	// Faults concern more than one tile.
	Faults []diag.Diagnostic `json:"faults"`
	// Tiles lists the tiles whose own records are damaged and then the tiles that differ, each by agent and then row by row.
	Tiles []Tile `json:"tiles"`
}

// OutOfDate reports whether the level or the manifest has changed since the store was built, as far as that shows.
func (r *Result) OutOfDate() bool {
	return slices.ContainsFunc(r.Faults, func(d diag.Diagnostic) bool { return d.Code != "store_damaged" }) ||
		slices.ContainsFunc(r.Tiles, func(t Tile) bool {
			return slices.Contains([]string{missing.code, extra.code, stale.code, resourced.code}, t.Code)
		})
}

// Tile is a tile that is damaged, or is not as a clean build makes it.
type Tile struct {
	Agent   string   `json:"agent"`
	Tile    [2]int   `json:"tile"`
	Code    string   `json:"code"`
	Message string   `json:"message"`
	Sources []string `json:"sources"`
}

// Options say what to prove.
type Options struct {
	Store string
	// Manifest is nil if only the checksums are to be checked.
	Manifest *manifest.Manifest
	// Agent, if set, is the only one compared.
	Agent string
	Build build.Options
}

// Run returns an error only if it cannot tell: damage and differences are in the result.
func Run(ctx context.Context, o Options) (*Result, error) {
	if o.Manifest != nil {
		if _, err := tracker.AgentIndex(o.Manifest, o.Agent); err != nil {
			return nil, err
		}
	}
	stored, err := store.ReadAudit(ctx, o.Store)
	if err != nil {
		return nil, err
	}
	r := &Result{Records: stored.Records, Faults: append([]diag.Diagnostic{}, stored.Problems...), Tiles: []Tile{}}
	if stored.Generation == nil {
		return r, nil
	}
	r.Generation = stored.Generation.Number
	c := comparison{Result: r, stored: stored}
	if o.Manifest != nil {
		if c.clean, r.Digest, err = o.buildClean(ctx); err != nil {
			return nil, err
		}
	}
	c.listDamaged()
	if c.clean != nil {
		c.compare(o.Agent)
	}
	r.Passed = len(r.Faults)+len(r.Tiles) == 0
	return r, nil
}

func (o Options) buildClean(ctx context.Context) (clean *store.Audit, digest string, err error) {
	folder, err := os.MkdirTemp(realpath.OrAsIs(os.TempDir()), "navwatch-verify-")
	if err != nil {
		return nil, "", diag.New("failure", "cannot make a temporary folder for the clean build (%v); make room, or set TMPDIR", err)
	}
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "clean.db")
	report, err := build.RunInto(ctx, o.Manifest, path, o.Build)
	if err != nil {
		return nil, "", err
	}
	if clean, err = store.ReadAudit(ctx, path); err == nil && len(clean.Problems)+len(clean.Damaged) > 0 {
		err = diag.New("failure", "the clean build was damaged as soon as it was written; check that disk, or set TMPDIR").In(folder, 0)
	}
	return clean, report.Digest, err
}
