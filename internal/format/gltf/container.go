package gltf

import (
	"bytes"
	"encoding/binary"
	"errors"
	"sync"

	"navwatch/internal/base/diag"
	"navwatch/internal/format/scan"
)

const (
	headerBytes      = 12
	chunkHeaderBytes = 8
)

// open returns a file's JSON and, if it is a GLB, its binary chunk, which may be empty.
func open(file *scan.File) (text []byte, chunk *binaryChunk, err error) {
	head, err := file.Bytes(0, headerBytes)
	if err == nil && bytes.HasPrefix(head, []byte("glTF")) {
		file, chunk, err = splitGLB(file, head)
	}
	if err != nil {
		return nil, nil, err
	}
	text, err = file.Text()
	if errors.Is(err, scan.ErrBinary) {
		err = diag.New("gltf_syntax", "this is neither GLB nor the JSON of a glTF file; export the level again as glTF 2.0")
	}
	return text, chunk, err
}

func splitGLB(file *scan.File, head []byte) (json *scan.File, chunk *binaryChunk, err error) {
	if len(head) < headerBytes {
		return nil, nil, cutShort("the file", file.Size, headerBytes)
	}
	if version := binary.LittleEndian.Uint32(head[4:]); version != 2 {
		return nil, nil, wrongVersion(int64(version))
	}
	length := int64(binary.LittleEndian.Uint32(head[8:]))
	if length > file.Size {
		return nil, nil, cutShort("the file", file.Size, length)
	}
	kind, json, err := chunkAt(file, headerBytes, length)
	if err != nil {
		return nil, nil, err
	}
	if kind != "JSON" {
		return nil, nil, invalid("the first chunk of the GLB is %q, not JSON", kind)
	}
	var data *scan.File
	if next := headerBytes + chunkHeaderBytes + json.Size; next+chunkHeaderBytes <= length {
		kind, data, err = chunkAt(file, next, length)
	}
	if kind != "BIN\x00" {
		data = file.Section(0, 0)
	}
	return json, &binaryChunk{File: data, whole: sync.OnceValues(func() ([]byte, error) { return data.Bytes(0, data.Size) })}, err
}

func chunkAt(file *scan.File, at, length int64) (kind string, data *scan.File, err error) {
	start := at + chunkHeaderBytes
	if start > length {
		return "", nil, cutShort("the file", length, start)
	}
	head, err := file.Bytes(at, chunkHeaderBytes)
	size := int64(binary.LittleEndian.Uint32(head))
	if err == nil && start+size > length {
		err = cutShort("the file", length, start+size)
	}
	return string(head[4:]), file.Section(start, size), err
}

func cutShort(what string, has, needs int64) *diag.Diagnostic {
	return diag.New("gltf_truncated", "%s is cut short, at %d of %d bytes; export or copy it again", what, has, needs)
}

func wrongVersion(major int64) *diag.Diagnostic {
	return diag.New("gltf_version", "this is glTF %d.0, and only glTF 2.0 is read; export the level again as glTF 2.0", major)
}

// binaryChunk is the buffer inside a GLB. It is read range by range, since most of it may be textures.
type binaryChunk struct {
	*scan.File
	whole   loader
	claimed int64
}

// plan prepares to read a range. Once ranges have overlapped so far as to outweigh the chunk, they share one copy of it.
func (c *binaryChunk) plan(offset, length int64) loader {
	c.claimed += length
	if c.claimed <= c.Size {
		return func() ([]byte, error) { return c.Bytes(offset, length) }
	}
	return func() ([]byte, error) {
		whole, err := c.whole()
		if err != nil {
			return nil, err
		}
		return whole[offset:][:length], nil
	}
}
