package bake

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/tile"
)

// passage is a scene with one way from the first point of its middle line to the last.
type passage struct {
	name   string
	scene  testscene.Scene
	middle []geom.Vec
	// sides are the rectangles in XZ, as two opposite corners, that the agent must keep its radius from.
	sides [][4]float64
}

func passagesOfWidth(width float64) []passage {
	h, floor, straight := width/2, box(-4, -1, -3, 4, 0, 3), []geom.Vec{{-2.8, 0, 0}, {2.8, 0, 0}}
	walled := func(name string, height float64, middle []geom.Vec, sides ...[4]float64) passage {
		p := passage{name, testscene.Scene{floor}, middle, sides}
		for _, s := range sides {
			p.scene = append(p.scene, box(s[0], 0, s[1], s[2], height, s[3]))
		}
		return p
	}
	flanks := func(x float64) [][4]float64 { return [][4]float64{{-x, -4, x, -h}, {-x, h, x, 4}} }
	banks := func(rise float64) testscene.Scene {
		return testscene.Scene{box(-4, -1, -3, -1.5, 0, 3), box(1.5, -1, -3, 4, rise, 3)}
	}
	stairs := passage{"stairs", banks(1.8), []geom.Vec{{-2.8, 0, 0}, {2.8, 1.8, 0}}, nil}
	for i := range 10 {
		stairs.scene = append(stairs.scene, box(-1.5+0.3*float64(i), -1, -h, 1.5, 0.18*float64(i+1), h))
	}
	corner := width / math.Sqrt2 / 2
	return []passage{
		walled("thin door", 9, straight, flanks(0.005)...),
		walled("door", 9, straight, flanks(0.06)...),
		walled("thick door", 9, straight, flanks(0.2)...),
		walled("corridor", 9, straight, flanks(2)...),
		walled("low walls", 0.6, straight, flanks(1)...),
		walled("bend", 9, []geom.Vec{{-2.8, 0, -1}, {0, 0, -1}, {0, 0, 1}, {2.8, 0, 1}},
			[4]float64{-2, -4, 2, -1 - h}, [4]float64{h, -2, 2, 1 - h}, [4]float64{-2, -1 + h, -h, 2}, [4]float64{-2, 1 + h, 2, 4}),
		walled("posts", 9, []geom.Vec{{-1.5, 0, 1.5}, {1.5, 0, -1.5}},
			[4]float64{-corner - 0.1, -4, -corner, -corner}, [4]float64{corner, corner, corner + 0.1, 4}),
		{"bridge", append(banks(0), box(-1.5, -0.1, -h, 1.5, 0, h)), straight, flanks(1.5)},
		{"wall and ledge", append(banks(0), box(-1.5, -0.1, -h, 1.5, 0, 1), box(-1.5, 0, h, 1.5, 9, 4)), straight, flanks(1.5)},
		stairs,
	}
}

// place is an island of one tile.
type place struct {
	tile   geom.Coord
	island int32
}

// fourTiles are the tiles that meet at the origin.
type fourTiles map[geom.Coord]*tile.Tile

func (a agent) buildFour(t *testing.T, scene testscene.Scene) fourTiles {
	tiles := fourTiles{}
	for _, c := range []geom.Coord{{}, {I: -1}, {J: -1}, {I: -1, J: -1}} {
		tiles[c] = build(t, a.input(scene, c))
	}
	for c, built := range tiles {
		for _, side := range []geom.Side{geom.MinusX, geom.MinusZ} {
			if there := tiles[c.Beyond(side)]; there != nil {
				checkBorder(t, a, side, a.input(scene, c), built, there)
			}
		}
	}
	return tiles
}

func (a agent) corner(c geom.Coord) geom.Vec {
	return geom.Vec{float64(c.I), 0, float64(c.J)}.Scale(tileVoxels * a.voxel)
}

func (a agent) placeAt(tiles fourTiles, at geom.Vec) place {
	c := geom.Coord{I: int32(math.Floor(at[0] / (tileVoxels * a.voxel))), J: int32(math.Floor(at[2] / (tileVoxels * a.voxel)))}
	return place{c, a.islandAt(tiles[c], at.Sub(a.corner(c)))}
}

// reached returns the islands that portals lead to from one.
func (tiles fourTiles) reached(from place) []place {
	found := []place{from}
	for i := 0; i < len(found); i++ {
		here := tiles[found[i].tile]
		for _, p := range here.Portals {
			c := found[i].tile.Beyond(p.Side)
			if tiles[c] == nil || here.Polygons[p.Polygon].Island != found[i].island {
				continue
			}
			from, to := here.Vertices[p.Profile[0]], here.Vertices[p.Profile[len(p.Profile)-1]]
			for _, q := range tiles[c].Portals {
				low, high := tiles[c].Vertices[q.Profile[0]], tiles[c].Vertices[q.Profile[len(q.Profile)-1]]
				next := place{c, tiles[c].Polygons[q.Polygon].Island}
				meets := p.Side.Along(low) < p.Side.Along(to) && p.Side.Along(from) < p.Side.Along(high) &&
					max(min(from.Y, to.Y), min(low.Y, high.Y)) <= min(max(from.Y, to.Y), max(low.Y, high.Y))+geom.Voxel
				if q.Side == p.Side.Opposite() && meets && !slices.Contains(found, next) {
					found = append(found, next)
				}
			}
		}
	}
	return found
}

// forPassages builds each passage where four tiles meet, so that it runs along and across their borders.
func forPassages(t *testing.T, a agent, width float64, check func(*testing.T, passage, placement, fourTiles)) {
	for _, way := range passagesOfWidth(width) {
		t.Run(fmt.Sprintf("%s %.3f wide, radius %v", way.name, width, a.radius), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(11, 7))
			for i := range promised[uint64](24, 3) * *rounds {
				spread := []float64{a.voxel, 2 * a.voxel, 3}[i%3]
				p := placement{rng.Float64() * 2 * math.Pi, (rng.Float64() - 0.5) * spread, (rng.Float64() - 0.5) * spread}
				if i%4 < 2 { // along an axis or a diagonal, or nearly so
					p.yaw = float64(rng.IntN(8))*math.Pi/4 + float64(i%4)*(rng.Float64()-0.5)/6
				}
				if check(t, way, p, a.buildFour(t, p.scene(way.scene))); t.Failed() {
					t.Fatalf("round %d at %+v", i, p)
				}
			}
		})
	}
}

func (a agent) leadsThrough(t *testing.T, way passage, p placement, tiles fourTiles) bool {
	from, to := a.placeAt(tiles, p.point(way.middle[0])), a.placeAt(tiles, p.point(way.middle[len(way.middle)-1]))
	if from.island < 0 || to.island < 0 {
		t.Errorf("the ends are on %v and %v", from, to)
	}
	return slices.Contains(tiles.reached(from), to)
}

// leastClearance returns how near the navmesh on the floor comes to the sides of a passage.
func (a agent) leastClearance(way passage, p placement, tiles fourTiles) float64 {
	least := math.Inf(1)
	for c := range tiles {
		a.eachOnWalls(tiles[c], func(at geom.Vec) {
			at = p.undo(at.Add(a.corner(c)))
			for _, s := range way.sides {
				if at[1] < 0.3 {
					least = min(least, math.Hypot(max(s[0]-at[0], at[0]-s[2], 0), max(s[1]-at[2], at[2]-s[3], 0)))
				}
			}
		})
	}
	return least
}

// farthestFromMiddle returns how far a path must leave the middle line of a straight passage.
func (a agent) farthestFromMiddle(way passage, p placement, tiles fourTiles) (farthest float64) {
	from, to := way.middle[0], way.middle[1]
	across := to.Sub(from).Cross(geom.Vec{0, 1, 0})
	across = across.Scale(1 / across.Length())
	for share := 0.0; share <= 1; share += 0.01 {
		at := from.Add(to.Sub(from).Scale(share))
		covered := func(aside float64) bool { return a.placeAt(tiles, p.point(at.Add(across.Scale(aside)))).island >= 0 }
		aside := 0.0
		for aside < a.radius && !covered(aside) && !covered(-aside) {
			aside += a.voxel / 64
		}
		farthest = max(farthest, aside)
	}
	return farthest
}

func TestAPassageAQuarterOfTheRadiusWiderThanTheAgentIsOpenStraightAndSafe(t *testing.T) {
	bothMethods(t, func(t *testing.T) {
		for _, c := range [][2]float64{{0.4, 0.9}, {0.4, 1}, {0.4, 1.1}, {0.6, 1.35}} {
			a := human
			a.radius = c[0]
			forPassages(t, a, c[1], func(t *testing.T, way passage, p placement, tiles fourTiles) {
				if !a.leadsThrough(t, way, p, tiles) {
					t.Fatalf("it is closed at %+v", p)
				}
				if least := a.leastClearance(way, p, tiles); least < a.radius-a.voxel/promised(2.0, 20) {
					t.Errorf("the mesh comes within %.3f of a side", least)
				}
				if len(way.middle) == 2 && way.middle[1][1] == 0 {
					if aside := a.farthestFromMiddle(way, p, tiles); aside > a.voxel/2 {
						t.Errorf("a path must leave the middle line by %.3f", aside)
					}
				}
			})
		}
	})
}

func TestAPassageAnEighthOfTheRadiusNarrowerThanTheAgentIsClosed(t *testing.T) {
	bothMethods(t, func(t *testing.T) {
		for _, radius := range []float64{0.3, 0.4, 0.6} {
			a := human
			a.radius = radius
			forPassages(t, a, 2*radius-radius/8, func(t *testing.T, way passage, p placement, tiles fourTiles) {
				if a.leadsThrough(t, way, p, tiles) {
					t.Error("it is open")
				}
			})
		}
	})
}
