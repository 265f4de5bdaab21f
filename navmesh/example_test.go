package navmesh_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"navwatch/build"
	"navwatch/manifest"
	"navwatch/navmesh"
	"navwatch/store"
)

func Example() {
	path, remove := buildCorridor()
	defer remove()

	s, err := store.Open(path)
	check(err)
	mesh, err := navmesh.Load(s, "")
	check(err)

	if location, found := mesh.Nearest([3]float64{1, 1.5, 1}, mesh.DefaultExtents()); found {
		fmt.Printf("%.0f on %s\n", location.Point, location.Area)
	}
	way := mesh.Path([3]float64{1, 0, 1}, [3]float64{19, 0, 19}, mesh.DefaultExtents())
	fmt.Printf("%s, %.0f long\n", way.Status, way.Length)
	// Output:
	// [1 0 1] on ground
	// complete, 35 long
}

// buildCorridor does the work of "navwatch build" for an L-shaped floor, and returns the store's path.
func buildCorridor() (path string, remove func()) {
	const level = `v 0 0 0
v 0 0 20
v 2 0 18
v 2 0 0
v 20 0 20
v 20 0 18
f 1 2 3 4
f 2 5 6 3
`
	dir, err := os.MkdirTemp("", "corridor")
	check(err)
	check(os.WriteFile(filepath.Join(dir, "level.obj"), []byte(level), 0o600))
	check(os.WriteFile(filepath.Join(dir, "manifest.toml"), []byte("[[source]]\npath = 'level.obj'"), 0o600))
	m, err := manifest.Load(filepath.Join(dir, "manifest.toml"))
	check(err)
	_, err = build.Run(context.Background(), m, build.Options{})
	check(err)
	return m.Store, func() { check(os.RemoveAll(dir)) }
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
