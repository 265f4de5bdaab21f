package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
	"navwatch/store/internal/boltfile"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantCode(t *testing.T, err error, code string) {
	t.Helper()
	if !errors.Is(err, diag.Kind(code)) {
		t.Fatalf("got %v, want an error with the code %s", err, code)
	}
}

// level returns a row of triangles at a height, for each agent.
func level(height, count int32, agents ...string) (*Generation, map[tile.Key]tile.Built) {
	g, tiles := &Generation{Frame: geom.ZUp}, map[tile.Key]tile.Built{}
	for _, name := range agents {
		mesh := Mesh{Settings: Settings{Agent: tile.Agent{Name: name, Height: 2}, Grid: geom.Grid{VoxelSize: 0.2, TileVoxels: 64}}, Records: map[geom.Coord]TileRecord{}}
		for i := range count {
			t := tile.Tile{
				Vertices:        []geom.Point{{Y: height}, {Y: height, Z: 1 + i}, {X: 9, Y: height}},
				Polygons:        []tile.Polygon{{Count: 3, Corners: [6]int32{0, 1, 2}, Neighbours: [6]int32{-1, -1, -1}, TriangleCount: 1}},
				DetailTriangles: [][3]int32{{0, 1, 2}},
				Islands:         1,
			}
			key := tile.Key{byte(i * 37), byte(i >> 8), byte(height), byte(height >> 8)}
			tiles[key] = tile.Built{Bytes: t.Encode(), Took: time.Millisecond}
			row := TileRecord{TileSummary: TileSummary{Key: key}, Sources: []string{"level.obj"}}
			row.Describe(tile.Placed{Tile: &t, Stitch: &tile.Stitch{Islands: make([]tile.LocalIsland, 1)}}, tiles[key].Bytes)
			mesh.Records[geom.Coord{I: i - count/2, J: -1}] = row
		}
		blocks := map[geom.Coord]bool{}
		for coord := range mesh.Records {
			blocks[BlockOf(coord)] = true
		}
		mesh.reindex(new(batch), blocks)
		g.Meshes = append(g.Meshes, mesh)
	}
	return g, tiles
}

func storePath(t testing.TB) string { return filepath.Join(t.TempDir(), "tiles.db") }

// load returns a loaded writer, which lasts until it is closed or the test ends.
func load(t testing.TB, path string) (*Writer, []diag.Diagnostic, error) {
	t.Helper()
	w := NewWriter(path)
	must(t, w.Lock(t.Context(), func(string) { t.Error("the store is held") }))
	t.Cleanup(w.Unlock)
	warnings, err := w.Load(t.Context())
	return w, warnings, err
}

// publish runs a whole writer, and returns the generation's number.
func publish(t testing.TB, path string, height, count int32, agents ...string) uint64 {
	t.Helper()
	w, _, err := load(t, path)
	must(t, err)
	defer w.Unlock()
	g, tiles := level(height, count, agents...)
	must(t, w.Publish(t.Context(), changeTo(w, g, tiles)))
	return w.Current().Number
}

// changeTo returns the change to a whole generation, which keeps no spare tiles.
func changeTo(w *Writer, g *Generation, tiles map[tile.Key]tile.Built) *Change {
	change := &Change{Frame: g.Frame, Tiles: tiles}
	for _, mesh := range g.Meshes {
		rows := map[geom.Coord]*TileRecord{}
		for coord := range w.Current().Mesh(mesh.Agent.Name).Records {
			rows[coord] = nil
		}
		for coord, row := range mesh.Records {
			rows[coord] = &row
		}
		change.Meshes = append(change.Meshes, MeshChange{Settings: mesh.Settings, Records: rows})
	}
	return change
}

func tilesOf(w *Writer) map[tile.Key]tile.Built {
	tiles := map[tile.Key]tile.Built{}
	for key, e := range w.tiles.entries {
		tiles[key] = e.Built
	}
	return tiles
}

func TestWriterReloadsWhatItPublished(t *testing.T) {
	path := storePath(t)
	publish(t, path, 1, 300, "gone", "human")
	publish(t, path, 2, 200, "human", "hum")
	want, tiles := level(2, 200, "human", "hum")
	want.Number = 2
	w, warnings, err := load(t, path)
	must(t, err)
	if len(warnings) > 0 || !reflect.DeepEqual(w.Current(), want) || !reflect.DeepEqual(tilesOf(w), tiles) {
		t.Errorf("got another generation, or unused tiles; warnings: %v", warnings)
	}
	must(t, view(t.Context(), path, true, func(s *Reader) error {
		rows, blocks := s.tx.Bucket(tableBucket).Stats().KeyN, s.tx.Bucket(indexBucket).Stats().KeyN
		if rows != 2*200 || blocks != 2*len(want.Meshes[0].Blocks) {
			t.Errorf("the file has %d rows and %d blocks", rows, blocks)
		}
		return nil
	}))
}

func TestReadWorld(t *testing.T) {
	path := storePath(t)
	wantCode(t, Check(path), "store_missing")
	publish(t, path, 7, 5, "human", "ogre")
	for agent, want := range map[string]string{"": "human", "ogre": "ogre"} {
		world, err := ReadWorld(path, agent)
		must(t, err)
		if world.Agent.Name != want || world.Generation != 1 || world.Frame != geom.ZUp || len(world.Tiles) != 5 ||
			world.Tiles[0].Coord != (geom.Coord{I: -2, J: -1}) || world.Tiles[4].Tile.Vertices[1] != (geom.Point{Y: 7, Z: 5}) {
			t.Errorf("agent %q: got %+v", agent, world)
		}
	}
	_, err := ReadWorld(path, "elf")
	wantCode(t, err, "unknown_agent")
	if !strings.Contains(err.Error(), `"human", "ogre"`) {
		t.Errorf("the known agents are not listed: %v", err)
	}
}

func TestReadersCreateAndChangeNothing(t *testing.T) {
	path, shipped := storePath(t), storePath(t)
	publish(t, path, 1, 5, "human")
	must(t, os.WriteFile(shipped, contents(t, path), 0o444))
	must(t, os.Chmod(filepath.Dir(shipped), 0o555))
	defer os.Chmod(filepath.Dir(shipped), 0o755) //nolint:errcheck // the clean-up reports it
	_, err := ReadWorld(shipped, "")
	must(t, err)
	if entries, _ := os.ReadDir(filepath.Dir(shipped)); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestPublishingTheSameWritesNothing(t *testing.T) {
	path := storePath(t)
	publish(t, path, 1, 5, "human")
	before := contents(t, path)
	if n := publish(t, path, 1, 5, "human"); n != 1 || !reflect.DeepEqual(before, contents(t, path)) {
		t.Errorf("generation %d, or the file changed", n)
	}
}

func TestTilesWrittenAheadAreKeptButNotSeen(t *testing.T) {
	path := storePath(t)
	w, _, err := load(t, path)
	must(t, err)
	w.Unlock()
	wantCode(t, Check(path), "store_missing")
	publish(t, path, 1, 5, "human")
	before, err := ReadWorld(path, "")
	must(t, err)

	w, _, err = load(t, path)
	must(t, err)
	next, tiles := level(2, 5, "human")
	for key := range tilesOf(w) {
		tiles[key] = tile.Built{Bytes: []byte("other bytes under a key in use")}
	}
	must(t, w.WriteAhead(t.Context(), tiles))
	w.Unlock()
	if after, err := ReadWorld(path, ""); err != nil || !reflect.DeepEqual(before, after) {
		t.Fatalf("the generation changed: %v", err)
	}

	w, _, err = load(t, path)
	must(t, err)
	must(t, w.Publish(t.Context(), changeTo(w, next, nil)))
	if after, err := ReadWorld(path, ""); err != nil || after.Tiles[0].Tile.Vertices[0].Y != 2 {
		t.Fatalf("the tiles were not kept: %v", err)
	}
}

func TestWritersTakeTurns(t *testing.T) {
	path := storePath(t)
	first, _, err := load(t, path)
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	second, holder := NewWriter(path), ""
	if err := second.Lock(ctx, func(who string) { holder = who; cancel() }); !errors.Is(err, context.Canceled) {
		t.Fatalf("a second writer got %v", err)
	}
	if !strings.Contains(holder, fmt.Sprint("process ", os.Getpid())) {
		t.Errorf("the holder is %q", holder)
	}
	must(t, second.Lock(t.Context(), func(string) { first.Unlock() }))
	second.Unlock()
}

// The readers overlap so that the file is never free, unless the gate holds them back.
func TestReadersSeeWholeGenerationsAndCannotStarveTheWriter(t *testing.T) {
	path := storePath(t)
	publish(t, path, 1, 20, "human")
	ctx, stop := context.WithCancel(t.Context())
	var readers sync.WaitGroup
	defer readers.Wait()
	defer stop()
	for i := range 6 {
		readers.Go(func() {
			for ctx.Err() == nil {
				_ = view(ctx, path, true, func(*Reader) error { time.Sleep(time.Duration(7+i) * time.Millisecond); return nil })
			}
		})
	}
	readers.Go(func() {
		for ctx.Err() == nil {
			world, err := ReadWorld(path, "")
			if err != nil {
				t.Error(err)
				return
			}
			for _, placed := range world.Tiles {
				if y := placed.Tile.Vertices[0].Y; uint64(y) != world.Generation {
					t.Errorf("generation %d has a tile of %d", world.Generation, y)
				}
			}
		}
	})
	for height := int32(2); height < 15; height++ {
		publish(t, path, height, 20, "human")
	}
}

func TestAStoreThatChangesUnderTheWriterIsAnError(t *testing.T) {
	other := storePath(t)
	publish(t, other, 1, 3, "ogre")
	for code, change := range map[string]func(string) error{
		"store_missing":  os.Remove,
		"store_damaged":  func(path string) error { return os.Truncate(path, 3*boltfile.PageSize) },
		"store_replaced": func(path string) error { return os.Rename(other, path) },
	} {
		path := storePath(t)
		publish(t, path, 1, 5, "human")
		w, _, err := load(t, path)
		must(t, err)
		must(t, change(path))
		next, tiles := level(2, 5, "human")
		wantCode(t, w.Publish(t.Context(), changeTo(w, next, tiles)), code)
		w.Unlock()
	}
}

func TestAnExtractHoldsTheGenerationAndNothingElse(t *testing.T) {
	path := storePath(t)
	w, _, err := load(t, path)
	must(t, err)
	for height := range int32(3) {
		g, tiles := level(height, 40, "human", "ogre")
		change := changeTo(w, g, tiles)
		change.CacheBytes, change.Summaries = -1, map[string][]byte{"file": {1}}
		change.Report = func(n uint64) []byte { return fmt.Append(nil, n) }
		must(t, w.Publish(t.Context(), change))
	}
	for agent, want := range map[string]map[string][]byte{"": {ReportSummary: []byte("3")}, "ogre": {}} {
		extract, err := ReadExtract(t.Context(), path, agent)
		must(t, err)
		var file bytes.Buffer
		_, err = extract.WriteTo(&file)
		must(t, err)
		shipped := storePath(t)
		must(t, os.WriteFile(shipped, file.Bytes(), 0o666))
		original, _ := ReadWorld(path, agent)
		if got, err := ReadWorld(shipped, ""); err != nil || !reflect.DeepEqual(got, original) {
			t.Errorf("agent %q: another navmesh: %v", agent, err)
		}
		c, err := Inspect(t.Context(), shipped)
		must(t, err)
		if len(c.tiles.entries) != 40 || !reflect.DeepEqual(c.summaries, want) {
			t.Errorf("agent %q: %d tiles, summaries %q", agent, len(c.tiles.entries), c.summaries)
		}
	}
}

func TestANewStoreAppearsAtItsFirstCommit(t *testing.T) {
	path := storePath(t)
	w, _, err := load(t, path)
	must(t, err)
	if _, err := os.Stat(path); err == nil || w.Stale() {
		t.Fatalf("before a commit the file is there, or the writer is stale: %v", err)
	}
	g, tiles := level(1, 3, "human")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := w.WriteAhead(cancelled, tiles); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	must(t, w.WriteAhead(t.Context(), tiles)) // as a cancelled build does, to keep its work
	must(t, w.Publish(t.Context(), changeTo(w, g, tiles)))
	w.Unlock()
	again, warnings, err := load(t, path)
	must(t, err)
	if len(warnings) > 0 || again.Current().Number != 1 || len(tilesOf(again)) != len(tiles) {
		t.Errorf("generation %d has %d of %d tiles, with %v", again.Current().Number, len(tilesOf(again)), len(tiles), warnings)
	}
}

func TestAFileThatTakesTheNewStoresPlaceIsLeftUntouched(t *testing.T) {
	path := storePath(t)
	w, _, err := load(t, path)
	must(t, err)
	must(t, os.WriteFile(path, []byte("notes"), 0o600))
	g, tiles := level(1, 3, "human")
	wantCode(t, w.Publish(t.Context(), changeTo(w, g, tiles)), "store_replaced")
	if text := contents(t, path); string(text) != "notes" || !w.Stale() {
		t.Errorf("the file has %d bytes, and the writer is stale: %v", len(text), w.Stale())
	}
}

func TestAWriterThatCommitsNothingLeavesNoStoreAndCanCommitLater(t *testing.T) {
	path := storePath(t)
	w, _, err := load(t, path)
	must(t, err)
	w.Unlock()
	for _, name := range []string{path, path + draftSuffix} {
		if _, err := os.Stat(name); err == nil {
			t.Errorf("%s is there", name)
		}
	}
	must(t, w.Lock(t.Context(), func(string) { t.Error("the store is held") }))
	g, tiles := level(1, 3, "human")
	must(t, w.Publish(t.Context(), changeTo(w, g, tiles)))
	if _, err := os.Stat(path); err != nil || w.Stale() {
		t.Errorf("after a commit the writer is stale, or the file is missing: %v", err)
	}
}
