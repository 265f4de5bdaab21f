package manifest_test

import (
	"fmt"
	"log"

	"navwatch/manifest"
)

func ExampleLoad() {
	m, err := manifest.Load("testdata/centimetres.toml")
	if err != nil {
		log.Fatal(err)
	}
	for _, agent := range m.Agents {
		fmt.Printf("%s: radius %g, voxels of %g\n", agent.Name, agent.Radius, agent.VoxelSize)
	}
	// Output:
	// human: radius 40, voxels of 20
	// ogre: radius 100, voxels of 50
}

func ExampleLoad_mistakes() {
	_, err := manifest.Load("testdata/mistakes.toml")
	fmt.Println(err)
	// Output:
	// testdata/mistakes.toml:2: unknown key "radus" in [[agent]]; did you mean "radius"?
	// testdata/mistakes.toml:3: unknown key "voxel_size" in [[agent]]; it belongs in [build]
	// testdata/mistakes.toml:7: position is a list of 2; write three numbers, as in [1, 2, 3]
}
