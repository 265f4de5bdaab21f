// Package convex turns a navmesh into few convex polygons that need no detail mesh and meet along whole edges.
//
// It starts from the welded detail triangles, which it calls the ground. It divides them along doors, removes each vertex
// that neither an outline nor the ground's height needs, moves close vertices apart, and merges the triangles that are
// left. No step changes which ground is connected.
//
// Each part of a world, which is a block of tiles, is made alone, and its polygons meet those of the others along whole
// edges. So do those of two worlds that are single tiles of a larger one.
package convex

import (
	"cmp"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/export/weld"
	"navwatch/internal/tile"
	"navwatch/internal/tile/cut"
)

// Options are in grid units.
type Options struct {
	// Tolerance is how far above or below the ground a polygon may be, before Spacing moves its corners.
	Tolerance float64
	// Spacing is how far apart any two vertices are along at least one axis.
	Spacing int32
	// Areas keeps each polygon within one area.
	Areas bool
	// Doors keeps each polygon wholly in or out of the shapes of each label. They are ordered by label, and need a whole world.
	Doors []*cut.Shape
}

// Region holds the polygons that have the same area and doors.
type Region struct {
	Area tile.AreaID
	// Doors are the labels of the shapes that the polygons are in, ascending.
	Doors []int32
	// Polygons are in grid units from the origin, and clockwise seen from above. The fan of triangles from the first
	// corner follows the ground, and the plane of the first three corners is within the tolerance of all corners.
	Polygons [][]geom.Point
}

// Regions returns a world's polygons, ordered by doors and then by area. No region is empty. The cache may be nil.
// The error is that of the pool's context.
func Regions(pool *parallel.Pool, world *tile.World, options Options, cache *Cache) (regions []Region, err error) {
	ofParts, err := cmp.Or(cache, &Cache{}).regionsOf(pool, partsOf(world, options))
	if err != nil {
		return nil, err
	}
	pieces := slices.Concat(ofParts...)
	compare := func(a, b Region) int { return cmp.Or(slices.Compare(a.Doors, b.Doors), cmp.Compare(a.Area, b.Area)) }
	slices.SortStableFunc(pieces, compare)
	for _, piece := range pieces {
		for _, polygon := range piece.Polygons {
			if len(regions) == 0 || compare(regions[len(regions)-1], piece) != 0 {
				regions = append(regions, Region{Area: piece.Area, Doors: piece.Doors})
			}
			last := &regions[len(regions)-1]
			last.Polygons = append(last.Polygons, slices.Clone(polygon))
		}
	}
	separateParts(regions, options.Spacing)
	return regions, nil
}

// regions returns at least one region, though it may have no polygons.
func (p *part) regions(pool *parallel.Pool) ([]Region, error) {
	world, options := &p.world, p.options
	m := newMesh(world, options)
	m.markDoors(world.Grid, options.Doors)
	borders := m.simplifyBorders(world)
	if err := m.decimate(pool); err != nil {
		return nil, err
	}
	m.separate(borders, world.Grid, options.Spacing)
	m.merge()
	for _, f := range m.faces {
		if f.corners == nil {
			continue
		}
		polygon := make([]geom.Point, len(f.corners))
		for k, vertex := range f.corners {
			polygon[len(polygon)-1-k] = m.points[vertex]
		}
		m.regions[f.region].Polygons = append(m.regions[f.region].Polygons, polygon)
	}
	return m.regions, nil
}

// longestEdgeTiles bounds a new edge. It keeps the cost linear in a part's size, since a face then covers only so much
// ground.
const longestEdgeTiles = 4

func newMesh(world *tile.World, options Options) *mesh {
	ground := weld.World(world)
	m := &mesh{
		points: ground.Vertices, tolerance: options.Tolerance, regions: make([]Region, 1),
		longestEdge: longestEdgeTiles * float64(world.Grid.TileUnits()),
		around:      make([][]int32, len(ground.Vertices)), locked: make([]bool, len(ground.Vertices)),
		listed: make([]bool, len(ground.Triangles)),
		ground: make([][3]geom.Point, len(ground.Triangles)), faces: make([]face, 0, len(ground.Triangles)),
	}
	for i, t := range ground.Triangles {
		f := face{corners: []int32{int32(t[0]), int32(t[1]), int32(t[2])}, covers: []int32{int32(i)}}
		if options.Areas {
			f.region = int32(ground.Areas[i])
		}
		for int(f.region) >= len(m.regions) {
			m.regions = append(m.regions, Region{Area: tile.AreaID(len(m.regions))})
		}
		m.ground[i] = m.triangle(f.corners)
		m.add(f)
	}
	return m
}
