package build

import (
	"reflect"
	"slices"
	"strings"

	"navwatch/manifest"
)

// Report describes a finished build. It marshals to what "navwatch build --json" prints.
type Report struct {
	// Generation is the store's current one. A build that changes nothing keeps the number.
	Generation uint64 `json:"generation"`
	// Digest hashes the navmeshes. Equal geometry and settings give equal digests, whatever the history, file
	// names, job count or machine.
	Digest string `json:"digest"`
	// Triangles counts those of the placed sources, degenerate ones included.
	Triangles int `json:"triangles"`
	// Counts are summed over the agents. Removed includes the tiles of agents that are gone.
	Counts
	// Links counts the agents' placed and generated ones, a two-way link once.
	Links int `json:"links,omitempty"`
	// Bounds holds the least and greatest corner of the placed sources, or is nil if they have no triangles.
	Bounds  *[2][3]float64 `json:"bounds"`
	Seconds Seconds        `json:"seconds"`
	// Warnings are those of a clean build, and any about the store, the memory budget, an export or a hook.
	Warnings []manifest.Diagnostic `json:"warnings"`
	Agents   []AgentReport         `json:"agents"`
	// Store is the path of the store's file.
	Store string `json:"-"`
}

// warn adds warnings, each once, however many agents or placements raise it.
func (r *Report) warn(warnings ...manifest.Diagnostic) {
	for _, warning := range warnings {
		same := func(other manifest.Diagnostic) bool {
			return other.Message == warning.Message && reflect.DeepEqual(other, warning) // At is a pointer
		}
		if !slices.ContainsFunc(r.Warnings, same) {
			r.Warnings = append(r.Warnings, warning)
		}
	}
}

// AgentReport is one agent's part of a [Report].
type AgentReport struct {
	Name   string `json:"name"`
	Digest string `json:"digest"`
	Counts
	Links int `json:"links,omitempty"`
}

// Counts say how large a navmesh is, and how much work it took.
type Counts struct {
	// Tiles counts those that see geometry, with ground or without. Each was built, cached or unchanged.
	Tiles int `json:"tiles"`
	Built int `json:"built"`
	// Cached tiles had changed, but their new content was in the store, or was built for another agent.
	Cached int `json:"cached"`
	// Removed tiles no longer see any geometry.
	Removed int `json:"removed"`
	// Polygons leaves out those of dropped islands.
	Polygons int `json:"polygons"`
}

func (c *Counts) add(other Counts) {
	c.Tiles += other.Tiles
	c.Built += other.Built
	c.Cached += other.Cached
	c.Removed += other.Removed
	c.Polygons += other.Polygons
}

// Seconds are wall-clock times.
type Seconds struct {
	// Load covers reading the sources and the store, and working out the keys.
	Load float64 `json:"load"`
	// Tiles covers building them, and generating their links.
	Tiles float64 `json:"tiles"`
	// Commit covers stitching and publishing.
	Commit float64 `json:"commit"`
	// Total includes any wait for another build, and the checks.
	Total float64 `json:"total"`
}

// gist copies what a report says of the result, and leaves out what it says of the work.
func gist(r *Report) *Report {
	g := &Report{Generation: r.Generation, Digest: r.Digest, Triangles: r.Triangles}
	if r.Bounds != nil {
		g.Bounds = new(*r.Bounds)
	}
	g.Warnings = slices.DeleteFunc(append([]manifest.Diagnostic{}, r.Warnings...), concernsRun)
	return g
}

func sameResult(a, b *Report) bool { return reflect.DeepEqual(gist(a), gist(b)) }

// concernsRun reports whether another build of the same level might not give a warning.
func concernsRun(warning manifest.Diagnostic) bool {
	return concernsStore(warning) || warning.Code == codeOverBudget
}

func concernsStore(warning manifest.Diagnostic) bool {
	return strings.HasPrefix(warning.Code, "store_")
}
