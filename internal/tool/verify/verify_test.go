package verify

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	bolt "go.etcd.io/bbolt"

	"navwatch/build"
	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/testing/teststore"
	"navwatch/internal/tile"
	"navwatch/store"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newProject has two tiles, generated links, a marker and an earlier version of one tile: a record of every kind.
func newProject(t *testing.T) *teststore.Project {
	p := teststore.New(t, "agent = [{max_drop = 3}]\nmarker = [{name = 'spawn', position = [3, 0, 3]}]")
	floor := testscene.Box("Floor", geom.Vec{2, -1, 2}, geom.Vec{22, 0, 10})
	p.Build(testscene.Scene{floor})
	p.Build(testscene.Scene{floor, testscene.Box("Crate", geom.Vec{5, 0, 4}, geom.Vec{8, 2, 7})})
	return p
}

func run(t *testing.T, p *teststore.Project) *Result {
	t.Helper()
	result, err := Run(t.Context(), Options{Store: p.Manifest.Store, Manifest: p.Manifest})
	must(t, err)
	return result
}

func TestNothingIsWritten(t *testing.T) {
	p, temporary := newProject(t), t.TempDir()
	snapshot := func() map[string]string {
		files := map[string]string{}
		must(t, filepath.WalkDir(filepath.Dir(temporary), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || path == temporary {
				return err
			}
			info, err := entry.Info()
			must(t, err)
			content, _ := os.ReadFile(path) // a folder has none
			files[path] = info.ModTime().String() + string(content)
			return nil
		}))
		return files
	}
	t.Setenv("TMPDIR", temporary)
	before := snapshot()
	if result := run(t, p); !result.Passed || result.Compared != 2 {
		t.Errorf("got %+v", result)
	}
	if after := snapshot(); !maps.Equal(before, after) {
		t.Errorf("the files have changed: from %v to %v", slices.Sorted(maps.Keys(before)), slices.Sorted(maps.Keys(after)))
	}
}

func edit(t *testing.T, path string, change func(*bolt.Tx) error) {
	t.Helper()
	db, err := bolt.Open(path, 0o666, nil)
	must(t, err)
	must(t, db.Update(change))
	must(t, db.Close())
}

// repair does what the result advises.
func repair(t *testing.T, p *teststore.Project, result *Result) {
	t.Helper()
	var err error
	if len(result.Faults) > 0 && strings.Contains(result.Faults[0].Message, "navwatch gc") {
		_, err = build.GC(t.Context(), p.Manifest.Store, build.Options{})
	} else {
		_, err = build.Run(t.Context(), p.Manifest, build.Options{Full: true})
	}
	must(t, err)
	if after := run(t, p); !after.Passed {
		t.Errorf("after the remedy for %+v: %+v", result, after)
	}
}

func TestDamageToAnyRecordIsFoundAndCanBeMended(t *testing.T) {
	p := newProject(t)
	path := p.Manifest.Store
	var records [][2][]byte
	edit(t, path, func(tx *bolt.Tx) error {
		return tx.ForEach(func(name []byte, bucket *bolt.Bucket) error {
			return bucket.ForEach(func(key, _ []byte) error {
				records = append(records, [2][]byte{bytes.Clone(name), bytes.Clone(key)})
				return nil
			})
		})
	})
	if got := run(t, p).Records; got != len(records) {
		t.Errorf("%d checksums were checked, of %d", got, len(records))
	}
	sound, err := os.ReadFile(path)
	must(t, err)
	named := 0
	for _, record := range records {
		must(t, os.WriteFile(path, sound, 0o666))
		edit(t, path, func(tx *bolt.Tx) error {
			value := bytes.Clone(tx.Bucket(record[0]).Get(record[1]))
			value[0] ^= 1
			return tx.Bucket(record[0]).Put(record[1], value)
		})
		result := run(t, p)
		if result.Passed {
			t.Errorf("damage to %q went unnoticed", record)
		}
		for _, found := range result.Tiles {
			named++
			if found.Code != "damaged" || !slices.Equal(found.Sources, []string{"level.obj"}) {
				t.Errorf("damage to %q gives %+v", record, found)
			}
		}
		if result.OutOfDate() {
			t.Errorf("damage to %q is taken for an edit: %+v", record, result)
		}
		repair(t, p, result)
	}
	if named != 8 {
		t.Errorf("a tile was named %d times, but each of two has a row, polygons, links and a place in the index", named)
	}
}

func TestADamagedMetaPageIsFound(t *testing.T) {
	for page := range 2 {
		p := newProject(t)
		data, err := os.ReadFile(p.Manifest.Store)
		must(t, err)
		data[page*4096+72] ^= 1
		must(t, os.WriteFile(p.Manifest.Store, data, 0o666))
		result := run(t, p)
		if result.Passed || len(result.Faults) == 0 || !strings.Contains(result.Faults[0].Message, "meta pages") {
			t.Fatalf("page %d: got %+v", page, result)
		}
		_, err = build.Run(t.Context(), p.Manifest, build.Options{})
		must(t, err)
		repair(t, p, result)
	}
}

// The checksums hold in these stores, as they would after a bug in the builder. Only a clean build can tell.
func TestAWrongTileIsNamed(t *testing.T) {
	type records = map[tile.Key]tile.Built
	for code, spoil := range map[string]func(*tile.Placed, *store.TileRecord, records){
		"wrong":     func(p *tile.Placed, _ *store.TileRecord, _ records) { p.Tile.Vertices[0].Y++ },
		"stitching": func(p *tile.Placed, _ *store.TileRecord, _ records) { p.Stitch.PortalSpans = nil },
		"sources":   func(_ *tile.Placed, row *store.TileRecord, _ records) { row.Sources = []string{"other.obj"} },
		"links":     func(_ *tile.Placed, row *store.TileRecord, r records) { r[row.LinkKey] = tile.Built{Bytes: []byte{0}} },
	} {
		t.Run(code, func(t *testing.T) {
			p := newProject(t)
			world, err := store.ReadWorld(p.Manifest.Store, "")
			must(t, err)
			w := store.NewWriter(p.Manifest.Store)
			must(t, w.Lock(t.Context(), nil))
			_, err = w.Load(t.Context())
			must(t, err)
			placed, g, changed := world.Tiles[0], w.Current(), records{}
			row := g.Meshes[0].Records[placed.Coord]
			spoil(&placed, &row, changed)
			changed[row.Key] = tile.Built{Bytes: placed.Tile.Encode()}
			row.Describe(placed, placed.Tile.Encode())
			must(t, w.Publish(t.Context(), &store.Change{Frame: g.Frame, Areas: g.Areas, Tiles: changed, Meshes: []store.MeshChange{
				{Settings: g.Meshes[0].Settings, Records: map[geom.Coord]*store.TileRecord{placed.Coord: &row}},
			}}))
			w.Unlock()

			result := run(t, p)
			want := []Tile{{Agent: "human", Code: code, Sources: []string{"level.obj"}}}
			for i := range result.Tiles {
				result.Tiles[i].Message = ""
			}
			if difference := cmp.Diff(want, result.Tiles); difference != "" || result.Passed || len(result.Faults) > 0 {
				t.Errorf("got %+v\n%s", result, difference)
			}
			repair(t, p, result)
		})
	}
}
