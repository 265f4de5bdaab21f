package store

import (
	"errors"
	"os"
	"runtime"
	"strings"
	"testing"

	"navwatch/internal/base/diag"
)

// Waiting for a real lock to run out would take too long.
func TestABusyStoreIsOfItsKind(t *testing.T) {
	if err := busy("tiles.db"); !errors.Is(err, diag.Kind("store_busy")) || errors.Is(err, diag.Kind(codeMissing)) {
		t.Errorf("%v is of the wrong kind", err)
	}
}

func TestAFileThatIsEmptiedDuringAReadIsSaidToBeOverwritten(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a mapped file cannot be shortened")
	}
	path := storePath(t)
	publish(t, path, 1, 20, "human")
	during := Read(t.Context(), path, func(r *Reader) error {
		must(t, os.Truncate(path, 2*pageSize))
		r.summary(ReportSummary)
		return nil
	})
	must(t, os.Truncate(path, 0))
	_, atOpen := transact(path, false, func(*session) error { return nil })
	for _, err := range []error{during, atOpen} {
		if !hasCode(err, codeDamaged) || !strings.Contains(err.Error(), "overwriting it in place") {
			t.Errorf("got %v", err)
		}
	}
}

func TestAFileThatIsEmptiedBeforeATransactionBeginsCausesNoHangAndKeepsNoLock(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a mapped file cannot be shortened")
	}
	for _, write := range []bool{false, true} {
		s := &session{path: storePath(t)}
		publish(t, s.path, 1, 20, "human")
		whole, err := os.ReadFile(s.path)
		must(t, err)
		db, err := s.open(write)
		must(t, err)
		must(t, os.Truncate(s.path, 0))
		nothing := func(*session) error { return nil }
		if _, err := s.guard(func() (bool, error) { return true, s.use(db, write, nothing) }); !hasCode(err, codeDamaged) {
			t.Errorf("got %v", err)
		}
		must(t, os.WriteFile(s.path, whole, fileMode))
		if done, err := transact(s.path, true, nothing); !done || err != nil {
			t.Errorf("a writer gets %v, %v", done, err)
		}
	}
}
