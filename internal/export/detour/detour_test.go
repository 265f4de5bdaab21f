package detour

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/connect/stitch"
	"navwatch/internal/export/weld"
	"navwatch/internal/testing/testworld"
	"navwatch/internal/tile"
)

// What Detour makes of the file is tested in the integration package.

func write(w io.Writer, world *tile.World, options Options) ([]diag.Diagnostic, error) {
	tiles, err := Adapt(world, options)
	if err != nil {
		return nil, err
	}
	return tiles.Warnings, tiles.Write(w)
}

func area(triangles []triangle) (sum float64) {
	for _, t := range triangles {
		sum += turn(t[0], t[1], t[2]) / 2
	}
	return sum
}

func (s *TileSet) area() (sum float64) {
	for _, t := range s.tiles {
		for _, p := range t.polygons {
			sum += area(fan(p))
		}
	}
	return sum
}

func TestCuttingKeepsTheGroundAndItsIslands(t *testing.T) {
	for _, recipe := range testworld.Awkward {
		t.Run(recipe.Name, func(t *testing.T) {
			for seed := range uint64(3) {
				world := recipe.World(seed)
				set := newTileSet(world, nil, geom.Vec{})
				before := set.area()
				if lost, err := set.conform(); err != nil || len(lost) > 0 {
					t.Fatalf("seed %d: lost %v, error %v", seed, lost, err)
				}
				if after := set.area(); math.Abs(after-before) > 1e-5*before {
					t.Errorf("seed %d: the area went from %g to %g", seed, before, after)
				}
				want, got, parts := map[tile.Component]bool{}, map[int]bool{}, set.linkedParts()
				for _, placed := range set.tiles {
					for _, island := range placed.Stitch.Islands {
						want[island.Component] = true
					}
					for _, p := range placed.polygons {
						got[parts.root(p)] = true
						checkPolygon(t, p, placed.grain)
						checkBends(t, p)
					}
					checkEndsMatch(t, set, placed)
				}
				if len(got) != len(want) {
					t.Errorf("seed %d: %d islands, want %d", seed, len(got), len(want))
				}
			}
		})
	}
}

func checkPolygon(t *testing.T, p *polygon, grain float64) {
	outline := area(fan(p))
	if len(p.corners) > tile.MaxCorners || outline <= 0 || !p.detailFits() || math.Abs(area(p.triangles)-outline) > outline/100 {
		t.Fatalf("%d corners round an area of %g, with %d triangles of %g", len(p.corners), outline, len(p.triangles), area(p.triangles))
	}
	for k, c := range p.corners {
		if turn(p.at(k-1), c.at, p.at(k+1)) < -grain*distanceXZ(p.at(k-1), p.at(k+1)) {
			t.Fatalf("reflex corner at %v", c.at)
		}
		if other := c.beyond; other != nil {
			if twin := other.find(p.at(k + 1)); twin < 0 || other.at(twin+1) != c.at || other.corners[twin].beyond != p {
				t.Fatalf("the edge from %v has no twin", c.at)
			}
		}
	}
}

// checkBends wants no straight corner but within a wall, since Detour cannot tell by which of its edges a ray leaves.
func checkBends(t *testing.T, p *polygon) {
	for k, c := range p.corners {
		bend := turn(p.at(k-1), c.at, p.at(k+1)) / distanceXZ(p.at(k-1), c.at) / distanceXZ(c.at, p.at(k+1))
		if len(p.corners) > 3 && bend < 1e-4 && (!c.isWall() || !p.edge(k-1).isWall()) {
			t.Fatalf("straight corner at %v of %v", c.at, p.corners)
		}
	}
}

// checkEndsMatch wants the edges that Detour links to have the same ends, to within what it can link.
func checkEndsMatch(t *testing.T, set *TileSet, placed *meshTile) {
	for side := range geom.Side(4) {
		set.eachJoin(placed, side, func(e, f portalEdge) {
			if overlap(e, f) > set.shortestPortal() && max(math.Abs(e.low-f.low), math.Abs(e.high-f.high)) > set.shortestPortal() {
				t.Fatalf("tile %v: the edge from %g to %g faces one from %g to %g", placed.Coord, e.low, e.high, f.low, f.high)
			}
		})
	}
}

func TestLostPassagesCountAsIslands(t *testing.T) {
	far, more := testworld.Named("narrows"), 0
	far.Corner = geom.Coord{I: 7800}
	for seed := range uint64(3) {
		near := adapt(t, testworld.Named("narrows").World(seed))
		if got := near.countIslands(); got != near.Islands {
			t.Errorf("seed %d: counted %d islands, want %d", seed, got, near.Islands)
		}
		world := far.World(seed)
		more += adapt(t, world).Islands - weld.Islands(world)
	}
	if more <= 0 {
		t.Errorf("%d more islands where passages are lost", more)
	}
}

func TestOutputIsRepeatable(t *testing.T) {
	var files [2]bytes.Buffer
	for i := range files {
		if _, err := write(&files[i], testworld.Named("narrows").World(1), Options{}); err != nil {
			t.Fatal(err)
		}
	}
	if !bytes.HasPrefix(files[0].Bytes(), []byte("TESM")) || !bytes.Equal(files[0].Bytes(), files[1].Bytes()) {
		t.Error("the files differ, or have no magic number")
	}
}

func TestWarnings(t *testing.T) {
	small, farNarrows := testworld.Named("plain"), testworld.Named("narrows")
	small.Voxel, farNarrows.Corner = 0.01, geom.Coord{I: 7800}
	for code, recipe := range map[string]testworld.Recipe{
		"detour_precision": testworld.Named("far"), "detour_scale": small, "detour_link": farNarrows,
	} {
		warnings, err := write(io.Discard, recipe.World(1), Options{})
		if err != nil || !slices.ContainsFunc(warnings, func(d diag.Diagnostic) bool { return d.Code == code }) {
			t.Errorf("want %s; got %v, %v", code, warnings, err)
		}
	}
	if warnings, err := write(io.Discard, testworld.Named("plain").World(1), Options{}); err != nil || len(warnings) > 0 {
		t.Errorf("a plain world gives %v, %v", warnings, err)
	}
}

func TestWorldBeyondTheReferencesIsAnError(t *testing.T) {
	plain := testworld.Recipe{Voxel: 0.2, Knots: 1}.World(0)
	crowded := testworld.Recipe{Voxel: 0.2, Knots: 1, Cuts: 200, Narrows: true}.World(0)
	fullest := slices.MaxFunc(crowded.Tiles, func(a, b tile.Placed) int { return len(a.Tile.Polygons) - len(b.Tile.Polygons) })
	tiles := map[geom.Coord]*tile.Tile{{J: 5}: fullest.Tile}
	for i := range int32(1100) {
		tiles[geom.Coord{I: 2 * i}] = plain.Tiles[0].Tile
	}
	world := stitch.World(plain.Grid, 0, tiles, stitch.Rules{})
	_, err := write(io.Discard, world, Options{})
	if problems := diag.All(err); len(problems) != 1 || problems[0].Code != "detour_limit" || !strings.Contains(problems[0].Message, "--detour-refs 64") {
		t.Errorf("got %v", err)
	}
	if _, err := write(io.Discard, world, Options{Wide: true}); err != nil {
		t.Errorf("the remedy fails: %v", err)
	}
}

func TestRoomyReferencesStillFit(t *testing.T) {
	for tileBits := range indexBits + 1 {
		for polygonBits := range indexBits + 1 - tileBits {
			r := references{false, tileBits, polygonBits}.roomy()
			if r.tileBits < tileBits || r.polygonBits < polygonBits || r.tileBits+r.polygonBits > indexBits {
				t.Fatalf("%d and %d bits became %+v", tileBits, polygonBits, r)
			}
		}
	}
}

func TestWideReferencesChangeOnlyPrefixesAndLinks(t *testing.T) {
	var files [2]bytes.Buffer
	world, order := testworld.Named("hills").World(1), binary.LittleEndian
	for i := range files {
		if _, err := write(&files[i], world, Options{Wide: i == 1}); err != nil {
			t.Fatal(err)
		}
	}
	narrow, wide := &files[0], &files[1]
	if !bytes.Equal(narrow.Next(40), wide.Next(40)) {
		t.Fatal("the headers differ")
	}
	for slot := range uint64(len(world.Tiles)) {
		data := narrow.Next(int(order.Uint32(narrow.Next(8)[4:])))
		polygons, vertices, links := order.Uint32(data[24:]), order.Uint32(data[28:]), order.Uint32(data[32:])
		want := slices.Insert(slices.Clone(data), int(100+12*vertices+32*polygons), make([]byte, 4*links)...)
		reference, size := order.Uint64(wide.Next(8)), order.Uint64(wide.Next(8))
		if reference != 1<<48|slot<<20 || !bytes.Equal(wide.Next(int(size)), want) {
			t.Fatalf("tile %d has reference %#x and %d bytes, want %d", slot, reference, size, len(want))
		}
	}
	if narrow.Len()+wide.Len() > 0 {
		t.Error("bytes are left over")
	}
}

func TestRepeatedCutsDoNotMultiplyHeightTriangles(t *testing.T) {
	p := &polygon{triangles: []triangle{{{0, 0, 0}, {0, 0, 100}, {100, 5, 0}}}}
	for cut := range 40 {
		x := 50 - float64(cut)
		left, right := clip(p.ground(), geom.Vec{x, 0, -1}, geom.Vec{x - 0.5, 0, 101})
		if len(left) != 1 || len(right) != 1 || max(len(left[0]), len(right[0])) > 4 {
			t.Fatalf("cut %d leaves %v and %v", cut, left, right)
		}
		p.facets = left
		if !slices.Contains(left[0], geom.Vec{}) {
			p.facets = right
		}
	}
}
