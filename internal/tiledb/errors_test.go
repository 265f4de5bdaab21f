package tiledb

import (
	"errors"
	"testing"

	"navwatch/internal/diag"
)

// Waiting for a real lock to run out would take too long.
func TestABusyStoreIsOfItsKind(t *testing.T) {
	if err := busy("tiles.db"); !errors.Is(err, diag.Kind("store_busy")) || errors.Is(err, diag.Kind(codeMissing)) {
		t.Errorf("%v is of the wrong kind", err)
	}
}
