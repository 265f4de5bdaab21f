package build

import (
	"reflect"
	"slices"
	"strings"

	"navwatch/internal/base/diag"
	"navwatch/manifest"
	"navwatch/store"
)

// Report describes a finished build. It marshals to what "navwatch build --json" prints.
type Report struct {
	// Generation is the store's current generation. A build that changes nothing keeps the number.
	Generation uint64 `json:"generation"`
	// Digest hashes the navmeshes. Equal geometry and settings give equal digests, whatever the history, file
	// names, job count or machine.
	Digest string `json:"digest"`
	// Triangles counts the triangles of the placed sources, degenerate ones included.
	Triangles int `json:"triangles"`
	// Counts are summed over the agents. Removed includes the tiles of agents that are gone.
	Counts
	// Links counts the agents' placed and generated links, a two-way link once.
	Links int `json:"links,omitempty"`
	// Bounds holds the least and greatest corner of the placed sources, or is nil if they have no triangles.
	Bounds  *[2][3]float64 `json:"bounds"`
	Seconds Seconds        `json:"seconds"`
	// Warnings holds the warnings of a clean build, and any about the store, the memory budget, an export or a hook.
	Warnings []manifest.Diagnostic `json:"warnings"`
	Agents   []AgentReport         `json:"agents"`
	// Store is the path of the store's file.
	Store string `json:"-"`
}

// newReport describes the next generation, given the current one and the warnings about the run.
func newReport(l *level, plans []*plan, meshes map[string]*meshState, current *store.Generation, ofRun []diag.Diagnostic) *Report {
	triangles, box := l.Extent()
	r := &Report{Store: l.manifest.Store, Triangles: triangles, Warnings: []diag.Diagnostic{}}
	if !box.Empty() {
		box = l.Frame().BoxOut(box)
		r.Bounds = &[2][3]float64{box.Min, box.Max}
	}
	r.warn(slices.Concat(l.manifest.Warnings, l.Warnings(l.manifest), l.keepWarnings(), l.linkWarnings, ofRun)...)
	var digests []digest
	for i, p := range plans {
		m := meshes[p.agent.Name]
		counts := Counts{p.grid.Len(), len(p.missing), len(p.dirty) - len(p.missing), len(p.removed), m.polygons}
		digests = append(digests, meshDigest(p.next.Grid, m.sum, p.doors))
		r.Agents = append(r.Agents, AgentReport{Name: p.agent.Name, Digest: digests[i].String(), Counts: counts, Links: m.links})
		r.add(counts)
		r.Links += m.links
		r.warn(p.warnings...)
		if m.polygons == 0 {
			r.warn(*noGround(l.manifest, p.agent))
		}
	}
	for _, old := range current.Meshes {
		if meshes[old.Agent.Name] == nil {
			r.Removed += len(old.Records)
		}
	}
	r.Digest = hashDigests(nil, digests...).String()
	return r
}

func noGround(m *manifest.Manifest, agent manifest.Agent) *diag.Diagnostic {
	if m.Keep == manifest.KeepReachable {
		return diag.New("no_ground", `no marker is on ground that agent %q can walk, so keep = "reachable" keeps none; move one, `+
			`or see the whole navmesh with keep = "all"`, agent.Name).In(m.Path, 0)
	}
	return diag.New("no_ground", "agent %q has no walkable ground; check the manifest's up axis and bounds, that the "+
		"agent's size suits the level's units, and that floors face up", agent.Name)
}

// warn adds warnings, each once, however many agents or placements raise it.
func (r *Report) warn(warnings ...manifest.Diagnostic) {
	seen := diag.Set{}
	for _, warning := range r.Warnings {
		seen.Add(warning)
	}
	for _, warning := range warnings {
		if seen.Add(warning) {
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
	// Tiles counts the tiles that see geometry, with ground or without. Each was built, cached or unchanged.
	Tiles int `json:"tiles"`
	Built int `json:"built"`
	// Cached tiles had changed, but their new content was in the store, or was built for another agent.
	Cached int `json:"cached"`
	// Removed tiles no longer see any geometry.
	Removed int `json:"removed"`
	// Polygons leaves out the polygons of dropped islands.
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
	// Tiles covers building tiles, and generating their links.
	Tiles float64 `json:"tiles"`
	// Commit covers stitching and publishing.
	Commit float64 `json:"commit"`
	// Total includes any wait for another build, and the checks.
	Total float64 `json:"total"`
}

// resultOf copies what a report says of the result, and leaves out what it says of the work.
func resultOf(r *Report) *Report {
	result := &Report{Generation: r.Generation, Digest: r.Digest, Triangles: r.Triangles}
	if r.Bounds != nil {
		result.Bounds = new(*r.Bounds)
	}
	result.Warnings = slices.DeleteFunc(append([]manifest.Diagnostic{}, r.Warnings...), concernsRun)
	return result
}

func sameResult(a, b *Report) bool { return reflect.DeepEqual(resultOf(a), resultOf(b)) }

// concernsRun reports whether another build of the same level might not give a warning.
func concernsRun(warning manifest.Diagnostic) bool {
	return concernsStore(warning) || warning.Code == codeOverBudget
}

func concernsStore(warning manifest.Diagnostic) bool {
	return strings.HasPrefix(warning.Code, "store_")
}
