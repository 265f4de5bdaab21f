package tiling

import (
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/scene"
)

// MaxTiles is more than any level has whose units are right: 26 km square at the default settings.
const MaxTiles = 1 << 22

// checkExtent refuses objects that do not fit the grid or have absurdly many tiles, before any memory is spent on them.
func (l *Layout) checkExtent(pool *parallel.Pool, objects []*scene.Object, frame geom.Frame) error {
	box := geom.EmptyBox()
	for _, object := range objects {
		box = box.Union(object.Box)
		if err := l.checkReach(object, frame); err != nil {
			return err
		}
	}
	if len(objects) == 0 || l.tilesUnder(box) <= MaxTiles {
		return nil
	}
	// The box is no proof: a world may be small islands far apart.
	counts, total, err := l.estimateEach(pool, objects)
	if err != nil {
		return err
	}
	if total <= MaxTiles {
		return nil
	}
	largest := objects[slices.Index(counts, slices.Max(counts))]
	size := largest.Box.Max.Sub(largest.Box.Min)
	problem := largest.Errorf("too_many_tiles", "it is %.6g by %.6g across, and the level spans about %.0f million "+
		"tiles, of at most %d million; remove any stray vertex, correct the source's scale, give the agent's height "+
		"in the level's units, or set bounds", size[0], size[2], total/1e6, MaxTiles/1_000_000)
	problem.At = farthestVertex(largest, frame)
	return problem
}

// EstimateTiles returns roughly how many tiles some objects have, without the cost of binning them. It returns 0 if
// that is less than least, or if [Layout.Bin] will refuse them.
func (l *Layout) EstimateTiles(pool *parallel.Pool, objects []*scene.Object, least int) (int, error) {
	box := geom.EmptyBox()
	for _, object := range objects {
		box = box.Union(object.Box)
	}
	if len(objects) == 0 || max(reach(box.Min), reach(box.Max)) > l.farthest() || l.tilesUnder(box) < float64(least) {
		return 0, nil
	}
	_, total, err := l.estimateEach(pool, objects)
	if total = min(total, l.tilesUnder(box)); total < float64(least) || total > MaxTiles {
		return 0, err
	}
	return int(total), err
}

// farthest returns how far from the origin the grid reaches.
func (l *Layout) farthest() float64 { return geom.MaxCoordinate * l.Grid.Unit() }

func (l *Layout) estimateEach(pool *parallel.Pool, objects []*scene.Object) (counts []float64, total float64, err error) {
	counts = make([]float64, len(objects))
	err = pool.Each(len(counts), func(i int) error {
		return objects[i].Guard(func() error {
			counts[i] = l.estimateTiles(objects[i])
			return nil
		})
	})
	for _, count := range counts {
		total += count
	}
	return counts, total, err
}

func (l *Layout) tilesUnder(box geom.Box) float64 {
	tiles := l.spanOf(l.quantize(box.Min)).union(l.spanOf(l.quantize(box.Max)))
	return tiles.within(l.tiles).count()
}

// estimateTiles returns roughly how many tiles an object touches. A triangle whose box alone is too large counts as
// that box: however thin, it can only lead to a stray vertex.
func (l *Layout) estimateTiles(object *scene.Object) float64 {
	side := l.Grid.VoxelSize * float64(l.Grid.TileVoxels)
	total := 0.0
	for t := range object.Triangles() {
		box := geom.Box{Min: t[0], Max: t[0]}.With(t[1]).With(t[2])
		most := l.tilesUnder(box)
		if most > MaxTiles {
			return most
		}
		area := math.Abs(t[1].Sub(t[0]).Cross(t[2].Sub(t[0]))[1]) / 2
		length := max(box.Max[0]-box.Min[0], box.Max[2]-box.Min[2])
		total += min(most, (area/side+length)/side)
	}
	return min(total, l.tilesUnder(object.Box))
}

func reach(v geom.Vec) float64 { return max(math.Abs(v[0]), math.Abs(v[1]), math.Abs(v[2])) }

func farthestVertex(object *scene.Object, frame geom.Frame) *[3]float64 {
	var farthest geom.Vec
	for _, v := range object.Mesh.Vertices {
		if placed := object.Transform.Apply(v); reach(placed) > reach(farthest) {
			farthest = placed
		}
	}
	at := [3]float64(frame.Out(farthest))
	return &at
}

// checkReach refuses an object that reaches beyond the grid.
func (l *Layout) checkReach(object *scene.Object, frame geom.Frame) error {
	limit := l.farthest()
	if far := max(reach(object.Box.Min), reach(object.Box.Max)); far > limit {
		problem := object.Errorf("too_far", "it reaches %.6g from the origin, but voxels of %g allow only %.6g; "+
			"remove the stray vertex, correct the source's position or scale, or give the agent's height in the "+
			"level's units", far, l.Grid.VoxelSize, limit)
		problem.At = farthestVertex(object, frame)
		return problem
	}
	return nil
}
