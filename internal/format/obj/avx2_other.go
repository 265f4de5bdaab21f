//go:build !amd64 || purego

package obj

import "navwatch/internal/base/geom"

const useAVX2 = false

func verticesAVX2(*byte, int, int, *geom.Vec, int) (count, next int) {
	panic("there is no assembly in this build")
}

func facesAVX2(*byte, int, int, *[3]uint32, int) (count, next int, needed int32) {
	panic("there is no assembly in this build")
}
