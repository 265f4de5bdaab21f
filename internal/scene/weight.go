package scene

import (
	"unsafe"

	"navwatch/internal/format/mesh"
)

// ExpectedBytes guesses from a file's size how much memory its content will take.
func (f File) ExpectedBytes() int64 {
	// Two triangles and a vertex take about 70 bytes. A heightmap spends a byte or two on them, and text about 70.
	if f.conversion == nil && formats[extensionOf(f)].heightmap {
		return 64 * f.Stamp.Size
	}
	return 4 * f.Stamp.Size
}

// Bytes returns about how much memory the content takes.
func (c *Content) Bytes() int64 {
	bytes, seen := int64(len(c.instances))*int64(unsafe.Sizeof(mesh.Instance{})), make(map[*mesh.Mesh]bool, len(c.instances))
	for i := range c.instances {
		if m := c.instances[i].Mesh; !seen[m] {
			bytes, seen[m] = bytes+meshBytes(m), true
		}
	}
	return bytes
}

// Bytes returns about how much memory the placement takes besides its file's content.
func (p *Placement) Bytes() int64 {
	return int64(len(p.Objects))*int64(unsafe.Sizeof(Object{})) + p.trimmedBytes
}

func meshBytes(m *mesh.Mesh) int64 {
	const vertexBytes, triangleBytes = 24, 12 + 1 // with its shell
	return int64(unsafe.Sizeof(*m)) + vertexBytes*int64(len(m.Vertices)) + triangleBytes*int64(len(m.Triangles))
}
