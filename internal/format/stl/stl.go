// Package stl reads STL files, text and binary.
//
// The format repeats each corner's position, so equal positions are welded into one vertex. Its normals are skipped:
// many programs write zeros or NaN there, and the order of the corners says the same.
package stl

import (
	"encoding/binary"
	"errors"

	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
)

// Read returns the solids that have faces, in the file's order.
func Read(file *scan.File) (*mesh.Document, error) {
	header, err := file.Bytes(0, headerBytes)
	if err != nil {
		return nil, err
	}
	var count int64 // of triangles, if the file is binary
	if len(header) == headerBytes {
		count = int64(binary.LittleEndian.Uint32(header[headerBytes-4:]))
	}
	// The word "solid" starts many binary files too, so a length that fits the count decides first.
	if file.Size != binaryBytes(count) {
		if document, err := readText(file); !errors.Is(err, scan.ErrBinary) {
			return document, err
		}
	}
	return readBinary(file, count)
}
