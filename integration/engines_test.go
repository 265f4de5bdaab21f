//go:build integration

package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
	"navwatch/store"
)

// codeBlocks returns the blocks in one language of a page in docs/.
func codeBlocks(page, language string) (blocks []string) {
	text := string(ok(os.ReadFile("../docs/" + page)))
	for _, match := range regexp.MustCompile("(?s)```"+language+"\r?\n(.*?)```").FindAllStringSubmatch(text, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// onlyBlock returns a page's one block in a language.
func onlyBlock(t *testing.T, page, language string) string {
	blocks := codeBlocks(page, language)
	if len(blocks) != 1 {
		t.Fatalf("%s has %d blocks of %s", page, len(blocks), language)
	}
	return blocks[0]
}

// game is a folder with two versions of a level, exported to its folders "old" and "new".
type game struct {
	t   *testing.T
	dir string
	// spots are on the new version's ground.
	spots []spot
}

func newGame(t *testing.T, flags ...string) *game {
	g := &game{t: t, dir: t.TempDir()}
	manifest := g.write("manifest.toml", "[[source]]\npath = 'level.obj'\n[build]\ntile_size = 6.4\n")
	level := testscene.Random(3, 40)
	for _, version := range []struct {
		name string
		edit testscene.Object
	}{
		{"old", testscene.Box("island", geom.Vec{33, 0, 1}, geom.Vec{37, 1, 5})},
		{"new", testscene.Box("wall", geom.Vec{3, -3, -21}, geom.Vec{3.3, 9, 21})},
	} {
		g.write("level.obj", string(append(slices.Clone(level), version.edit).OBJ()))
		run(t, "", navwatch, "build", "-m", manifest)
		for _, name := range []string{"level.navmesh", "{i}_{j}.navmesh"} {
			run(t, "", navwatch, append([]string{"export", "-m", manifest, "-o", filepath.Join(g.dir, version.name, name)}, flags...)...)
		}
	}
	world, err := store.ReadWorld(filepath.Join(g.dir, ".navwatch", "tiles.db"), "")
	if err != nil {
		t.Fatal(err)
	}
	g.spots = randomSpots(world)
	return g
}

func (g *game) write(name, text string) string {
	path := filepath.Join(g.dir, name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		g.t.Fatal(err)
	}
	return path
}

// tiles returns the paths of a version's tiles.
func (g *game) tiles(version string) []string {
	paths, err := filepath.Glob(filepath.Join(g.dir, version, "*_*.navmesh"))
	if err != nil || len(paths) < 40 {
		g.t.Fatalf("%d tiles: %v", len(paths), err)
	}
	return paths
}

// compile builds the page's C++ with a main program.
func (g *game) compile(main string, flags ...string) string {
	program := filepath.Join(g.dir, "game")
	source := g.write("game.cpp", onlyBlock(g.t, "guide/engines.md", "cpp")+main)
	run(g.t, "", "g++", append([]string{"-std=c++17", "-Wall", "-Werror", "-isystem", "/usr/include/recastnavigation", "-o", program, source}, flags...)...)
	return program
}

// walk gives a program pairs of spots, and wants for each the end of a path. It must arrive just if navwatch's would.
func (g *game) walk(program string, args ...string) {
	g.t.Helper()
	var pairs strings.Builder
	for i, from := range g.spots[1:] {
		to := g.spots[i].at
		fmt.Fprintln(&pairs, from.at[0], from.at[1], from.at[2], to[0], to[1], to[2])
	}
	ends, outcomes := decode[geom.Vec](g.t, run(g.t, pairs.String(), program, args...)), map[bool]int{}
	if len(ends) != len(g.spots)-1 {
		g.t.Fatalf("%d answers to %d questions", len(ends), len(g.spots)-1)
	}
	for i, from := range g.spots[1:] {
		to := g.spots[i]
		arrived := ends[i].Sub(to.at).Length() < 0.01
		outcomes[arrived]++
		if arrived != (from.component == to.component) {
			g.t.Fatalf("the path from %v to %v ends at %v", from, to, ends[i])
		}
	}
	if min(outcomes[true], outcomes[false]) < 20 {
		g.t.Errorf("too few paths of one kind: %v", outcomes)
	}
}

// walkInCPP takes a tile set, or parameters and tiles.
const walkInCPP = `
#include <DetourNavMeshQuery.h>
#include <cstdio>
int main(int count, char** args) {
    NavMesh mesh = count == 2 ? loadTileSet(args[1]) : loadParams(args[1]);
    if (!mesh) return puts("null"), 0;
    for (int i = 2; i < count; i++) if (!loadTile(*mesh, args[i])) return 1;
    dtNavMeshQuery query;
    dtQueryFilter filter;
    query.init(mesh.get(), 8192);
    float a[3], b[3], end[3], extents[3] = {0.2f, 0.2f, 0.2f};
    while (scanf("%f %f %f %f %f %f", a, a + 1, a + 2, b, b + 1, b + 2) == 6) {
        dtPolyRef from, to, path[1024];
        int length = 0;
        query.findNearestPoly(a, extents, &filter, &from, nullptr);
        query.findNearestPoly(b, extents, &filter, &to, nullptr);
        if (dtStatusFailed(query.findPath(from, to, a, b, &filter, path, &length, 1024))) return 2;
        query.closestPointOnPoly(path[length - 1], b, end, nullptr);
        printf("[%f,%f,%f]\n", end[0], end[1], end[2]);
    }
}`

func TestThePagesCPPLoadsAndReloads(t *testing.T) {
	g := newGame(t)
	program := g.compile(walkInCPP, "-lDetour")
	g.walk(program, filepath.Join(g.dir, "new", "level.navmesh"))
	g.walk(program, slices.Concat([]string{filepath.Join(g.dir, "old", "index.navmesh.params")}, g.tiles("old"), g.tiles("new"))...)

	wide := filepath.Join(g.dir, "wide.navmesh")
	run(t, "", navwatch, "export", "-m", filepath.Join(g.dir, "manifest.toml"), "-o", wide, "--detour-refs", "64")
	if got := run(t, "", program, wide); got != "null\n" {
		t.Error("a file with 64-bit references was loaded with 32")
	}
}

// measureWide stands in for the library, of which Debian has no build with DT_POLYREF64. The sizes and the decoding of
// references are those of Detour's real headers. It prints the number of tiles that fit them.
const measureWide = `
#include <DetourCommon.h>
#include <cstdio>
#include <cstdlib>
static_assert(sizeof(dtPolyRef) == 8);
static unsigned added;
void* dtAlloc(size_t size, dtAllocHint) { return malloc(size); }
void dtFree(void* data) { free(data); }
dtNavMesh::dtNavMesh() {}
dtNavMesh* dtAllocNavMesh() { return new dtNavMesh; }
void dtFreeNavMesh(dtNavMesh*) {}
dtStatus dtNavMesh::init(const dtNavMeshParams* params) { m_params = *params; return DT_SUCCESS; }
dtTileRef dtNavMesh::getTileRefAt(int, int, int) const { return 0; }
dtStatus dtNavMesh::removeTile(dtTileRef, unsigned char**, int*) { return DT_FAILURE; }
dtStatus dtNavMesh::addTile(unsigned char* data, int size, int, dtTileRef ref, dtTileRef*) {
    auto* h = reinterpret_cast<dtMeshHeader*>(data);
    int details = dtAlign4(sizeof *h) + 12 * h->vertCount + dtAlign4(sizeof(dtPoly) * h->polyCount) + dtAlign4(sizeof(dtLink) * h->maxLinkCount);
    int tree = details + dtAlign4(sizeof(dtPolyDetail) * h->detailMeshCount) + 12 * h->detailVertCount + 4 * h->detailTriCount;
    if (h->magic != DT_NAVMESH_MAGIC || size != tree + int(sizeof(dtBVNode)) * h->bvNodeCount) return DT_FAILURE;
    dtPolyDetail last = reinterpret_cast<dtPolyDetail*>(data + details)[h->polyCount - 1];
    if (int(last.triBase + last.triCount) != h->detailTriCount) return DT_FAILURE;
    if ((ref && ref != encodePolyId(1, added, 0)) || int(added) >= m_params.maxTiles) return DT_FAILURE;
    added++;
    return DT_SUCCESS;
}
int main(int count, char** args) {
    NavMesh mesh = count == 2 ? loadTileSet(args[1]) : loadParams(args[1]);
    for (int i = 2; i < count; i++) loadTile(*mesh, args[i]);
    printf("%u", added);
}`

func TestWideFilesFitDetoursHeaders(t *testing.T) {
	wide, narrow := newGame(t, "--detour-refs", "64"), newGame(t)
	program := wide.compile(measureWide, "-DDT_POLYREF64")
	for g, want := range map[*game]int{wide: len(wide.tiles("new")), narrow: 0} {
		for _, args := range [][]string{
			{filepath.Join(g.dir, "new", "level.navmesh")},
			append([]string{filepath.Join(g.dir, "new", "index.navmesh.params")}, g.tiles("new")...),
		} {
			if got := run(t, "", program, args...); got != fmt.Sprint(want) {
				t.Errorf("%s: %s tiles fit, want %d", args[0], got, want)
			}
		}
	}
}

// walkInJS takes the game's folder and a way to load. The tiles of "old" are loaded first, and then become those of "new".
const walkInJS = `
import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { NavMeshQuery } from "recast-navigation";
const [folder, way] = process.argv.slice(2);
let version = "old", reads = 0, mesh;
const read = (name) => (reads++, readFile(name.replace("VERSION", folder + "/" + version)));
if (way === "whole") {
  version = "new";
  mesh = await loadTileSet(read, "VERSION/level.navmesh");
} else {
  const { navMesh, update } = await openTiles(read, "VERSION");
  await update();
  const all = reads;
  [version, reads, mesh] = ["new", 0, navMesh];
  await update();
  if (reads > all / 2) throw new Error(reads + " of " + all + " files were read again");
  if (mesh.getTileAt(5, 0, 0)) throw new Error("the island is still there");
}
const query = new NavMeshQuery(mesh, { maxNodes: 8192 });
for (const line of readFileSync(0, "utf8").trim().split("\n")) {
  const [x, y, z, ...to] = line.split(" ").map(Number);
  const { path } = query.computePath({ x, y, z }, { x: to[0], y: to[1], z: to[2] }, { halfExtents: { x: 0.2, y: 0.2, z: 0.2 } });
  console.log(JSON.stringify([path.at(-1).x, path.at(-1).y, path.at(-1).z]));
}`

// linkPackages lets scripts in the game's folder import the npm packages.
func (g *game) linkPackages() {
	installPackages(g.t)
	if err := os.Symlink(os.Getenv("NODE_PATH"), filepath.Join(g.dir, "node_modules")); err != nil {
		g.t.Fatal(err)
	}
}

func TestThePagesJavaScriptLoadsAndReloads(t *testing.T) {
	g := newGame(t)
	g.linkPackages()
	script := g.write("game.mjs", onlyBlock(t, "guide/engines.md", "js")+walkInJS)
	g.walk("node", script, g.dir, "whole")
	g.walk("node", script, g.dir, "tiles")
}

// The tutorial's navwatch commands are tested in cmd/navwatch. This is its last step, which needs Node.js.
func TestTheTutorialsJavaScriptFindsItsPath(t *testing.T) {
	const page = "tutorial.md"
	g := &game{t: t, dir: t.TempDir()}
	runIn(t, g.dir, navwatch, "init")
	initial := string(ok(os.ReadFile(filepath.Join(g.dir, "manifest.toml"))))
	g.write("manifest.toml", initial+strings.Join(codeBlocks(page, "toml"), ""))
	runIn(t, g.dir, navwatch, "build")
	g.linkPackages()
	got := runIn(t, g.dir, "node", g.write("walk.mjs", onlyBlock(t, page, "js")))
	if want := onlyBlock(t, page, "text"); got != want {
		t.Errorf("the script prints\n%s\nand the page shows\n%s", got, want)
	}
}
