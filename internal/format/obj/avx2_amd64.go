//go:build !purego

package obj

import (
	"golang.org/x/sys/cpu"

	"navwatch/internal/base/geom"
)

var useAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1

//go:noescape
func verticesAVX2(text *byte, at, last int, into *geom.Vec, most int) (count, next int)

//go:noescape
func facesAVX2(text *byte, at, last int, into *[3]uint32, most int) (count, next int, needed int32)
