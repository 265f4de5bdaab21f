package mesh

import "navwatch/internal/base/diag"

// The limits on one file. They lie above what real levels need, and let a damaged or absurd file be refused before
// memory or hours are spent on it.
const (
	MaxFileBytes = 8 << 30
	// MaxTriangles counts each instance's.
	MaxTriangles = 200_000_000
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
