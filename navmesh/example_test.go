package navmesh_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"sync/atomic"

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

// A game server swaps in each new build while its other goroutines go on querying.
func ExampleMesh_Refresh() {
	path, remove := buildCorridor()
	defer remove()
	s, err := store.Open(path)
	check(err)
	mesh, err := navmesh.Load(s, "")
	check(err)
	var current atomic.Pointer[navmesh.Mesh]
	current.Store(mesh)

	// Once a second, say. This costs a look at the store's index unless there has been a build.
	if next, err := current.Load().Refresh(); err == nil {
		fmt.Println("changed tiles:", len(next.ChangedSince(current.Swap(next))))
	}
	// Output: changed tiles: 0
}

// A character that is steered into a wall slides along it.
func ExampleMesh_Move() {
	path, remove := buildCorridor()
	defer remove()
	s, err := store.Open(path)
	check(err)
	mesh, err := navmesh.Load(s, "")
	check(err)

	at, extents := [3]float64{1, 0, 1}, mesh.DefaultExtents()
	wall, _ := mesh.NearestWall([3]float64{1.3, 0, 5}, 10, extents)
	for range 100 {
		if next, ok := mesh.Move(at, [3]float64{at[0] + 0.1, at[1], at[2] + 0.1}, extents); ok {
			at = next.Point
		}
	}
	fmt.Printf("the edge is at x = %.1f, and the character ends at %.1f\n", wall.Point[0], at)
	// Output: the edge is at x = 1.6, and the character ends at [1.6 0.0 11.0]
}

func ExampleStream() {
	path, remove := buildCorridor()
	defer remove()
	s, err := store.Open(path)
	check(err)
	stream, err := navmesh.NewStream(s, "")
	check(err)

	player := [3]float64{1, 0, 1}
	check(stream.Follow(navmesh.Sphere{Center: player, Radius: 5}))
	fmt.Println("tiles in memory:", stream.Loaded())

	wayOut := func(m *navmesh.Mesh) navmesh.Path { return m.Path(player, [3]float64{19, 0, 19}, m.DefaultExtents()) }
	_, err = navmesh.QueryLoaded(stream, wayOut)
	fmt.Println(err)
	way, err := navmesh.Query(stream, wayOut)
	check(err)
	fmt.Println(way.Status, "with", stream.Loaded())
	// Output:
	// tiles in memory: 1
	// navmesh: the query needs a tile that is not loaded
	// complete with 3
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
