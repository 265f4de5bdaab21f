//go:build integration

package integration

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/connect/stitch"
	"navwatch/internal/export"
	"navwatch/internal/export/detour"
	"navwatch/internal/export/weld"
	"navwatch/internal/testing/testworld"
	"navwatch/internal/tile"
	"navwatch/manifest"
)

// inspector prints, for each pair of points, the area at the first, and the flags of any link from it to the second.
const inspector = `
#include <cstdio>
#include <DetourCommon.h>
#include <DetourNavMeshQuery.h>
static dtNavMesh* readSet(const char* path) {
    FILE* file = fopen(path, "rb");
    struct { int magic, version, tiles; dtNavMeshParams params; } head;
    dtNavMesh* mesh = dtAllocNavMesh();
    if (fread(&head, sizeof head, 1, file) != 1 || dtStatusFailed(mesh->init(&head.params))) return nullptr;
    for (struct { dtTileRef ref; int size; } tile; fread(&tile, sizeof tile, 1, file) == 1;) {
        unsigned char* data = new unsigned char[tile.size];
        if (fread(data, tile.size, 1, file) != 1 || dtStatusFailed(mesh->addTile(data, tile.size, 0, tile.ref, nullptr))) return nullptr;
    }
    return mesh;
}
int main(int, char** argv) {
    dtNavMesh* mesh = readSet(argv[1]);
    dtNavMeshQuery query;
    if (!mesh || dtStatusFailed(query.init(mesh, 65535))) return 1;
    dtQueryFilter filter;
    float a[3], b[3], reach[3] = {0.05f, 0.2f, 0.05f};
    while (scanf("%f %f %f %f %f %f", a, a + 1, a + 2, b, b + 1, b + 2) == 6) {
        dtPolyRef from, to;
        query.findNearestPoly(a, reach, &filter, &from, nullptr);
        query.findNearestPoly(b, reach, &filter, &to, nullptr);
        const dtMeshTile *tile, *linkTile;
        const dtPoly *poly, *link;
        if (dtStatusFailed(mesh->getTileAndPolyByRef(from, &tile, &poly))) return 1;
        int flags = 0;
        for (unsigned i = poly->firstLink; i != DT_NULL_LINK; i = tile->links[i].next) {
            mesh->getTileAndPolyByRefUnsafe(tile->links[i].ref, &linkTile, &link);
            float start[3], end[3];
            if (link->getType() != DT_POLYTYPE_OFFMESH_CONNECTION || link->getArea() != 63) continue;
            mesh->getOffMeshConnectionPolyEndPoints(from, tile->links[i].ref, start, end);
            for (unsigned k = link->firstLink; k != DT_NULL_LINK; k = linkTile->links[k].next)
                if (linkTile->links[k].ref == to && dtVdist(start, a) < 0.05f && dtVdist(end, b) < 0.05f) flags = link->flags;
        }
        printf("{\"area\":%d,\"flags\":%d}\n", poly->getArea(), flags);
    }
}`

// markedWorld gives an awkward world random areas, and links of all sorts between the middles of its roomy polygons.
func markedWorld(name string, seed uint64) (*tile.World, []tile.LinkEnd) {
	plain, random := testworld.Named(name).World(seed), rand.New(rand.NewPCG(seed, 9))
	tiles := map[geom.Coord]*tile.Tile{}
	var ends []tile.LinkEnd
	for _, placed := range plain.Tiles {
		t := placed.Tile
		tiles[placed.Coord] = t
		for i := range t.Polygons {
			t.Polygons[i].Area = tile.AreaID(random.IntN(int(tile.Blocked)))
			v := t.TrianglesOf(&t.Polygons[i])[0]
			a, b, c := t.Vertices[v[0]], t.Vertices[v[1]], t.Vertices[v[2]]
			if min(b.Z-a.Z, c.X-b.X) >= geom.Voxel {
				ends = append(ends, tile.LinkEnd{Tile: placed.Coord, Polygon: int32(i), At: a.Vec().Add(b.Vec()).Add(c.Vec()).Scale(1.0 / 3).Round()})
			}
		}
	}
	var rules stitch.Rules
	for order := random.Perm(len(ends)); len(order) > 1 && len(rules.Links) < 60; order = order[2:] {
		rules.Links = append(rules.Links, tile.OffMeshLink{
			Kind: tile.LinkKind(random.IntN(3)), TwoWay: random.IntN(2) == 0, From: ends[order[0]], To: ends[order[1]],
		})
	}
	world := stitch.World(plain.Grid, 0, tiles, rules)
	world.Agent = plain.Agent
	return world, ends
}

// tilesInReverse returns what the files for each tile hold, as a set that adds them in the opposite order.
func tilesInReverse(t *testing.T, world *tile.World, origin geom.Vec) string {
	tiles, err := detour.Adapt(world, detour.Options{Origin: origin})
	if err != nil {
		t.Fatal(err)
	}
	set := slices.Concat(make([]byte, 12), tiles.Params.Bytes())
	for _, placed := range slices.Backward(world.Tiles) {
		data, err := tiles.Data(placed.Coord)
		if err != nil {
			t.Fatal(err)
		}
		set = append(binary.LittleEndian.AppendUint64(set, uint64(len(data))<<32), data...) // Detour chooses the reference
	}
	return string(set)
}

func TestDetourTakesAreasAndLinks(t *testing.T) {
	g := &game{t: t, dir: t.TempDir()}
	program, file := filepath.Join(g.dir, "inspector"), filepath.Join(g.dir, "world.navmesh")
	run(t, "", "g++", "-isystem", "/usr/include/recastnavigation", "-o", program, g.write("inspector.cpp", inspector), "-lDetour")
	type answer struct{ Area, Flags int }
	for _, name := range []string{"plain", "many neighbours", "hills", "slivers", "narrows", "close storeys"} {
		for seed := range uint64(4) {
			world, ends := markedWorld(name, seed)
			origin := geom.Vec{float64(seed) * 7.3, 1, -2}
			summary, err := (&export.Exporter{World: world}).Write(t.Context(), manifest.Export{Path: file, Layer: manifest.LayerNavmesh, Origin: origin}, nil)
			if err != nil {
				t.Fatal(err)
			}
			var questions strings.Builder
			var want []answer
			ask := func(from, to tile.LinkEnd, flags int) {
				a, b := weld.Position(world.Grid, from).Sub(origin), weld.Position(world.Grid, to).Sub(origin)
				fmt.Fprintln(&questions, a[0], a[1], a[2], b[0], b[1], b[2])
				for _, placed := range world.Tiles {
					if placed.Coord == from.Tile {
						want = append(want, answer{int(placed.Tile.Polygons[from.Polygon].Area), flags})
					}
				}
			}
			for _, end := range ends {
				ask(end, end, 0)
			}
			lost := map[bool]int{}
			for c := range weld.Links(world) {
				flags := 1 | 2<<c.Kind
				if i, j := c.To.Tile.I-c.From.Tile.I, c.To.Tile.J-c.From.Tile.J; max(i*i, j*j) > 1 {
					lost[c.Kind == tile.Manual], flags = lost[c.Kind == tile.Manual]+1, 0
				}
				ask(c.From, c.To, flags)
				if !c.TwoWay {
					flags = 0
				}
				ask(c.To, c.From, flags)
			}
			for _, path := range []string{file, g.write("tiles.navmesh", tilesInReverse(t, world, origin))} {
				if got := decode[answer](t, run(t, questions.String(), program, path)); !slices.Equal(got, want) {
					t.Fatalf("%s/%d, %s: got %v, want %v", name, seed, filepath.Base(path), got, want)
				}
			}
			if len(summary.Warnings) != lost[true]+min(1, lost[false]) {
				t.Errorf("%s/%d: lost %v, and warned %v", name, seed, lost, summary.Warnings)
			}
			t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) {
				auditInDetour(t, file,
					"off_mesh_unattached", "non_convex_polygons", "degenerate_polygons", "unlinked_portal_edges", "partly_linked_portal_edges")
			})
		}
	}
}
