package manifest

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"navwatch/internal/realpath"
)

// exportExtensions name the formats of package export, which cannot be asked because it imports this one.
var exportExtensions = []string{".obj", ".glb", ".png", ".navmesh"}

// readExports needs the store, the agents and the sources of m.
func readExports(root *table, m *Manifest) []Export {
	const key, heading = "export", "[[export]]"
	tables := root.children(key, heading)
	if len(tables) == 0 {
		readExport(root.blank(key, heading), m) // makes its keys known
		return nil
	}
	uses := map[string]string{}
	for _, source := range slices.Backward(m.Sources) {
		uses[identity(absolute(m.Dir, source.Path))] = fmt.Sprintf("the source on line %d", source.Line)
	}
	uses[identity(m.Store)] = "the store"
	uses[identity(filepath.Join(m.Dir, filepath.Base(root.doc.file)))] = "the manifest"
	var exports []Export
	for _, t := range tables {
		t.require("path", `"out/level.navmesh"`)
		export, written := readExport(t, m)
		if written == "" {
			continue
		}
		file, extension := identity(export.Path), strings.ToLower(path.Ext(written))
		switch {
		case uses[file] != "":
			t.reject("path", "%q is also %s, which this export would overwrite; choose another file", written, uses[file])
		case strings.Contains(written, "{i}") || strings.Contains(written, "{j}"):
			t.reject("path", "%q asks for one file for each tile, which navwatch does not write; remove {i} and {j}", written)
		case !slices.Contains(exportExtensions, extension):
			t.reject("path", "the extension of %q names no known format; use %s", written, alternatives(exportExtensions))
		case export.Layer != LayerNavmesh && extension != ".obj" && extension != ".glb":
			t.reject("layer", "a %s file cannot hold the layer %q; end the path in .obj or .glb", extension, export.Layer)
		case extension == ".png" && t.has("origin"):
			t.reject("origin", "a picture is always in world coordinates; remove origin")
		default:
			uses[file] = fmt.Sprintf("the export on line %d", export.Line)
		}
		exports = append(exports, export)
	}
	return exports
}

// readExport also returns the path as it is written, which is "" after a mistake.
func readExport(t *table, m *Manifest) (export Export, written string) {
	names := make([]string, len(m.Agents))
	for i, agent := range m.Agents {
		names[i] = agent.Name
	}
	written = t.path("path", "")
	return Export{
		Path: absolute(m.Dir, written), Line: t.place("path"), Agent: choice(t, "agent", names[0], names...),
		Layer: choice(t, "layer", LayerNavmesh, LayerNavmesh, LayerScene), Origin: t.vector("origin", [3]float64{}),
	}, written
}

// identity is equal for paths that name one file, here or on a system that ignores case.
func identity(file string) string {
	if resolved, err := realpath.Of(file); err == nil {
		file = resolved
	}
	return strings.ToLower(file)
}
