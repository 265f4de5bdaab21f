package pathfind

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"navwatch/internal/tile"
)

// withCosts gives most of a world's links a name and a cost, from nothing to more than their length.
func withCosts(r *rand.Rand, world *tile.World) *tile.World {
	var links []tile.OffMeshLink
	m := New(world)
	for _, placed := range world.Tiles {
		for _, link := range placed.Stitch.Links {
			if link.Back {
				continue
			}
			if share := []float64{0, 0.05, 0.5, 0.9, 3}[r.IntN(5)]; r.IntN(5) > 0 {
				cost := share * m.linkCost(&link) * m.grid.Unit()
				link.Kind, link.LinkProperties = tile.Manual, tile.LinkProperties{Name: fmt.Sprint(len(links)), Cost: cost, HasCost: true}
			}
			links = append(links, link)
		}
	}
	return restitched(world, links)
}

func TestPathsAmongTeleportersMatchTheVisibilityGraph(t *testing.T) {
	t.Parallel()
	taken := 0
	for seed := range *worlds / 2 {
		r := rand.New(rand.NewPCG(seed, 7))
		world := withCosts(r, connected(r, randomMaze(r).world(r), []int{4, 12, 4 * mostEntries}[seed%3]))
		m, o := New(world), newOracle(world)
		for i := 0; i < 8 && len(o.triangles) > 0; i++ {
			taken += len(checkPath(t, m, o, o.randomPoint(r), o.randomPoint(r)).Links)
		}
		if t.Failed() {
			t.Fatalf("seed %d", seed)
		}
	}
	if taken < int(*worlds) {
		t.Errorf("only %d links were taken", taken)
	}
}
