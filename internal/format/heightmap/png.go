package heightmap

import (
	"encoding/binary"
	"errors"
	"image"
	"image/color"
	"image/png"
	"math"
	"strings"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
)

// ReadPNG reads a picture's brightness as height. Gamma and colour profiles are not applied: the samples are data.
func ReadPNG(file *scan.File) (*mesh.Document, error) {
	if err := checkPNG(file); err != nil {
		return nil, err
	}
	picture, err := png.Decode(file.From(0))
	if err != nil {
		return nil, damaged(file.Pool, err)
	}
	g, err := gridOf(file.Pool, picture)
	if err != nil {
		return nil, err
	}
	return g.document(file.Pool)
}

func damaged(pool *parallel.Pool, err error) error {
	if _, worded := errors.AsType[*diag.Diagnostic](err); worded || pool.Err() != nil {
		return err
	}
	return diag.New("png_damaged", "the PNG is damaged (%s); save it again", strings.TrimPrefix(err.Error(), "png: "))
}

// deflateRatio is the most that deflate can shrink anything: a match of 258 bytes in two bits.
const deflateRatio = 1032

// channels holds the number of channels by PNG's colour type.
var channels = map[byte]int64{0: 1, 2: 3, 3: 1, 4: 2, 6: 4}

// checkPNG refuses a file that cannot hold its picture, since the decoder allocates all of that before it reads any.
func checkPNG(file *scan.File) error {
	const signature, opening = "\x89PNG\r\n\x1a\n", "\x00\x00\x00\x0dIHDR"
	var header struct {
		Start           [len(signature + opening)]byte
		Columns, Rows   uint32
		Bits, ColorType byte
	}
	err := binary.Read(file.From(0), binary.BigEndian, &header)
	if err != nil && file.Size >= int64(binary.Size(header)) {
		return err
	}
	if string(header.Start[:]) != signature+opening {
		return diag.New("png_damaged", "this does not start as a PNG file does; save the heightmap again as an 8- or 16-bit grey PNG")
	}
	columns, rows := int64(header.Columns), int64(header.Rows)
	if err := checkShape(columns, rows); err != nil {
		return err
	}
	packed, err := packedBytes(file, int64(len(signature)))
	if err == nil && columns*rows*channels[header.ColorType]*int64(header.Bits)/8 > packed*deflateRatio {
		return diag.New("png_damaged", "the header promises %d by %d pixels, which its %d bytes of data cannot hold; "+
			"save the PNG again", columns, rows, packed)
	}
	return err
}

// packedBytes follows the chunks to the last, and adds up those that hold pixels.
func packedBytes(file *scan.File, at int64) (total int64, err error) {
	const frame = 12 // length, type and checksum
	for chunk := make([]byte, 8); at+frame <= file.Size; {
		if _, err := file.ReadAt(chunk, at); err != nil {
			return 0, err
		}
		length := int64(binary.BigEndian.Uint32(chunk))
		switch string(chunk[4:]) {
		case "IDAT":
			total += length
		case "IEND":
			return total, nil
		}
		at += frame + length
	}
	return 0, diag.New("png_cut_short", "the file ends at byte %d, before its picture does; save the PNG again", file.Size)
}

// tint is how far the channels of a grey may differ. Painting and lossy compression leave a little, and the colours of
// a texture, a normal map or a tinted relief are far beyond it.
const tint = math.MaxUint16 / 16

func gridOf(pool *parallel.Pool, picture image.Image) (*grid, error) {
	extent := picture.Bounds().Size()
	g := &grid{extent.X, extent.Y, make([]uint16, extent.X*extent.Y)}
	pixels := picture.(image.RGBA64Image) // as are all that the decoder makes
	redOnly := isRedOnly(pixels)
	return g, pool.Each(g.rows, func(row int) error {
		for column := range g.columns {
			c := pixels.RGBA64At(column, row)
			switch {
			case c.A < math.MaxUint16-tint:
				return diag.New("heightmap_transparent", "the pixel in column %d, row %d is transparent, so its height is unclear; "+
					"flatten the picture, and save it without alpha", column, row)
			case c.A < math.MaxUint16:
				c = color.RGBA64(color.NRGBA64Model.Convert(c).(color.NRGBA64))
			}
			if redOnly {
				c.G, c.B = c.R, c.R
			}
			if max(c.R, c.G, c.B)-min(c.R, c.G, c.B) > tint {
				return diag.New("heightmap_colour", "the pixel in column %d, row %d has the colour #%02x%02x%02x, and heights are shades "+
					"of grey; save the heightmap as a grey PNG or, if this is a texture, narrow the source's glob",
					column, row, c.R>>8, c.G>>8, c.B>>8)
			}
			g.samples[row*g.columns+column] = uint16((int(c.R) + int(c.G) + int(c.B) + 1) / 3)
		}
		return nil
	})
}

// isRedOnly knows the way in which engines save a texture of one channel.
func isRedOnly(pixels image.RGBA64Image) bool {
	extent := pixels.Bounds().Size()
	for row := range extent.Y {
		for column := range extent.X {
			if c := pixels.RGBA64At(column, row); c.G != 0 || c.B != 0 {
				return false
			}
		}
	}
	return true
}
