package pathfind

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/tile"
	"navwatch/store"
)

const yardSize = 24

// yard builds a level floor with walls and pillars, on which volumes paint ponds, patches, and strips from 0.3 wide.
func yard(t testing.TB, r *rand.Rand, tileSizes ...float64) *tile.World {
	scene := testscene.Scene{testscene.Box("floor", geom.Vec{0, -1, 0}, geom.Vec{yardSize, 0, yardSize})}
	for range r.IntN(12) {
		low, size := geom.Vec{yardSize * r.Float64(), -0.5, yardSize * r.Float64()}, geom.Vec{0.7 * r.Float64(), 9, 0.7 * r.Float64()}
		size[2*r.IntN(2)] += 7 * r.Float64()
		scene = append(scene, testscene.Box("wall", low, low.Add(size)))
	}
	var text strings.Builder
	fmt.Fprintf(&text, "[build]\ntile_size = %v\nbounds = { min = [-1, -2, -1], max = [25, 4, 25] }\n", tileSizes[r.IntN(len(tileSizes))])
	costs := []float64{[]float64{0.25, 0.5, 1.2}[r.IntN(3)], 1.5 + 2*r.Float64(), 4 + 16*r.Float64()}
	for i, cost := range costs {
		fmt.Fprintf(&text, "[[area]]\nname = %q\ncost = %v\n", evenAreas[i+1].Name, cost)
	}
	for range 3 + r.IntN(8) {
		fmt.Fprintf(&text, "[[volume]]\narea = %q\ncenter = [%v, 0, %v]\n", evenAreas[1+r.IntN(3)].Name, yardSize*r.Float64(), yardSize*r.Float64())
		switch yaw := 180 * r.Float64() * float64(min(1, r.IntN(4))); r.IntN(3) {
		case 0:
			fmt.Fprintf(&text, "shape = 'cylinder'\nradius = %v\nheight = 2\n", 1+4*r.Float64())
		case 1:
			fmt.Fprintf(&text, "shape = 'box'\nsize = [%v, 2, %v]\nyaw = %v\n", 2+10*r.Float64(), 2+10*r.Float64(), yaw)
		default:
			fmt.Fprintf(&text, "shape = 'box'\nsize = [%v, 2, %v]\nyaw = %v\n", 0.3+1.5*r.Float64(), 10+30*r.Float64(), yaw)
		}
	}
	world, err := store.ReadWorld(BuildStore(t, scene, text.String()), "")
	if err != nil {
		t.Fatal(err)
	}
	return world
}

// lattice is the reference for unequal costs: nodes 0.125 apart, each with straight moves in 48 directions, which are
// priced on a raster of the ground that is 8 times finer. Its detours are at most 0.8%, and mostly far less.
type lattice struct {
	// raster holds 1 + the area of each pixel, and 0 where there is no ground.
	raster []tile.AreaID
	steps  [][2]int
	// moves has the cost of each step from each node.
	moves []float32
	hops  map[int][]entry
}

const (
	pixelsPerUnit, pixelsPerNode = 64, 8
	pixels, nodes                = yardSize * pixelsPerUnit, yardSize * pixelsPerUnit / pixelsPerNode
	longestStep                  = 4
)

func pixelCenter(i int) float64 { return (float64(i) + 0.5) / pixelsPerUnit }

func nodePosition(node int) geom.Vec {
	return geom.Vec{pixelCenter(node % nodes * pixelsPerNode), 0, pixelCenter(node / nodes * pixelsPerNode)}
}

func nodePixel(node int) int { return (node/nodes*pixels + node%nodes) * pixelsPerNode }

func newLattice(world *tile.World, o *oracle) *lattice {
	l := &lattice{raster: make([]tile.AreaID, pixels*pixels), hops: map[int][]entry{}}
	for _, t := range o.triangles {
		for j := range pixels {
			const across = 2 * yardSize
			row := func(x float64) geom.Vec { return geom.Vec{x, 0, pixelCenter(j)}.Scale(1 / world.Grid.Unit()) }
			enters, leaves := t.clip(row(0), row(across), 0.01)
			for i := int(math.Ceil(enters*across*pixelsPerUnit - 0.5)); i < pixels && pixelCenter(i) < leaves*across; i++ {
				l.raster[j*pixels+i] = 1 + t.area
			}
		}
	}
	for i := -longestStep; i <= longestStep; i++ {
		for j := -longestStep; j <= longestStep; j++ {
			if (i%2 != 0 || j%2 != 0) && (i%3 != 0 || j%3 != 0) {
				l.steps = append(l.steps, [2]int{i, j})
			}
		}
	}
	l.moves = make([]float32, nodes*nodes*len(l.steps))
	costs := [256]float64{math.Inf(1)}
	for i, area := range world.Areas {
		costs[1+i] = area.Cost
	}
	for k := range l.steps {
		l.priceStep(k, &costs)
	}
	return l
}

func (l *lattice) priceStep(k int, costs *[256]float64) {
	step := l.steps[k]
	count := pixelsPerNode * max(step[0], -step[0], step[1], -step[1])
	offsets := make([]int, count+1)
	for n := range offsets {
		along := func(axis int) int { return int(math.Round(float64(step[axis]*pixelsPerNode*n) / float64(count))) }
		offsets[n] = along(1)*pixels + along(0)
	}
	spacing := math.Hypot(float64(step[0]), float64(step[1])) * pixelsPerNode / pixelsPerUnit / float64(count)
	for node := range nodes * nodes {
		sum := math.Inf(1)
		if i, j, from := node%nodes+step[0], node/nodes+step[1], nodePixel(node); min(i, j) >= 0 && max(i, j) < nodes {
			sum = (costs[l.raster[from]] + costs[l.raster[from+offsets[count]]]) / 2
			for _, offset := range offsets[1:count] {
				sum += costs[l.raster[from+offset]]
			}
		}
		l.moves[node*len(l.steps)+k] = float32(sum * spacing)
	}
}

// dijkstra returns the least cost of a way from start to each node.
func (l *lattice) dijkstra(start int) []float64 {
	least := slices.Repeat([]float64{math.Inf(1)}, nodes*nodes)
	var open queue
	offer := func(node int, cost float64) {
		if cost < math.MaxFloat64 && cost < least[node] {
			least[node] = cost
			open.push(entry{cost, int32(node)})
		}
	}
	for offer(start, 0); len(open) > 0; {
		next := open.pop()
		node := int(next.node)
		if next.estimate > least[node] {
			continue
		}
		for k, step := range l.steps {
			offer(node+step[1]*nodes+step[0], next.estimate+float64(l.moves[node*len(l.steps)+k]))
		}
		for _, hop := range l.hops[node] {
			offer(int(hop.node), next.estimate+hop.estimate)
		}
	}
	return least
}

// randomNode returns a node on the ground, within some nodes of another along each axis.
func (l *lattice) randomNode(r *rand.Rand, m *Mesh, near, within int) (int, PolyPoint) {
	for {
		i, j := near%nodes+r.IntN(2*within+1)-within, near/nodes+r.IntN(2*within+1)-within
		if node := j*nodes + i; min(i, j) >= 0 && max(i, j) < nodes && l.raster[nodePixel(node)] != 0 {
			if spot, found := m.Nearest(nodePosition(node), geom.Vec{0, 1, 0}); found {
				return node, spot
			}
		}
	}
}

func TestPathsAmongUnequalCostsAreNearlyAsCheapAsAFineGrids(t *testing.T) {
	t.Parallel()
	t.Run("short", func(t *testing.T) {
		compareWithLattice(t, func(r *rand.Rand) *tile.World { return yard(t, r, 6.4, 12.8, 25.6) })
	})
	t.Run("long", func(t *testing.T) {
		compareWithLattice(t, func(r *rand.Rand) *tile.World { return magnified(yard(t, r, 1.6, 3.2), 16) })
	})
}

// magnified returns the same ground on a finer grid. A search then takes a path across it for a long one, and hurries.
func magnified(world *tile.World, factor int32) *tile.World {
	for _, placed := range world.Tiles {
		for i, v := range placed.Tile.Vertices {
			placed.Tile.Vertices[i] = geom.Point{X: v.X * factor, Y: v.Y * factor, Z: v.Z * factor}
		}
	}
	world.Grid = geom.Grid{VoxelSize: world.Grid.VoxelSize / float64(factor), TileVoxels: world.Grid.TileVoxels * factor}
	return restitched(world, nil)
}

func compareWithLattice(t *testing.T, newWorld func(*rand.Rand) *tile.World) {
	t.Parallel()
	var excesses []float64
	for seed := range max(1, *worlds/15) {
		r := rand.New(rand.NewPCG(seed, 2))
		world := newWorld(r)
		m, o := New(world), newOracle(world)
		l := newLattice(world, o)
		var links []tile.OffMeshLink
		for range seed % 2 * 6 {
			from, entryPoint := l.randomNode(r, m, 0, nodes)
			to, exitPoint := l.randomNode(r, m, from, nodes/3)
			link, cost := tile.OffMeshLink{From: endAt(m, entryPoint), To: endAt(m, exitPoint)}, m.least*nodePosition(to).Sub(nodePosition(from)).Length()
			if len(links) >= 3 { // a teleporter
				cost /= 10
				link.Cost, link.HasCost = cost, true
			}
			l.hops[from], links = append(l.hops[from], entry{cost, int32(to)}), append(links, link)
		}
		m = New(restitched(world, links))
		for range 5 {
			from, start := l.randomNode(r, m, 0, nodes)
			least := l.dijkstra(from)
			for k := range 40 {
				to, goal := l.randomNode(r, m, from, []int{nodes, nodes, nodes, nodes / 8}[k%4])
				path := m.Path(start, goal, false)
				if to == from || math.IsInf(least[to], 1) {
					continue
				}
				low, high := o.price(m, path)
				excess := path.Cost/least[to] - 1
				excesses = append(excesses, excess)
				if !path.Complete || excess > 0.10 || path.Cost < low-1e-6 || path.Cost > high+1e-6 {
					t.Errorf("seed %d: %+v costs %v to %v, and the grid's path %v", seed, path, low, high, least[to])
				}
			}
		}
	}
	mean := 0.0
	for _, excess := range excesses {
		mean += excess / float64(len(excesses))
	}
	slices.Sort(excesses)
	t.Logf("%d paths cost more than the grid's by %.2f%% on average, %.2f%% at the 99th percentile and %.2f%% at worst",
		len(excesses), 100*mean, 100*excesses[len(excesses)*99/100], 100*excesses[len(excesses)-1])
	// Far below the grid's, the reference would be too poor to show anything.
	if !(math.Abs(mean) <= 0.03) {
		t.Errorf("the mean excess is %v", mean)
	}
}

func BenchmarkPathInAYard(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 2))
	world := yard(b, r, 6.4, 12.8, 25.6)
	const water = 1 << 3
	for _, c := range []struct {
		name    string
		areas   []tile.Area
		avoided AreaSet
	}{{"equal", evenAreas, 0}, {"avoiding", evenAreas, water}, {"unequal", world.Areas, 0}} {
		m, o := New(world).Filtered(c.areas, c.avoided), newOracleAvoiding(world, c.avoided)
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				m.Path(o.randomPoint(r), o.randomPoint(r), false)
			}
		})
	}
}
