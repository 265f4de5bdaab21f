//go:build integration

package integration

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"testing"
)

// counts reads a row of the overlay.
func (p *page) counts(row string) (loaded, culled int) {
	p.t.Helper()
	cells := evaluate[[]int](p, `[...document.querySelectorAll('#counts .%s td')]
		.map((cell) => Number(cell.innerText.replaceAll(',', '')))`, row)
	if len(cells) != 3 {
		p.t.Fatalf("the overlay says %q", p.text("#counts"))
	}
	return cells[0], cells[1]
}

func TestViewerStreamsAndCullsALargeWorld(t *testing.T) {
	dir := generateTown(t, 1024, "glb")
	manifest := buildLevel(t, filepath.Join(dir, "world.glb"), "source = [{path = LEVEL}]")
	all := len((&project{t: t, manifest: manifest}).versions())
	url, _ := serve(t, anyPort, "serve", "-m", manifest)
	tab := newPage(t, url)
	tab.open("/")

	fetched := append(tab.tilesFetched("navmesh"), tab.tilesFetched("level")...)
	slices.Sort(fetched)
	fetched = slices.Compact(fetched)
	t.Logf("the first view fetches %d of %d tiles", len(fetched), all)
	if len(fetched) == 0 || len(fetched) >= all/10 {
		t.Error("want under 10%")
	}
	// The camera looks at the middle of a tile near the origin, so the order is by distance give or take two tiles.
	farthest := 0.0
	for _, tile := range tab.tilesFetched("navmesh") {
		var i, j float64
		if _, err := fmt.Sscanf(tile, "%g/%g", &i, &j); err != nil || math.Hypot(i+0.5, j+0.5) < farthest-2.5 {
			t.Fatalf("tile %s was fetched after one %.1f tiles away (%v)", tile, farthest, err)
		}
		farthest = max(farthest, math.Hypot(i+0.5, j+0.5))
	}

	tab.press("1238") // voxels alone, so that nothing hides a missing face
	for _, view := range []struct{ name, address string }{
		{"the first view", ""},
		{"from the top", "#layers=voxels&camera=top&pose=0,0,0,0,0,100"},
		{"at eye level", "#layers=voxels&camera=fly&pose=10,2,0,2.2,0.05,10"},
	} {
		if view.address != "" {
			evaluate[string](tab, "location.hash = %q", view.address)
			tab.waitFor(`location.hash.startsWith('#camera=')`) // the page has written it back
			tab.settle()
		}
		loaded, culled := tab.counts("faces")
		picture := tab.canvas()
		t.Logf("%s: %d of %d voxel faces are culled (%.0f%%)", view.name, culled, loaded, 100*float64(culled)/float64(loaded))
		if culled*2 < loaded {
			t.Errorf("%s: want at least half", view.name)
		}
		tab.press("0")
		if _, culled := tab.counts("faces"); culled != 0 {
			t.Errorf("%s: %d faces are culled with culling off", view.name, culled)
		}
		if tab.canvas() != picture {
			t.Errorf("%s: culling changes the picture", view.name)
		}
		tab.press("8")
		if tab.canvas() == picture {
			t.Errorf("%s: the picture shows no voxels", view.name)
		}
	}
}
