package scene

import (
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/mesh"
	"navwatch/internal/scene/hull"
	"navwatch/internal/scene/shell"
)

// wrapping is what the objects that share a mesh need to become its hull.
type wrapping struct {
	of *mesh.Mesh
	// hull is nil for a flat mesh.
	hull *mesh.Mesh
	// before has the area of the triangles before each, and then that of all, if any object has several finishes.
	before []int64
	mixed  bool
}

// wrap replaces the objects that are not flat by their convex hulls.
func wrap(pool *parallel.Pool, objects []*Object) error {
	var wrappings []*wrapping
	byMesh := map[*mesh.Mesh]*wrapping{}
	for _, o := range objects {
		if byMesh[o.Mesh] == nil {
			byMesh[o.Mesh] = &wrapping{of: o.Mesh}
			wrappings = append(wrappings, byMesh[o.Mesh])
		}
		byMesh[o.Mesh].mixed = byMesh[o.Mesh].mixed || len(o.Surfaces) > 1
	}
	if err := pool.Each(len(wrappings), func(i int) error {
		w := wrappings[i]
		if w.hull = hull.Of(pool, w.of.Vertices); w.hull != nil {
			w.hull.Hash = shell.Hash(w.hull)
		}
		if w.mixed {
			w.before = []int64{0}
			for t, area := range hull.Areas(w.of) {
				w.before = append(w.before, w.before[t]+area)
			}
		}
		return pool.Err()
	}); err != nil {
		return err
	}
	for _, o := range objects {
		if w := byMesh[o.Mesh]; w.hull != nil {
			o.Surfaces, o.Mesh = []SurfaceRun{w.mainFinish(o)}, w.hull
		}
	}
	return nil
}

// mainFinish returns the one that covers the most of an object's surface.
func (w *wrapping) mainFinish(o *Object) SurfaceRun {
	best, areas := o.Surfaces[0], map[SurfaceRun]int64{}
	if len(o.Surfaces) == 1 {
		return best
	}
	for _, f := range o.Surfaces {
		_, end := o.SurfaceAt(f.First)
		area := w.before[end] - w.before[f.First]
		f.First = 0
		areas[f] += area
		if areas[f] > areas[best] || areas[f] == areas[best] && string(f.encode(nil)) < string(best.encode(nil)) {
			best = f
		}
	}
	return best
}
