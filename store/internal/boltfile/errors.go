package boltfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"navwatch/internal/base/diag"
)

// The kinds of error that the store acts on. docs/reference/errors.md lists all codes.
const (
	ErrMissing diag.Kind = "store_missing"
	ErrDamaged diag.Kind = "store_damaged"
	ErrOlder   diag.Kind = "store_older"
)

// remedy returns what to do about a damaged or older store.
func remedy(path, verb string) string {
	if MayBeShipped(path) {
		return ShipAgain + `, or run "navwatch build" if this is a manifest's store`
	}
	return `run "navwatch build" to ` + verb + " it"
}

// MayBeShipped reports whether nothing shows that builds write to path. Its reader may then have no level to build.
func MayBeShipped(path string) bool {
	return LockFile(path) == "" && filepath.Base(filepath.Dir(path)) != ".navwatch"
}

// ShipAgain is the remedy for a store that was shipped.
const ShipAgain = `put a file from "navwatch export -o FILE.db" in its place, by a rename`

func newError(kind diag.Kind, path, format string, args ...any) error {
	return diag.New(string(kind), format, args...).In(path, 0)
}

// Missing is the error for a path at which no build has finished.
func Missing(path string) error {
	if MayBeShipped(path) {
		return newError(ErrMissing, path, `there is no store here; check the path, and ship the file that "navwatch export -o FILE.db" writes, `+
			`or run "navwatch build" if this is a manifest's store`)
	}
	return newError(ErrMissing, path, `no navmesh has been built here yet; run "navwatch build"`)
}

// Damaged is the error for a store with the damage described.
func Damaged(path, format string, args ...any) error {
	state := "damaged"
	if MayBeShipped(path) {
		state = "damaged or being overwritten"
	}
	return newError(ErrDamaged, path, "the store is %s (%s); %s", state, fmt.Sprintf(format, args...), remedy(path, "repair"))
}

// Foreign is the error for a file that never was a store.
func Foreign(path string) error {
	return newError("store_foreign", path, "this is not a navwatch store, and was left untouched; name another file as the store, or move this one away")
}

// OtherFormat is the error for a store whose format is not the known one.
func OtherFormat(path string, format, known uint64) error {
	if format < known {
		return newError(ErrOlder, path, "the store has the older format %d; %s", format, remedy(path, "replace"))
	}
	return newError("store_newer", path, "the store has format %d and this navwatch knows only up to %d, so it was left untouched; "+
		"upgrade navwatch, or name another file as the store", format, known)
}

func busy(path string) error {
	holders := cmp.Or(strings.Join(lockHolders(path), " or "), "another program")
	return newError("store_busy", path, "%s has held the store for %v; resume or close it, and try again", holders, lockTimeout)
}

// shrunk is for a file that was long enough a moment ago. Builds never shorten a store, but cp does.
func shrunk(path string) error {
	return newError(ErrDamaged, path, "the store shrank while it was read, so something is overwriting it in place; try again when that is done, "+
		"and replace a store only by a rename")
}

// Unusable is the error for a failure of the file system. It is nil if err is.
func Unusable(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == path {
		err = pathErr.Err
	}
	return newError("store_io", path, "cannot use the store: %v; check its path, its permissions and the free space", err)
}

// Replaced is the error for a store that is not the file that the writer loaded.
func Replaced(path string) error {
	return newError("store_replaced", path, "another program replaced the store during the build; build again")
}
