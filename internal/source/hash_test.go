package source

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"navwatch/internal/base/parallel"
	"navwatch/internal/format/scan"
)

func TestAHashDoesNotDependOnHowTheFileWasRead(t *testing.T) {
	random, pool := rand.New(rand.NewPCG(1, 0)), parallel.NewPool(t.Context(), 2)
	for round := range 40 {
		data := make([]byte, 1+random.IntN(5*hashBlock))
		if round%4 == 0 {
			data = make([]byte, 2*hashBlock)
		}
		for i := range data {
			data[i] = byte(random.Uint32())
		}
		file, size := bytes.NewReader(data), int64(len(data))
		want, _ := hashOf(scan.InMemory(pool, data))
		h := newHasher(file, size)
		for range random.IntN(6) {
			_, _ = h.ReadAt(make([]byte, random.IntN(3*hashBlock)), random.Int64N(size+10))
		}
		if got, err := h.sum(pool); got != want || err != nil {
			t.Fatalf("%d bytes have the hash %x, not %x; error %v", size, got, want, err)
		}
		data[random.IntN(len(data))]++
		if changed, _ := hashOf(scan.InMemory(pool, data)); changed == want {
			t.Fatalf("%d bytes keep their hash when one changes", size)
		}
	}
}

func TestReadAndHashGivesTheHashOfHash(t *testing.T) {
	m := project(t, map[string]string{"a.obj": strings.Repeat(tetrahedron, 9000)}, "a.obj")
	listing, err := List(m)
	if err != nil {
		t.Fatal(err)
	}
	pool := parallel.NewPool(t.Context(), 2)
	want, _ := Hash(pool, listing.Files[0])
	if content, got, err := ReadAndHash(pool, listing.Files[0]); err != nil || got != want || !content.HasFaces() {
		t.Errorf("the hash is %x, not %x; error %v", got, want, err)
	}
}
