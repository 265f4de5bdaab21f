package build

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/filestamp"
	"navwatch/internal/base/geom"
	"navwatch/internal/source"
	"navwatch/internal/testing/testscene"
)

func boxes(corners ...geom.Vec) (scene testscene.Scene) {
	for pair := range slices.Chunk(corners, 2) {
		scene = append(scene, testscene.Box(fmt.Sprint("box", len(scene)), pair[0], pair[1]))
	}
	return scene
}

var (
	yard = []geom.Vec{{-8, -2, -8}, {8, 0, 8}}
	// The closet is 0.6 square inside, too small for ground, and is open towards +x.
	closet = slices.Concat(yard, []geom.Vec{{-0.4, 0, -0.4}, {-0.3, 2.5, 0.4}, {-0.3, 0, -0.4}, {0.3, 2.5, -0.3}, {-0.3, 0, 0.3}, {0.3, 2.5, 0.4}})
	door   = []geom.Vec{{0.3, 0, -0.4}, {0.4, 2.5, 0.4}}
)

func linkFrom(at geom.Vec) string {
	return fmt.Sprintf("[[link]]\nfrom = [%v, %v, %v]\nto = [-6, 0, -6]\ntwo_way = false\n", at[0], at[1], at[2])
}

func TestALinksEndSnapsOnlyToGroundFromWhichTheAgentCanGetAtIt(t *testing.T) {
	block := slices.Concat(yard, []geom.Vec{{0, 0, -4}, {6, 4, 4}})
	for name, c := range map[string]struct {
		level []geom.Vec
		// want is zero for an end that is cut off.
		at, want geom.Vec
	}{
		"in a closed closet":   {slices.Concat(closet, door), geom.Vec{}, geom.Vec{}},
		"deep in a narrow gap": {slices.Concat(closet, []geom.Vec{{0.3, 0, -0.4}, {1, 2.5, -0.3}, {0.3, 0, 0.3}, {1, 2.5, 0.4}}), geom.Vec{}, geom.Vec{}},
		"under a low roof":     {slices.Concat(yard, []geom.Vec{{-4, 1, -4}, {4, 1.2, 4}}), geom.Vec{}, geom.Vec{}},
		"deep in a block":      {block, geom.Vec{1, 0, 0}, geom.Vec{}},
		"in an alcove":         {closet, geom.Vec{-0.1, 0, 0}, geom.Vec{0.7, 0, 0}},
		"on a wall":            {block, geom.Vec{0, 0, 0}, geom.Vec{-0.4, 0, 0}},
		"just in a wall":       {block, geom.Vec{0.1, 1, 0}, geom.Vec{-0.4, 0, 0}},
		"under a ledge":        {block, geom.Vec{0, 3, 0}, geom.Vec{0.4, 4, 0}},
		"beyond a ledge":       {block, geom.Vec{-1, 4, 0}, geom.Vec{0.4, 4, 0}},
		"in the floor":         {yard, geom.Vec{2, -1, 0}, geom.Vec{2, 0, 0}},
		"over the floor":       {yard, geom.Vec{2, 1.5, 0}, geom.Vec{2, 0, 0}},
		"outside a railing":    {slices.Concat(block, []geom.Vec{{0, 4, -4}, {0.1, 5, 4}}), geom.Vec{-0.1, 4, 0}, geom.Vec{0.5, 4, 0}},
		// The ground beyond the wall is 0.6 away, and that beyond the kerb on its own side 1.1.
		"nearer to the far side": {slices.Concat(yard, []geom.Vec{{-0.1, 0, -8}, {0, 3, 8}, {0.4, 0, -8}, {0.8, 0.6, 8}}), geom.Vec{0.1, 0, 0}, geom.Vec{1.2, 0, 0}},
	} {
		for _, method := range []string{"voxels", "bsp"} {
			p := newProject(t, boxes(c.level...), "method = '"+method+"'\n"+linkFrom(c.at))
			report, world := p.build(Options{}), p.world()
			var got geom.Vec
			for _, placed := range world.Tiles {
				for _, link := range placed.Stitch.Links {
					got = world.Grid.Position(world.Grid.Global(link.From.Tile, link.From.At))
				}
			}
			warned := slices.ContainsFunc(report.Warnings, func(w diag.Diagnostic) bool { return strings.Contains(w.Message, "is cut off") })
			if got.Sub(c.want).Length() > 0.15 || warned != (c.want == geom.Vec{}) {
				t.Errorf("%s, by %s: the end is at %v, want %v; warnings: %v", name, method, got, c.want, report.Warnings)
			}
		}
	}
}

func TestALinksEndFollowsTheGeometryAndReadsItOnlyAfterAnEdit(t *testing.T) {
	p := newProject(t, boxes(closet...), linkFrom(geom.Vec{}))
	if report := p.build(Options{}); report.Links != 1 {
		t.Errorf("%d links lead from an open closet", report.Links)
	}
	p.save(boxes(slices.Concat(closet, door)...))
	path := filepath.Join(p.manifest.Dir, "level.obj")
	stamp, err := filestamp.Of(path)
	must(t, err)
	for !stamp.SettledBy(time.Now()) {
		time.Sleep(50 * time.Millisecond)
	}
	closed := p.build(Options{})
	// A file that goes after it has been listed cannot be opened without an error.
	listing, err := source.List(p.manifest)
	must(t, err)
	must(t, os.Remove(path))
	again, err := newSession(Options{}).build(t.Context(), p.manifest, listing, nil)
	must(t, err)
	for _, report := range []*Report{closed, again} {
		if report.Links != 0 || len(report.Warnings) != 1 {
			t.Errorf("%d links lead from a closed closet, with the warnings %v", report.Links, report.Warnings)
		}
	}
}
