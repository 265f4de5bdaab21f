package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
)

const (
	// chunkSize is the side in metres of the square that one of a town's files holds.
	chunkSize    = 64
	chunkPattern = "chunks/*.obj"
)

// town is a world that worldgen has written. Its files are only read.
type town struct {
	folder    string
	Triangles int
	Crate     struct{ Name, Chunk string }
}

func (t *town) file(name string) string { return filepath.Join(t.folder, name) }

// town generates a town as "obj" or "chunks", unless this worldgen has done so before.
func (b *bench) town(ctx context.Context, size int, format string) (*town, error) {
	generator, err := os.ReadFile(b.tool("worldgen"))
	if err != nil {
		return nil, err
	}
	version := sha256.Sum256(generator)
	t := &town{}
	if t.folder, err = filepath.Abs(filepath.Join(b.towns, fmt.Sprintf("town-%d-%s-%x", size, format, version[:4]))); err != nil {
		return nil, err
	}
	if _, err := os.Stat(t.folder); err != nil {
		partial := fmt.Sprintf("%s.%d", t.folder, os.Getpid())
		defer os.RemoveAll(partial)
		if _, _, err := execute(ctx, "", b.tool("worldgen"), "--size", strconv.Itoa(size), "--formats", format, "-o", partial); err != nil {
			return nil, err
		}
		if err := os.Rename(partial, t.folder); err != nil {
			return nil, err
		}
		syscall.Sync() // or writing it back would slow whatever is timed next
	}
	info, err := os.ReadFile(t.file("info.json"))
	if err != nil {
		return nil, err
	}
	return t, json.Unmarshal(info, t)
}
