//go:build unix

package atomicfile

import (
	"errors"
	"syscall"
)

// ended reports whether a process of this machine is known to have ended.
func ended(id int) bool { return errors.Is(syscall.Kill(id, 0), syscall.ESRCH) }
