//go:build !windows

package tracker

import "os"

func openVanishing(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		_ = os.Remove(path) // or else the next createSpillFile does
	}
	return file, err
}
