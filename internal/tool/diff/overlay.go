package diff

import (
	"context"
	"maps"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/tile"
)

// overlay lays one world's ground over another's.
type overlay struct {
	own, other *Navmesh
	tolerance  float64
	// rise is how far apart in height the same floor may be. It stays short of the next storey, whatever the tolerance.
	rise float64
	// noise is an area that only rounding leaves.
	noise float64
	// marginal holds the areas of the own world's islands that are only just large enough for the other. A wall that
	// is simplified in another way can make a scrap of one, which then stands in for it.
	marginal map[tile.Component]float64
}

func newOverlay(own, other *Navmesh, tolerance float64) *overlay {
	unit := min(own.Grid.Unit(), other.Grid.Unit())
	return &overlay{
		own: own, other: other, tolerance: tolerance, rise: min(tolerance, 0.45*min(own.Agent.Height, other.Agent.Height)),
		noise: 1e-4 * unit * unit, marginal: componentsBetween(own.World, other.MinIslandArea, 1.25*other.MinIslandArea),
	}
}

// componentsBetween returns the areas of the components whose area is in a range.
func componentsBetween(w *tile.World, least, most float64) map[tile.Component]float64 {
	areas := map[tile.Component]float64{}
	for _, placed := range w.Tiles {
		for i := range placed.Tile.Polygons {
			p := &placed.Tile.Polygons[i]
			areas[placed.Stitch.Islands[p.Island].Component] += float64(placed.Tile.DoubleArea(p)) / 2 * w.Grid.Unit() * w.Grid.Unit()
		}
	}
	maps.DeleteFunc(areas, func(_ tile.Component, area float64) bool { return area < least || area >= most })
	return areas
}

// each calls visit with every face of the own world, and the other's faces near it. Tiles are visited in parallel.
func (o *overlay) each(ctx context.Context, visit func(tileNumber int, f *face, near []*face)) error {
	return parallel.NewPool(ctx, 0).Each(len(o.own.Tiles), func(i int) error {
		faces, box := appendFaces(nil, o.own.World, o.own.Tiles[i], everywhere), geom.EmptyBox()
		if faces = slices.DeleteFunc(faces, func(f face) bool { return f.scrap }); len(faces) == 0 {
			return nil
		}
		for _, f := range faces {
			box = box.Union(f.box.Grown(o.tolerance))
		}
		others := newBins(facesIn(o.other.World, box), box)
		var near []*face
		for k := range faces {
			near = others.appendMeeting(near[:0], faces[k].box.Grown(o.tolerance))
			if _, isMarginal := o.marginal[faces[k].component]; !isMarginal {
				near = slices.DeleteFunc(near, (*face).isScrap)
			}
			visit(i, &faces[k], near)
		}
		return nil
	})
}

// overlaps calls found with each part of a face that one of the others has too.
func (o *overlay) overlaps(f *face, near []*face, found func(part patch, other *face)) {
	if twin := slices.IndexFunc(near, func(other *face) bool { return other.corners == f.corners }); twin >= 0 {
		found(f.patch(), near[twin]) // as for nearly all faces of two builds of one level
		return
	}
	for _, other := range near {
		if part := f.patch().within(slab(other.corners, o.rise)); part.area() > o.noise {
			found(part, other)
		}
	}
}

// pairing names a component of each world.
type pairing struct{ own, other tile.Component }

// change is ground that differs. Its cores are the parts of it that differ by more than the tolerance.
type change struct{ patches, cores []patch }

func (c *change) add(other change) {
	c.patches = append(c.patches, other.patches...)
	c.cores = append(c.cores, other.cores...)
}

// survey is what an overlay shows.
type survey struct {
	area float64
	// alone is ground that the other world lacks, and repainted is ground to which it gives another area.
	alone, repainted change
	// shared has the area that two components have in common.
	shared map[pairing]float64
}

func (o *overlay) survey(ctx context.Context) (*survey, error) {
	byTile := make([]survey, len(o.own.Tiles))
	err := o.each(ctx, func(i int, f *face, near []*face) { o.surveyFace(&byTile[i], f, near) })
	whole := &survey{shared: map[pairing]float64{}}
	for _, s := range byTile {
		whole.area += s.area
		whole.alone.add(s.alone)
		whole.repainted.add(s.repainted)
		for pair, area := range s.shared {
			whole.shared[pair] += area
		}
	}
	return whole, err
}

func (o *overlay) surveyFace(s *survey, f *face, near []*face) {
	if s.shared == nil {
		s.shared = map[pairing]float64{}
	}
	whole := slices.Clone(f.patch())
	left := whole.area()
	s.area += left
	var repainted []patch
	o.overlaps(f, near, func(part patch, other *face) {
		if !other.scrap {
			s.shared[pairing{f.component, other.component}] += part.area()
		}
		left -= part.area()
		if other.kind != f.kind {
			repainted = append(repainted, slices.Clone(part))
		}
	})
	if len(repainted) > 0 {
		alike := slices.DeleteFunc(slices.Clone(near), func(other *face) bool { return other.kind != f.kind })
		s.repainted.add(change{repainted, o.outside(repainted, alike, surround, o.tolerance)})
	}
	if left > o.noise {
		alone := o.outside([]patch{whole}, near, slab, o.rise)
		s.alone.add(change{alone, o.outside(alone, near, surround, o.tolerance)})
	}
}

// outside returns what is left of patches without a space about each of some faces.
func (o *overlay) outside(patches []patch, faces []*face, about func([3]geom.Vec, float64) space, distance float64) []patch {
	for _, f := range faces {
		if len(patches) > 0 {
			patches = without(patches, about(f.corners, distance), o.noise)
		}
	}
	return patches
}

// common returns the ground that the two components of each parting share.
func (o *overlay) common(ctx context.Context, partings []parting) (map[pairing][]patch, error) {
	if len(partings) == 0 {
		return nil, nil
	}
	ground, owners := map[pairing][]patch{}, map[tile.Component]bool{}
	for _, p := range partings {
		ground[p.pairing], owners[p.own] = nil, true
	}
	type sharedPart struct {
		pair pairing
		part patch
	}
	byTile := make([][]sharedPart, len(o.own.Tiles))
	err := o.each(ctx, func(i int, f *face, near []*face) {
		if !owners[f.component] {
			return
		}
		o.overlaps(f, near, func(part patch, other *face) {
			pair := pairing{f.component, other.component}
			if _, wanted := ground[pair]; wanted {
				byTile[i] = append(byTile[i], sharedPart{pair, slices.Clone(part)})
			}
		})
	})
	for _, p := range slices.Concat(byTile...) {
		ground[p.pair] = append(ground[p.pair], p.part)
	}
	return ground, err
}
