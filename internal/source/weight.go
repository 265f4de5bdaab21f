package source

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
	bytes, seen := int64(len(c.Instances))*int64(unsafe.Sizeof(mesh.Instance{})), make(map[*mesh.Mesh]bool, len(c.Instances))
	for i := range c.Instances {
		if m := c.Instances[i].Mesh; !seen[m] {
			bytes, seen[m] = bytes+m.Bytes(), true
		}
	}
	return bytes
}
