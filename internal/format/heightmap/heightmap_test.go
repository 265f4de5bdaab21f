package heightmap

import (
	"encoding/binary"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
	"reflect"
	"strings"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
	"navwatch/internal/testing/testformat"
)

var pngReader = testformat.Reader(ReadPNG)

type layout struct{ sampleBytes, columns, rows int }

func rawReader(l layout) testformat.Reader {
	return func(file *scan.File) (*mesh.Document, error) {
		file.Samples = [2]int{l.columns, l.rows}
		return RawReader(l.sampleBytes)(file)
	}
}

// asPNG paints a picture with one colour a pixel, row by row.
func asPNG(t testing.TB, picture draw.Image, colorOf func(i int) color.Color) string {
	extent := picture.Bounds().Size()
	for i := range extent.X * extent.Y {
		picture.Set(i%extent.X, i/extent.X, colorOf(i))
	}
	var data strings.Builder
	if err := png.Encode(&data, picture); err != nil {
		t.Fatal(err)
	}
	return data.String()
}

func asRaw(order binary.AppendByteOrder, count int, sample func(i int) uint16) string {
	var data []byte
	for i := range count {
		data = order.AppendUint16(data, sample(i))
	}
	return string(data)
}

// The ramp has three columns and two rows, and rises by a fifth from each sample to the next.
var (
	rampBox = image.Rect(0, 0, 3, 2)
	ramp    = [][3]geom.Vec{
		{{0, 0, 0}, {0, 0.6, 1}, {0.5, 0.8, 1}}, {{0, 0, 0}, {0.5, 0.8, 1}, {0.5, 0.2, 0}},
		{{0.5, 0.2, 0}, {0.5, 0.8, 1}, {1, 1, 1}}, {{0.5, 0.2, 0}, {1, 1, 1}, {1, 0.4, 0}},
	}
)

func rampGrey(i int) color.Color { return color.Gray{uint8(51 * i)} }

func rampPNGs(t testing.TB) map[string]string {
	var greys color.Palette
	for i := range 6 {
		greys = append(greys, rampGrey(5-i))
	}
	return map[string]string{
		"grey":      asPNG(t, image.NewGray(rampBox), rampGrey),
		"grey 16":   asPNG(t, image.NewGray16(rampBox), rampGrey),
		"colour":    asPNG(t, image.NewRGBA(rampBox), rampGrey),
		"colour 16": asPNG(t, image.NewRGBA64(rampBox), rampGrey),
		"palette":   asPNG(t, image.NewPaletted(rampBox, greys), rampGrey),
		"red":       asPNG(t, image.NewRGBA(rampBox), func(i int) color.Color { return color.RGBA{uint8(51 * i), 0, 0, 255} }),
		"tinted": asPNG(t, image.NewRGBA(rampBox), func(i int) color.Color {
			if i == 1 {
				return color.RGBA{49, 51, 53, 255}
			}
			return rampGrey(i)
		}),
	}
}

func TestSpellingsOfOneRamp(t *testing.T) {
	for name, data := range rampPNGs(t) {
		t.Run(name, func(t *testing.T) { pngReader.Gives(t, data, ramp) })
	}
	for depth, data := range map[int]string{
		1: "\x00\x33\x66\x99\xcc\xff",
		2: asRaw(binary.LittleEndian, 6, func(i int) uint16 { return uint16(0x3333 * i) }),
	} {
		rawReader(layout{depth, 3, 2}).Gives(t, data, ramp)
		rawReader(layout{0, 3, 2}).Gives(t, data, ramp)
	}
}

func TestAllSixteenBitsCount(t *testing.T) {
	const y = 0x0102 / 65535.0
	want := [][3]geom.Vec{{{0, y, 0}, {0, y, 1}, {1, y, 1}}, {{0, y, 0}, {1, y, 1}, {1, y, 0}}}
	rawReader(layout{}).Gives(t, strings.Repeat("\x02\x01", 4), want)
	pngReader.Gives(t, asPNG(t, image.NewGray16(image.Rect(0, 0, 2, 2)), func(int) color.Color { return color.Gray16{0x0102} }), want)
}

func TestBlocksJoinAndAnEditChangesOne(t *testing.T) {
	const columns, rows = 2*blockCells + 7, blockCells + 2
	read := func(hill int) []mesh.Instance {
		instances, problem := rawReader(layout{2, columns, rows}).Read(t, asRaw(binary.LittleEndian, columns*rows, func(i int) uint16 {
			if i == hill {
				return math.MaxUint16
			}
			return uint16(3 * i)
		}))
		if problem != nil || len(instances) != 6 {
			t.Fatalf("%d blocks, problem %v", len(instances), problem)
		}
		return instances
	}
	before, after := read(-1), read(10*columns+blockCells+10)
	for i := range before {
		if same := reflect.DeepEqual(before[i], after[i]); same == (i == 1) {
			t.Errorf("%s: unchanged is %v", before[i].Name, same)
		}
	}
	faces, positions := testformat.Faces(before), map[geom.Vec]bool{}
	for _, f := range faces {
		positions[f[0]], positions[f[1]], positions[f[2]] = true, true, true
		if f[1].Sub(f[0]).Cross(f[2].Sub(f[0]))[1] <= 0 {
			t.Fatalf("%v faces down", f)
		}
	}
	if len(positions) != columns*rows || len(faces) != 2*(columns-1)*(rows-1) {
		t.Errorf("%d positions and %d triangles", len(positions), len(faces))
	}
}

func TestRawErrors(t *testing.T) {
	zeros := func(n int) string { return string(make([]byte, n)) }
	rawReader(layout{}).Refuses(t, []testformat.BadFile{
		{Data: zeros(16), Code: "heightmap_size", Says: "may be 4 by 4 samples of 8 bits, 4 by 2 of 16"},
		{Data: zeros(12), Code: "heightmap_size", Says: "not a square"},
		{Data: zeros(2), Code: "heightmap_size", Says: "at least 2 by 2"},
		{Data: asRaw(binary.BigEndian, 33*33, func(i int) uint16 { return uint16(53 * i) }), Code: "heightmap_byte_order", Says: "little-endian"},
	})
	rawReader(layout{sampleBytes: 2}).Refuses(t, []testformat.BadFile{{Data: zeros(9), Code: "heightmap_size", Says: "square of 16-bit"}})
	rawReader(layout{0, 3, 2}).Refuses(t, []testformat.BadFile{{Data: zeros(24), Code: "heightmap_size", Says: "not 3 by 2"}})
	rawReader(layout{0, math.MaxInt, math.MaxInt}).Refuses(t, []testformat.BadFile{{Data: zeros(2), Code: "heightmap_size", Says: "correct"}})
}

func TestPNGErrors(t *testing.T) {
	good := rampPNGs(t)["grey"]
	promising := func(side uint32) string {
		number := string(binary.BigEndian.AppendUint32(nil, side))
		return good[:16] + number + number + good[24:]
	}
	filled := func(c color.Color) string {
		return asPNG(t, image.NewNRGBA(rampBox), func(int) color.Color { return c })
	}
	pngReader.Refuses(t, []testformat.BadFile{
		{Data: promising(math.MaxUint32), Code: "too_large", Says: "limit"},
		{Data: promising(9000), Code: "png_damaged", Says: "promises 9000 by 9000"},
		{Data: promising(1), Code: "heightmap_size", Says: "at least 2 by 2"},
		{Data: promising(4), Code: "png_damaged", Says: "checksum"},
		{Data: "\xff\xd8\xff\xe0", Code: "png_damaged", Says: "does not start as a PNG"},
		{Data: filled(color.NRGBA{128, 128, 255, 255}), Code: "heightmap_colour", Says: "column 0, row 0 has the colour #8080ff"},
		{Data: filled(color.NRGBA{9, 9, 9, 100}), Code: "heightmap_transparent", Says: "flatten"},
	})
	pngReader.RefusesCuts(t, good)
}

func FuzzReadPNG(f *testing.F) {
	for _, data := range rampPNGs(f) {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data string) { _, _ = pngReader.Read(t, data) })
}

func FuzzReadRaw(f *testing.F) {
	f.Add("123456", uint8(1), uint32(3), uint32(2))
	f.Add("12345678", uint8(0), uint32(0), uint32(0))
	f.Fuzz(func(t *testing.T, data string, depth uint8, columns, rows uint32) {
		_, _ = rawReader(layout{int(depth % 3), int(columns), int(rows)}).Read(t, data)
	})
}
