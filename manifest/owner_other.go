//go:build !windows

package manifest

import (
	"io/fs"
	"os"
	"strconv"
	"syscall"
)

// belongsToAnother reports whether another user owns a file, or the symbolic link that leads to it. Under sudo, the
// user who ran sudo is not another.
func belongsToAnother(path string) bool {
	for _, stat := range []func(string) (fs.FileInfo, error){os.Lstat, os.Stat} {
		info, err := stat(path)
		if err != nil {
			continue // reading the file fails too, and says why
		}
		owner, user := int(info.Sys().(*syscall.Stat_t).Uid), os.Geteuid()
		ranSudo := user == 0 && os.Getenv("SUDO_UID") == strconv.Itoa(owner)
		if owner != user && !ranSudo {
			return true
		}
	}
	return false
}
