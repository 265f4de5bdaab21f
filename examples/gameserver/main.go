// Gameserver plays one match: a guard walks to a vault while a crate falls in its way and the gate closes.
package main

import (
	"fmt"
	"log"
	"math"

	"navwatch/navmesh"
	"navwatch/store"
)

func main() {
	s, err := store.Open(".navwatch/tiles.db")
	check(err)
	level, err := navmesh.Load(s, "") // all matches share this
	check(err)

	var match navmesh.Barriers // any goroutine may change this
	guard, vault := [3]float64{2, 0, 5}, [3]float64{25, 0, 5}
	for tick := range 7 {
		switch tick {
		case 1:
			check(match.Put(1, navmesh.Obstacle{Shape: "box", Center: [3]float64{10, 1, 5}, Size: [3]float64{2, 2, 4}}))
		case 2:
			match.Close("Gate")
		case 4:
			match.Open("Gate")
			match.Remove(1)
		}
		level, err = level.Refresh() // takes up a new build; once a second is enough
		check(err)
		mesh, err := match.On(level)
		check(err)

		path := mesh.Path(guard, vault, mesh.DefaultExtents())
		fmt.Printf("tick %d: %s path of %.0f m\n", tick, path.Status, path.Length)
		if path.Status == navmesh.Complete && len(path.Points) > 1 { // walk up to 2 m towards the next corner
			next := path.Points[1]
			share := min(1, 2/math.Hypot(next[0]-guard[0], next[2]-guard[2]))
			for axis := range guard {
				guard[axis] += share * (next[axis] - guard[axis])
			}
		}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
