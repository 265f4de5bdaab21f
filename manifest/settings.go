package manifest

import (
	"math"
	"path"
	"path/filepath"
	"strings"

	"navwatch/internal/base/realpath"
	"navwatch/internal/config/storepath"
)

func readManifest(root *table, dir string) *Manifest {
	m := &Manifest{Dir: dir, Up: choice(root, "up", UpY, UpY, UpZ), Store: readStore(root, dir)}
	m.CacheSize = root.size("cache_size", -1)
	build := root.child("build", "[build]")
	m.Agents, m.thresholdSet = readAgents(root, build), build.has("optimise_threshold")
	m.Bounds = readBounds(build.child("bounds", "[build.bounds]"))
	areas := readAreas(root)
	m.Sources = readSources(root, areas)
	m.Brushes, m.Volumes = readBrushes(root, m.Up), readVolumes(root, m.Up, areas)
	areas.addConventional(m.Sources)
	m.Areas, m.Markers = areas.all, readMarkers(root)
	m.Links = readLinks(root, m)
	m.readKeep(build)
	m.Checks, m.Accept = readChecks(root, m), readAccept(root)
	m.Converters = readEach(root, "converter", readConverter)
	m.Exports = readExports(root, m)
	m.Hooks = readHooks(root.child("hooks", "[hooks]"))
	m.Viewer = readViewer(root.child("viewer", "[viewer]"))
	return m
}

func readStore(root *table, dir string) string {
	store := root.path("store")
	if !root.has("store") {
		return storepath.Default(filepath.Join(dir, filepath.Base(root.doc.file)))
	}
	if _, name := path.Split(store); store != "" && strings.Trim(name, ".") == "" {
		root.reject("store", "store %q is a folder; name a file, such as %q", store, path.Join(store, "tiles.db"))
	}
	return realpath.From(dir, store)
}

func readBounds(t *table) *Bounds {
	unset := uniform(math.NaN())
	bounds := &Bounds{Min: t.vector("min", unset), Max: t.vector("max", unset)}
	if t.values == nil {
		return nil
	}
	t.require("min", "[-50, -5, -50]")
	t.require("max", "[50, 30, 50]")
	for i, axis := range "xyz" {
		if bounds.Min[i] >= bounds.Max[i] {
			t.reject("min", "bounds runs from %s to %s along %c; make min less than max",
				show(bounds.Min[i]), show(bounds.Max[i]), axis)
		}
	}
	return bounds
}
