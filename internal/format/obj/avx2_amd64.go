//go:build !purego

package obj

import (
	"golang.org/x/sys/cpu"

	"navwatch/internal/base/geom"
)

var useAVX2 = cpu.X86.HasAVX2

//go:noescape
func verticesAVX2(text *byte, at, last int, into *geom.Vec, most int) (count, next int)
