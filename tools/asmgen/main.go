// Asmgen writes the AVX2 assembly of the package that -pkg names: the voxel method's kernel, or the OBJ reader. Each
// function follows the portable one of the same name.
package main

import (
	"flag"

	"github.com/mmcloughlin/avo/build"
)

// These are the kernel's constants.
const (
	lanes             = 8
	fraction          = 10
	roughness         = 16
	crackWidth        = 4
	voxelShift, voxel = 8, 256
	smallFace         = 3 * voxel / 4
	steepestGround    = 127
	anyHeight         = 1 << 30

	ground, steep, unprepared = 1, 2, 4
	supports, walked          = 1, 2

	walkableFlag, steepFlag, clipColumnShift = 1, 8, 16
)

func main() {
	flag.Parse()
	build.ConstraintExpr("!purego")
	if flag.Lookup("pkg").Value.String() == "obj" {
		build.Package("navwatch/internal/format/obj")
		vertices()
		faceLines()
	} else {
		build.Package("navwatch/voxelize/internal/kernel")
		kernels()
	}
	build.Generate()
}

func kernels() {
	defineTables()
	fill()
	prepare()
	mark()
	move()
	findFloors()
	link()
	below()
	extend()
	pair()
	cover()
	stamp()
	farthest()
}
