package tiling

import (
	"math"
	"slices"
	"sync"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/base/prefetch"
	"navwatch/internal/base/scratch"
	"navwatch/internal/format/mesh"
	"navwatch/internal/scene"
	"navwatch/internal/tile"
)

// blockSize is how many vertices or triangles of a large object one worker takes at a time.
const blockSize = 1 << 12

// Binning is one object on one layout. It depends on no other object, and keeps nothing of the mesh alive.
type Binning struct {
	Footprint
	points []geom.Point
	// The first shared triangles are the mesh's. The rest are those of caps, or all if a mirrored solid was turned.
	shared   uint32
	rest     [][3]uint32
	mirrored bool
	flags    []uint16 // the tile.TriangleFlags of each triangle
	bins     []bin    // by tile, which has at most one for each block
}

// bin is some of an object's triangles in one tile.
type bin struct {
	coord geom.Coord
	sum   PartialHash
	runs  []run
}

// run is a range of an object's triangles. Neighbours in a file are mostly neighbours in space, so runs are long.
type run struct{ from, to uint32 }

// vertex is what binning works out once for each of an object's vertices.
type vertex struct {
	x, y, z float64
	hash    pointHash
	tiles   span
}

// objectScratch is the memory that binning needs for one object at a time.
type objectScratch struct {
	vertices []vertex
	capped   mesh.Mesh
}

var objectScratches = sync.Pool{New: func() any { return new(objectScratch) }}

// bin bins an object that has passed checkExtent.
func (l *Layout) bin(pool *parallel.Pool, object *scene.Object) (*Binning, error) {
	shared := len(object.Mesh.Triangles)
	reused := objectScratches.Get().(*objectScratch)
	defer objectScratches.Put(reused)
	object = object.Capped(&reused.capped)
	// Half a unit less, so that rounding does not fill a room that is just as high as the agent.
	if turned := object.Unmirrored((float64(l.Settings.Height) - 0.5) * l.Grid.Unit()); turned != object {
		object, shared = turned, 0
	}
	m := object.Mesh
	b := &Binning{
		shared: uint32(shared), rest: append([][3]uint32(nil), m.Triangles[shared:]...),
		mirrored: object.Transform.Mirrors(),
		points:   scratch.Make[geom.Point](len(m.Vertices)), flags: scratch.Make[uint16](len(m.Triangles)),
	}
	reused.vertices = scratch.Resize(reused.vertices, len(m.Vertices))
	vertices := reused.vertices
	if err := pool.Blocks(len(vertices), blockSize, func(from, to int) {
		l.placeVertices(object, m.Vertices[from:to], vertices[from:to], b.points[from:to])
	}); err != nil {
		return nil, err
	}
	blocks := (len(m.Triangles) + blockSize - 1) / blockSize
	bins, facings := make([][]bin, blocks), make([]Facing, blocks)
	if err := pool.Blocks(len(m.Triangles), blockSize, func(from, to int) {
		block := run{uint32(from), uint32(to)}
		facings[from/blockSize] = l.flagTriangles(b, object, vertices, block)
		bins[from/blockSize] = l.binTriangles(pool, b, m.Triangles, vertices, block)
	}); err != nil {
		return nil, err
	}
	b.bins = slices.Concat(bins...)
	slices.SortFunc(b.bins, func(p, q bin) int { return p.coord.Compare(q.coord) })
	b.Hashes = hashesOf(b.bins)
	for _, f := range facings {
		b.Facing = b.Facing.Add(f)
	}
	return b, pool.Err()
}

func hashesOf(bins []bin) []TileHash {
	hashes := make([]TileHash, 0, len(bins))
	for _, p := range bins {
		if last := len(hashes) - 1; last >= 0 && hashes[last].Coord == p.coord {
			hashes[last].PartialHash = hashes[last].Add(p.sum)
		} else {
			hashes = append(hashes, TileHash{p.coord, p.sum})
		}
	}
	return hashes
}

func (l *Layout) placeVertices(object *scene.Object, local []geom.Vec, placed []vertex, points []geom.Point) {
	unit := l.Grid.Unit()
	nearest := func(length float64) int32 { return int32(math.Floor(length/unit + 0.5)) } // Grid.Units, unclamped
	var tiles span
	x, z := [2]int32{1, 0}, [2]int32{1, 0} // within these limits the tiles stay the same, which spares four divisions
	for i := range local {
		v := &placed[i]
		v.x, v.y, v.z = object.Transform.Image(&local[i])
		p := geom.Point{X: nearest(v.x), Y: nearest(v.y), Z: nearest(v.z)}
		if p.X < x[0] || p.X > x[1] || p.Z < z[0] || p.Z > z[1] {
			tiles = l.spanOf(p)
			x, z = l.limits(tiles.lowI, tiles.highI), l.limits(tiles.lowJ, tiles.highJ)
		}
		points[i], v.hash, v.tiles = p, hashPoint(p), tiles
	}
}

// binTriangles gives up early if the pool is cancelled.
func (l *Layout) binTriangles(pool *parallel.Pool, b *Binning, triangles [][3]uint32, vertices []vertex, block run) []bin {
	s := sorters.Get().(*sorter)
	// The triangles from start on all touch the same tiles, and are filed together.
	start, tiles, sum := block.from, span{}, PartialHash{}
	flush := func(end uint32) {
		if start < end {
			s.file(tiles.within(l.tiles), run{start, end}, sum)
		}
		start, sum = end, PartialHash{}
	}
	for t := block.from; t < block.to; t++ {
		i, j, k := b.corners(&triangles[t])
		u, v, w := &vertices[i], &vertices[j], &vertices[k]
		high, low := sumEdges(&u.hash, &v.hash, &w.hash)
		hash := mixEdges(high, low, tile.TriangleFlags(b.flags[t]))
		if u.tiles != tiles || v.tiles != tiles || w.tiles != tiles {
			box := u.tiles.union(v.tiles).union(w.tiles)
			// Within a single row or column of tiles the box is exact, and so it is if one corner touches all its tiles.
			if box.lowI != box.highI && box.lowJ != box.highJ && box != u.tiles {
				if box.count() > 4 && pool.Err() != nil {
					break
				}
				flush(t)
				start++
				box = box.within(l.tiles)
				for row := box; row.lowJ <= box.highJ; row.lowJ++ {
					s.file(l.narrow(row, b.points[i], b.points[j], b.points[k]), run{t, t + 1}, hash)
				}
				continue
			}
			if box != tiles {
				flush(t)
				tiles = box
			}
		}
		sum = sum.Add(hash)
	}
	flush(block.to)
	bins := s.finish()
	sorters.Put(s) // not deferred: after a panic it is not empty
	return bins
}

// corners returns a triangle's vertices, counter-clockwise as placed.
func (b *Binning) corners(corners *[3]uint32) (i, j, k uint32) {
	if b.mirrored {
		return corners[0], corners[2], corners[1]
	}
	return corners[0], corners[1], corners[2]
}

// prefetch asks for all that copyRun will read of some runs. They are short and far apart, so each would wait for memory.
func (b *Binning) prefetch(runs []run, triangles [][3]uint32) {
	const fewPoints = 320
	if len(b.points) <= fewPoints {
		prefetch.Start(b.points)
	}
	for _, r := range runs {
		if int(r.to) <= len(triangles) {
			prefetch.Start(triangles[r.from:r.to])
			prefetch.Start(b.flags[r.from:r.to])
		}
	}
	if len(b.points) <= fewPoints {
		return
	}
	for _, r := range runs {
		if int(r.to) <= len(triangles) {
			for _, corner := range &triangles[(r.from+r.to)/2] {
				prefetch.Around(&b.points[corner])
			}
		}
	}
}

// copyRun writes consecutive triangles, from the object's first'th, to the start of out, relative to a tile's corner.
func (b *Binning) copyRun(out []tile.Triangle, triangles [][3]uint32, first uint32, corner geom.Point) {
	out, flags, points := out[:len(triangles)], b.flags[first:][:len(triangles)], b.points
	for t := range triangles {
		p, q, r, to := &points[triangles[t][0]], &points[triangles[t][1]], &points[triangles[t][2]], &out[t]
		to.V[0].X, to.V[0].Y, to.V[0].Z = p.X-corner.X, p.Y, p.Z-corner.Z
		to.V[1].X, to.V[1].Y, to.V[1].Z = q.X-corner.X, q.Y, q.Z-corner.Z
		to.V[2].X, to.V[2].Y, to.V[2].Z = r.X-corner.X, r.Y, r.Z-corner.Z
		to.Flags = tile.TriangleFlags(flags[t])
	}
	for t := 0; b.mirrored && t < len(out); t++ {
		out[t].V[1], out[t].V[2] = out[t].V[2], out[t].V[1]
	}
}

// sorter is the scratch in which runs of triangles are gathered into a bin for each tile.
type sorter struct {
	bins   []bin
	counts []int // of each bin's runs
	filed  []filedRun
	index  map[geom.Coord]int32
	// recent spares nearly all look-ups in index. An entry is only a guess, so it is never cleared.
	recent [16][16]int32
}

type filedRun struct {
	run
	bin int32
}

var sorters = sync.Pool{New: func() any {
	return &sorter{index: map[geom.Coord]int32{}, filed: make([]filedRun, 0, 2*blockSize)}
}}

// file adds a run, whose hashes add up to sum, to each of some tiles.
func (s *sorter) file(tiles span, r run, sum PartialHash) {
	for j := tiles.lowJ; j <= tiles.highJ; j++ {
		for i := tiles.lowI; i <= tiles.highI; i++ {
			at := s.binAt(geom.Coord{I: i, J: j})
			s.bins[at].sum = s.bins[at].sum.Add(sum)
			s.counts[at]++
			s.filed = append(s.filed, filedRun{r, at})
		}
	}
}

func (s *sorter) binAt(c geom.Coord) int32 {
	guess := &s.recent[c.J&15][c.I&15]
	if int(*guess) < len(s.bins) && s.bins[*guess].coord == c {
		return *guess
	}
	at, known := s.index[c]
	if !known {
		at = int32(len(s.bins))
		s.index[c] = at
		s.bins, s.counts = append(s.bins, bin{coord: c}), append(s.counts, 0)
	}
	*guess = at
	return at
}

// finish returns the bins in memory of their own, and empties the sorter.
func (s *sorter) finish() []bin {
	bins, runs := slices.Clone(s.bins), make([]run, len(s.filed))
	for i, count := range s.counts {
		bins[i].runs, runs = runs[:0:count], runs[count:]
		delete(s.index, bins[i].coord) // clear would cost as much as the largest object so far
	}
	for _, f := range s.filed {
		p := &bins[f.bin]
		if last := len(p.runs) - 1; last >= 0 && p.runs[last].to == f.from {
			p.runs[last].to = f.to
		} else {
			p.runs = append(p.runs, f.run)
		}
	}
	s.bins, s.counts, s.filed = s.bins[:0], s.counts[:0], s.filed[:0]
	return bins
}
