package store

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"navwatch/internal/base/diag"
)

// The codes that this package acts on. docs/reference/errors.md lists them all.
const (
	codeMissing = "store_missing"
	codeDamaged = "store_damaged"
	codeOlder   = "store_older"
)

func hasCode(err error, code string) bool {
	var d *diag.Diagnostic
	return errors.As(err, &d) && d.Code == code
}

// mayBeShipped reports whether nothing shows that builds write to path. Its reader may then have no level to build.
func mayBeShipped(path string) bool {
	_, err := os.Stat(path + lockSuffix)
	return err != nil && !isBuiltInto(path) && filepath.Base(filepath.Dir(path)) != ".navwatch"
}

const shipAgain = `put a file from "navwatch export -o FILE.db" in its place, by a rename`

func missing(path string) error {
	if mayBeShipped(path) {
		return diag.New(codeMissing, `there is no store here; check the path, and ship the file that "navwatch export -o FILE.db" writes, `+
			`or run "navwatch build" if this is a manifest's store`).In(path, 0)
	}
	return diag.New(codeMissing, `no navmesh has been built here yet; run "navwatch build"`).In(path, 0)
}

func damaged(path, format string, args ...any) error {
	if mayBeShipped(path) {
		return diag.New(codeDamaged, `the store is damaged or being overwritten (%s); %s, or run "navwatch build" if this is a manifest's store`,
			fmt.Sprintf(format, args...), shipAgain).In(path, 0)
	}
	return diag.New(codeDamaged, `the store is damaged (%s); run "navwatch build" to repair it`, fmt.Sprintf(format, args...)).In(path, 0)
}

func foreign(path string) error {
	return diag.New("store_foreign", "this is not a navwatch store, and was left untouched; name another file as the store, or move this one away").In(path, 0)
}

func otherVersion(path string, version uint64) error {
	if version < formatVersion && mayBeShipped(path) {
		return diag.New(codeOlder, `the store has the older format %d; %s, or run "navwatch build" if this is a manifest's store`, version, shipAgain).In(path, 0)
	}
	if version < formatVersion {
		return diag.New(codeOlder, `the store has the older format %d; run "navwatch build" to replace it`, version).In(path, 0)
	}
	return diag.New("store_newer", "the store has format %d and this navwatch knows only up to %d, so it was left untouched; upgrade navwatch, or name another file as the store",
		version, formatVersion).In(path, 0)
}

func busy(path string) error {
	return diag.New("store_busy", "another program has held the store for %v; close it and try again", lockPatience).In(path, 0)
}

// shrunk is for a file that was long enough a moment ago. Builds never shorten one, but cp does.
func shrunk(path string) error {
	return diag.New(codeDamaged, "the store shrank while it was read, so something is overwriting it in place; try again when that is done, "+
		"and replace a store only by a rename").In(path, 0)
}

// unusable reports a failure of the file system.
func unusable(path string, err error) error {
	if errors.Is(err, io.EOF) {
		return shrunk(path)
	}
	var pathErr *fs.PathError
	if errors.As(err, &pathErr) && pathErr.Path == path {
		err = pathErr.Err
	}
	return diag.New("store_io", "cannot use the store: %v; check its path, its permissions and the free space", err).In(path, 0)
}

func replaced(path string) error {
	return diag.New("store_replaced", "another program replaced the store during the build; build again").In(path, 0)
}
