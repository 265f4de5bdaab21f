// Package payload encodes the objects of a farm, and checks them as it decodes.
//
// An input is a run of tiles, each a key and a job: all that a worker knows of the level. A result is a run of tiles,
// each with its key and the time that it took.
package payload

import (
	"encoding/binary"
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/wire"
	"navwatch/internal/tile"
)

// Format changes with these encodings, and with that of the messages that name them.
const Format = 1

// AppendJob adds a tile to an input.
func AppendJob(w *wire.Writer, key tile.Key, job *tile.Input) {
	s := job.Settings
	w.Bytes(key[:])
	w.Index(int32(s.Method))
	for _, v := range [...]int32{s.TileVoxels, s.Height, s.Radius, s.Step, s.Rise, s.HeightTolerance, s.Simplify} {
		w.Int(v)
	}
	appendPoint(w, job.Bounds.Min)
	appendPoint(w, job.Bounds.Max)
	w.Count(len(job.Brushes))
	for i := range job.Brushes {
		appendShape(w, &job.Brushes[i].Shape)
		w.Bool(job.Brushes[i].Subtract)
	}
	w.Count(len(job.Volumes))
	for i := range job.Volumes {
		appendShape(w, &job.Volumes[i].Shape)
		w.Uint(uint64(job.Volumes[i].Area))
	}
	appendTriangles(w, job.Triangles)
}

// ReadJob overwrites job. It fails the reader on any value that no manifest can lead to, since the builders size
// their memory by the settings and trust the rest.
func ReadJob(r *wire.Reader, job *tile.Input) tile.Key {
	const leastTileVoxels, mostRadius = 8, 33 * geom.Voxel
	key := readKey(r)
	within := func(least, most int32) int32 {
		v := r.Int()
		r.Require(least <= v && v <= most)
		return v
	}
	length := func() int32 { return within(0, geom.MaxCoordinate) }
	job.Settings = tile.Settings{
		Method: tile.Method(r.Index(int(tile.BSP) + 1)), TileVoxels: within(leastTileVoxels, geom.MaxTileVoxels), Height: length(), Radius: within(0, mostRadius),
		Step: length(), Rise: length(), HeightTolerance: length(), Simplify: length(),
	}
	r.Require(job.Settings.Step <= job.Settings.Height)
	job.Bounds = geom.GridBox{Min: readPoint(r), Max: readPoint(r)}
	job.Brushes, job.Volumes, job.ClipColumns = job.Brushes[:0], job.Volumes[:0], nil
	for n := r.Count(); n > 0 && r.Require(true); n-- {
		brush := tile.Brush{Shape: readShape(r), Subtract: r.Bool()}
		r.Require(brush.Form != geom.Prism)
		job.Brushes = append(job.Brushes, brush)
	}
	for n := r.Count(); n > 0 && r.Require(true); n-- {
		job.Volumes = append(job.Volumes, tile.AreaVolume{Shape: readShape(r), Area: tile.AreaID(r.Index(int(tile.Blocked) + 1))})
	}
	job.Triangles = readTriangles(r, job.Triangles)
	return key
}

func readKey(r *wire.Reader) (key tile.Key) {
	given := r.Bytes()
	r.Require(len(given) == len(key))
	copy(key[:], given)
	return key
}

func appendPoint(w *wire.Writer, p geom.Point) {
	w.Int(p.X)
	w.Int(p.Y)
	w.Int(p.Z)
}

func readPoint(r *wire.Reader) geom.Point { return geom.Point{X: r.Int(), Y: r.Int(), Z: r.Int()} }

func appendShape(w *wire.Writer, s *geom.Shape) {
	w.Uint(uint64(s.Form))
	w.Float(s.Yaw)
	w.Count(len(s.Corners))
	for _, v := range append([]geom.Vec{s.Center, s.Half}, s.Corners...) {
		w.Float(v[0])
		w.Float(v[1])
		w.Float(v[2])
	}
}

func readShape(r *wire.Reader) geom.Shape {
	vector := func() geom.Vec {
		v := geom.Vec{r.Float(), r.Float(), r.Float()}
		r.Require(max(math.Abs(v[0]), math.Abs(v[1]), math.Abs(v[2])) <= math.MaxInt32)
		return v
	}
	s := geom.Shape{Form: geom.Form(r.Index(int(geom.Prism) + 1)), Yaw: r.Float()}
	corners := r.Count()
	s.Center, s.Half = vector(), vector()
	r.Require(min(s.Half[0], s.Half[1], s.Half[2]) >= 0 && (s.Form == geom.Prism) == (corners >= 3))
	for ; corners > 0 && r.Require(true); corners-- {
		s.Corners = append(s.Corners, vector())
	}
	return s
}

// Triangles are nearly all of an input, and the build encodes them for every worker, so this part must be quick. Each
// has a byte of flags, its markup if that differs from the last, and three corners. Most corners have just been seen,
// and are one byte: their slot in a table that both sides keep. Others are differences from the last new one.
type recentPoints [128]geom.Point

// newMarkup is a flag. Flag k, from 0 to 2, marks a new corner.
const newMarkup = 1 << 3

func slotOf(p geom.Point) uint8 {
	return uint8((uint32(p.X)*0x9E3779B1 + uint32(p.Y)*0x85EBCA77 + uint32(p.Z)*0xC2B2AE3D) >> 25)
}

func appendTriangles(w *wire.Writer, triangles []tile.Triangle) {
	var (
		recent recentPoints
		last   geom.Point
		markup tile.TriangleFlags
	)
	w.Count(len(triangles))
	out := *w
	for i := range triangles {
		t, flags := &triangles[i], len(out)
		out = append(out, 0)
		if t.Flags != markup {
			markup = t.Flags
			out[flags] |= newMarkup
			out = binary.AppendUvarint(out, uint64(markup))
		}
		for k, p := range &t.V {
			slot := slotOf(p)
			if recent[slot] == p {
				out = append(out, slot)
				continue
			}
			out[flags] |= 1 << k
			out = binary.AppendVarint(out, int64(p.X-last.X))
			out = binary.AppendVarint(out, int64(p.Y-last.Y))
			out = binary.AppendVarint(out, int64(p.Z-last.Z))
			recent[slot], last = p, p
		}
	}
	*w = out
}

func readTriangles(r *wire.Reader, scratch []tile.Triangle) []tile.Triangle {
	var (
		recent recentPoints
		last   geom.Point
		markup tile.TriangleFlags
	)
	const firstRoom = 1 << 16 // a false count must not take memory before the bytes prove it
	count := r.Count()
	triangles := slices.Grow(scratch[:0], min(count, firstRoom))
	for ; count > 0 && r.Require(true); count-- {
		flags := r.Index(2 * newMarkup)
		if flags&newMarkup != 0 {
			markup = tile.TriangleFlags(r.Index(math.MaxInt32))
			r.Require(markup.ClipColumn() == 0 && markup.Area() <= tile.Blocked)
		}
		t := tile.Triangle{Flags: markup}
		for k := range t.V {
			if flags&(1<<k) == 0 {
				t.V[k] = recent[r.Index(len(recent))]
				continue
			}
			last = geom.Point{X: last.X + r.Int(), Y: last.Y + r.Int(), Z: last.Z + r.Int()}
			r.Require(-geom.MaxCoordinate <= last.Y && last.Y <= geom.MaxCoordinate)
			recent[slotOf(last)], t.V[k] = last, last
		}
		triangles = append(triangles, t)
	}
	return triangles
}
