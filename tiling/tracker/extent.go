package tracker

import (
	"slices"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/tiling"
)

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

// mostTiles is lowered by tests.
var mostTiles = tiling.MaxTiles

// checkExtent warns of a level that is far larger than its detail. Bounds show that its size is meant.
func (t *Tracker) checkExtent(grid *AgentGrid) *diag.Diagnostic {
	triangles, box := t.Extent()
	tileSize := grid.Grid().VoxelSize * float64(grid.Grid().TileVoxels)
	if t.world.Bounds != nil || triangles == 0 || grid.Len() < manyTiles && width(box) < longObject*tileSize {
		return nil
	}
	var widest *object
	for _, p := range t.ordered {
		for _, o := range p.objects {
			if widest == nil || width(o.box) > width(widest.box) {
				widest = o
			}
		}
	}
	var warning *diag.Diagnostic
	switch {
	case grid.Len() >= manyTiles && triangles < grid.Len():
		warning = diag.New("many_tiles", "it is %.6g across, and the level's %d triangles span %d tiles of %.6g; give the "+
			"agent's height in the level's units, remove any stray vertex, or set bounds to build this much",
			width(widest.box), triangles, grid.Len(), tileSize)
	case width(widest.box) >= longObject*tileSize && mostlyBare(widest.on(grid.id)):
		warning = diag.New("stray_vertex", "it is %.6g across, and most of its tiles see only a few triangles; remove any "+
			"stray vertex, or set bounds to build this much", width(widest.box))
	default:
		return nil
	}
	warning.Object = widest.name
	return warning.In(widest.owner.fileName, 0)
}

// countTiles refuses waves that have too many tiles together. Binning has done so for each alone.
func (u *update) countTiles(at int, wave []*object) error {
	first := len(u.binned[at]) == 0
	u.binned[at] = append(u.binned[at], wave...)
	for _, o := range wave {
		u.tileCounts[at] += len(o.binnings[at].Hashes)
	}
	if first || u.tileCounts[at] <= mostTiles {
		return nil
	}
	tiles, widest := map[geom.Coord]bool{}, u.binned[at][0]
	for _, o := range u.binned[at] {
		for _, hash := range o.binnings[at].Hashes {
			tiles[hash.Coord] = true
		}
		if width(o.box) > width(widest.box) {
			widest = o
		}
	}
	u.tileCounts[at] = len(tiles)
	if len(tiles) <= mostTiles {
		return nil
	}
	problem := diag.New("too_many_tiles", "it is %.6g across, and the level spans more than %d million tiles; remove any stray "+
		"vertex, correct the source's scale, give the agent's height in the level's units, or set bounds", width(widest.box), mostTiles/1_000_000)
	problem.Object = widest.name
	return problem.In(widest.owner.fileName, 0)
}

func width(box geom.Box) float64 { return max(box.Max[0]-box.Min[0], box.Max[2]-box.Min[2]) }

func mostlyBare(b *binning) bool {
	counts := make([]int64, len(b.Hashes))
	for i, hash := range b.Hashes {
		counts[i] = hash.Count
	}
	slices.Sort(counts)
	return len(counts) > 0 && counts[len(counts)/2] <= fewTriangles
}

// Box returns the box around the sources and the brushes.
func (l *Tracker) Box() geom.Box {
	_, box := l.Extent()
	for _, brush := range l.Markup().Brushes {
		box = box.Union(brush.Box())
	}
	return box
}
