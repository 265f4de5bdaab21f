package solid

import (
	"cmp"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/boxtree"
	"navwatch/internal/format/mesh"
)

// stitch makes a watertight mesh of convex polygons that were cut apart separately. Only such a mesh counts as solid.
// It welds corners within a tolerance, and splits each edge at the corners that lie on it.
func stitch(pool *parallel.Pool, polygons [][]geom.Vec, tolerance float64) (*mesh.Mesh, error) {
	corners := weld(polygons, tolerance)
	edges := map[[2]geom.Vec]bool{}
	for _, polygon := range polygons {
		for i, a := range polygon {
			edges[[2]geom.Vec{a, polygon[(i+1)%len(polygon)]}] = true
		}
	}
	w := mesh.NewWelder(2 * len(polygons))
	for _, polygon := range polygons {
		if len(polygon) < 3 {
			continue
		}
		var ring []geom.Vec
		for i, a := range polygon {
			ring = append(ring, a)
			if b := polygon[(i+1)%len(polygon)]; !edges[[2]geom.Vec{b, a}] {
				ring = append(ring, cornersBetween(corners, a, b, tolerance)...)
			}
		}
		if len(ring) == 3 {
			w.Add(ring[0], ring[1], ring[2])
			continue
		}
		center := geom.Mean(polygon) // a fan from a corner would have triangles with no area
		for i, a := range ring {
			w.Add(center, a, ring[(i+1)%len(ring)])
		}
		if err := pool.Err(); err != nil {
			return nil, err
		}
	}
	return w.Mesh, nil
}

// weld moves each corner to the first one near it, drops the repeats that this makes, and returns the corners left.
func weld(polygons [][]geom.Vec, tolerance float64) *boxtree.Tree[geom.Vec] {
	distinct := mesh.NewWelder(len(polygons))
	for _, polygon := range polygons {
		for _, v := range polygon {
			distinct.Index(v)
		}
	}
	near, target := treeOf(distinct.Vertices), map[geom.Vec]geom.Vec{}
	var left []geom.Vec
	for _, v := range distinct.Vertices {
		if _, moved := target[v]; moved {
			continue
		}
		left = append(left, v)
		near.Each(geom.Box{Min: v, Max: v}.Grown(tolerance), func(other geom.Vec) {
			if _, moved := target[other]; !moved {
				target[other] = v
			}
		})
	}
	for i, polygon := range polygons {
		for k, v := range polygon {
			polygon[k] = target[v]
		}
		if polygon = slices.Compact(polygon); polygon[0] == polygon[len(polygon)-1] {
			polygon = polygon[1:]
		}
		polygons[i] = polygon
	}
	return treeOf(left)
}

func treeOf(points []geom.Vec) *boxtree.Tree[geom.Vec] {
	items := make([]boxtree.Item[geom.Vec], len(points))
	for i, v := range points {
		items[i] = boxtree.Item[geom.Vec]{Box: geom.Box{Min: v, Max: v}, Value: v}
	}
	return boxtree.New(items)
}

// cornersBetween returns the corners on an edge, in order and without its ends.
func cornersBetween(corners *boxtree.Tree[geom.Vec], a, b geom.Vec, tolerance float64) (between []geom.Vec) {
	direction := Unit(b.Sub(a))
	along := func(v geom.Vec) float64 { return v.Sub(a).Dot(direction) }
	corners.Each(geom.EmptyBox().With(a).With(b).Grown(tolerance), func(v geom.Vec) {
		if along(v) > 0 && along(v) < along(b) && v.Sub(a).Cross(direction).Length() <= tolerance {
			between = append(between, v)
		}
	})
	slices.SortStableFunc(between, func(v, w geom.Vec) int { return cmp.Compare(along(v), along(w)) })
	return between
}
