package build

import (
	"context"
	"os"

	"navwatch/internal/source"
	"navwatch/store"
	"navwatch/tiling/tracker"
)

// Collected describes what [GC] did. It marshals to what "navwatch gc --json" prints.
type Collected struct {
	// Dropped counts the cached tiles that went.
	Dropped     int   `json:"dropped"`
	BytesBefore int64 `json:"bytes_before"`
	BytesAfter  int64 `json:"bytes_after"`
}

// GC drops the tiles and converted files that the current generation does not use, and shrinks the store. It takes
// its turn with builds, and readers may run meanwhile. Of the options, only Progress applies, to tell of waiting.
func GC(ctx context.Context, path string, options Options) (*Collected, error) {
	if err := store.Check(path); err != nil { // a mistyped path must not get a folder and lock files
		return nil, err
	}
	// A compact store has nothing to drop, and a lock file would make exports take it for one that builds write to.
	if compact, err := store.IsExtract(ctx, path); err != nil {
		return nil, err
	} else if compact {
		return &Collected{BytesBefore: sizeOf(path), BytesAfter: sizeOf(path)}, nil
	}
	db := store.NewWriter(path)
	if err := db.Lock(ctx, newSession(options).waiting); err != nil {
		return nil, err
	}
	defer db.Unlock()
	c := &Collected{BytesBefore: sizeOf(path)}
	var err error
	if c.Dropped, err = db.Compact(ctx); err != nil {
		return nil, err
	}
	stored, err := store.Inspect(ctx, path)
	if err != nil {
		return nil, err
	}
	before, after := source.CollectConversions(path, tracker.FileNames(stored.Summaries()))
	c.BytesBefore, c.BytesAfter = c.BytesBefore+before, sizeOf(path)+after
	return c, nil
}

func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}
