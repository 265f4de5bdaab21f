package heightmap

import (
	"encoding/binary"
	"io"
	"math"
	"math/bits"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
)

// Layout is what is known of a raw file, which has no header. Whatever is zero is worked out from the file's size.
type Layout struct {
	// SampleBytes is 1 or 2.
	SampleBytes   int
	Columns, Rows int
}

// ReadRaw reads unsigned little-endian samples, row by row.
func ReadRaw(pool *parallel.Pool, file io.ReaderAt, size int64, layout Layout) ([]mesh.Instance, error) {
	layout, err := layout.complete(size)
	if err != nil {
		return nil, err
	}
	g := &grid{layout.Columns, layout.Rows, make([]uint16, layout.Columns*layout.Rows)}
	const stretch = 1 << 16
	if err := pool.Each((len(g.samples)+stretch-1)/stretch, func(n int) error {
		samples := g.samples[n*stretch : min(len(g.samples), (n+1)*stretch)]
		data := make([]byte, len(samples)*layout.SampleBytes)
		err := scan.ReadFull(file, data, int64(n*stretch*layout.SampleBytes))
		for i := range samples {
			if layout.SampleBytes == 1 {
				samples[i] = widen(data[i])
			} else {
				samples[i] = binary.LittleEndian.Uint16(data[2*i:])
			}
		}
		return err
	}); err != nil {
		return nil, err
	}
	if looksSwapped(g.samples) {
		return nil, diag.New("heightmap_byte_order", "the samples are noise as they stand, and terrain with their bytes swapped; "+
			"export the heightmap again in little-endian (Windows, IBM PC) byte order, or as PNG")
	}
	return g.instances(pool)
}

func (l Layout) complete(size int64) (Layout, error) {
	depths, kind := []int64{2, 1}, "8- or 16-bit"
	if l.SampleBytes != 0 {
		depths, kind = []int64{int64(l.SampleBytes)}, map[int]string{1: "8-bit", 2: "16-bit"}[l.SampleBytes]
	}
	square := l.Columns == 0
	for _, depth := range depths {
		columns, rows := int64(l.Columns), int64(l.Rows)
		if square {
			columns = int64(math.Sqrt(float64(size / depth)))
			rows = columns
		}
		if columns == 0 || columns > size || size%(columns*depth) != 0 || size/(columns*depth) != rows {
			continue
		}
		if square && l.SampleBytes == 0 && depth == 1 && columns%2 == 0 {
			return l, diag.New("heightmap_size", "%d bytes may be %d by %d samples of 8 bits, %d by %d of 16, or floats, which "+
				"cannot be read; give the [[source]] its columns and rows, as in samples = [%d, %d]",
				size, columns, rows, columns, rows/2, columns, rows)
		}
		return Layout{int(depth), int(columns), int(rows)}, checkShape(columns, rows)
	}
	if square {
		return l, diag.New("heightmap_size", "%d bytes are not a square of %s samples; give the [[source]] its columns and rows, "+
			"as in samples = [1025, 513], or export the file again if it is cut short", size, kind)
	}
	return l, diag.New("heightmap_size", "%d bytes are not %d by %d %s samples; correct the source's samples, "+
		"or export the file again with no header", size, l.Columns, l.Rows, kind)
}

// looksSwapped reports whether neighbours differ by an eighth of the full scale on average, which no terrain does, and
// by far less in the other byte order. A few samples show nothing.
func looksSwapped(samples []uint16) bool {
	var asIs, swapped int64
	for i := 1; i < len(samples); i++ {
		a, b := samples[i-1], samples[i]
		asIs += int64(max(a, b) - min(a, b))
		a, b = bits.ReverseBytes16(a), bits.ReverseBytes16(b)
		swapped += int64(max(a, b) - min(a, b))
	}
	return len(samples) >= 32*32 && asIs > int64(len(samples))*math.MaxUint16/8 && asIs > 8*swapped
}
