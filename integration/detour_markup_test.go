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
	"navwatch/internal/testing/testscene"
	"navwatch/internal/testing/testworld"
	"navwatch/internal/tile"
	"navwatch/manifest"
)

// inspector prints, for each pair of points, the area at the first, and the flags of any link from it to the second. It
// follows a chain of connections over its landings.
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
static int flagsOfLink(const dtNavMesh* mesh, dtPolyRef before, dtPolyRef from, dtPolyRef to, const float* a, const float* b) {
    const dtMeshTile *tile, *linkTile;
    const dtPoly *poly, *link;
    mesh->getTileAndPolyByRefUnsafe(from, &tile, &poly);
    for (unsigned i = poly->firstLink; i != DT_NULL_LINK; i = tile->links[i].next) {
        dtPolyRef hop = tile->links[i].ref;
        mesh->getTileAndPolyByRefUnsafe(hop, &linkTile, &link);
        if (hop == before || link->getType() != DT_POLYTYPE_OFFMESH_CONNECTION || link->getArea() != 63) continue;
        float start[3], end[3];
        mesh->getOffMeshConnectionPolyEndPoints(from, hop, start, end);
        if (dtVdist(start, a) > 0.05f) continue;
        for (unsigned k = link->firstLink; k != DT_NULL_LINK; k = linkTile->links[k].next) {
            dtPolyRef next = linkTile->links[k].ref;
            if (next == from) continue;
            unsigned char area;
            mesh->getPolyArea(next, &area);
            if (next == to && dtVdist(end, b) < 0.05f) return link->flags;
            if (area == 63 && flagsOfLink(mesh, hop, next, to, end, b) == link->flags) return link->flags;
        }
    }
    return 0;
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
        unsigned char area;
        if (dtStatusFailed(mesh->getPolyArea(from, &area))) return 1;
        printf("{\"area\":%d,\"flags\":%d}\n", area, flagsOfLink(mesh, 0, from, to, a, b));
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
			Kind: tile.LinkKind(random.IntN(tile.LinkKinds)), TwoWay: random.IntN(2) == 0, From: ends[order[0]], To: ends[order[1]],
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
	for _, c := range slices.Backward(tiles.Coords()) {
		data, err := tiles.Data(c)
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
			links := 0
			for c := range weld.Links(world) {
				flags := 1 | 2<<c.Kind
				links++
				ask(c.From, c.To, flags)
				if !c.TwoWay {
					flags = 0
				}
				ask(c.To, c.From, flags)
			}
			for _, path := range []string{file, g.write("tiles.navmesh", tilesInReverse(t, world, origin))} {
				got := decode[answer](t, run(t, questions.String(), program, path))
				for i, question := range slices.Collect(strings.Lines(questions.String())) {
					if got[i] != want[i] {
						t.Errorf("%s/%d, %s: got %v, want %v for %s", name, seed, filepath.Base(path), got[i], want[i], question)
					}
				}
			}
			if len(summary.Warnings) > 0 || *summary.Links != links {
				t.Errorf("%s/%d: counted %d of %d links, and warned %v", name, seed, *summary.Links, links, summary.Warnings)
			}
			t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) {
				auditInDetour(t, file,
					"off_mesh_unattached", "non_convex_polygons", "degenerate_polygons", "unlinked_portal_edges", "partly_linked_portal_edges")
			})
		}
	}
}

// Three links leave one point, over a gap of tiles with no ground, and past a platform that they must not join.
func TestDetourFollowsLongLinks(t *testing.T) {
	var level testscene.Scene
	for _, corner := range []geom.Vec{{0, 0, 0}, {40, 0, 0}, {90, 0, 0}, {90, 9, 20}, {-70, -4, -100}} {
		level = append(level, testscene.Box("platform", corner.Sub(geom.Vec{0, 1, 0}), corner.Add(geom.Vec{12.8, 0, 10})))
	}
	compareQueries(t, buildText(t, `source = [{path = "level.obj"}]
		link = [{from = [12.3, 0, 5], to = [95, 0, 5]}, {from = [12.3, 0, 5], to = [95, 9, 25], two_way = false},
			{from = [12.3, 0, 5], to = [-65, -4, -95]}]`, string(level.OBJ())))
}
