package boltfile

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gofrs/flock"
	bolt "go.etcd.io/bbolt"

	"navwatch/internal/base/diag"
)

// hold opens the file as a reader or a writer that has been stopped.
func hold(t *testing.T, path string, readOnly bool) *bolt.DB {
	db, err := bolt.Open(path, fileMode, &bolt.Options{ReadOnly: readOnly})
	must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// readingTime is on the fake clock, on which only waiting takes time.
func readingTime(t *testing.T, path string) time.Duration {
	start := time.Now()
	must(t, View(t.Context(), path, nothing))
	return time.Since(start)
}

func TestReadersPassAWriterThatWaitsForAStoppedReader(t *testing.T) {
	path := sample(t)
	synctest.Test(t, func(t *testing.T) {
		stopped, written := hold(t, path, true), make(chan error)
		go func() { written <- Update(t.Context(), path, 0, nothing, nothing) }()
		var total time.Duration
		for range 100 {
			time.Sleep(37 * time.Millisecond)
			took := readingTime(t, path)
			total += took
			if took > 300*time.Millisecond {
				t.Errorf("a reader waited for %v", took)
			}
		}
		if total > 2*time.Second {
			t.Errorf("the readers waited for %v in all", total)
		}
		must(t, stopped.Close())
		must(t, <-written)
	})
}

func TestOverlappingReadersDoNotStarveAWriterAfterALongReader(t *testing.T) {
	path := sample(t)
	synctest.Test(t, func(t *testing.T) {
		long := hold(t, path, true)
		time.AfterFunc(1500*time.Millisecond, func() { _ = long.Close() })
		var readers sync.WaitGroup
		end := time.Now().Add(3 * time.Second)
		for i := range 3 {
			readers.Go(func() {
				for time.Sleep(time.Duration(i) * 30 * time.Millisecond); time.Now().Before(end); {
					must(t, View(t.Context(), path, func(*Tx) error { time.Sleep(100 * time.Millisecond); return nil }))
				}
			})
		}
		must(t, Update(t.Context(), path, 0, nothing, nothing))
		if !time.Now().Before(end) {
			t.Error("the writer had to wait for the last reader")
		}
		readers.Wait()
	})
}

func TestReadersPassAWriterThatWasStoppedAtTheGate(t *testing.T) {
	path := sample(t)
	gate := flock.New(path + gateSuffix)
	must(t, gate.Lock())
	defer gate.Close()
	synctest.Test(t, func(t *testing.T) {
		if took := readingTime(t, path); took > time.Second {
			t.Errorf("a reader waited for %v", took)
		}
	})
}

func TestABusyStoreNamesItsHolder(t *testing.T) {
	path := sample(t)
	hold(t, path, false)
	synctest.Test(t, func(t *testing.T) {
		err := View(t.Context(), path, nothing)
		if !errors.Is(err, diag.Kind("store_busy")) || errors.Is(err, ErrMissing) {
			t.Fatalf("%v is of the wrong kind", err)
		}
		if holder := fmt.Sprintf("process %d (boltfile.test)", os.Getpid()); runtime.GOOS == "linux" && !strings.Contains(err.Error(), holder) {
			t.Errorf("%v does not name %s", err, holder)
		}
	})
}
