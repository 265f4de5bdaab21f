package stitch

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

func TestAPlacedLinkKeepsASmallIsland(t *testing.T) {
	at := geom.Coord{}
	tiles := map[geom.Coord]*tile.Tile{at: tileOf(at, slab{9, 9, 900, 900, 0}, slab{9, 9, 19, 19, 1}, slab{9, 9, 19, 19, 2})}
	ladder := tile.OffMeshLink{Kind: tile.Manual, TwoWay: true, To: tile.LinkEnd{Polygon: 1}}
	drop := tile.OffMeshLink{Kind: tile.Drop, From: tile.LinkEnd{Polygon: 2}}
	got := World(grid, 200, tiles, Rules{Links: []tile.OffMeshLink{drop, ladder, ladder}}).Tiles[0].Stitch
	want := &tile.Stitch{
		Islands: []tile.LocalIsland{{}, {}, {Component: tile.Component{Island: 2}, Dropped: true}},
		Links:   []tile.OffMeshLink{ladder, {TwoWay: true, Back: true, From: ladder.To}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestGeneratedLinksKeepASmallIslandThatTheyLeadToAndOnFrom(t *testing.T) {
	at, large, small := geom.Coord{}, slab{9, 9, 900, 900, 0}, func(storey int32) slab { return slab{9, 9, 19, 19, storey} }
	tiles := map[geom.Coord]*tile.Tile{at: tileOf(at, large, small(1), small(2), small(3), small(4), small(5), small(6))}
	var rules Rules
	for _, ends := range [][2]int32{{0, 1}, {1, 2}, {2, 0}, {2, 3}, {4, 1}, {5, 6}, {6, 5}} {
		rules.Links = append(rules.Links, tile.OffMeshLink{Kind: tile.Jump, From: tile.LinkEnd{Polygon: ends[0]}, To: tile.LinkEnd{Polygon: ends[1]}})
	}
	got := World(grid, 200, tiles, rules).Tiles[0].Stitch
	for i, island := range got.Islands {
		if island.Dropped != (i > 2) {
			t.Errorf("island %d is %+v", i, island)
		}
	}
	if !slices.Equal(got.Links, rules.Links[:3]) {
		t.Errorf("got links %+v", got.Links)
	}
}

// randomRules may name tiles and polygons that are not there.
func randomRules(rng *rand.Rand) Rules {
	end := func() tile.LinkEnd {
		return tile.LinkEnd{Tile: geom.Coord{I: rng.Int32N(3) - 1, J: rng.Int32N(3) - 1}, Polygon: rng.Int32N(1 + rng.Int32N(5))}
	}
	rules := Rules{KeepReachable: rng.IntN(2) == 0, Starts: []Start{{end(), end()}, {end()}}}
	for range rng.IntN(30) {
		rules.Links = append(rules.Links, tile.OffMeshLink{Kind: tile.LinkKind(rng.IntN(3)), TwoWay: rng.IntN(4) == 0, From: end(), To: end()})
	}
	return rules
}

// editLinks returns a copy in which one link is added, removed, repeated or renamed.
func editLinks(rng *rand.Rand, links []tile.OffMeshLink) []tile.OffMeshLink {
	links = slices.Clone(links)
	if other := randomRules(rng).Links; len(links) == 0 || rng.IntN(4) == 0 {
		return slices.Insert(links, rng.IntN(len(links)+1), other[:min(1, len(other))]...)
	}
	switch i := rng.IntN(len(links)); rng.IntN(3) {
	case 0:
		return slices.Delete(links, i, i+1)
	case 1:
		return append(links, links[i])
	default:
		links[i].Name += "x"
		return links
	}
}

func TestRecordsUnderRulesDependOnNeitherHistoryNorOrder(t *testing.T) {
	const leastArea = side * side / 5
	for seed := range uint64(100) {
		rng := rand.New(rand.NewPCG(seed, 0))
		s, rules := New(grid, leastArea), Rules{}
		tiles, published := map[geom.Coord]*tile.Tile{}, map[geom.Coord]tile.Placed{}
		for step := range 60 {
			var changes map[geom.Coord]*tile.Tile
			switch rng.IntN(8) {
			case 0:
				rules = randomRules(rng)
			case 1, 2, 3:
				rules.Links = editLinks(rng, rules.Links)
			case 4:
				rules.Starts = randomRules(rng).Starts
			}
			if rng.IntN(2) == 0 {
				changes = randomChanges(rng)
			}
			maps.Copy(tiles, changes)
			maps.DeleteFunc(published, func(c geom.Coord, _ tile.Placed) bool { _, ok := changes[c]; return ok })
			s.SetRules(rules)
			for _, placed := range s.Update(changes) {
				published[placed.Coord] = placed
			}
			reversed, want := rules, map[geom.Coord]tile.Placed{}
			reversed.Links = slices.Clone(rules.Links)
			slices.Reverse(reversed.Links)
			for _, placed := range World(grid, leastArea, tiles, reversed).Tiles {
				want[placed.Coord] = placed
			}
			if !reflect.DeepEqual(published, want) {
				t.Fatalf("seed %d, step %d: the updates differ from a clean stitch", seed, step)
			}
		}
	}
}

// flood returns all that steps lead to from a start.
func flood(steps map[tile.Component][]tile.Component, starts ...tile.Component) map[tile.Component]bool {
	seen := map[tile.Component]bool{}
	for open := slices.Clone(starts); len(open) > 0; open = open[1:] {
		if !seen[open[0]] {
			seen[open[0]], open = true, append(open, steps[open[0]]...)
		}
	}
	return seen
}

// Each test polygon is a local island of its own, so a component's type can name it.
func TestComponentsOnwardAndReachAgreeWithAFlood(t *testing.T) {
	of := func(e tile.LinkEnd) tile.Component { return tile.Component{Tile: e.Tile, Island: e.Polygon} }
	for seed := range uint64(200) {
		rng := rand.New(rand.NewPCG(seed, 1))
		tiles := map[geom.Coord]*tile.Tile{}
		for range 12 {
			maps.Copy(tiles, randomChanges(rng))
		}
		rules := randomRules(rng)
		world := World(grid, 0, tiles, rules)
		locals, steps, oneWayReach := map[tile.Component]tile.LocalIsland{}, map[tile.Component][]tile.Component{}, map[tile.Component][]tile.Component{}
		for _, placed := range world.Tiles {
			if _, err := tile.DecodeStitch(placed.Stitch.Encode(), placed.Tile); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			for i, local := range placed.Stitch.Islands {
				locals[tile.Component{Tile: placed.Coord, Island: int32(i)}] = local
			}
			for _, link := range placed.Stitch.PortalSpans {
				portal := placed.Tile.Portals[link.Portal]
				from := tile.Component{Tile: placed.Coord, Island: portal.Polygon}
				steps[from] = append(steps[from], tile.Component{Tile: placed.Coord.Beyond(portal.Side), Island: link.Polygon})
			}
			for _, c := range placed.Stitch.Links {
				steps[of(c.From)] = append(steps[of(c.From)], of(c.To))
			}
			for _, o := range placed.Stitch.OneWayReach {
				from := tile.Component{Tile: placed.Coord, Island: o.Island}
				oneWayReach[from] = append(oneWayReach[from], o.To)
			}
		}
		exists := func(e tile.LinkEnd) bool { _, ok := locals[of(e)]; return ok }
		for _, c := range rules.Links {
			if exists(c.From) && exists(c.To) && !locals[of(c.From)].Dropped && !slices.Contains(steps[of(c.From)], of(c.To)) {
				t.Fatalf("seed %d: %+v is missing", seed, c)
			}
		}
		var starts []tile.Component
		for _, floors := range rules.Starts {
			if i := slices.IndexFunc(floors, exists); i >= 0 {
				starts = append(starts, of(floors[i]))
			}
		}
		reached, floods := flood(steps, starts...), map[tile.Component]map[tile.Component]bool{}
		for a := range locals {
			floods[a] = flood(steps, a)
		}
		for a, local := range locals {
			if want := rules.KeepReachable && !reached[a]; local.Unreached != want || local.Dropped != want {
				t.Fatalf("seed %d: %v is %+v", seed, a, local)
			}
			later := flood(oneWayReach, local.Component)
			for b, other := range locals {
				same := local.Component == other.Component
				if same != (floods[a][b] && floods[b][a]) || later[other.Component] != floods[a][b] ||
					same && compareNames(b, local.Component) < 0 || locals[local.Component].Component != local.Component {
					t.Fatalf("seed %d: %v is %+v and %v is %+v", seed, a, local, b, other)
				}
			}
		}
	}
}
