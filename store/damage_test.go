package store

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	bolt "go.etcd.io/bbolt"

	"navwatch/internal/tile"
	"navwatch/store/internal/boltfile"
)

// sampleTiles is enough to give the trees branch pages.
const sampleTiles = 150

func contents(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

// sample returns the used part of a store that has free pages, and its navmesh.
func sample(t testing.TB) ([]byte, *tile.World) {
	path := storePath(t)
	publish(t, path, 1, sampleTiles, "human")
	publish(t, path, 2, sampleTiles, "human")
	world, err := ReadWorld(path, "")
	must(t, err)
	var size int64
	must(t, view(t.Context(), path, true, func(s *Reader) error { size = s.tx.Size(); return nil }))
	return contents(t, path)[:size], world
}

// survive demands that a reader of data gets the true navmesh or is told of damage, and that a writer repairs it. It
// reports whether the reader noticed.
func survive(t *testing.T, path string, data []byte, want *tile.World) bool {
	t.Helper()
	must(t, os.WriteFile(path, data, 0o666))
	got, readErr := ReadWorld(path, "")
	switch {
	case readErr != nil:
		wantCode(t, readErr, "store_damaged")
	case got.Generation != want.Generation-1 && !reflect.DeepEqual(got, want): // a torn meta page undoes the last commit
		t.Fatal("a damaged store was misread")
	}
	publish(t, path, 2, sampleTiles, "human")
	got, err := ReadWorld(path, "")
	must(t, err)
	if !reflect.DeepEqual(got.Tiles, want.Tiles) {
		t.Fatal("the repaired store holds another navmesh")
	}
	return readErr != nil
}

func TestTruncation(t *testing.T) {
	data, want := sample(t)
	path := storePath(t)
	sizes := []int{0, 1, 19, 100, len(data) - 1}
	for size := boltfile.PageSize; size < len(data); size += 3 * boltfile.PageSize / 2 {
		sizes = append(sizes, size)
	}
	for _, size := range sizes {
		if !survive(t, path, data[:size], want) {
			t.Errorf("a cut at %d of %d bytes went unnoticed", size, len(data))
		}
	}
}

func TestZeroedPages(t *testing.T) {
	data, want := sample(t)
	path := storePath(t)
	for start := 0; start+2*boltfile.PageSize <= len(data); start += boltfile.PageSize {
		spoilt := bytes.Clone(data)
		clear(spoilt[start : start+2*boltfile.PageSize])
		if noticed := survive(t, path, spoilt, want); start == 0 && !noticed {
			t.Error("the loss of both meta pages went unnoticed")
		}
	}
}

func TestChangedBytes(t *testing.T) {
	data, want := sample(t)
	path := storePath(t)
	rng := rand.New(rand.NewPCG(1, 0))
	noticed := 0
	for range 300 {
		// Mostly near the start of a page, where its structure is, and to small numbers, which name other pages.
		at := rng.IntN(len(data)/boltfile.PageSize)*boltfile.PageSize + rng.IntN([]int{16, 64, 64, boltfile.PageSize}[rng.IntN(4)])
		spoilt := bytes.Clone(data)
		spoilt[at] = byte(rng.IntN([]int{len(data) / boltfile.PageSize, 256}[rng.IntN(2)]))
		if survive(t, path, spoilt, want) {
			noticed++
		}
	}
	if noticed == 0 {
		t.Error("no change was noticed")
	}
}

// withCycles makes every branch page its own first child.
func withCycles(data []byte) []byte {
	const headerSize, branchPage = 16, 0x01
	for start := 0; start < len(data); start += boltfile.PageSize {
		if page := data[start:]; binary.NativeEndian.Uint16(page[8:]) == branchPage {
			copy(page[headerSize+8:], page[:8])
		}
	}
	return data
}

func TestABranchThatLeadsToItself(t *testing.T) {
	data, want := sample(t)
	if !survive(t, storePath(t), withCycles(data), want) {
		t.Error("the cycle went unnoticed")
	}
}

func TestRepairKeepsSoundTilesAndTheOldFile(t *testing.T) {
	data, world := sample(t)
	path := storePath(t)
	encoded := world.Tiles[3].Tile.Encode()
	data = bytes.ReplaceAll(data, encoded, make([]byte, len(encoded)))
	must(t, os.WriteFile(path, data, 0o666))
	w, warnings, err := load(t, path)
	must(t, err)
	if len(warnings) != 1 || len(tilesOf(w)) != sampleTiles-1 || w.Current().Number != world.Generation {
		t.Errorf("warnings %v, %d tiles, generation %d", warnings, len(tilesOf(w)), w.Current().Number)
	}
	if !bytes.Equal(contents(t, path+".damaged"), data) {
		t.Error("the old file was not kept")
	}
}

func TestOtherFilesAreRefusedAndLeftUntouched(t *testing.T) {
	inBolt := func(bucket, key, value []byte) func(string) {
		return func(path string) {
			db, err := bolt.Open(path, 0o666, nil)
			must(t, err)
			defer db.Close()
			must(t, db.Update(func(tx *bolt.Tx) error {
				b, err := tx.CreateBucket(bucket)
				must(t, err)
				return b.Put(key, value)
			}))
		}
	}
	plain := func(data []byte) func(string) {
		return func(path string) { must(t, os.WriteFile(path, data, 0o666)) }
	}
	for name, c := range map[string]struct {
		make func(path string)
		code string
	}{
		"short text":    {plain([]byte("hi")), "store_foreign"},
		"long text":     {plain(bytes.Repeat([]byte("about navwatch.meta\n"), 2000)), "store_foreign"},
		"another bbolt": {inBolt([]byte("users"), []byte("tool"), []byte(boltfile.Signature)), "store_foreign"},
		"newer":         {inBolt(metaBucket, formatKey, seal(formatKey, []byte{formatVersion + 1})), "store_newer"},
	} {
		t.Run(name, func(t *testing.T) {
			path := storePath(t)
			c.make(path)
			before := contents(t, path)
			wantCode(t, Check(path), c.code)
			_, _, err := load(t, path)
			wantCode(t, err, c.code)
			if !bytes.Equal(before, contents(t, path)) {
				t.Error("the file changed")
			}
		})
	}
	wantCode(t, Check(filepath.Dir(storePath(t))), "store_foreign")
}

func TestAnOlderStoreIsReplaced(t *testing.T) {
	path := storePath(t)
	publish(t, path, 1, 5, "human")
	err := boltfile.Update(t.Context(), path, 0, func(*boltfile.Tx) error { return nil }, func(tx *boltfile.Tx) error {
		must(t, tx.DeleteBucket(ageBucket))
		return tx.Bucket(metaBucket).Put(formatKey, seal(formatKey, []byte{oldestFormat - 1}))
	})
	must(t, err)
	wantCode(t, Check(path), "store_older")
	publish(t, path, 1, 5, "human")
	must(t, Check(path))
}

// FuzzDamage overwrites a stretch of a store.
func FuzzDamage(f *testing.F) {
	data, want := sample(f)
	f.Add(uint8(5), uint16(10), []byte{0xff, 0xff, 0xff})
	f.Fuzz(func(t *testing.T, page uint8, offset uint16, patch []byte) {
		spoilt := bytes.Clone(data)
		copy(spoilt[(int(page)*boltfile.PageSize+int(offset)%boltfile.PageSize)%len(data):], patch[:min(len(patch), boltfile.PageSize)])
		survive(t, storePath(t), spoilt, want)
	})
}

// An earlier release must not take the records of this one for its own.
func TestAStoreOfTheOldestFormatTakesTheNewNumberWhenWritten(t *testing.T) {
	path := storePath(t)
	publish(t, path, 1, 5, "human")
	must(t, boltfile.Update(t.Context(), path, 0, func(*boltfile.Tx) error { return nil }, func(tx *boltfile.Tx) error {
		return tx.Bucket(metaBucket).Put(formatKey, seal(formatKey, []byte{oldestFormat}))
	}))
	must(t, Check(path))
	publish(t, path, 2, 6, "human")
	format, err := Get(t.Context(), path, func(r *Reader) (uint64, error) { return r.get(metaBucket, formatKey).Uint(), nil })
	if err != nil || format != formatVersion {
		t.Errorf("the store has format %d: %v", format, err)
	}
}
