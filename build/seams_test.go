package build

import (
	"flag"
	"slices"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/tile"
)

var seamSeeds = flag.Uint64("seeds", 40, "how many random levels TestSeams builds")

func TestSeams(t *testing.T) {
	forSeeds(t, *seamSeeds, func(t *testing.T, seed uint64) {
		p := newProject(t, testscene.Random(seed, levelSize), "")
		p.build(Options{})
		tiles, links := map[geom.Coord]tile.Placed{}, 0
		for _, placed := range p.world().Tiles {
			tiles[placed.Coord] = placed
			links += len(placed.Stitch.PortalSpans)
		}
		if links == 0 {
			t.Fatal("no links")
		}
		for _, placed := range tiles {
			checkPortalsAreCovered(t, placed)
			for _, link := range placed.Stitch.PortalSpans {
				checkTwin(t, placed, link, tiles[placed.Coord.Beyond(placed.Tile.Portals[link.Portal].Side)])
			}
		}
	})
}

// checkPortalsAreCovered holds because both tiles compute the same border.
func checkPortalsAreCovered(t *testing.T, placed tile.Placed) {
	for i, portal := range placed.Tile.Portals {
		first, last := placed.Tile.Vertices[portal.Profile[0]], placed.Tile.Vertices[portal.Profile[len(portal.Profile)-1]]
		reached := portal.Side.Along(first)
		for _, link := range placed.Stitch.PortalSpans {
			if int(link.Portal) == i && link.From == reached {
				reached = link.To
			}
		}
		if reached != portal.Side.Along(last) {
			t.Errorf("tile %v, side %d: the portal from %v to %v is linked only as far as %d", placed.Coord, portal.Side, first, last, reached)
		}
	}
}

func checkTwin(t *testing.T, near tile.Placed, link tile.PortalSpan, far tile.Placed) {
	portal := near.Tile.Portals[link.Portal]
	i := slices.IndexFunc(far.Stitch.PortalSpans, func(twin tile.PortalSpan) bool {
		back := far.Tile.Portals[twin.Portal]
		return back.Side == portal.Side.Opposite() && back.Polygon == link.Polygon && back.Edge == link.Edge &&
			twin.Polygon == portal.Polygon && twin.Edge == portal.Edge && twin.From == link.From && twin.To == link.To
	})
	if i < 0 {
		t.Errorf("tile %v: %+v has no twin", near.Coord, link)
		return
	}
	if near.Stitch.Islands[near.Tile.Polygons[portal.Polygon].Island] != far.Stitch.Islands[far.Tile.Polygons[link.Polygon].Island] {
		t.Errorf("tile %v: %+v joins two components", near.Coord, link)
	}
	if ours, theirs := weldedProfile(near, link), weldedProfile(far, far.Stitch.PortalSpans[i]); !slices.Equal(ours, theirs) {
		t.Errorf("tile %v, side %d: a crack or T-junction between %v and %v", near.Coord, portal.Side, ours, theirs)
	}
}

// weldedProfile returns the place along the border and the height of each vertex on a link.
func weldedProfile(placed tile.Placed, link tile.PortalSpan) (profile [][2]int32) {
	portal := placed.Tile.Portals[link.Portal]
	add := func(p geom.Point) {
		if along := portal.Side.Along(p); link.From <= along && along <= link.To {
			profile = append(profile, [2]int32{along, p.Y})
		}
	}
	for _, v := range portal.Profile {
		add(placed.Tile.Vertices[v])
	}
	for _, weld := range placed.Stitch.Welds {
		if weld.Portal == link.Portal {
			add(weld.At)
		}
	}
	slices.SortFunc(profile, func(a, b [2]int32) int { return int(a[0] - b[0]) })
	return profile
}
