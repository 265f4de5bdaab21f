package gltf

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"path"
	"regexp"
	"strings"
	"sync"

	"navwatch/internal/base/diag"
	"navwatch/internal/format/gltf/meshopt"
)

// A loader does the reading that a plan has put off.
type loader func() ([]byte, error)

// view is a buffer view. Any goroutine may load it, and only the first does the work.
type view struct {
	length, stride int64
	load           loader
}

// maxStride is the widest element that the specification and its extensions allow.
const maxStride = 256

func (r *reader) view(index integer) (*view, error) {
	if v := r.views[index]; v != nil {
		return v, nil
	}
	source, err := element(r.doc.BufferViews, "buffer view", index)
	if err != nil {
		return nil, err
	}
	v := &view{length: int64(source.ByteLength), stride: int64(source.ByteStride)}
	packed := cmp.Or(source.Extensions.KHR, source.Extensions.EXT)
	switch {
	case v.stride < 0 || v.stride > maxStride:
		err = invalid("its byteStride is %d", v.stride)
	case packed != nil:
		v.length = int64(packed.Count * packed.ByteStride)
		v.load, err = r.unpack(index, packed)
	default:
		v.load, err = r.bytes(source.rangeJSON)
	}
	if err != nil {
		return nil, within(label("buffer view", index, ""), err)
	}
	v.load, r.views[index] = sync.OnceValues(v.load), v
	return v, nil
}

func (r *reader) unpack(index integer, packed *meshoptJSON) (loader, error) {
	load, err := r.bytes(packed.rangeJSON)
	if err != nil {
		return nil, err
	}
	stream := meshopt.Stream{Mode: packed.Mode, Filter: packed.Filter, Count: int(packed.Count), Stride: int(packed.ByteStride)}
	if err := stream.Check(int(packed.ByteLength)); err != nil {
		return nil, invalid("%v", err)
	}
	return func() ([]byte, error) {
		data, err := load()
		if err != nil {
			return nil, err
		}
		if data, err = stream.Decode(data); err != nil {
			return nil, invalid("buffer view %d: %v", index, err)
		}
		return data, nil
	}, r.spend(int64(packed.Count*packed.ByteStride + packed.ByteLength))
}

// bytes plans to read a range of a buffer.
func (r *reader) bytes(span rangeJSON) (loader, error) {
	buffer, err := element(r.doc.Buffers, "buffer", span.Buffer)
	if err != nil {
		return nil, err
	}
	offset, length := int64(span.ByteOffset), int64(span.ByteLength)
	switch {
	case offset < 0 || length < 0:
		return nil, invalid("its byteOffset or byteLength is negative")
	case buffer.URI != "":
	case r.chunk == nil || span.Buffer != 0:
		return nil, invalid("buffer %d has no data", span.Buffer)
	case offset+length > r.chunk.Size:
		return nil, cutShort("the binary chunk", r.chunk.Size, offset+length)
	default:
		return r.chunk.plan(offset, length), nil
	}
	data, known := r.buffers[span.Buffer]
	if !known {
		if data, err = r.fetch(buffer.URI); err != nil {
			return nil, within(label("buffer", span.Buffer, ""), err)
		}
		r.buffers[span.Buffer] = data
	}
	if offset+length > int64(len(data)) {
		name := buffer.URI
		if isData(name) {
			name = ""
		}
		return nil, cutShort(label("buffer", span.Buffer, name), int64(len(data)), offset+length)
	}
	return func() ([]byte, error) { return data[offset:][:length], nil }, nil
}

// remote matches a URI with a scheme or a host. One letter before a colon is a drive.
var remote = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+.-]+:|//)`) })

func isData(uri string) bool { return strings.EqualFold(uri[:min(len(uri), 5)], "data:") }

// fetch returns what a URI stands for.
func (r *reader) fetch(uri string) ([]byte, error) {
	if isData(uri) {
		return decodeData(uri)
	}
	name := cleanPath(unescape(uri))
	if remote().MatchString(uri) || strings.HasPrefix(name, "//") {
		return nil, diag.New("gltf_uri", "%q is a URL, and those are never fetched; put the file beside this one and "+
			"refer to it by a relative path, or export the level as GLB", uri)
	}
	if data, known := r.files[name]; known {
		return data, nil
	}
	data, err := r.file.Beside(name)
	if verbatim := cleanPath(uri); err != nil && verbatim != name { // not every exporter escapes a percent sign
		if found, failure := r.file.Beside(verbatim); failure == nil {
			data, err = found, nil
		}
	}
	r.files[name], r.stored = data, r.stored+int64(len(data))
	return data, err
}

// cleanPath keeps the two slashes with which the path of a network share begins.
func cleanPath(name string) string {
	if name = strings.ReplaceAll(name, `\`, "/"); strings.HasPrefix(name, "//") {
		return name
	}
	return path.Clean(name)
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

func decodeData(uri string) ([]byte, error) {
	kind, payload, _ := strings.Cut(uri, ",")
	payload = unescape(payload)
	if !strings.HasSuffix(strings.ToLower(kind), ";base64") {
		return []byte(payload), nil
	}
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(payload, "=\r\n"))
	if err != nil {
		return nil, invalid("its data URI has %v", err)
	}
	return data, nil
}
