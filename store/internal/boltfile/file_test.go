package boltfile

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"
)

var sampleBucket = []byte(Signature + "sample")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func nothing(*Tx) error { return nil }

func needsToShortenAMappedFile(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows lets nobody shorten a mapped file")
	}
}

func sample(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "tiles.db")
	db, err := Create(path, 0)
	must(t, err)
	defer db.Close()
	must(t, db.Update(func(tx *bolt.Tx) error {
		_, err := tx.CreateBucket(sampleBucket)
		return err
	}))
	return path
}

func TestAFileThatIsEmptiedDuringAReadIsSaidToBeOverwritten(t *testing.T) {
	needsToShortenAMappedFile(t)
	path := sample(t)
	during := View(t.Context(), path, func(tx *Tx) error {
		must(t, os.Truncate(path, 2*PageSize))
		tx.Get(sampleBucket, []byte("key"))
		return nil
	})
	must(t, os.Truncate(path, 0))
	for _, err := range []error{during, TryView(path, nothing)} {
		if !errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), "overwriting it in place") {
			t.Errorf("got %v", err)
		}
	}
}

func TestAFileThatIsEmptiedBeforeATransactionBeginsCausesNoHangAndKeepsNoLock(t *testing.T) {
	needsToShortenAMappedFile(t)
	for _, readOnly := range []bool{true, false} {
		tx := &Tx{Path: sample(t)}
		whole, err := os.ReadFile(tx.Path)
		must(t, err)
		db, err := bolt.Open(tx.Path, fileMode, &bolt.Options{ReadOnly: readOnly, OpenFile: tx.openExisting})
		must(t, err)
		must(t, os.Truncate(tx.Path, 0))
		if err := tx.guard(func() error { return tx.use(db, nothing) }); !errors.Is(err, ErrDamaged) {
			t.Errorf("got %v", err)
		}
		must(t, os.WriteFile(tx.Path, whole, fileMode))
		if err := (&Tx{Path: tx.Path}).transact(bolt.Options{}, nothing); err != nil {
			t.Errorf("a writer gets %v", err)
		}
	}
}
