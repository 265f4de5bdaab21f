package tracker

import (
	"cmp"
	"slices"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/scene"
	"navwatch/manifest"
	"navwatch/tiling"
)

// Warnings returns what is odd about the sources. They do not depend on how the tracker came to be as it is.
func (t *Tracker) Warnings(m *manifest.Manifest) []diag.Diagnostic {
	warnings := slices.Concat(t.checkRules(m), t.checkMarkers(m), t.libraryWarnings)
	for _, p := range t.ordered {
		warnings = append(warnings, p.annotations.Warnings...)
		if !t.files[p.fileName].hasFaces && p.annotations.Empty() {
			warning := diag.New("no_faces", "the file has no faces; export it again with its meshes selected")
			warnings = append(warnings, *warning.In(p.fileName, 0))
		}
	}
	for _, grid := range t.grids {
		for _, warning := range []*diag.Diagnostic{t.checkFacing(grid.id), t.checkExtent(grid)} {
			if warning != nil {
				warnings = append(warnings, *warning)
			}
		}
	}
	return warnings
}

func (t *Tracker) checkRules(m *manifest.Manifest) (warnings []diag.Diagnostic) {
	// The rules of a source that is wholly ignored are never tried, and so have no entry.
	matched := map[*manifest.Rule]bool{}
	for _, p := range t.ordered {
		for i := range p.source.Rules {
			rule := &p.source.Rules[i]
			matched[rule] = matched[rule] || i < len(p.matched) && p.matched[i]
		}
	}
	for _, source := range m.Sources {
		for i := range source.Rules {
			if found, tried := matched[&source.Rules[i]]; tried && !found {
				warnings = append(warnings, *diag.New("rule_unmatched", "this rule matches nothing in %s; correct its "+
					"pattern, in which * stands for any characters, or remove it", source.Path).In(m.Path, source.Rules[i].Line))
			}
		}
	}
	return warnings
}

func (t *Tracker) checkFacing(layout uint64) *diag.Diagnostic {
	var total tiling.Facing
	for _, p := range t.ordered {
		total = total.Add(p.facings[slices.Index(p.layouts, layout)])
	}
	if warning := total.Warning(); warning != nil {
		worst := slices.MaxFunc(objectsOf(t.ordered), func(a, b *object) int {
			return cmp.Compare(a.on(layout).Facing.Down, b.on(layout).Facing.Down)
		})
		return worst.named(warning)
	}
	return nil
}

// checkMarkers warns of patterns that find nothing in any of their source's files.
func (t *Tracker) checkMarkers(m *manifest.Manifest) (warnings []diag.Diagnostic) {
	found, possible := map[*manifest.Source][]scene.Marker{}, map[*manifest.Source]bool{}
	for _, p := range t.ordered {
		if len(p.source.Markers) > 0 {
			found[p.source] = append(found[p.source], p.annotations.Markers...)
			possible[p.source] = possible[p.source] || t.files[p.fileName].listed.CanHoldMarkers()
		}
	}
	for i := range m.Sources {
		source := &m.Sources[i]
		markers, tried := found[source]
		switch {
		case !tried:
		case !possible[source]:
			warnings = append(warnings, *diag.New("markers_unsupported", "the format of %s has no entities or empties to take "+
				"as markers; use glTF or .map, or write each as a [[marker]]", source.Path).In(m.Path, source.Line))
		default:
			for _, pattern := range scene.UnmatchedMarkers(source, markers) {
				warnings = append(warnings, *diag.New("markers_unmatched", "%q in markers matches no point entity's class and no "+
					"empty's name in %s; correct the pattern, in which * stands for any characters, or remove it",
					pattern, source.Path).In(m.Path, source.Line))
			}
		}
	}
	return warnings
}

// A real level has many triangles in most of its tiles. One in the wrong units, or with a stray vertex, has many tiles
// that see only a few huge triangles.
const (
	// manyTiles is 1.8 km square at the default settings, and some seconds of work.
	manyTiles = 20_000
	// longObject is 12.8 km at the default settings.
	longObject = 1000
	// fewTriangles is about as many as meet at a vertex.
	fewTriangles = 16
)

// checkExtent warns of a level that is far larger than its detail. Bounds show that its size is meant.
func (t *Tracker) checkExtent(grid *AgentGrid) *diag.Diagnostic {
	triangles, box := t.Extent()
	if t.world.Bounds != nil || triangles == 0 || grid.Len() < manyTiles && width(box) < longObject*grid.tileSize() {
		return nil
	}
	switch widest := slices.MaxFunc(objectsOf(t.ordered), byWidth); {
	case grid.Len() >= manyTiles && triangles < grid.Len():
		return grid.manyTilesWarning(widest)
	case width(widest.box) >= longObject*grid.tileSize() && mostlyBare(widest.on(grid.id)):
		return widest.named(diag.New("stray_vertex", "it is %.6g across, and most of its tiles see only a few triangles; remove any "+
			"stray vertex, or set bounds to build this much", width(widest.box)))
	}
	return nil
}

// warnOfExtent gives the warning many_tiles before the last objects are binned, if an estimate leaves no doubt. Binning
// millions of tiles itself takes many seconds, and gigabytes.
func (u *update) warnOfExtent(grid *AgentGrid, unbinned []*object) error {
	const doubt = 4 // how many times too large the estimate may be
	if u.warn == nil || u.world.Bounds != nil {
		return nil
	}
	tiles, err := grid.Layout.EstimateTiles(u.pool, placedOf(unbinned), doubt*manyTiles)
	if tiles == 0 || err != nil {
		return err
	}
	var objects []*object
	for _, use := range u.uses {
		objects = append(objects, cmp.Or(use.next, use.known).objects...)
	}
	triangles := 0
	for _, o := range objects {
		triangles += o.triangles
	}
	if doubt*triangles < tiles {
		u.warn(grid.manyTilesWarning(slices.MaxFunc(objects, byWidth)))
	}
	return nil
}

// manyTilesWarning has no count of tiles, so that it is the same before and after binning.
func (g *AgentGrid) manyTilesWarning(widest *object) *diag.Diagnostic {
	return widest.named(diag.New("many_tiles", "it is %.6g across, and the level has fewer triangles than tiles of %.6g; give the "+
		"agent's height in the level's units, remove any stray vertex, or set bounds to build this much", width(widest.box), g.tileSize()))
}

// named gives a warning the object's file, line and name.
func (o *object) named(warning *diag.Diagnostic) *diag.Diagnostic {
	warning.Object = o.name
	return warning.In(o.owner.fileName, o.line)
}

func (g *AgentGrid) tileSize() float64 {
	return g.Layout.Grid.VoxelSize * float64(g.Layout.Grid.TileVoxels)
}

func width(box geom.Box) float64 { return max(box.Max[0]-box.Min[0], box.Max[2]-box.Min[2]) }

func byWidth(a, b *object) int { return cmp.Compare(width(a.box), width(b.box)) }

func mostlyBare(b *binning) bool {
	counts := make([]int64, len(b.Hashes))
	for i, hash := range b.Hashes {
		counts[i] = hash.Count
	}
	slices.Sort(counts)
	return len(counts) > 0 && counts[len(counts)/2] <= fewTriangles
}
