// Generate writes the AVX2 assembly of the package above. Each function follows the portable one of the same name.
package main

import "github.com/mmcloughlin/avo/build"

// These are the package's constants.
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

	walkableMarkup, steepMarkup, windowShift = 1, 8, 16
)

func main() {
	build.Package("navwatch/internal/kernel")
	build.ConstraintExpr("!purego")
	defineTables()
	fill()
	prepare()
	mark()
	findFloors()
	link()
	below()
	extend()
	cover()
	stamp()
	farthest()
	vertices()
	build.Generate()
}
