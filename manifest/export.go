package manifest

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"navwatch/internal/base/realpath"
	"navwatch/internal/config/exportformat"
	"navwatch/internal/config/tilepath"
)

// readExports needs the store, the agents and the sources of m.
func readExports(root *table, m *Manifest) []Export {
	const key, heading = "export", "[[export]]"
	tables := root.children(key, heading)
	if len(tables) == 0 {
		readExport(root.blank(key, heading), m) // makes its keys known
		return nil
	}
	claims := []claim{
		{file: identity(filepath.Join(m.Dir, filepath.Base(root.doc.file))), owner: "the manifest"},
		{file: identity(m.Store), owner: "the store"},
	}
	for _, source := range m.Sources {
		claims = append(claims, claim{file: identity(realpath.From(m.Dir, source.Path)), owner: fmt.Sprintf("the source on line %d", source.Line)})
	}
	var exports []Export
	for _, t := range tables {
		t.require("path", `"out/level.navmesh"`)
		export, written := readExport(t, m)
		if written == "" {
			continue
		}
		exports = append(exports, export)
		if err := tilepath.Check(written); err != nil {
			t.reject("path", "%q %v", written, err)
			continue
		}
		ours := claimOf(export)
		if taken := slices.IndexFunc(claims, ours.overlaps); taken >= 0 {
			t.reject("path", "%q is also %s, which this export would overwrite; choose another file", written, claims[taken].owner)
		} else if suitsFormat(t, export, written) {
			claims = append(claims, ours)
		}
	}
	return exports
}

// suitsFormat reports whether the format that the path names can be written with the export's other keys.
func suitsFormat(t *table, export Export, written string) bool {
	format, err := exportformat.Of(written)
	if err != nil {
		t.reject("path", "%v", err)
		return false
	}
	key, problem := format.Check(written, string(export.Layer), t.has, "")
	if problem != "" {
		t.reject(key, "%s", problem)
	}
	return problem == ""
}

// readExport also returns the path as it is written, which is "" after a mistake.
func readExport(t *table, m *Manifest) (export Export, written string) {
	names := m.agentNames()
	written = t.path("path")
	agent := names[0]
	if format, _ := exportformat.Of(written); format == exportformat.Store {
		agent = ""
	}
	return Export{
		Path: realpath.From(m.Dir, written), PerTile: tilepath.Has(written), Line: t.place("path"), Agent: choice(t, "agent", agent, names...),
		Layer: choice(t, "layer", LayerNavmesh, LayerNavmesh, LayerScene, LayerVoxels, LayerSurface), Origin: t.vector("origin", [3]float64{}),
		DetourRefs: readDetourRefs(t), Bounds: readBounds(t.child("bounds", "bounds")),
	}, written
}

func readDetourRefs(t *table) int {
	value, given := t.get("detour_refs")
	if bits, _ := asNumber(value); bits == 32 || bits == 64 {
		return int(bits)
	}
	if given {
		t.reject("detour_refs", "detour_refs cannot be %s; use 32 or 64", describe(value))
	}
	return 32
}

// claim is a file that is spoken for. For an export with a file for each tile, that is its index.
type claim struct {
	file, owner string
	tiles       *tilepath.Pattern
}

func claimOf(export Export) claim {
	c := claim{file: identity(export.Path), owner: fmt.Sprintf("the export on line %d", export.Line)}
	if tiles, err := tilepath.Parse(c.file); export.PerTile && err == nil {
		c.file, c.tiles = tiles.Path(tiles.Index()), &tiles
	}
	return c
}

func (c claim) overlaps(other claim) bool {
	return c.file == other.file || c.covers(other) || other.covers(c)
}

// covers tries one tile of another pattern, which finds those that differ only by digits or a sign beside a number.
func (c claim) covers(other claim) bool {
	if other.tiles != nil {
		other.file = other.tiles.Path(other.tiles.Name([2]int{1, 1}))
	}
	return c.tiles != nil && c.tiles.Covers(other.file)
}

// identity is equal for paths that name one file, here or on a system that ignores case.
func identity(file string) string { return strings.ToLower(realpath.OrAsIs(file)) }
