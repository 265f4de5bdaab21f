package tile

import (
	"encoding/binary"
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/wire"
)

// Tile keys hash the encodings of settings and shapes, and stores hold that of shapes, so a change to either rebuilds
// every store. A farm sends whole inputs, so any change in this file needs a new farm format.

// numbers lists the settings and the bounds in the order of their encoding.
func (in *Input) numbers() [14]*int32 {
	s, b := &in.Settings, &in.Bounds
	return [...]*int32{
		&s.TileVoxels, &s.Height, &s.Radius, &s.Step, &s.Gap, &s.Rise, &s.HeightTolerance, &s.Simplify,
		&b.Min.X, &b.Min.Y, &b.Min.Z, &b.Max.X, &b.Max.Y, &b.Max.Z,
	}
}

// AppendSettings appends the encoding of the input's settings and bounds.
func (in *Input) AppendSettings(data []byte) []byte {
	for _, number := range in.numbers() {
		data = binary.LittleEndian.AppendUint32(data, uint32(*number))
	}
	return append(data, in.Settings.Method.String()...)
}

// decodeSettings reads what [Input.AppendSettings] wrote, and reports whether a manifest can lead to these settings.
func (in *Input) decodeSettings(data []byte) bool {
	const leastTileVoxels, mostRadius = 8, (geom.MaxRadiusVoxels + 1) * geom.Voxel
	for _, number := range in.numbers() {
		if len(data) < 4 {
			return false
		}
		*number = int32(binary.LittleEndian.Uint32(data))
		data = data[4:]
	}
	s := &in.Settings
	method := slices.Index(methodNames, string(data))
	s.Method = Method(method)
	lengths := []int32{s.Height, s.Radius, s.Step, s.Gap, s.Rise, s.HeightTolerance, s.Simplify}
	return method >= 0 && leastTileVoxels <= s.TileVoxels && s.TileVoxels <= geom.MaxTileVoxels &&
		slices.Min(lengths) >= 0 && slices.Max(lengths) <= geom.MaxCoordinate && max(s.Radius, s.Gap) <= mostRadius && s.Step <= s.Height
}

// Encode appends the input, which must not have been through a builder.
func (in *Input) Encode(w *wire.Writer) {
	w.Bytes(in.AppendSettings(nil))
	w.Count(len(in.Brushes) + len(in.Volumes))
	for _, b := range in.Brushes {
		Shape{Shape: b.Shape, Brush: true, Subtract: b.Subtract}.Encode(w)
	}
	for _, v := range in.Volumes {
		Shape{Shape: v.Shape, Area: v.Area}.Encode(w)
	}
	wire.WriteList(w, in.MeshVolumes, func(v MeshVolume) {
		w.Uint(uint64(v.Area))
		appendTriangles(w, v.Faces)
	})
	appendTriangles(w, in.Triangles)
}

// Decode overwrites the input with what [Input.Encode] wrote. It fails the reader on any value that no manifest can
// lead to, since the builders size their memory by the settings and trust the rest.
func (in *Input) Decode(r *wire.Reader) {
	*in = Input{Triangles: in.Triangles}
	r.Require(in.decodeSettings(r.Bytes()))
	for n := r.Count(); n > 0 && r.Require(true); n-- {
		in.AddShape(DecodeShape(r))
	}
	in.MeshVolumes = wire.ReadList(r, func() MeshVolume {
		return MeshVolume{Area: AreaID(r.Index(int(Blocked) + 1)), Faces: readTriangles(r, nil)}
	})
	in.Triangles = readTriangles(r, in.Triangles)
}

// Encode appends the shape.
func (s Shape) Encode(w *wire.Writer) {
	w.Bool(s.Brush)
	w.Bool(s.Subtract)
	w.Uint(uint64(s.Area))
	w.Uint(uint64(s.Form))
	w.Float(s.Yaw)
	w.Count(len(s.Corners))
	for _, v := range append([]geom.Vec{s.Center, s.Half}, s.Corners...) {
		for _, x := range v {
			w.Float(x + 0) // so that the two zeros are one
		}
	}
}

// DecodeShape reads what [Shape.Encode] wrote for a shape in grid units.
func DecodeShape(r *wire.Reader) Shape {
	vector := func() geom.Vec {
		v := geom.Vec{r.Float(), r.Float(), r.Float()}
		r.Require(max(math.Abs(v[0]), math.Abs(v[1]), math.Abs(v[2])) <= math.MaxInt32)
		return v
	}
	s := Shape{Brush: r.Bool(), Subtract: r.Bool(), Area: AreaID(r.Index(int(Blocked) + 1))}
	s.Shape = geom.Shape{Form: geom.Form(r.Index(int(geom.Prism) + 1)), Yaw: r.Float()}
	corners := r.Count()
	s.Center, s.Half = vector(), vector()
	isPrism := s.Form == geom.Prism
	r.Require(min(s.Half[0], s.Half[1], s.Half[2]) >= 0 && isPrism == (corners >= 3) && (!isPrism || !s.Brush))
	for ; corners > 0 && r.Require(true); corners-- {
		s.Corners = append(s.Corners, vector())
	}
	return s
}

// Triangles are nearly all of an input, and the build encodes them for every worker, so this part must be quick. Each
// has a header byte, its flags if they differ from the last, and three corners. Most corners have just been seen,
// and are one byte: their slot in a table that both sides keep. Others are differences from the last new corner.
type recentPoints [128]geom.Point

// newFlags is a bit of the header. Bit k, from 0 to 2, marks a new corner.
const newFlags = 1 << 3

func slotOf(p geom.Point) uint8 {
	return uint8((uint32(p.X)*0x9E3779B1 + uint32(p.Y)*0x85EBCA77 + uint32(p.Z)*0xC2B2AE3D) >> 25)
}

func appendTriangles(w *wire.Writer, triangles []Triangle) {
	var (
		recent recentPoints
		last   geom.Point
		flags  TriangleFlags
	)
	w.Count(len(triangles))
	out := *w
	for i := range triangles {
		t, header := &triangles[i], len(out)
		out = append(out, 0)
		if t.Flags != flags {
			flags = t.Flags
			out[header] |= newFlags
			out = binary.AppendUvarint(out, uint64(flags))
		}
		for k, p := range &t.V {
			slot := slotOf(p)
			if recent[slot] == p {
				out = append(out, slot)
				continue
			}
			out[header] |= 1 << k
			out = binary.AppendVarint(out, int64(p.X-last.X))
			out = binary.AppendVarint(out, int64(p.Y-last.Y))
			out = binary.AppendVarint(out, int64(p.Z-last.Z))
			recent[slot], last = p, p
		}
	}
	*w = out
}

func readTriangles(r *wire.Reader, scratch []Triangle) []Triangle {
	var (
		recent recentPoints
		last   geom.Point
		flags  TriangleFlags
	)
	const firstRoom = 1 << 16 // a false count must not take memory before the bytes prove it
	count := r.Count()
	triangles := slices.Grow(scratch[:0], min(count, firstRoom))
	for ; count > 0 && r.Require(true); count-- {
		header := r.Index(2 * newFlags)
		if header&newFlags != 0 {
			flags = TriangleFlags(r.Index(math.MaxInt32))
			r.Require(flags.ClipColumn() == 0 && flags.Area() <= Blocked)
		}
		t := Triangle{Flags: flags}
		for k := range t.V {
			if header&(1<<k) == 0 {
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
