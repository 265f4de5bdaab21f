package store

import (
	"bytes"
	"context"
	"os"
	"reflect"
	"runtime"
	"sync"
	"testing"
	"time"

	"navwatch/store/internal/boltfile"
)

// keepWriting repeats a step of one writer, with no pause, until the test ends.
func keepWriting(t *testing.T, path string, step func(w *Writer, round int32) error) {
	w, _, err := load(t, path)
	must(t, err)
	var writer sync.WaitGroup
	t.Cleanup(writer.Wait)
	writer.Go(func() {
		for round := int32(0); t.Context().Err() == nil; round++ {
			if err := step(w, round); err != nil && t.Context().Err() == nil {
				t.Error(err)
				return
			}
		}
	})
}

func TestAWriterCannotStarveReaders(t *testing.T) {
	path := storePath(t)
	publish(t, path, 1, 20, "human")
	keepWriting(t, path, func(w *Writer, round int32) error {
		g, tiles := level(round+2, 20, "human")
		return w.Publish(t.Context(), changeTo(w, g, tiles))
	})
	for seen := map[uint64]bool{}; len(seen) < 10 && !t.Failed(); {
		world, err := ReadWorld(path, "")
		must(t, err)
		seen[world.Generation] = true
	}
}

func TestReadersGoOnDuringCompaction(t *testing.T) {
	path := storePath(t)
	publish(t, path, 1, sampleTiles, "human")
	want, err := ReadWorld(path, "")
	must(t, err)
	ctx, enough := context.WithCancel(t.Context())
	defer enough()
	keepWriting(t, path, func(w *Writer, round int32) error {
		_, err := w.Compact(t.Context())
		if round == 20 || err != nil {
			enough()
		}
		return err
	})
	for ctx.Err() == nil {
		if got, err := ReadWorld(path, ""); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got another navmesh, or %v", err)
		}
	}
}

func TestCompactionShrinksTheFileAndKeepsItsPermissions(t *testing.T) {
	path := storePath(t)
	publish(t, path, 1, 2000, "human")
	publish(t, path, 2, 5, "human")
	must(t, os.Chmod(path, 0o660))
	before, err := os.Stat(path)
	must(t, err)
	w, _, err := load(t, path)
	must(t, err)
	_, err = w.Compact(t.Context())
	must(t, err)
	after, err := os.Stat(path)
	must(t, err)
	if after.Size() > before.Size()/8 || after.Mode() != before.Mode() {
		t.Errorf("from %d bytes and %v to %d and %v", before.Size(), before.Mode(), after.Size(), after.Mode())
	}
}

func TestAnEarlierCopyOfTheSameGenerationIsNotBuiltOn(t *testing.T) {
	path := storePath(t)
	publish(t, path, 1, 5, "human")
	backup := contents(t, path)
	w, _, err := load(t, path)
	must(t, err)
	next, tiles := level(2, 5, "human")
	must(t, w.WriteAhead(t.Context(), tiles))
	must(t, os.WriteFile(path, backup, 0o666))
	wantCode(t, w.Publish(t.Context(), changeTo(w, next, tiles)), "store_replaced")
	_, err = ReadWorld(path, "")
	must(t, err)
}

func TestAWriterChecksThePagesOfAFileThatWasTouched(t *testing.T) {
	data, _ := sample(t)
	for _, spoil := range []bool{false, true} {
		path := storePath(t)
		must(t, os.WriteFile(path, data, 0o666))
		w, _, err := load(t, path)
		must(t, err)
		if spoil {
			must(t, os.WriteFile(path, withCycles(bytes.Clone(data)), 0o666))
		}
		must(t, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)))
		next, tiles := level(3, sampleTiles, "human")
		if err := w.Publish(t.Context(), changeTo(w, next, tiles)); spoil {
			wantCode(t, err, "store_damaged")
		} else {
			must(t, err)
		}
		if !w.Stale() {
			t.Error("the records will not be checked again")
		}
	}
}

func TestAFaultWithinATransactionIsAnErrorAndFreesTheFile(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a mapped file cannot be cut short")
	}
	path := storePath(t)
	publish(t, path, 1, sampleTiles, "human")
	wantCode(t, view(t.Context(), path, true, func(s *Reader) error {
		must(t, os.Truncate(path, 2*boltfile.PageSize))
		_, err := s.head()
		return err
	}), "store_damaged")
	publish(t, path, 1, sampleTiles, "human")
}

func TestWhatWasReadOutlivesTheFile(t *testing.T) {
	path := storePath(t)
	publish(t, path, 1, sampleTiles, "human")
	read, err := Inspect(t.Context(), path)
	must(t, err)
	must(t, os.WriteFile(path, make([]byte, len(contents(t, path))), 0o666))
	want, tiles := level(1, sampleTiles, "human")
	for key, built := range tiles {
		if got, _ := read.Tile(key); !bytes.Equal(got.Bytes, built.Bytes) {
			t.Fatal("a tile changed with the file")
		}
	}
	if !reflect.DeepEqual(read.Current().Meshes, want.Meshes) {
		t.Error("the rows changed with the file")
	}
}

func TestTheOldestSparesGoFirst(t *testing.T) {
	const count, kept = 10, 2
	path := storePath(t)
	for height := int32(1); height <= 8; height++ { // each by a new writer, which must learn their ages from the file
		w, _, err := load(t, path)
		must(t, err)
		g, tiles := level(height, count, "human")
		change := changeTo(w, g, tiles)
		change.CacheBytes = kept*w.UsedBytes() + w.UsedBytes()/2
		must(t, w.Publish(t.Context(), change))
		w.Unlock()
		stored, err := Inspect(t.Context(), path)
		must(t, err)
		for earlier := int32(1); earlier <= height; earlier++ {
			_, tiles := level(earlier, count, "human")
			for key := range tiles {
				if age := height - earlier; age != kept+1 && stored.Has(key) != (age <= kept) { // half of one more fits
					t.Fatalf("in generation %d, a tile of %d is stored: %v", height, earlier, stored.Has(key))
				}
			}
		}
	}
}

// The file grows in doublings, which would hide a slow leak, so this counts the pages that have ever been used.
func TestFreedPagesAreUsedAgain(t *testing.T) {
	path := storePath(t)
	w, _, err := load(t, path)
	must(t, err)
	var sizes []int64
	for height := int32(1); height <= 150; height++ {
		g, tiles := level(height, 100, "human")
		change := changeTo(w, g, tiles)
		change.CacheBytes = 100_000
		must(t, w.Publish(t.Context(), change))
		if height%50 == 0 {
			must(t, view(t.Context(), path, true, func(s *Reader) error { sizes = append(sizes, s.tx.Size()); return nil }))
		}
	}
	if sizes[2] > sizes[0]*5/4 || w.tiles.unused.Len() > 2*len(w.tiles.entries) {
		t.Errorf("sizes %v, with %d spares listed of %d tiles", sizes, w.tiles.unused.Len(), len(w.tiles.entries))
	}
}
