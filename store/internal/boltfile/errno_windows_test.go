package boltfile

import (
	"errors"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sys/windows"

	"navwatch/internal/base/diag"
)

func TestAnotherProgramsHandleIsWaitedForAndThenCalledBusy(t *testing.T) {
	const shareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	for name, c := range map[string]struct {
		share uint32
		use   func(t *testing.T, path string) error
	}{
		"read":  {0, func(t *testing.T, path string) error { return View(t.Context(), path, nothing) }},
		"write": {windows.FILE_SHARE_READ, func(t *testing.T, path string) error { return Update(t.Context(), path, 0, nothing, nothing) }},
		"replace": {shareAll, func(t *testing.T, path string) error {
			must(t, os.WriteFile(path+".new", nil, fileMode))
			return BehindGate(t.Context(), path, func() error { return Rename(path, path+".new", path) })
		}},
	} {
		t.Run(name, func(t *testing.T) {
			path := sample(t)
			handle, err := windows.CreateFile(windows.StringToUTF16Ptr(path), windows.GENERIC_READ, c.share, nil, windows.OPEN_EXISTING, 0, 0)
			must(t, err)
			synctest.Test(t, func(t *testing.T) {
				time.AfterFunc(lockTimeout*11/10, func() { _ = windows.CloseHandle(handle) })
				if err := c.use(t, path); !errors.Is(err, diag.Kind("store_busy")) {
					t.Errorf("got %v", err)
				}
				must(t, c.use(t, path))
			})
		})
	}
}
