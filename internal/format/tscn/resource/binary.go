package resource

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/klauspost/compress/zstd"

	"navwatch/internal/base/diag"
	"navwatch/internal/format/scan"
)

const plainMagic, compressedMagic = "RSRC", "RSCC"

// binaryReader reads little-endian fields. After its first error, every field is zero.
type binaryReader struct {
	data []byte
	at   int
	err  error

	hasUIDs, hasDoubles bool
	names               []string
	externals           []*External
	resources           []*Resource
}

func damaged(what string) error {
	return diag.New("godot_damaged", "this binary resource is damaged: %s; restore it, or save it again in Godot", what)
}

func (r *binaryReader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
	r.at = len(r.data)
}

func (r *binaryReader) bytes(length int) []byte {
	if length > len(r.data)-r.at {
		r.fail(damaged("it is cut short"))
		return make([]byte, min(length, 8))
	}
	r.at += length
	return r.data[r.at-length : r.at : r.at]
}

func (r *binaryReader) uint16() int    { return int(binary.LittleEndian.Uint16(r.bytes(2))) }
func (r *binaryReader) uint32() int    { return int(binary.LittleEndian.Uint32(r.bytes(4))) }
func (r *binaryReader) uint64() uint64 { return binary.LittleEndian.Uint64(r.bytes(8)) }

// count reads the length of a list whose items take at least some bytes each.
func (r *binaryReader) count(itemBytes int) int {
	count := r.uint32() & math.MaxInt32 // the top bit is a flag
	if count > (len(r.data)-r.at)/itemBytes {
		r.fail(damaged("it is cut short"))
		return 0
	}
	return count
}

func (r *binaryReader) text() string { return strings.TrimRight(string(r.bytes(r.count(1))), "\x00") }

func (r *binaryReader) uid() UID {
	if id := r.uint64(); r.hasUIDs && id != math.MaxUint64 {
		return UID(id)
	}
	return 0
}

// name reads an index into the file's names, or a text in its place.
func (r *binaryReader) name() string {
	index := r.uint32()
	if index > math.MaxInt32 {
		r.at -= 4
		return r.text()
	}
	return item(r, r.names, index)
}

func item[T any](r *binaryReader, list []T, index int) (found T) {
	if index < 0 || index >= len(list) {
		r.fail(damaged("it refers to something that it lacks"))
		return found
	}
	return list[index]
}

// openBinary returns a reader that stands after the magic, and has at least some bytes, or all.
func openBinary(file *scan.File, wanted int64) (*binaryReader, error) {
	const headBytes = 16
	head, err := file.Bytes(0, headBytes)
	if err != nil {
		return nil, err
	}
	r := &binaryReader{data: head}
	if string(r.bytes(4)) == plainMagic {
		r.data, err = file.Bytes(0, wanted)
		return r, err
	}
	const zstandard, mostBlockBytes, mostRatio = 2, 1 << 24, 1000
	method, blockBytes, total := r.uint32(), int64(r.uint32()), int64(r.uint32())
	if method != zstandard || blockBytes == 0 || blockBytes > mostBlockBytes || total > mostBlockBytes+mostRatio*file.Size {
		return nil, damaged("it is not compressed as Godot does it")
	}
	tableBytes := 4 * (total/blockBytes + 1)
	table, err := file.Bytes(headBytes, tableBytes)
	if err != nil {
		return nil, err
	}
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(mostBlockBytes))
	if err != nil {
		return nil, err
	}
	defer decoder.Close()
	sizes, offset := &binaryReader{data: table}, headBytes+tableBytes
	var data, plain []byte
	for int64(len(data)) < min(wanted, total) {
		size := int64(sizes.uint32())
		block, err := file.Bytes(min(offset, file.Size), size)
		if err != nil {
			return nil, err
		}
		if plain, err = decoder.DecodeAll(block, plain[:0]); err != nil || int64(len(plain)) != min(blockBytes, total-int64(len(data))) {
			return nil, damaged("a compressed block is broken")
		}
		data, offset = append(data, plain...), offset+size
	}
	return &binaryReader{data: data}, nil
}

func (r *binaryReader) header() UID {
	const uidsFlag, doublesFlag, scriptClassFlag, reservedBytes, newestFormat = 2, 4, 8, 44, 6
	bigEndian, _, major, _, format := r.uint32(), r.uint32(), r.uint32(), r.uint32(), r.uint32()
	switch {
	case bigEndian != 0:
		r.fail(damaged("it is big-endian"))
	case major < 4:
		r.fail(tooOld())
	case format > newestFormat:
		r.fail(tooNew(format))
	}
	r.text()   // the main resource's class
	r.uint64() // unused
	flags := r.uint32()
	r.hasUIDs, r.hasDoubles = flags&uidsFlag != 0, flags&doublesFlag != 0
	id := r.uid()
	if flags&scriptClassFlag != 0 {
		r.text()
	}
	r.bytes(reservedBytes)
	return id
}

func parseBinary(file *scan.File) (*File, error) {
	r, err := openBinary(file, math.MaxInt64)
	if err != nil {
		return nil, err
	}
	f := &File{UID: r.header()}
	for range r.count(4) {
		r.names = append(r.names, r.text())
	}
	for range r.count(8) {
		r.text() // its class
		external := &External{Path: r.text()}
		if r.hasUIDs {
			external.UID = r.uid()
		}
		r.externals = append(r.externals, external)
	}
	offsets := make([]uint64, r.count(12))
	for i := range offsets {
		r.text() // its ID
		offsets[i] = r.uint64()
	}
	for _, offset := range offsets {
		if offset < uint64(r.at) || offset > uint64(len(r.data)) {
			r.fail(damaged("its resources are out of place"))
			break
		}
		r.at = int(offset)
		f.Main = &Resource{r.text(), Properties{}} // the last is the main one
		for range r.count(8) {
			key := r.name()
			f.Main.Properties[key] = r.value(0)
		}
		r.resources = append(r.resources, f.Main)
	}
	if f.Main == nil {
		r.fail(damaged("it holds no resource"))
	} else if bundle, ok := f.Main.Properties["_bundled"].(Properties); ok {
		f.Nodes = r.unbundle(bundle)
	}
	f.Externals = r.externals
	return f, r.err
}
