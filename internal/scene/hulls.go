package scene

import (
	"maps"
	"slices"
	"sync"

	"navwatch/internal/base/parallel"
	"navwatch/internal/format/hull"
	"navwatch/internal/format/mesh"
	"navwatch/internal/scene/shell"
)

// replaceByHulls gives each chosen object that is not flat the convex hull of its mesh.
func replaceByHulls(pool *parallel.Pool, objects []Object, chosen []int) error {
	byMesh := map[*mesh.Mesh][]*Object{}
	for _, i := range chosen {
		o := &objects[i]
		byMesh[o.Mesh] = append(byMesh[o.Mesh], o)
	}
	meshes := slices.Collect(maps.Keys(byMesh))
	return pool.Each(len(meshes), func(i int) error {
		convex := hull.Of(pool, meshes[i].Vertices)
		if convex == nil {
			return pool.Err()
		}
		convex.Hash = shell.Hash(convex)
		areasBefore := sync.OnceValue(func() []int64 { return hull.AreasBefore(meshes[i]) })
		for _, o := range byMesh[meshes[i]] {
			if len(o.Surfaces) > 1 {
				o.Surfaces = []SurfaceRun{o.mainSurface(areasBefore())}
			}
			o.Mesh = convex
		}
		return nil
	})
}

// mainSurface returns the settings that cover the most of the object's area, as a run from its first triangle.
func (o *Object) mainSurface(areasBefore []int64) SurfaceRun {
	best, areas := o.Surfaces[0], map[SurfaceRun]int64{}
	for _, run := range o.Surfaces {
		_, end := o.SurfaceAt(run.First)
		area := areasBefore[end] - areasBefore[run.First]
		run.First = 0
		areas[run] += area
		if areas[run] > areas[best] || areas[run] == areas[best] && string(run.encode(nil)) < string(best.encode(nil)) {
			best = run
		}
	}
	return best
}
