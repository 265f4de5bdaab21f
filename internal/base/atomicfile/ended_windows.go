package atomicfile

import (
	"errors"

	"golang.org/x/sys/windows"
)

// ended reports whether a process of this machine is known to have ended. Its number stays valid while its parent
// holds a handle to it.
func ended(id int) bool {
	process, err := windows.OpenProcess(windows.SYNCHRONIZE, false, uint32(id))
	if err != nil {
		return errors.Is(err, windows.ERROR_INVALID_PARAMETER)
	}
	defer windows.CloseHandle(process) //nolint:errcheck // nothing depends on it
	state, _ := windows.WaitForSingleObject(process, 0)
	return state == windows.WAIT_OBJECT_0
}
