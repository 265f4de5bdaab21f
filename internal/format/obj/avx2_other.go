//go:build !amd64 || purego

package obj

import "navwatch/internal/base/geom"

const useAVX2 = false

func verticesAVX2(*byte, int, int, *geom.Vec, int) (count, next int) {
	panic("there is no assembly in this build")
}
