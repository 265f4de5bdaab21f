package mesh

import "navwatch/internal/base/diag"

// The limits on one file. They lie above what real levels need, and let a damaged or absurd file be refused before
// memory or hours are spent on it.
const (
	maxFileBytes = 8 << 30
	// MaxTriangles counts each instance's.
	MaxTriangles = 200_000_000
	// MaxVertices lets 32 bits hold an index, with room for those that are relative.
	MaxVertices  = 1 << 30
	MaxInstances = 4_000_000
	// MaxDepth is how many groups may lie above an instance.
	MaxDepth = 1000
)

// CheckCounts refuses a file that has, or says that it has, more than the limits.
func CheckCounts(triangles, instances int64) error {
	switch {
	case triangles > MaxTriangles:
		return diag.New("too_large", "the file has %d triangles or more, and the limit is %d; split it into several files, "+
			"or export simpler collision meshes", triangles, MaxTriangles)
	case instances > MaxInstances:
		return diag.New("too_large", "the file has %d objects or more, and the limit is %d; split it into several files, "+
			"or leave out scattered decoration", instances, MaxInstances)
	}
	return nil
}

// CheckVertices refuses a file that has, or says that it has, too many vertices.
func CheckVertices(count int64) error {
	if count >= MaxVertices {
		return diag.New("too_large", "the file has over a billion vertices; split it into several files")
	}
	return nil
}

// CheckSize refuses a file of too many bytes.
func CheckSize(size int64) error {
	if size > maxFileBytes {
		return diag.New("too_large", "the file has %d bytes, and the limit is %d; split it into several files",
			size, int64(maxFileBytes))
	}
	return nil
}
