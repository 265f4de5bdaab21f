package manifest

import (
	"math"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const defaultStore = ".navwatch/tiles.db"

func readManifest(root *table, dir string) *Manifest {
	m := &Manifest{Dir: dir, Up: choice(root, "up", UpY, UpY, UpZ), Store: readStore(root, dir)}
	m.CacheSize = root.size("cache_size", -1)
	build := root.child("build", "[build]")
	choice(build, "method", "voxels", "voxels")
	m.Agents = readAgents(root, build)
	m.Bounds = readBounds(build.child("bounds", "[build.bounds]"))
	m.Sources = readSources(root, m.Up)
	m.Exports = readExports(root, m)
	m.Hooks = readHooks(root.child("hooks", "[hooks]"))
	return m
}

func readStore(root *table, dir string) string {
	store := root.path("store", defaultStore)
	if _, name := path.Split(store); store != "" && strings.Trim(name, ".") == "" {
		root.reject("store", "store %q is a folder; name a file, such as %q", store, path.Join(store, "tiles.db"))
	}
	return absolute(dir, store)
}

func absolute(dir, file string) string {
	if filepath.IsAbs(file) {
		return filepath.Clean(file)
	}
	return filepath.Join(dir, file)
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

func readSources(root *table, up Axis) []Source {
	const key, heading = "source", "[[source]]"
	var sources []Source
	for _, t := range root.children(key, heading) {
		t.require("path", `"level.obj"`)
		sources = append(sources, readSource(t, up))
	}
	if len(sources) > 0 {
		return sources
	}
	// Reading a blank source makes its keys known, so that a stray "path" is told where it belongs.
	readSource(root.blank(key, heading), up)
	if list, isList := root.values[key].([]any); isList && len(list) == 0 || !root.hasMisspelt(key) {
		root.doc.fail(root.line(key), codeMissingKey,
			`the manifest names no level; add the line %s and below it path = "level.obj"`, heading)
	}
	return nil
}

func readSource(t *table, up Axis) Source {
	source := Source{
		Path:     t.path("path", ""),
		Line:     t.place("path"),
		Position: t.vector("position", uniform(0)),
		Rotation: t.vector("rotation", uniform(0)),
		Scale:    t.factors("scale"),
		Up:       choice(t, "up", up, UpY, UpZ),
		Role:     choice(t, "role", RoleGround, RoleGround, RoleObstacle, RoleIgnore),
		Solid:    choice(t, "solid", SolidAuto, SolidAuto, SolidOff),
		TwoSided: t.flag("two_sided"),
	}
	if slices.Contains(source.Scale[:], 0) {
		t.reject("scale", "a scale of 0 flattens the source; use 1 to keep its size")
	}
	return source
}
