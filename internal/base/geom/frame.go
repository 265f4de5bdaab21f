package geom

// Frame is the up axis of a manifest or a file. Y-up (x, y, z) is Z-up (x, -z, y).
type Frame uint8

// The two frames; both are right-handed.
const (
	YUp Frame = iota
	ZUp
)

// In converts a position from this frame to the internal one.
func (f Frame) In(v Vec) Vec {
	if f == ZUp {
		return Vec{v[0], v[2], 0 - v[1]} // unlike -x, 0 - x never gives a negative zero
	}
	return v
}

// Out converts a position from the internal frame to this one.
func (f Frame) Out(v Vec) Vec {
	if f == ZUp {
		return Vec{v[0], 0 - v[2], v[1]}
	}
	return v
}

// BoxIn converts a box that is not empty from this frame to the internal one.
func (f Frame) BoxIn(b Box) Box { return EmptyBox().With(f.In(b.Min)).With(f.In(b.Max)) }

// BoxOut converts a box that is not empty from the internal frame to this one.
func (f Frame) BoxOut(b Box) Box { return EmptyBox().With(f.Out(b.Min)).With(f.Out(b.Max)) }

// TileIn is the inverse of [Frame.TileOut], for numbers that fit a [Coord].
func (f Frame) TileIn(tile [2]int) Coord {
	if f == ZUp {
		tile[1] = -1 - tile[1]
	}
	return Coord{int32(tile[0]), int32(tile[1])}
}

// TileOut returns the [i, j] by which users of this frame know a tile.
func (f Frame) TileOut(c Coord) [2]int {
	if f == ZUp {
		return [2]int{int(c.I), -1 - int(c.J)}
	}
	return [2]int{int(c.I), int(c.J)}
}
