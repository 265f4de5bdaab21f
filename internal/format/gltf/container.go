package gltf

import (
	"encoding/binary"
	"errors"
	"io"
	"sync"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/scan"
)

const (
	headerBytes      = 12
	chunkHeaderBytes = 8
)

// open returns a file's JSON and, if it is a GLB, its binary chunk, which may be empty.
func open(pool *parallel.Pool, file io.ReaderAt, size int64) (text []byte, chunk *binaryChunk, err error) {
	head := make([]byte, min(size, headerBytes))
	if err := scan.ReadFull(file, head, 0); err != nil {
		return nil, nil, err
	}
	if len(head) >= 4 && string(head[:4]) == "glTF" {
		if file, chunk, size, err = splitGLB(file, size, head); err != nil {
			return nil, nil, err
		}
	}
	if text, err = scan.Text(pool, file, size); errors.Is(err, scan.ErrBinary) {
		err = diag.New("gltf_syntax", "this is neither GLB nor the JSON of a glTF file; export the level again as glTF 2.0")
	}
	return text, chunk, err
}

func splitGLB(file io.ReaderAt, size int64, head []byte) (text io.ReaderAt, chunk *binaryChunk, textSize int64, err error) {
	if len(head) < headerBytes {
		return nil, nil, 0, cutShort("the file", size, headerBytes)
	}
	if version := binary.LittleEndian.Uint32(head[4:]); version != 2 {
		return nil, nil, 0, wrongVersion(int64(version))
	}
	length := int64(binary.LittleEndian.Uint32(head[8:]))
	if length > size {
		return nil, nil, 0, cutShort("the file", size, length)
	}
	kind, json, err := chunkAt(file, headerBytes, length)
	if err != nil {
		return nil, nil, 0, err
	}
	if kind != "JSON" {
		return nil, nil, 0, invalid("the first chunk of the GLB is %q, not JSON", kind)
	}
	data := io.NewSectionReader(file, 0, 0)
	if next := headerBytes + chunkHeaderBytes + json.Size(); next+chunkHeaderBytes <= length {
		kind, second, err := chunkAt(file, next, length)
		if err != nil {
			return nil, nil, 0, err
		}
		if kind == "BIN\x00" {
			data = second
		}
	}
	chunk = &binaryChunk{data: data}
	chunk.whole = sync.OnceValues(func() ([]byte, error) { return chunk.read(0, data.Size()) })
	return json, chunk, json.Size(), nil
}

func chunkAt(file io.ReaderAt, at, length int64) (kind string, data *io.SectionReader, err error) {
	var head [chunkHeaderBytes]byte
	start := at + chunkHeaderBytes
	if start > length {
		return "", nil, cutShort("the file", length, start)
	}
	if err := scan.ReadFull(file, head[:], at); err != nil {
		return "", nil, err
	}
	size := int64(binary.LittleEndian.Uint32(head[:]))
	if start+size > length {
		return "", nil, cutShort("the file", length, start+size)
	}
	return string(head[4:]), io.NewSectionReader(file, start, size), nil
}

func cutShort(what string, has, needs int64) *diag.Diagnostic {
	return diag.New("gltf_truncated", "%s is cut short, at %d of %d bytes; export or copy it again", what, has, needs)
}

func wrongVersion(major int64) *diag.Diagnostic {
	return diag.New("gltf_version", "this is glTF %d.0, and only glTF 2.0 is read; export the level again as glTF 2.0", major)
}

// binaryChunk is the buffer inside a GLB. It is read piece by piece, since most of it may be textures.
type binaryChunk struct {
	data    *io.SectionReader
	whole   loader
	claimed int64
}

// piece plans to read a range. Once ranges have overlapped so far as to outweigh the chunk, they share one copy of it.
func (c *binaryChunk) piece(offset, length int64) loader {
	c.claimed += length
	if c.claimed <= c.data.Size() {
		return func() ([]byte, error) { return c.read(offset, length) }
	}
	return func() ([]byte, error) {
		whole, err := c.whole()
		if err != nil {
			return nil, err
		}
		return whole[offset:][:length], nil
	}
}

func (c *binaryChunk) read(offset, length int64) ([]byte, error) {
	data := make([]byte, length)
	return data, scan.ReadFull(c.data, data, offset)
}
