package weld

import (
	"reflect"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testworld"
	"navwatch/internal/tile"
)

func TestLinkedBordersAreWatertight(t *testing.T) {
	welds := 0
	for _, recipe := range testworld.Awkward {
		for seed := range uint64(3) {
			world := recipe.World(seed)
			uses := edgeUses(t, World(world))
			for _, placed := range world.Tiles {
				welds += len(placed.Stitch.Welds)
				for _, link := range placed.Stitch.PortalSpans {
					if got := sealedLength(world.Grid, placed, link, uses); got != link.To-link.From {
						t.Fatalf("%s, seed %d: %d units of link %+v in tile %v have an edge each way", recipe.Name, seed, got, link, placed.Coord)
					}
				}
			}
			if !reflect.DeepEqual(world, recipe.World(seed)) {
				t.Fatalf("%s: welding changed the world", recipe.Name)
			}
		}
	}
	if welds == 0 {
		t.Fatal("no world had a weld")
	}
}

// edgeUses returns the directed edges, having checked that vertices and edges are distinct and triangles face up.
func edgeUses(t *testing.T, mesh Mesh) map[[2]geom.Point]bool {
	seen := map[geom.Point]bool{}
	for _, v := range mesh.Vertices {
		if seen[v] {
			t.Fatalf("vertex %v is there twice", v)
		}
		seen[v] = true
	}
	uses := map[[2]geom.Point]bool{}
	for _, triangle := range mesh.Triangles {
		a, b, c := mesh.Vertices[triangle[0]], mesh.Vertices[triangle[1]], mesh.Vertices[triangle[2]]
		if geom.Turn(a, b, c) <= 0 {
			t.Fatalf("triangle %v %v %v is degenerate or faces down", a, b, c)
		}
		for _, edge := range [][2]geom.Point{{a, b}, {b, c}, {c, a}} {
			if uses[edge] {
				t.Fatalf("edge %v is used twice in one direction", edge)
			}
			uses[edge] = true
		}
	}
	return uses
}

// sealedLength measures the edges within a link that the mesh has in both directions.
func sealedLength(grid geom.Grid, placed tile.Placed, link tile.PortalSpan, uses map[[2]geom.Point]bool) (length int32) {
	portal, patch := placed.Tile.Portals[link.Portal], Tile(placed)
	side, across := portal.Side, (portal.Side+1)&3
	border := across.Along(patch.Vertices[portal.Profile[0]])
	for _, triangle := range patch.Triangles[portal.Polygon] {
		for k := range 3 {
			a, b := patch.Vertices[triangle[k]], patch.Vertices[triangle[(k+1)%3]]
			low, high := min(side.Along(a), side.Along(b)), max(side.Along(a), side.Along(b))
			from, to := grid.Global(placed.Coord, a), grid.Global(placed.Coord, b)
			if across.Along(a) == border && across.Along(b) == border && low >= link.From && high <= link.To &&
				uses[[2]geom.Point{from, to}] && uses[[2]geom.Point{to, from}] {
				length += high - low
			}
		}
	}
	return length
}

func TestDroppedPiecesLeaveNothing(t *testing.T) {
	world := testworld.Named("plain").World(1)
	for _, placed := range world.Tiles {
		for i := range placed.Stitch.Islands {
			placed.Stitch.Islands[i].Dropped = true
		}
	}
	if mesh := World(world); len(mesh.Vertices)+len(mesh.Triangles) != 0 {
		t.Errorf("%d vertices and %d triangles remain", len(mesh.Vertices), len(mesh.Triangles))
	}
}
