package heightmap

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"

	"navwatch/internal/base/diag"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
)

// RawReader returns a reader of unsigned little-endian samples, row by row, with 1 or 2 bytes to a sample. Given 0, it
// works that out from the file's size.
func RawReader(sampleBytes int) func(*scan.File) (*mesh.Document, error) {
	return func(file *scan.File) (*mesh.Document, error) { return readRaw(file, sampleBytes) }
}

func readRaw(file *scan.File, sampleBytes int) (*mesh.Document, error) {
	columns, rows, err := shapeOf(file, int64(sampleBytes))
	if err != nil {
		return nil, err
	}
	data, err := file.Bytes(0, file.Size)
	if err != nil {
		return nil, err
	}
	g := &grid{int(columns), int(rows), make([]uint16, columns*rows)}
	for i := range g.samples {
		if len(data) == len(g.samples) {
			g.samples[i] = uint16(data[i]) * 0x101 // the same share of the full scale
		} else {
			g.samples[i] = binary.LittleEndian.Uint16(data[2*i:])
		}
	}
	if looksSwapped(g.samples) {
		return nil, diag.New("heightmap_byte_order", "the samples are noise as they stand, and terrain with their bytes swapped; "+
			"export the heightmap again in little-endian (Windows, IBM PC) byte order, or as PNG")
	}
	return g.document(file.Pool)
}

// shapeOf returns the source's columns and rows if they fit the file's size, or else those of a square that does.
func shapeOf(file *scan.File, sampleBytes int64) (columns, rows int64, err error) {
	depths, kind := []int64{2, 1}, "8- or 16-bit"
	if sampleBytes != 0 {
		depths, kind = []int64{sampleBytes}, fmt.Sprint(8*sampleBytes, "-bit")
	}
	size, square := file.Size, file.Samples[0] == 0
	for _, depth := range depths {
		columns, rows = int64(file.Samples[0]), int64(file.Samples[1])
		if square {
			columns = int64(math.Sqrt(float64(size / depth)))
			rows = columns
		}
		if columns == 0 || columns > size || size%(columns*depth) != 0 || size/(columns*depth) != rows {
			continue
		}
		if square && sampleBytes == 0 && depth == 1 && columns%2 == 0 {
			return 0, 0, diag.New("heightmap_size", "%d bytes may be %d by %d samples of 8 bits, %d by %d of 16, or floats, which "+
				"cannot be read; give the [[source]] its columns and rows, as in samples = [%d, %d]",
				size, columns, rows, columns, rows/2, columns, rows)
		}
		return columns, rows, checkShape(columns, rows)
	}
	if square {
		return 0, 0, diag.New("heightmap_size", "%d bytes are not a square of %s samples; give the [[source]] its columns and rows, "+
			"as in samples = [1025, 513], or export the file again if it is cut short", size, kind)
	}
	return 0, 0, diag.New("heightmap_size", "%d bytes are not %d by %d %s samples; correct the source's samples, "+
		"or export the file again with no header", size, columns, rows, kind)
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
