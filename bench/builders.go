package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// builder is navwatch or Recast, set up for one level, so that a trial treats both alike.
type builder interface {
	// buildAnew reads the level, builds every tile and writes the result, in one process.
	buildAnew(ctx context.Context, jobs int) (built, error)
	// exportOBJ returns the path of the navmesh with its detail mesh.
	exportOBJ(ctx context.Context) (string, error)
	// pathRequest is a line for answer. A pair is six numbers.
	pathRequest(pair []string) string
	// answer gives a line of JSON for each request, in one process.
	answer(ctx context.Context, requests string) ([]byte, cost, error)
}

// built is what a build reports, and what it cost.
type built struct {
	Digest                     string
	Triangles, Polygons, Built int
	cost
}

// project is a folder with a manifest for navwatch.
type project struct {
	program, folder string
	// flags are added to each build.
	flags []string
}

func (b *bench) newProject(source, method string) (*project, error) {
	folder, err := os.MkdirTemp(b.scratch, method)
	if err != nil {
		return nil, err
	}
	p := &project{program: b.navwatch, folder: folder}
	return p, os.WriteFile(p.manifest(), b.manifest(source, method), 0o666)
}

func (p *project) file(name string) string { return filepath.Join(p.folder, name) }

func (p *project) manifest() string { return p.file("manifest.toml") }

func (p *project) build(ctx context.Context, jobs int) (result built, err error) {
	args := append([]string{"build", "--json", "--jobs", strconv.Itoa(jobs), "-m", p.manifest()}, p.flags...)
	result.cost, err = executeJSON(ctx, &result, p.program, args...)
	return result, err
}

func (p *project) buildAnew(ctx context.Context, jobs int) (built, error) {
	if err := os.RemoveAll(p.file(".navwatch")); err != nil {
		return built{}, err
	}
	return p.build(ctx, jobs)
}

func (p *project) exportOBJ(ctx context.Context) (string, error) {
	path := p.file("navmesh.obj")
	_, _, err := execute(ctx, "", p.program, "export", "-o", path, "--store", p.file(".navwatch/tiles.db"))
	return path, err
}

// fingerprint describes the stored mesh without relying on navwatch's own digest.
func (p *project) fingerprint(ctx context.Context) (string, error) {
	path, err := p.exportOBJ(ctx)
	if err != nil {
		return "", err
	}
	obj, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	vertices := slices.DeleteFunc(slices.Collect(bytes.Lines(obj)), func(line []byte) bool { return !bytes.HasPrefix(line, []byte("v ")) })
	slices.SortFunc(vertices, bytes.Compare)
	return fmt.Sprintf("%d faces, %x", bytes.Count(obj, []byte("\nf ")), sha256.Sum256(bytes.Join(vertices, nil))), nil
}

func (p *project) pathRequest(pair []string) string {
	return fmt.Sprintf(`{"op": "path", "from": [%s], "to": [%s]}`, strings.Join(pair[:3], ", "), strings.Join(pair[3:], ", "))
}

func (p *project) answer(ctx context.Context, requests string) ([]byte, cost, error) {
	return execute(ctx, requests, p.program, "query", "batch", "-m", p.manifest())
}

// Recast's ways to partition a tile.
const (
	defaultPartition = "watershed"
	quickPartition   = "layers"
)

// recast is a tiled Recast build.
type recast struct {
	program, output string
	bake            []string
}

func (b *bench) newRecast(level, partition string) *recast {
	bake := append([]string{"bake", level, "--partition", partition, "--min-region", "0"}, asFlags(b.list())...)
	return &recast{program: b.tool("recast-peer"), output: filepath.Join(b.scratch, partition), bake: slices.Clip(bake)}
}

func (r *recast) buildAnew(ctx context.Context, jobs int) (result built, err error) {
	result.cost, err = executeJSON(ctx, &result, r.program, append(r.bake, "--jobs", strconv.Itoa(jobs), "-o", r.output+".navmesh")...)
	return result, err
}

func (r *recast) exportOBJ(ctx context.Context) (string, error) {
	_, _, err := execute(ctx, "", r.program, append(r.bake, "--obj", r.output+".obj")...)
	return r.output + ".obj", err
}

func (r *recast) pathRequest(pair []string) string { return "path " + strings.Join(pair, " ") }

func (r *recast) answer(ctx context.Context, requests string) ([]byte, cost, error) {
	return execute(ctx, requests, r.program, "query", r.output+".navmesh")
}
